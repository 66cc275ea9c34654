#pragma once

#include "ops/cli/command.h"

namespace tacet {

/// By file name: `tacet.1`, `tacet-hook.1`, and a page for each of the program's commands.
std::map<std::string, std::string> manPages(const Command& program);

}  // namespace tacet
