#pragma once

#include "ops/cli/command.h"

namespace tacet {

// Scripts that complete commands, options and paths. They never run the program.
std::string bashCompletions(const Command& program);
std::string zshCompletions(const Command& program);
std::string fishCompletions(const Command& program);

}  // namespace tacet
