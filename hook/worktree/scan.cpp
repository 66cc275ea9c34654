#include "hook/worktree/scan.h"

#include <sys/stat.h>

#include <algorithm>
#include <limits>

#include "config/text.h"
#include "hook/change_records.h"
#include "hook/lines/line_recorder.h"
#include "hook/worktree/head_moves.h"
#include "hook/worktree/stored_content.h"
#include "store/file.h"
#include "store/platform.h"

namespace tacet {
namespace {

using Clock = std::chrono::steady_clock;

// A person is waiting on a prompt. Files not read by then are compared by their stamps.
constexpr std::chrono::milliseconds kBaselineReadingTime{400};
constexpr std::size_t kMostCommitBytes = 1 << 20;

/// A file that may have changed.
struct Candidate {
  Digest path;
  /// From the baseline; without one the file was clean, and `wasBlob` says how.
  std::optional<FileView> was;
  std::string wasBlob;
  /// From the disk; without one the work is in a stash, or in a commit that HEAD has left.
  std::optional<FileView> now;
  std::string nowBlob;
  std::string commit;   ///< The one that has `nowBlob`.
  bool listed = false;  ///< Git named it, so `wasBlob` is known.
};

constexpr std::int64_t kUnbounded = std::numeric_limits<std::int64_t>::max();

std::optional<std::int64_t> changeTimeOf(const std::string& path) {
  struct stat status {};
  return ::lstat(path.c_str(), &status) == 0 ? std::optional(changedNanoseconds(status)) : std::nullopt;
}

CreditedWork creditAll(const FoundWork& found) {
  CreditedWork work;
  for (const FoundChange& each : found.changes) work.changes[{}].push_back(each.change);
  for (const FoundCommit& commit : found.commits) work.commits.push_back(commit.id);
  return work;
}

class Scan {
 public:
  Scan(const ScanTarget& target, const Baseline* earlier)
      : target_(target), git_(target.repository.root(), target.deadline), earlier_(earlier) {
    status_ = git_.status();
    addOverlookedFiles();
    const auto leftOut = [this](const auto& entry) { return target_.leavesOut(absolute(entry.first)); };
    std::erase_if(status_.dirty, leftOut);
    std::erase_if(status_.nested, leftOut);
  }

  Baseline takeBaseline() {
    readUntil_ = std::min(target_.deadline, Clock::now() + kBaselineReadingTime);
    Baseline first = look(readHeadMoves(git_, target_.key, status_.head, nullptr));
    for (const auto& [path, blob] : status_.dirty) {
      if (target_.lines == nullptr || Clock::now() >= readUntil_) break;
      target_.lines->noteFile(locationOf(path), first.files.at(digestOf(path)), LineRecorder::Ignored::No);
    }
    return first;
  }

  Baseline compare(std::vector<Body>& records) {
    HeadMoves moves = readHeadMoves(git_, target_.key, status_.head, earlier_);
    std::erase_if(moves.files,
                  [this](const auto& entry) { return target_.leavesOut(absolute(entry.first)); });
    // Half of the time left goes to reading files, and the rest is kept for git.
    readUntil_ = Clock::now() + (target_.deadline - Clock::now()) / 2;
    Baseline next = look(moves);
    gatherCandidates(next, moves);
    if (moves.resetInPlace) gatherStashed();
    std::vector<ChangedContent> contents;
    FoundWork found{.changes = findVanished(), .storedContent = [&] {
                      return findStoredContent(git_, target_.repository, earlier_->head, contents);
                    }};
    addChanges(moves, found.changes, contents);
    for (const auto& [path, file] : candidates_) {
      const auto was = target_.beforeEdits.find(file.path);
      if (was != target_.beforeEdits.end() && (was->second || file.listed)) found.edited.insert(file.path);
    }
    found.beforeEdits = [&]() -> const std::map<Digest, FileView>& { return viewsBeforeEdits(found.edited); };
    for (const CommitId& commit : moves.commits)
      found.commits.push_back({commit, timeOfCommit(commit.text())});
    CreditedWork work = target_.credit ? target_.credit(found) : creditAll(found);
    addRecords(work, records);
    if (target_.lines != nullptr) noteVersions(found);

    const Count nested = std::ranges::count_if(next.nested, [this](const auto& entry) {
      const auto before = earlier_->nested.find(entry.first);
      return before == earlier_->nested.end() || before->second != entry.second;
    });
    if (nested > 0) records.emplace_back(Gap{.count = nested, .reason = GapReason::NestedRepository});
    if (!moves.explained || work.commitsInDoubt)
      records.emplace_back(Gap{.reason = GapReason::HistoryUnknown});
    next.scanned = true;
    return next;
  }

 private:
  /// Marked files are compared as dirty ones are. Git is asked for them only if its index has changed or had
  /// some, and an index is always replaced whole.
  void addOverlookedFiles() {
    const auto stamp = viewFile(target_.repository.gitFolder() + "/index", target_.key, Deadline{}).stamp;
    plainIndex_ = stamp;
    if (!stamp || (earlier_ != nullptr && earlier_->plainIndex == stamp)) return;
    for (OverlookedFile& file : git_.overlookedFiles()) {
      plainIndex_.reset();
      if (!file.mayBeAbsent || changeTimeOf(absolute(file.path)))
        status_.dirty.try_emplace(std::move(file.path), std::move(file.blob));
    }
  }

  void addRecords(CreditedWork& work, std::vector<Body>& records) const {
    const Digest repository = target_.repository.digest(target_.key);
    std::size_t room = kMaxChangesPerScan;
    Count excess = 0;
    for (auto& [credit, changes] : work.changes) {
      const std::size_t kept = std::min(changes.size(), room);
      excess += static_cast<Count>(changes.size() - kept);
      room -= kept;
      changes.resize(kept);
      addChangeRecords(changes,
                       {.linkKeyId = target_.key.id(),
                        .repository = repository,
                        .source = credit.source,
                        .toolCallId = credit.call,
                        .worktree = target_.repository.worktreeDigest(target_.key)},
                       records);
    }
    for (const CommitId& commit : work.commits) records.emplace_back(CommitCreated{commit, repository});
    if (excess > 0) records.emplace_back(Gap{.count = excess, .reason = GapReason::ScanTooManyFiles});
    if (work.overwritten > 0)
      records.emplace_back(Gap{.count = work.overwritten, .reason = GapReason::MayBeOverwritten});
  }

  const std::map<Digest, FileView>& viewsBeforeEdits(const std::set<Digest>& edited) {
    if (beforeEdits_) return *beforeEdits_;
    std::map<Digest, FileView> views;
    std::set<std::string> blobs;
    for (const auto& [path, file] : candidates_) {
      if (edited.contains(file.path) && !target_.beforeEdits.at(file.path)) blobs.insert(file.wasBlob);
    }
    const auto hashes = git_.hashBlobs(blobs);
    for (const auto& [path, file] : candidates_) {
      if (edited.contains(file.path))
        views[file.path] = target_.beforeEdits.at(file.path).value_or(viewOfBlob(hashes, file.wasBlob));
    }
    return beforeEdits_.emplace(std::move(views));
  }

  FileView viewOfBlob(const std::map<std::string, Hash>& hashes, const std::string& blob) const {
    const auto found = hashes.find(blob);
    if (found == hashes.end()) return {.state = blob.empty() ? FileState::Absent : FileState::Unread};
    return {.state = FileState::Present, .content = target_.key.digest(Linkable::Content, found->second)};
  }

  /// Also of the changes that were left to another session, since this one's next change starts from them.
  void noteVersions(const FoundWork& found) const {
    std::set<Digest> changed;
    for (const FoundChange& each : found.changes) changed.insert(each.change.path);
    std::vector<std::pair<Location, std::string>> blobs;
    for (const auto& [path, file] : candidates_) {
      const bool cleanUntilEdited =
          beforeEdits_ && beforeEdits_->contains(file.path) && !target_.beforeEdits.at(file.path);
      if (cleanUntilEdited || (changed.contains(file.path) && !file.was))
        blobs.emplace_back(locationOf(path), file.wasBlob);
      if (changed.contains(file.path) && !file.now) blobs.emplace_back(locationOf(path), file.nowBlob);
    }
    target_.lines->noteBlobs(git_, std::move(blobs));
    for (const auto& [path, file] : candidates_) {
      if (!changed.contains(file.path) || !file.now || !file.now->content) continue;
      const bool listed = status_.dirty.contains(path) || !file.nowBlob.empty();
      target_.lines->noteFile(locationOf(path), *file.now,
                              listed ? LineRecorder::Ignored::No : LineRecorder::Ignored::Perhaps);
    }
  }

  Location locationOf(const std::string& path) const { return {absolute(path), target_.repository, path}; }
  std::string absolute(std::string_view path) const {
    return target_.repository.root() + "/" + std::string(path);
  }
  Digest digestOf(std::string_view path) const { return target_.key.digest(Linkable::Path, path); }

  const FileView* earlierView(const Digest& path) const {
    if (earlier_ == nullptr) return nullptr;
    const auto found = earlier_->files.find(path);
    return found == earlier_->files.end() ? nullptr : &found->second;
  }

  FileView view(std::string_view path, const Digest& digest) const {
    return viewFile(absolute(path), target_.key, readUntil_, earlierView(digest));
  }

  Baseline look(const HeadMoves& moves) const {
    Baseline next{.usable = true,
                  .head = status_.head,
                  .reflogMark = moves.reflogMark,
                  .takenAt = startedAt_,
                  .plainIndex = plainIndex_};
    for (const auto& [path, blob] : status_.dirty) {
      const Digest digest = digestOf(path);
      next.files[digest] = view(path, digest);
    }
    for (const auto& [path, flags] : status_.nested) {
      next.nested[digestOf(path)] = target_.key.digest(Linkable::Worktree, flags);
    }
    return next;
  }

  Candidate& candidate(const std::string& path) {
    const auto [entry, isNew] = candidates_.try_emplace(path);
    if (isNew) {
      entry->second.path = digestOf(path);
      if (const FileView* was = earlierView(entry->second.path)) entry->second.was = *was;
    }
    return entry->second;
  }

  void gatherCandidates(const Baseline& next, const HeadMoves& moves) {
    for (const auto& [path, blob] : status_.dirty) {
      Candidate& file = candidate(path);
      file.wasBlob = blob;
      file.listed = true;
      file.now = next.files.at(file.path);
    }
    for (const auto& [path, committed] : moves.files) {
      Candidate& file = candidate(path);
      file.wasBlob = committed.before;
      file.listed = true;
      file.nowBlob = committed.after;
      file.commit = committed.commit;
      if (!file.now && !committed.movedSince) file.now = view(path, file.path);
    }
  }

  /// What a script did to a clean file is on no disk and no branch once it is stashed, and may yet be
  /// committed.
  void gatherStashed() {
    const std::string ref = target_.repository.commonFolder() + "/refs/stash";
    const auto id = CommitId::parse(trimmed(readFile(ref).value_or("")));
    const auto madeAt = id ? changeTimeOf(pathOfObject(id->text())) : std::nullopt;
    if (!madeAt || periodOf(*madeAt).to / 1'000'000 < earlier_->takenAt.ms) return;
    const std::string& stash = id->text();
    std::vector<BlobChange> stashed = git_.changesIn(stash, stash + "^1");
    // Its third parent, if it has one, holds the untracked files.
    git_.readObjects({stash + "^3"}, kMostCommitBytes,
                     [&](std::size_t /*place*/, std::string_view /*commit*/) {
                       std::ranges::move(git_.changesIn(stash + "^3", ""), std::back_inserter(stashed));
                     });
    for (const auto& [path, before, after] : stashed) {
      if (candidates_.contains(path) || earlierView(digestOf(path)) != nullptr ||
          target_.leavesOut(absolute(path)))
        continue;
      candidate(path) = {
          .path = digestOf(path), .wasBlob = before, .nowBlob = after, .commit = stash, .listed = true};
    }
  }

  /// Files that were dirty and no longer are were restored, deleted or are ignored now. The baseline has only
  /// their digests, so they are looked for by digest. Returns the deletion of those that are nowhere.
  std::vector<FoundChange> findVanished() {
    std::map<Digest, FileView> sought = earlier_->files;
    for (const auto& [path, file] : candidates_) sought.erase(file.path);
    for (const auto listing : {Git::Listing::Tracked, Git::Listing::UntrackedAndIgnored}) {
      if (sought.empty()) break;
      git_.listFiles(listing, [&](std::string_view path) {
        if (sought.empty() || sought.erase(digestOf(path)) == 0) return;
        Candidate& file = candidate(std::string(path));
        file.now = view(path, file.path);
      });
    }
    std::vector<FoundChange> deletions;
    for (const auto& [path, was] : sought) {
      if (was.state != FileState::Absent) {
        deletions.push_back({.change = {.action = FileAction::Deleted, .before = was.content, .path = path},
                             .latest = kUnbounded});
      }
    }
    return deletions;
  }

  /// Trees whose content is not the turn's work even where it differs from HEAD: the one that the turn
  /// started from (after a soft reset), and the other side of a merge in progress.
  std::vector<std::map<std::string, std::string>> innocentTrees(const HeadMoves& moves) const {
    const auto wasClean = [this](const std::string& path) {
      const auto found = candidates_.find(path);
      return found != candidates_.end() && !found->second.was;
    };
    std::vector<std::map<std::string, std::string>> trees;
    if (std::ranges::all_of(candidates_, [](const auto& entry) { return entry.second.was.has_value(); })) {
      return trees;
    }
    if (!earlier_->head.empty() && earlier_->head != status_.head && (moves.reset || !moves.explained)) {
      trees.push_back(git_.tree(earlier_->head, wasClean));
    }
    if (isReadable(target_.repository.gitFolder() + "/MERGE_HEAD"))
      trees.push_back(git_.tree("MERGE_HEAD", wasClean));
    return trees;
  }

  void addChanges(const HeadMoves& moves, std::vector<FoundChange>& changes,
                  std::vector<ChangedContent>& contents) const {
    auto trees = innocentTrees(moves);
    std::set<std::string> blobs;
    for (const auto& [path, file] : candidates_) {
      if (!file.was) blobs.insert(file.wasBlob);
      if (!file.now) blobs.insert(file.nowBlob);
      for (auto& tree : trees) blobs.insert(tree[path]);
    }
    const auto hashes = git_.hashBlobs(blobs);
    const auto viewBlob = [&](const std::string& blob) { return viewOfBlob(hashes, blob); };

    for (const auto& entry : candidates_) {
      const Candidate& file = entry.second;
      const FileView was = file.was ? *file.was : viewBlob(file.wasBlob);
      const FileView now = file.now ? *file.now : viewBlob(file.nowBlob);
      const auto broughtIn = [&](const auto& tree) { return now.sameAs(viewBlob(tree.at(entry.first))); };
      if (now.sameAs(was) || (!file.was && std::ranges::any_of(trees, broughtIn))) continue;
      const FileAction action = was.state == FileState::Absent   ? FileAction::Created
                                : now.state == FileState::Absent ? FileAction::Deleted
                                                                 : FileAction::Modified;
      changes.push_back(
          timed({.action = action, .after = now.content, .before = was.content, .path = file.path},
                entry.first, file));
      if (now.content) contents.push_back({entry.first, *now.content, file.nowBlob, file.now.has_value()});
    }
  }

  FoundChange timed(const FileChange& change, const std::string& path, const Candidate& file) const {
    FoundChange found{.change = change, .latest = kUnbounded};
    if (!file.now) {
      found.committedAt = timeOfCommit(file.commit);
      found.latest = found.committedAt.value_or(kUnbounded);
    } else if (file.now->changedAt != 0) {
      found.changedAt = periodOf(file.now->changedAt);
      found.modifiedAt = file.now->modifiedAt;
    } else if (const auto folder = changeTimeOf(parentOf(absolute(path)))) {
      found.latest = periodOf(*folder).to;
    }
    return found;
  }

  std::string pathOfObject(const std::string& id) const {
    return target_.repository.commonFolder() + "/objects/" + id.substr(0, 2) + "/" + id.substr(2);
  }

  /// The dates in a commit and in the reflog are whole seconds, and whatever its maker chose.
  std::optional<std::int64_t> timeOfCommit(const std::string& id) const {
    if (id.size() < 2) return std::nullopt;
    const auto time = changeTimeOf(pathOfObject(id));
    return time && periodOf(*time).to == *time ? time : std::nullopt;
  }

  const ScanTarget& target_;
  Git git_;
  const Baseline* earlier_;
  Timestamp startedAt_ = Timestamp::now();
  GitStatus status_;
  std::optional<Digest> plainIndex_;
  Deadline readUntil_;
  std::map<std::string, Candidate> candidates_;
  std::optional<std::map<Digest, FileView>> beforeEdits_;
};

}  // namespace

Baseline takeBaseline(const ScanTarget& target, const Baseline* earlier) {
  return Scan(target, earlier).takeBaseline();
}

Baseline scanWorktree(const ScanTarget& target, const Baseline& baseline, std::vector<Body>& records) {
  return Scan(target, &baseline).compare(records);
}

}  // namespace tacet
