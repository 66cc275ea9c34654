#pragma once

// The work that follows a hook and need not hold up the agent.

#include <string>
#include <vector>

#include "store/store.h"

namespace tacet {

struct SettleReport {
  Count sessions = 0;
  std::vector<std::string> problems;  ///< For a person. One session's problem does not hold up the others.
};

/// One pass of the seal job, over the sessions that have grown. The caller holds that job's lock.
void settleSessions(const Store& store, SettleReport& report);

/// Seals what a command has appended, or leaves it to the worker that is running. Adds to `problems`.
void settleAppended(const Store& store, std::vector<std::string>& problems);

/// Whether the store can be signed here, as a read-only copy or one without keys cannot.
bool canSign(const Layout& layout);

/// Seals what it can of these sessions. Returns the refusals, which leave the earlier seals to go by.
std::vector<std::string> sealWhatCanBe(const Store& store, const std::vector<SessionFile>& sessions);

}  // namespace tacet
