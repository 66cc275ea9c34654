#include "hook/worktree/turn_watch.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "hook/clients/table.h"
#include "hook/lines/line_recorder.h"
#include "hook/worktree/credit.h"
#include "hook/worktree/git.h"
#include "hook/worktree/places.h"
#include "store/platform.h"

namespace tacet {
namespace {

// Unless its registration sets a timeout, the client stops a SessionEnd hook after 1.5 s.
constexpr std::chrono::milliseconds kSessionEndTimeLimit{1200};

// Each reads the session's log. Copies past this many stay in doubt.
constexpr std::size_t kMaxContentSearches = 64;

bool isBaseline(std::string_view fileName) {
  return fileName.find('.') == std::string_view::npos;
}

bool watchesAny(const std::string& folder) {
  return std::ranges::any_of(listFolder(folder), isBaseline);
}

bool reachesOut(const CallReport& call) {
  const ShellReach& reach = call.reach;
  return !reach.starts.empty() || !reach.folders.empty() || !reach.written.empty() || !reach.removed.empty();
}

bool reportsARun(const HookEvent& event) {
  return event.kind == EventKind::ToolResult || event.kind == EventKind::ToolFailure;
}

ActivityQuestion questionOn(const Store& store, const Identifier& session, const HookEvent& event,
                            const Repository& repository, Timestamp since) {
  return {store.layout(),
          session,
          event,
          repository.worktreeDigest(store.linkKey()),
          placesAround(repository, store.linkKey()),
          since};
}

/// Whether a call other than the event's own may still change the worktree.
bool workGoesOn(const WorktreeActivity& activity, const HookEvent& event) {
  std::ptrdiff_t awaited = 0;
  for (const CallSpan& call : activity.calls) {
    if (!call.own || call.isEdit || call.end != kStillRunning) continue;
    if (call.sureUntil != kStillRunning) return true;
    ++awaited;
  }
  return awaited > std::ssize(event.calls);
}

/// Whether it reads a secret, or copies or moves a file that may have no line evidence.
bool mayCarrySecrets(const CallReport& call, const std::string& cwd, LineRecorder& lines) {
  if (call.review && std::ranges::count(call.review->reasons, CallReason::SecretRead) > 0) return true;
  ShellReach sources{.starts = call.reach.starts, .folders = call.reach.folders};
  for (const auto& [from, to] : call.reach.transfers) sources.written.push_back(from);
  return std::ranges::any_of(namedFiles(sources, cwd).written, [&lines](const NamedPath& source) {
    return lines.keepsOut(locate(source.path));
  });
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

struct TurnWatch::PendingNote : CallNote {};

TurnWatch::TurnWatch(const Store& store, Identifier session, std::chrono::milliseconds timeLimit,
                     std::vector<std::string> ownFolders)
    : store_(store),
      session_(std::move(session)),
      timeLimit_(timeLimit),
      ownFolders_(std::move(ownFolders)),
      folder_(store.layout().sessionCache(session_) + "/baselines") {}

std::vector<Body> TurnWatch::observe(const HookEvent& event) {
  return observe(event, nullptr);
}

std::vector<Body> TurnWatch::observe(const HookEvent& event, LineRecorder* lines) {
  lines_ = lines;
  const bool requests = event.kind == EventKind::ToolRequest;
  const auto matters = [requests](const CallReport& call) {
    return requests ? changesAnyFile(call.traits.category) : reachesOut(call);
  };
  if (!marksATurn(event) && std::ranges::none_of(event.calls, matters)) return {};
  const auto here = Repository::containing(event.cwd);
  try {
    if (marksATurn(event)) followTurn(event, here);
    for (const CallReport& call : event.calls) {
      if (matters(call)) requests ? beforeCall(event, call, here) : afterCall(event, call, here);
    }
    followInnerRepositories(event);
  } catch (const GitError& error) {
    if (here || !event.calls.empty()) addGap(error.reason());
  } catch (const Error&) {
    if (here || !event.calls.empty()) addGap(GapReason::ScanFailed);
  }
  return std::move(records_);
}

void TurnWatch::beforeEdit(const Observations& observed) {
  for (const EditedFile& file : observed.editedFiles) {
    if (!file.worktree || file.state == FileState::Unread) continue;
    if (!note_) note_ = std::make_shared<PendingNote>();
    note_->seen.push_back({*file.worktree, file.path, file.content, file.changedAt, file.modifiedAt});
  }
}

void TurnWatch::beforeCall(const HookEvent& event, const CallReport& call,
                           const std::optional<Repository>& here) {
  if (event.cwd.empty()) return;
  const LinkKey& key = store_.linkKey();
  const NamedFiles named = namedFiles(call.reach, event.cwd);
  const Worktrees reached = worktreesReached(named, here);
  note_ = std::make_shared<PendingNote>();
  note_->bringsIn = call.reach.bringsIn;
  note_->copiesOut = call.reach.copiesOut;
  note_->appliesPatch = call.reach.appliesPatch;
  note_->onlyReads = call.reach.onlyReads;
  if (lines_ != nullptr && !named.written.empty() && mayCarrySecrets(call, event.cwd, *lines_)) {
    for (const Digest& file : namesOf(named.written, key)) lines_->withhold(file);
  }
  note_->seen = sightFiles(named.written, key, lines_);
  note_->places = {here ? here->worktreeDigest(key)
                        : key.digest(Linkable::Worktree, resolvedPath(event.cwd))};
  for (const Repository& other : reached.found) note_->places.insert(other.worktreeDigest(key));
  note_->written = namesOf(named.written, key);
  note_->present = namesOf(named.removed, key);
  if (call.traits.category != Category::Shell) return;

  enter(event.cwd, here);
  reportIfClosed(event.cwd);
  if (reached.incomplete) reportOnceInATurn(GapReason::WorkNotFollowed);
  for (const Repository& other : reached.found) {
    begin(timeLimit_);
    if (next_.contains(baselinePath(other))) continue;
    if (auto baseline = loadBaseline(baselinePath(other))) {
      baseline->scanned = false;
      saveBaseline(baselinePath(other), *baseline);
    } else {
      startWatching(other, nullptr);
    }
  }
}

void TurnWatch::afterCall(const HookEvent& event, const CallReport& call,
                          const std::optional<Repository>& here) {
  if (event.cwd.empty()) return;
  const NamedFiles named = namedFiles(call.reach, event.cwd);
  if (reportsARun(event)) {
    const CallNote after{.present = namesOf(named.removed, store_.linkKey()),
                         .seen = sightFiles(named.written, store_.linkKey(), lines_)};
    if (!after.present.empty() || !after.seen.empty())
      note_ = std::make_shared<PendingNote>(PendingNote{after});
  }
  const bool mayHaveWritten = reportsARun(event) && !call.reach.onlyReads;
  // The command has entered a worktree that was not there before it ran.
  if (mayHaveWritten && here && !call.reach.folders.empty() && !isWatched(*here) && pathExists(folder_))
    reportOnceInATurn(GapReason::WorkNotFollowed);
  // A background job's worktree stays unscanned, which is a gap unless a later call goes there.
  if (!call.outcome.taskId.empty()) return;
  for (const Repository& other : worktreesReached(named, here).found) {
    begin(timeLimit_);
    const auto baseline = loadBaseline(baselinePath(other));
    if (!baseline) {
      if (mayHaveWritten) reportOnceInATurn(GapReason::WorkNotFollowed);
    } else if (reportsARun(event) || !baseline->scanned) {
      scan(event, other);
      const auto next = next_.find(baselinePath(other));
      if (next == next_.end()) continue;
      const auto question = questionOn(store_, session_, event, other, Timestamp::now());
      next->second.scanned = !workGoesOn(readWorktreeActivity(question), event);
    }
  }
}

void TurnWatch::enter(const std::string& cwd, const std::optional<Repository>& here) {
  const std::string mark = here ? baselinePath(*here) : searchMarkPath(cwd);
  if (pathExists(mark)) return;
  // If the whole folder is gone, a baseline was lost with it.
  const bool lost = !pathExists(folder_);
  begin(timeLimit_);
  if (pathExists(mark)) return;
  const Worktrees around = here ? Worktrees{{*here}} : worktreesUnder(cwd);
  if (lost && !around.found.empty() && !history_.awaitsStart()) addGap(GapReason::BaselineMissing);
  for (const Repository& repository : around.found) {
    if (!isWatched(repository)) startWatching(repository, nullptr);
  }
  if (around.incomplete) reportOnceInATurn(GapReason::WorkNotFollowed);
  if (!here) createMarker(mark);
}

void TurnWatch::begin(std::chrono::milliseconds timeLimit) {
  if (lock_) return;
  deadline_ = std::chrono::steady_clock::now() + timeLimit;
  lock_ = File::openFolder(folder_, Durability::Unsynced);
  if (!lock_->tryLock(timeLimit)) throw GitError(GapReason::ScanTimedOut);
  log_ = File::openToRead(store_.layout().sessionLog(session_));
  if (log_) history_ = History(LineReader(*log_));
  logSeq_ = history_.length();
}

void TurnWatch::followTurn(const HookEvent& event, const std::optional<Repository>& here) {
  begin(event.kind == EventKind::SessionEnd ? std::min(timeLimit_, kSessionEndTimeLimit) : timeLimit_);
  const bool idle = history_.idle(event.runtime);
  switch (event.kind) {
    case EventKind::SessionStart:
      if (!idle && clientOf(event.runtime).startMayBeLate &&
          (event.source == StartSource::Startup || history_.onlyPrompted()))
        return;
      // The client died during a turn, and since then anyone may have changed anything.
      if (!idle && (here || watchesAny(folder_))) addGap(GapReason::TurnNotScanned);
      return restart(here);
    case EventKind::Prompt:
      if (idle) return restart(here);
      for (const GapReason reason : {GapReason::WorkNotFollowed, GapReason::ScanFailed})
        removeFile(gapMarkPath(reason));
      break;
    case EventKind::CwdChanged:
      if (const auto left = Repository::containing(event.previousCwd);
          !idle && (!left || ((!here || here->root() != left->root()) && isWatched(*left)))) {
        scanAround(event, event.previousCwd, left);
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
  scanAround(event, event.cwd, here);
  followInnerRepositories(event);
  const bool allDone =
      event.kind == EventKind::SessionEnd ||
      ((event.kind == EventKind::Stop || event.kind == EventKind::StopFailure) && event.backgroundTasks == 0);
  if (allDone) reportUnscannedWorktrees(here);
}

void TurnWatch::restart(const std::optional<Repository>& here) {
  const auto earlier = here ? loadBaseline(baselinePath(*here)) : std::nullopt;
  // Removed first, so that a crash leaves no baseline from before the person's own edits.
  for (const std::string& name : listFolder(folder_)) removeFile(folder_ + "/" + name);
  if (lines_ != nullptr) lines_->forget();
  if (here) startWatching(*here, earlier ? &*earlier : nullptr);
}

void TurnWatch::startWatching(const Repository& repository, const Baseline* earlier) {
  Baseline& next = next_[baselinePath(repository)];
  try {
    next = takeBaseline(target(repository, Look::Baseline), earlier);
  } catch (const GitError&) {
    next.usable = false;  // The scan that needs it records the gap.
  }
}

void TurnWatch::scanAround(const HookEvent& event, const std::string& cwd,
                           const std::optional<Repository>& here) {
  reportIfClosed(cwd);
  if (here) {
    scan(event, *here);
  } else if (!cwd.empty() && pathExists(searchMarkPath(cwd))) {
    for (const Repository& repository : worktreesUnder(cwd).found) scan(event, repository);
  }
}

void TurnWatch::scan(const HookEvent& event, const Repository& repository) {
  const std::string path = baselinePath(repository);
  if (next_.contains(path)) return;
  auto baseline = loadBaseline(path);
  if (!baseline || !baseline->usable) {
    addGap(GapReason::BaselineMissing);
    startWatching(repository, nullptr);
    next_[path].scanned = true;
    return;
  }
  std::set<Digest> dirtyContents;
  for (const auto& [name, view] : baseline->files) {
    if (view.content) dirtyContents.insert(*view.content);
  }
  ScanTarget worktree = target(repository, Look::Scan);
  worktree.beforeEdits = applyRecordedChanges(repository, *baseline);
  worktree.credit = [&](const FoundWork& found) {
    return credit(found, event, repository, *baseline, dirtyContents);
  };
  try {
    const std::size_t earlierRecords = records_.size();
    Baseline next = scanWorktree(worktree, *baseline, records_);
    next_[path] = std::move(next);
    if (records_.size() > earlierRecords) changed_.push_back(repository);
  } catch (const GitError& error) {
    addGap(error.reason());
  }
}

CreditedWork TurnWatch::credit(const FoundWork& found, const HookEvent& event, const Repository& repository,
                               const Baseline& baseline, const std::set<Digest>& dirtyContents) const {
  const auto sawFiles = [](const auto& entry) { return !entry.second.seen.empty(); };
  if (found.changes.empty() && found.commits.empty() &&
      std::ranges::none_of(readCallNotes(store_.layout(), session_, baseline.ownSeq), sawFiles))
    return {};
  // Release 0.1.0 did not note when it took a baseline.
  const Timestamp since =
      baseline.takenAt.ms != 0 ? baseline.takenAt : Timestamp{Timestamp::now().ms - kDayMs};
  WorktreeActivity activity = readWorktreeActivity(questionOn(store_, session_, event, repository, since));
  if (note_ && reportsARun(event)) {
    const std::int64_t now = (Timestamp::now().ms + 1) * kNanosecondsPerMs;
    for (const Sighting& seen : note_->seen) {
      if (seen.worktree == activity.worktree)
        activity.sightings.emplace(seen.path, TimedSighting{seen, now, true});
    }
  }
  std::map<Digest, bool> answers;
  const auto heldAnothers = [&](const Digest& content) {
    if (!dirtyContents.contains(content)) return false;
    const auto [answer, isNew] = answers.try_emplace(content, true);
    if (isNew && answers.size() <= kMaxContentSearches) answer->second = !recordedAsOwn(content);
    return answer->second;
  };
  return creditWork(found, activity,
                    {since, heldAnothers, store_.linkKey().digest(Linkable::Content, sha256(""))});
}

bool TurnWatch::recordedAsOwn(const Digest& content) const {
  const auto leftIt = [&content](const Record& record) {
    const auto* changed = record.as<FilesChanged>();
    return changed != nullptr && isOwnWork(changed->source) &&
           std::ranges::any_of(changed->files,
                               [&content](const FileChange& each) { return each.after == content; });
  };
  return history_.newest(content.value.text(), Lookback::Far, leftIt).has_value();
}

void TurnWatch::followInnerRepositories(const HookEvent& event) {
  while (!inner_.empty()) {
    const Repository inner = std::move(inner_.back());
    inner_.pop_back();
    if (!isWatched(inner)) {
      startWatching(inner, nullptr);
    } else if (event.kind != EventKind::ToolRequest) {
      scan(event, inner);
    }
  }
}

ViewsBeforeEdits TurnWatch::applyRecordedChanges(const Repository& repository, Baseline& baseline) const {
  ViewsBeforeEdits replaced;
  if (!log_) return replaced;
  std::set<Digest> scanned;
  const Digest worktree = repository.worktreeDigest(store_.linkKey());
  const auto apply = [&](const Record& record, std::string_view /*line*/) {
    const auto* changed = record.as<FilesChanged>();
    if (changed == nullptr || changed->worktree != worktree) return;
    // A later scan's records are here only if it died before saving its baseline.
    if (changed->source != ChangeSource::Edit && record.seq <= baseline.ownSeq) return;
    for (const FileChange& change : changed->files) {
      const auto was = baseline.files.find(change.path);
      replaced.try_emplace(change.path,
                           was == baseline.files.end() ? std::nullopt : std::optional(was->second));
      if (changed->source != ChangeSource::Edit) scanned.insert(change.path);
      const FileState gone = change.action == FileAction::Deleted ? FileState::Absent : FileState::Unread;
      baseline.files[change.path] = {.state = change.after ? FileState::Present : gone,
                                     .content = change.after};
    }
  };
  forEachRecord(LineReader(*log_), apply, baseline.logSeq + 1);
  for (const Digest& path : scanned) replaced.erase(path);
  return replaced;
}

void TurnWatch::reportUnscannedWorktrees(const std::optional<Repository>& here) {
  for (const std::string& name : listFolder(folder_)) {
    const std::string path = folder_ + "/" + name;
    if ((here && path == baselinePath(*here)) || !isBaseline(name) || next_.contains(path)) continue;
    // Its path is not stored, so it cannot be scanned from here.
    const auto baseline = loadBaseline(path);
    const auto workedThere = [&name](const auto& entry) {
      return std::ranges::any_of(entry.second.places,
                                 [&name](const Digest& place) { return place.value.text() == name; });
    };
    if (!baseline || !baseline->scanned ||
        std::ranges::any_of(readCallNotes(store_.layout(), session_, baseline->ownSeq + 1), workedThere))
      addGap(GapReason::TurnNotScanned);
    removeFile(path);
  }
}

void TurnWatch::reportOnceInATurn(GapReason reason) {
  if (!pathExists(gapMarkPath(reason)) && reportedOnce_.insert(reason).second) addGap(reason);
}

/// A folder that is closed to the hook's user looks like one that holds no repository.
void TurnWatch::reportIfClosed(const std::string& cwd) {
  if (::access(cwd.c_str(), X_OK) != 0 && errno == EACCES) reportOnceInATurn(GapReason::ScanFailed);
}

void TurnWatch::commit(Count logLength) {
  if (note_) {
    struct stat log {};
    if (::stat(store_.layout().sessionLog(session_).c_str(), &log) == 0 &&
        changedNanoseconds(log) % kNanosecondsPerSecond != 0)
      note_->fileTime = changedNanoseconds(log);
    appendCallNote(store_.layout(), session_, logLength, *note_);
  }
  for (const GapReason reason : reportedOnce_) createMarker(gapMarkPath(reason));
  for (auto& [path, baseline] : next_) {
    baseline.logSeq = logSeq_;
    baseline.ownSeq = logLength;
    saveBaseline(path, baseline);
  }
}

std::string TurnWatch::baselinePath(const Repository& repository) const {
  return folder_ + "/" + repository.worktreeDigest(store_.linkKey()).value.text();
}

/// It lasts until the next prompt.
std::string TurnWatch::gapMarkPath(GapReason reason) const {
  return folder_ + "/" + std::string(nameOf(reason)) + ".mark";
}

std::string TurnWatch::searchMarkPath(const std::string& plainFolder) const {
  return folder_ + "/" + store_.linkKey().digest(Linkable::Worktree, plainFolder).value.text() + ".mark";
}

bool TurnWatch::isWatched(const Repository& repository) const {
  const std::string path = baselinePath(repository);
  return next_.contains(path) || pathExists(path);
}

bool TurnWatch::leavesOutInner(const std::string& folder, Look look) {
  const auto inner = Repository::containing(folder);
  if (!inner || inner->root() + "/" != folder) return false;
  // Git says of a submodule only that it is dirty, so a further change would not show.
  const bool follows = isWatched(*inner) ||
                       (look == Look::Baseline && isSubmodule(*inner) && inner_.size() < kMaxOtherWorktrees);
  if (follows) inner_.push_back(*inner);
  return follows;
}

ScanTarget TurnWatch::target(const Repository& repository, Look look) {
  std::vector<std::string> inside;
  for (const std::string& own : ownFolders_) {
    // A folder that holds the whole worktree cannot be left out.
    if (const auto folder = resolvedPath(own); folder.starts_with(repository.root() + "/")) {
      inside.push_back(folder + "/");
    }
  }
  const auto leavesOut = [this, inside, look](const std::string& path) {
    if (std::ranges::any_of(inside, [&path](const auto& folder) { return path.starts_with(folder); }))
      return true;
    return path.ends_with('/') && leavesOutInner(path, look);
  };
  return {repository, store_.linkKey(), deadline_, leavesOut, {}, lines_};
}

}  // namespace tacet
