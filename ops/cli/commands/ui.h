#pragma once

#include "ops/cli/command.h"

namespace tacet {

/// `ui` and `report`.
std::vector<Command> uiCommands();

}  // namespace tacet
