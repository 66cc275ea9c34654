#pragma once

// The files of ops/ui/assets, which the build puts into the program.

#include <string_view>

namespace tacet {

extern const std::string_view kStyleSheet;
extern const std::string_view kLiveScript;
extern const std::string_view kIcon;

}  // namespace tacet
