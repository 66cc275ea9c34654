#include "hook/worktree/turn_watch.h"

#include <algorithm>

#include "hook/worktree/git.h"

namespace tacet {
namespace {

// Unless its registration sets a timeout, the client stops a SessionEnd hook after 1.5 s.
constexpr std::chrono::milliseconds kSessionEndTimeLimit{1200};

bool runsAShell(const HookEvent& event) {
  return event.kind == EventKind::ToolRequest && !event.calls.empty() &&
         event.calls.front().traits.category == Category::Shell;
}

bool marksATurn(const HookEvent& event) {
  switch (event.kind) {
    case EventKind::SessionStart:
      return event.source != StartSource::Compact;
    case EventKind::Prompt:
    case EventKind::Stop:
    case EventKind::StopFailure:
    case EventKind::Interrupt:
    case EventKind::SubagentStop:
    case EventKind::SessionEnd:
    case EventKind::CwdChanged:
      return true;
    default:
      return false;
  }
}

}  // namespace

TurnWatch::TurnWatch(const Store& store, Identifier session, std::chrono::milliseconds timeLimit,
                     std::vector<std::string> ownFolders)
    : store_(store),
      session_(std::move(session)),
      timeLimit_(timeLimit),
      ownFolders_(std::move(ownFolders)),
      folder_(store.layout().sessionCache(session_) + "/baselines") {}

std::vector<Body> TurnWatch::observe(const HookEvent& event) {
  if (!marksATurn(event) && !runsAShell(event)) return {};
  const auto here = Repository::containing(event.cwd);
  try {
    if (marksATurn(event)) {
      begin(event.kind == EventKind::SessionEnd ? std::min(timeLimit_, kSessionEndTimeLimit) : timeLimit_);
      follow(event, here);
    } else if (here && !pathExists(baselinePath(*here))) {
      // The agent has entered another worktree. If the whole folder is gone, a baseline was lost with it.
      const bool lost = !pathExists(folder_);
      begin(timeLimit_);
      if (pathExists(baselinePath(*here))) return {};
      if (lost && !history_.awaitsStart()) addGap(GapReason::BaselineMissing);
      startWatching(*here, nullptr);
    }
  } catch (const GitError& error) {
    if (here) addGap(error.reason());
  } catch (const Error&) {
    if (here) addGap(GapReason::ScanFailed);
  }
  return std::move(records_);
}

void TurnWatch::begin(std::chrono::milliseconds timeLimit) {
  deadline_ = std::chrono::steady_clock::now() + timeLimit;
  lock_ = File::openFolder(folder_, Durability::Unsynced);
  if (!lock_->tryLock(timeLimit)) throw GitError(GapReason::ScanTimedOut);
  log_ = File::openToRead(store_.layout().sessionLog(session_));
  if (log_) history_ = History(LineReader(*log_));
  logSeq_ = history_.length();
}

void TurnWatch::follow(const HookEvent& event, const std::optional<Repository>& here) {
  const bool idle = history_.idle();
  switch (event.kind) {
    case EventKind::SessionStart:
      // The client died during a turn, and since then anyone may have changed anything.
      if (!idle && here) addGap(GapReason::TurnNotScanned);
      return restart(here);
    case EventKind::Prompt:
      if (idle) return restart(here);
      break;
    case EventKind::CwdChanged:
      if (const auto left = Repository::containing(event.previousCwd);
          left && !idle && (!here || here->root() != left->root()) && pathExists(baselinePath(*left))) {
        scan(*left);
      }
      return;
    case EventKind::SubagentStop:
      // One without a type is the client compacting, which a person can ask for between turns.
      if (idle && event.subject.empty()) return;
      break;
    case EventKind::Interrupt:
    case EventKind::SessionEnd:
      if (idle) return;
      break;
    default:
      break;
  }
  if (here) scan(*here);
  const bool allDone =
      event.kind == EventKind::SessionEnd ||
      ((event.kind == EventKind::Stop || event.kind == EventKind::StopFailure) && event.backgroundTasks == 0);
  if (allDone) reportUnscannedWorktrees(here);
}

void TurnWatch::restart(const std::optional<Repository>& here) {
  const auto earlier = here ? loadBaseline(baselinePath(*here)) : std::nullopt;
  // Removed first, so that a crash leaves no baseline from before the person's own edits.
  for (const std::string& name : listFolder(folder_)) removeFile(folder_ + "/" + name);
  if (here) startWatching(*here, earlier ? &*earlier : nullptr);
}

void TurnWatch::startWatching(const Repository& repository, const Baseline* earlier) {
  Baseline& next = next_[baselinePath(repository)];
  try {
    next = takeBaseline(target(repository), earlier);
  } catch (const GitError&) {
    next.usable = false;  // The scan that needs it records the gap.
  }
}

void TurnWatch::scan(const Repository& repository) {
  auto baseline = loadBaseline(baselinePath(repository));
  if (!baseline || !baseline->usable) {
    addGap(GapReason::BaselineMissing);
    startWatching(repository, nullptr);
    next_[baselinePath(repository)].scanned = true;
    return;
  }
  applyRecordedChanges(repository, *baseline);
  next_[baselinePath(repository)] = scanWorktree(target(repository), *baseline, records_);
}

void TurnWatch::applyRecordedChanges(const Repository& repository, Baseline& baseline) const {
  if (!log_) return;
  const Digest worktree = repository.worktreeDigest(store_.linkKey());
  const auto apply = [&](const Record& record, std::string_view /*line*/) {
    const auto* changed = record.as<FilesChanged>();
    if (changed == nullptr || changed->worktree != worktree) return;
    // A later scan's records are here only if it died before saving its baseline.
    if (changed->source == ChangeSource::Scan && record.seq <= baseline.ownSeq) return;
    for (const FileChange& change : changed->files) {
      const FileState gone = change.action == FileAction::Deleted ? FileState::Absent : FileState::Unread;
      baseline.files[change.path] = {.state = change.after ? FileState::Present : gone,
                                     .content = change.after};
    }
  };
  forEachRecord(LineReader(*log_), apply, baseline.logSeq + 1);
}

void TurnWatch::reportUnscannedWorktrees(const std::optional<Repository>& here) {
  for (const std::string& name : listFolder(folder_)) {
    const std::string path = folder_ + "/" + name;
    if ((here && path == baselinePath(*here)) || name.ends_with(".tmp")) continue;
    // Its path is not stored, so it cannot be scanned from here.
    if (const auto baseline = loadBaseline(path); !baseline || !baseline->scanned)
      addGap(GapReason::TurnNotScanned);
    removeFile(path);
  }
}

void TurnWatch::commit(Count logLength) {
  for (auto& [path, baseline] : next_) {
    baseline.logSeq = logSeq_;
    baseline.ownSeq = logLength;
    saveBaseline(path, baseline);
  }
}

std::string TurnWatch::baselinePath(const Repository& repository) const {
  return folder_ + "/" + repository.worktreeDigest(store_.linkKey()).value.text();
}

ScanTarget TurnWatch::target(const Repository& repository) const {
  std::vector<std::string> inside;
  for (const std::string& own : ownFolders_) {
    // A folder that holds the whole worktree cannot be left out.
    if (const auto folder = resolvedPath(own); folder.starts_with(repository.root() + "/")) {
      inside.push_back(folder + "/");
    }
  }
  const auto leavesOut = [this, inside](const std::string& path) {
    if (std::ranges::any_of(inside, [&path](const auto& folder) { return path.starts_with(folder); }))
      return true;
    const auto inner = path.ends_with('/') ? Repository::containing(path) : std::nullopt;
    return inner && inner->root() + "/" == path && pathExists(baselinePath(*inner));
  };
  return {repository, store_.linkKey(), deadline_, leavesOut};
}

}  // namespace tacet
