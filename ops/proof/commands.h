#pragma once

#include <vector>

#include "ops/cli/command.h"

namespace tacet {

Command verifyCommand();
Command checkpointCommand();
Command keyCommand();
Command exportCommand();
Command proveCommand();
Command eraseCommand();
Command pruneCommand();
Command holdCommand();

/// The commands that prove, export and erase evidence.
inline std::vector<Command> proofCommands() {
  return {verifyCommand(), checkpointCommand(), keyCommand(),   exportCommand(),
          proveCommand(),  eraseCommand(),      pruneCommand(), holdCommand()};
}

}  // namespace tacet
