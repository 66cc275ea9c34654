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

}  // namespace tacet
