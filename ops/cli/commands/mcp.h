#pragma once

#include "ops/cli/command.h"

namespace tacet {

/// `mcp`.
std::vector<Command> mcpCommands();

}  // namespace tacet
