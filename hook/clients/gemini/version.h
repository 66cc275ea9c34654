#pragma once

#include <string>

namespace tacet::gemini {

/// The client tells its version to no hook and no transcript. This is the one in the npm package whose script
/// started this process, directly or through one shell. Empty if there is none, or no /proc to show it.
std::string runningVersion();

}  // namespace tacet::gemini
