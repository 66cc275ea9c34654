#pragma once

// Finds what shell commands changed, by comparing a worktree with its baseline.

#include <functional>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "hook/worktree/baseline.h"
#include "hook/worktree/repository.h"
#include "store/record.h"

namespace tacet {

class LineRecorder;

/// One scan records this many changes. The rest are counted in a gap.
inline constexpr std::size_t kMaxChangesPerScan = 20'000;

/// In nanoseconds since 1970, with both ends.
struct Interval {
  std::int64_t from = 0;
  std::int64_t to = 0;
};

inline constexpr std::int64_t kNanosecondsPerSecond = 1'000'000'000;

/// Some file systems keep whole seconds, or even pairs of them.
constexpr Interval periodOf(std::int64_t fileTime) {
  return {fileTime, fileTime % kNanosecondsPerSecond == 0 ? fileTime + 2 * kNanosecondsPerSecond : fileTime};
}

/// A difference from the baseline, with all that the disk says of when it came about.
struct FoundChange {
  FileChange change;
  std::optional<Interval>
      changedAt;  ///< If the file is there: one moment, unless its clock keeps whole seconds.
  std::int64_t modifiedAt = 0;
  std::optional<std::int64_t> committedAt;  ///< If its content is only in a commit that HEAD has left.
  std::int64_t latest = 0;                  ///< It was no later than this.
};

struct FoundCommit {
  CommitId id;
  std::optional<std::int64_t> madeAt;
};

struct StoredContent {
  /// In nanoseconds by the clock of files, and zero for a packed object. Nothing if git lacks the content, or
  /// if another file had it when the turn began, since a copy or a move of that needs no git.
  std::optional<std::int64_t> since;
  bool committedInTurn = false;
};

struct FoundWork {
  std::vector<FoundChange> changes;
  std::vector<FoundCommit> commits;
  /// Asks git about the changes' content, which takes further processes.
  std::function<std::map<Digest, StoredContent>()> storedContent;
  /// The files that the session has edited since the baseline, and that git does not ignore.
  std::set<Digest> edited = {};
  /// What those held before. It may take a further process.
  std::function<const std::map<Digest, FileView>&()> beforeEdits = {};
};

struct Credit {
  ChangeSource source = ChangeSource::Scan;
  std::optional<Identifier> call;

  bool operator<(const Credit& other) const {
    return std::tie(source, call) < std::tie(other.source, other.call);
  }
};

struct CreditedWork {
  std::map<Credit, std::vector<FileChange>> changes;
  std::vector<CommitId> commits;
  bool commitsInDoubt = false;  ///< Others were left out that may be the session's too.
  Count overwritten = 0;        ///< Files left to another session, which this one may have changed first.
};

/// By path, what a baseline had before recorded edits were applied to it. Nothing for a file that was clean.
using ViewsBeforeEdits = std::map<Digest, std::optional<FileView>>;

struct ScanTarget {
  const Repository& repository;
  const LinkKey& key;
  Deadline deadline;
  /// Whether an absolute path is accounted for elsewhere. A folder's ends in a slash.
  std::function<bool(const std::string&)> leavesOut;
  /// Says whose the work is. Without it, all of it is taken for the session's.
  std::function<CreditedWork(const FoundWork&)> credit;
  LineRecorder* lines =
      nullptr;  ///< Is told of each version of a file that a change may start from or leave.
  ViewsBeforeEdits beforeEdits = {};
};

/// Looks at the worktree and blames nobody. `earlier`, if any, saves reading unchanged files again.
/// Throws `GitError`.
Baseline takeBaseline(const ScanTarget& target, const Baseline* earlier);

/// Adds records for the changes and commits since `baseline`, and returns the next one. Edits that are
/// already recorded must have been applied to its `files`. Throws `GitError`, having added nothing.
Baseline scanWorktree(const ScanTarget& target, const Baseline& baseline, std::vector<Body>& records);

}  // namespace tacet
