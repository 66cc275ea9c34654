#pragma once

#include <string_view>

namespace tacet::opencode {

/// The text of plugin.mjs, which the build puts into the program.
extern const std::string_view kPlugin;

}  // namespace tacet::opencode
