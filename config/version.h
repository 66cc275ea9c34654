#pragma once

#include <string_view>

namespace tacet {

std::string_view version();

}  // namespace tacet
