#pragma once

#include <vector>

#include "ops/cli/command.h"

namespace tacet {

/// The commands that read the clients' transcripts.
inline std::vector<Command> transcriptCommands() {
  return {};
}

}  // namespace tacet
