#pragma once

// Grows a valid store through the library, in seconds where the hook would take minutes.

#include "store/record.h"
#include "tests/bench/workbench.h"

namespace tacet::bench {

/// Fills the workbench's session, which must have started, with shell calls until it has `records` records.
void growSession(const Workbench& bench, Count records);

/// Adds listed sessions, each with a key and `calls` shell calls. The workbench's session must have started.
void addSessions(const Workbench& bench, int sessions, int calls);

}  // namespace tacet::bench
