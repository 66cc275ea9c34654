#pragma once

// Decides when a session's worktrees are scanned and when their baselines start afresh. No path is stored, so
// a worktree is scanned at an event that names it: the agent's own at the end of a turn, and one that a
// command reaches into at the end of that call.

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "hook/event.h"
#include "hook/history.h"
#include "hook/observations.h"
#include "hook/worktree/scan.h"
#include "store/store.h"

namespace tacet {

class TurnWatch {
 public:
  /// `ownFolders` are where tacet itself writes, in case they lie inside a worktree.
  TurnWatch(const Store& store, Identifier session, std::chrono::milliseconds timeLimit,
            std::vector<std::string> ownFolders);

  /// Does what the event calls for, before it is appended, and returns the records that this yields. Whatever
  /// goes wrong becomes a gap. From here until its end, other scans of the session wait.
  std::vector<Body> observe(const HookEvent& event);
  /// The same, and the versions of files that it reads are noted in `lines` unless that is null.
  std::vector<Body> observe(const HookEvent& event, LineRecorder* lines);

  /// Notes what an edit is about to change, so that a scan can tell who left it so.
  void beforeEdit(const Observations& observed);

  /// Advances the baselines. Call it once those records are on disk, with the log's length.
  void commit(Count logLength);

  /// The repositories in which `observe` found something to record.
  const std::vector<Repository>& changedRepositories() const { return changed_; }

 private:
  struct PendingNote;
  enum class Look : std::uint8_t { Baseline, Scan };

  void followTurn(const HookEvent& event, const std::optional<Repository>& here);
  void beforeCall(const HookEvent& event, const CallReport& call, const std::optional<Repository>& here);
  void afterCall(const HookEvent& event, const CallReport& call, const std::optional<Repository>& here);
  void enter(const std::string& cwd, const std::optional<Repository>& here);
  void begin(std::chrono::milliseconds timeLimit);
  void restart(const std::optional<Repository>& here);
  void startWatching(const Repository& repository, const Baseline* earlier);
  void scanAround(const HookEvent& event, const std::string& cwd, const std::optional<Repository>& here);
  void scan(const HookEvent& event, const Repository& repository);
  CreditedWork credit(const FoundWork& found, const HookEvent& event, const Repository& repository,
                      const Baseline& baseline, const std::set<Digest>& dirtyContents) const;
  bool recordedAsOwn(const Digest& content) const;
  void followInnerRepositories(const HookEvent& event);
  ViewsBeforeEdits applyRecordedChanges(const Repository& repository, Baseline& baseline) const;
  void reportUnscannedWorktrees(const std::optional<Repository>& here);
  void reportOnceInATurn(GapReason reason);
  void reportIfClosed(const std::string& cwd);
  void addGap(GapReason reason) { records_.emplace_back(Gap{.reason = reason}); }

  std::string baselinePath(const Repository& repository) const;
  std::string gapMarkPath(GapReason reason) const;
  std::string searchMarkPath(const std::string& plainFolder) const;
  bool isWatched(const Repository& repository) const;
  ScanTarget target(const Repository& repository, Look look);
  bool leavesOutInner(const std::string& folder, Look look);

  const Store& store_;
  Identifier session_;
  std::chrono::milliseconds timeLimit_;
  std::vector<std::string> ownFolders_;
  std::string folder_;

  std::optional<File> lock_;
  Deadline deadline_;
  std::optional<File> log_;
  History history_;
  Count logSeq_ = 0;
  std::vector<Body> records_;
  std::map<std::string, Baseline> next_;  ///< By path.
  std::vector<Repository> inner_;         ///< Those met in a worktree that are followed in their own right.
  std::shared_ptr<PendingNote> note_;
  std::vector<Repository> changed_;
  std::set<GapReason> reportedOnce_;  ///< Those among `records_`.
  LineRecorder* lines_ = nullptr;
};

}  // namespace tacet
