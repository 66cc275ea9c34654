#include "hook/worktree/scan.h"

#include <algorithm>

#include "hook/change_records.h"
#include "hook/worktree/head_moves.h"
#include "store/file.h"

namespace tacet {
namespace {

using Clock = std::chrono::steady_clock;

// A person is waiting on a prompt. Files not read by then are compared by their stamps.
constexpr std::chrono::milliseconds kBaselineReadingTime{400};

/// A file that may have changed.
struct Candidate {
  Digest path;
  std::optional<FileView>
      was;  ///< From the baseline; without one the file was clean, and `wasBlob` says how.
  std::string wasBlob;
  std::optional<FileView> now;  ///< From the disk; without one the work is in a commit that HEAD has left.
  std::string nowBlob;
};

class Scan {
 public:
  Scan(const ScanTarget& target, const Baseline* earlier)
      : target_(target), git_(target.repository.root(), target.deadline), earlier_(earlier) {
    status_ = git_.status();
    const auto leftOut = [this](const auto& entry) { return target_.leavesOut(absolute(entry.first)); };
    std::erase_if(status_.dirty, leftOut);
    std::erase_if(status_.nested, leftOut);
  }

  Baseline takeBaseline() {
    readUntil_ = std::min(target_.deadline, Clock::now() + kBaselineReadingTime);
    return look(readHeadMoves(git_, target_.key, status_.head, nullptr));
  }

  Baseline compare(std::vector<Body>& records) {
    HeadMoves moves = readHeadMoves(git_, target_.key, status_.head, earlier_);
    std::erase_if(moves.files,
                  [this](const auto& entry) { return target_.leavesOut(absolute(entry.first)); });
    // Half of the time left goes to reading files, and the rest is kept for git.
    readUntil_ = Clock::now() + (target_.deadline - Clock::now()) / 2;
    Baseline next = look(moves);
    gatherCandidates(next, moves);
    std::vector<FileChange> changes = findVanished();
    addChanges(changes);

    const auto excess = static_cast<Count>(changes.size() - std::min(changes.size(), kMaxChangesPerScan));
    changes.resize(changes.size() - excess);
    const Digest repository = target_.repository.digest(target_.key);
    addChangeRecords(changes,
                     {.linkKeyId = target_.key.id(),
                      .repository = repository,
                      .source = ChangeSource::Scan,
                      .worktree = target_.repository.worktreeDigest(target_.key)},
                     records);
    for (const CommitId& commit : moves.commits) records.emplace_back(CommitCreated{commit, repository});

    const Count nested = std::ranges::count_if(next.nested, [this](const auto& entry) {
      const auto before = earlier_->nested.find(entry.first);
      return before == earlier_->nested.end() || before->second != entry.second;
    });
    if (excess > 0) records.emplace_back(Gap{.count = excess, .reason = GapReason::ScanTooManyFiles});
    if (nested > 0) records.emplace_back(Gap{.count = nested, .reason = GapReason::NestedRepository});
    if (!moves.explained) records.emplace_back(Gap{.reason = GapReason::HistoryUnknown});
    next.scanned = true;
    return next;
  }

 private:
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
    Baseline next{.usable = true, .head = status_.head, .reflogMark = moves.reflogMark};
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
      file.now = next.files.at(file.path);
    }
    for (const auto& [path, committed] : moves.files) {
      Candidate& file = candidate(path);
      file.wasBlob = committed.before;
      file.nowBlob = committed.after;
      if (!file.now && !committed.movedSince) file.now = view(path, file.path);
    }
  }

  /// Files that were dirty and no longer are were restored, deleted or are ignored now. The baseline has only
  /// their digests, so they are looked for by digest. Returns the deletion of those that are nowhere.
  std::vector<FileChange> findVanished() {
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
    std::vector<FileChange> deletions;
    for (const auto& [path, was] : sought) {
      if (was.state != FileState::Absent) {
        deletions.push_back({.action = FileAction::Deleted, .before = was.content, .path = path});
      }
    }
    return deletions;
  }

  /// Trees whose content is not the turn's work even where it differs from HEAD: the one that the turn
  /// started from (after a soft reset), and the other side of a merge in progress.
  std::vector<std::map<std::string, std::string>> innocentTrees() const {
    const auto wasClean = [this](const std::string& path) {
      const auto found = candidates_.find(path);
      return found != candidates_.end() && !found->second.was;
    };
    std::vector<std::map<std::string, std::string>> trees;
    if (std::ranges::all_of(candidates_, [](const auto& entry) { return entry.second.was.has_value(); })) {
      return trees;
    }
    if (!earlier_->head.empty() && earlier_->head != status_.head) {
      trees.push_back(git_.tree(earlier_->head, wasClean));
    }
    if (isReadable(target_.repository.gitFolder() + "/MERGE_HEAD"))
      trees.push_back(git_.tree("MERGE_HEAD", wasClean));
    return trees;
  }

  void addChanges(std::vector<FileChange>& changes) const {
    auto trees = innocentTrees();
    std::set<std::string> blobs;
    for (const auto& [path, file] : candidates_) {
      if (!file.was) blobs.insert(file.wasBlob);
      if (!file.now) blobs.insert(file.nowBlob);
      for (auto& tree : trees) blobs.insert(tree[path]);
    }
    const auto hashes = git_.hashBlobs(blobs);
    const auto viewBlob = [&](const std::string& blob) -> FileView {
      const auto found = hashes.find(blob);
      if (found == hashes.end()) return {.state = blob.empty() ? FileState::Absent : FileState::Unread};
      return {.state = FileState::Present, .content = target_.key.digest(Linkable::Content, found->second)};
    };

    for (const auto& entry : candidates_) {
      const Candidate& file = entry.second;
      const FileView was = file.was ? *file.was : viewBlob(file.wasBlob);
      const FileView now = file.now ? *file.now : viewBlob(file.nowBlob);
      const auto broughtIn = [&](const auto& tree) { return now.sameAs(viewBlob(tree.at(entry.first))); };
      if (now.sameAs(was) || (!file.was && std::ranges::any_of(trees, broughtIn))) continue;
      const FileAction action = was.state == FileState::Absent   ? FileAction::Created
                                : now.state == FileState::Absent ? FileAction::Deleted
                                                                 : FileAction::Modified;
      changes.push_back({.action = action, .after = now.content, .before = was.content, .path = file.path});
    }
  }

  const ScanTarget& target_;
  Git git_;
  const Baseline* earlier_;
  GitStatus status_;
  Deadline readUntil_;
  std::map<std::string, Candidate> candidates_;
};

}  // namespace

Baseline takeBaseline(const ScanTarget& target, const Baseline* earlier) {
  return Scan(target, earlier).takeBaseline();
}

Baseline scanWorktree(const ScanTarget& target, const Baseline& baseline, std::vector<Body>& records) {
  return Scan(target, &baseline).compare(records);
}

}  // namespace tacet
