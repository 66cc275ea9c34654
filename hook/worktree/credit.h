#pragma once

// Decides whose the changes and commits are that a scan has found. It reads no file and no clock itself.

#include "hook/worktree/call_spans.h"
#include "hook/worktree/scan.h"

namespace tacet {

struct TurnStart {
  Timestamp at;  ///< When the baseline was taken.
  /// Whether a file then had this content uncommitted, and nothing shows that the session made it.
  std::function<bool(const Digest&)> heldAnothers;
  Digest emptyContent;  ///< It is nobody's.
};

/// What is another session's is left out.
CreditedWork creditWork(const FoundWork& found, const WorktreeActivity& activity, const TurnStart& start);

}  // namespace tacet
