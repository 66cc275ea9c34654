#pragma once

#include "ops/cli/command.h"

namespace tacet {

Command sessionsCommand();
Command showCommand();
Command eventsCommand();
Command whoCommand();
Command coverageCommand();
Command statsCommand();

std::vector<Command> queryCommands();

}  // namespace tacet
