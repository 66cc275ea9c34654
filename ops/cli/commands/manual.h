#pragma once

#include "ops/cli/command.h"

namespace tacet {

/// Adds `completions` and `manual`, which describe the table as it is when they run. It must outlive them.
void addManualCommands(std::vector<Command>& table);

}  // namespace tacet
