#include "ops/query/lines/change_fates.h"

#include <utility>

namespace tacet {
namespace {

/// A file's content on one machine. Without a digest, the file is absent.
using FileOnMachine = std::tuple<std::optional<Identifier>, Digest, std::optional<Digest>>;

void findUndone(const std::vector<Attribution>& changes, std::vector<ChangeFate>& fates) {
  std::map<FileOnMachine, std::size_t> leftBy;
  std::map<FileOnMachine, std::vector<std::size_t>> undoneFrom;
  for (std::size_t now = 0; now < changes.size(); ++now) {
    const Attribution& current = changes[now];
    const FileChange& made = current.file.change;
    const FileOnMachine before{current.machine, made.path, made.before};
    const FileOnMachine after{current.machine, made.path, made.after};
    // As when a stash is applied.
    for (const FileOnMachine& content : {before, after}) {
      for (const std::size_t back : std::exchange(undoneFrom[content], {})) fates[back].undoneAt.reset();
    }
    const auto undoSince = [&](std::size_t first) {
      std::vector<std::size_t> undone;
      for (std::size_t i = first; i < now; ++i) {
        if (changes[i].sessionId != changes[first].sessionId || changes[i].file.change.path != made.path ||
            fates[i].undoneAt)
          continue;
        fates[i].undoneAt = earliestTimeOf(current);
        undone.push_back(i);
      }
      if (undone.empty()) return;
      if (const auto& last = changes[undone.back()].file.change.after)
        undoneFrom[{current.machine, made.path, last}] = undone;
    };
    // A file that is deleted may have been renamed.
    // One that no call made is placed at the start of its turn, and may have followed this one.
    if (const auto first = leftBy.find(after);
        made.after && first != leftBy.end() &&
        (changes[first->second].callAt ||
         changes[first->second].file.position.at <= current.file.position.at))
      undoSince(first->second);
    if (!made.before && made.action != FileAction::Created) continue;
    // Another session that starts from the same content may be on another branch.
    if (const auto first = leftBy.find(before); first != leftBy.end() &&
                                                changes[first->second].sessionId == current.sessionId &&
                                                made.after != changes[first->second].file.change.after)
      undoSince(first->second);
    leftBy[before] = now;
  }
}

/// `held` gives the committed versions by their content.
void findPredated(const std::vector<Attribution>& changes, std::multimap<Digest, std::size_t> held,
                  std::vector<ChangeFate>& fates) {
  // Content that a session met before any left it was not a session's work.
  std::set<Digest> left;
  for (const Attribution& change : changes) {
    const FileChange& made = change.file.change;
    if (made.before && !left.contains(*made.before)) held.erase(*made.before);
    if (made.after) left.insert(*made.after);
  }
  std::map<Digest, std::size_t> builtOn;
  for (std::size_t i = changes.size(); i-- > 0;) {
    const FileChange& made = changes[i].file.change;
    if (!made.after || fates[i].committedIn) continue;
    std::optional<std::size_t>& version = fates[i].predatedBy;
    if (const auto next = builtOn.find(*made.after); next != builtOn.end()) version = next->second;
    if (const auto entry = held.find(*made.after); entry != held.end()) version = entry->second;
    if (version && made.before) builtOn[*made.before] = *version;
  }
}

void findCommitted(const std::vector<Attribution>& changes, const std::vector<CommittedVersion>& versions,
                   const std::vector<LinkKey>& keys, std::vector<ChangeFate>& fates) {
  std::multimap<Digest, std::size_t> held;
  for (std::size_t i = 0; i < versions.size(); ++i) {
    const auto& content = versions[i].content;
    if (!content) continue;
    for (const LinkKey& key : keys) held.emplace(key.digest(Linkable::Content, *content), i);
  }
  std::map<Digest, std::size_t> builtOn;
  for (std::size_t i = changes.size(); i-- > 0;) {
    const FileChange& made = changes[i].file.change;
    if (!made.after) continue;
    std::optional<std::size_t>& first = fates[i].committedIn;
    for (auto [entry, end] = held.equal_range(*made.after); entry != end; ++entry) {
      if (versions[entry->second].at.ms + 1000 > earliestTimeOf(changes[i]).ms) first = entry->second;
    }
    if (const auto next = builtOn.find(*made.after); !first && next != builtOn.end()) first = next->second;
    if (first && made.before) builtOn[*made.before] = *first;
  }
  findPredated(changes, std::move(held), fates);
}

}  // namespace

Timestamp earliestTimeOf(const Attribution& change) {
  const Timestamp at = change.file.position.at;
  const auto turnAt = change.file.source == ChangeSource::Edit ? std::nullopt : change.turnAt;
  return std::min(at, change.callAt.value_or(turnAt.value_or(at)));
}

bool mayHaveBegunBy(const Attribution& change, Timestamp time) {
  return earliestTimeOf(change) < time ||
         (change.file.source != ChangeSource::Edit && change.turnAt && change.turnAt < time);
}

std::vector<ChangeFate> fatesOf(const std::vector<Attribution>& changes,
                                const std::vector<CommittedVersion>& versions,
                                const std::vector<LinkKey>& keys) {
  std::vector<ChangeFate> fates(changes.size());
  findUndone(changes, fates);
  findCommitted(changes, versions, keys, fates);
  return fates;
}

}  // namespace tacet
