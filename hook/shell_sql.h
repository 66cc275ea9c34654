#pragma once

#include <string_view>

namespace tacet {

/// Whether SQL drops or truncates a table, schema or database, outside its string literals and comments.
bool destroysData(std::string_view text);

}  // namespace tacet
