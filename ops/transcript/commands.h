#pragma once

// The commands that read the clients' transcripts, and what they share.

#include <string>
#include <vector>

#include "ops/cli/command.h"

namespace tacet {

Command auditCommand();
Command importCommand();
Command transcriptCommand();
Command usageCommand();

inline std::vector<Command> transcriptCommands() {
  return {usageCommand(), auditCommand(), importCommand(), transcriptCommand()};
}

/// Every view of a transcript's content calls this first. It throws if `content_access` is off.
void requireContentAccess(const Settings& settings);

/// Prints both to stderr, and returns the exit status: after a problem the work is incomplete.
int reportTroubles(const std::vector<std::string>& warnings, const std::vector<std::string>& problems);

/// Seals what a command has appended, or leaves it to the worker that is running. Adds to `problems`.
void settleAppended(const Store& store, std::vector<std::string>& problems);

}  // namespace tacet
