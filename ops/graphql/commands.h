#pragma once

#include "ops/cli/command.h"

namespace tacet {

/// `query` and `schema`.
std::vector<Command> graphqlCommands();

}  // namespace tacet
