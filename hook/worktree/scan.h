#pragma once

// Finds what shell commands changed, by comparing a worktree with its baseline.

#include <functional>
#include <string>
#include <vector>

#include "hook/worktree/baseline.h"
#include "hook/worktree/repository.h"
#include "store/record.h"

namespace tacet {

/// One scan records this many changes. The rest are counted in a gap.
inline constexpr std::size_t kMaxChangesPerScan = 20'000;

struct ScanTarget {
  const Repository& repository;
  const LinkKey& key;
  Deadline deadline;
  /// Whether an absolute path is accounted for elsewhere. A folder's ends in a slash.
  std::function<bool(const std::string&)> leavesOut;
};

/// Looks at the worktree and blames nobody. `earlier`, if any, saves reading unchanged files again.
/// Throws `GitError`.
Baseline takeBaseline(const ScanTarget& target, const Baseline* earlier);

/// Adds records for the changes and commits since `baseline`, and returns the next one. Edits that are
/// already recorded must have been applied to its `files`. Throws `GitError`, having added nothing.
Baseline scanWorktree(const ScanTarget& target, const Baseline& baseline, std::vector<Body>& records);

}  // namespace tacet
