#pragma once

// What some clients leave out of a payload because they said it in an earlier one.

#include "hook/event.h"
#include "store/store.h"

namespace tacet {

/// For an event that is `inAnySession`. If that session is a subagent's, the event becomes the subagent's, in
/// the session that started it. A subagent's start is noted in the cache for this.
void foldIntoParentSession(HookEvent& event, const Store& store);

/// For a turn's end that has `uncountedTasks`: counts the session's background calls that have not reported.
void countBackgroundTasks(HookEvent& event, const Store& store);

}  // namespace tacet
