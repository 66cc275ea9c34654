#pragma once

#include "ops/cli/command.h"

namespace tacet {

Command sessionsCommand();
Command showCommand();
Command whoCommand();
Command statsCommand();

std::vector<Command> queryCommands();

}  // namespace tacet
