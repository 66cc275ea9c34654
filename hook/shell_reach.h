#pragma once

#include <string_view>

#include "hook/event.h"

namespace tacet {

/// Reads from a command's text where it works. Nothing is looked up on disk, and no script is opened.
ShellReach reachOf(std::string_view command);

}  // namespace tacet
