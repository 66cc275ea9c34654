#pragma once

#include <vector>

#include "ops/cli/commands.h"

namespace tacet {

/// The commands that prove, export and erase evidence.
inline std::vector<Command> proofCommands() {
  return {verifyCommand()};
}

}  // namespace tacet
