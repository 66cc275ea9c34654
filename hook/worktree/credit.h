#pragma once

// Decides whose the changes and commits are that a scan has found. It reads no file and no clock.

#include "hook/worktree/call_spans.h"
#include "hook/worktree/scan.h"

namespace tacet {

/// `since` is when the baseline was taken. What is another session's is left out.
CreditedWork creditWork(const FoundWork& found, const WorktreeActivity& activity, Timestamp since);

}  // namespace tacet
