#pragma once

#include <string_view>

namespace tacet {

/// Whether SQL deletes rows, or drops or truncates what holds them, outside its string literals and comments.
bool destroysData(std::string_view text);

}  // namespace tacet
