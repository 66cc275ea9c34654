#include "hook/worktree/head_moves.h"

#include <algorithm>
#include <span>

#include "store/enum_names.h"

namespace tacet {
namespace {

// One entry would not do: switching away and back within a second repeats it exactly.
constexpr std::size_t kMarkedEntries = 8;
constexpr std::size_t kUsualWindow = 32;
constexpr std::size_t kWidestWindow = 4096;

Digest markOf(std::span<const ReflogEntry> entries, const LinkKey& key) {
  Sha256 hasher;
  for (const ReflogEntry& entry : entries.first(std::min(entries.size(), kMarkedEntries))) {
    hasher.add(entry.line).add("\n");
  }
  return key.digest(Linkable::Worktree, hasher.finish());
}

/// How many entries are newer than the mark. `window` is how many were asked for.
std::optional<std::size_t> countSince(const Digest& mark, std::span<const ReflogEntry> entries,
                                      std::size_t window, const LinkKey& key) {
  const std::size_t last = entries.size() < window ? entries.size() : window - kMarkedEntries;
  for (std::size_t newer = 0; newer <= last; ++newer) {
    if (markOf(entries.subspan(newer), key) == mark) return newer;
  }
  return std::nullopt;
}

enum class Move : std::uint8_t { MakesACommit, BringsWorkIn, Unknown };

Move moveOf(std::string_view message) {
  constexpr auto kCommitting = nameList("commit", "cherry-pick", "revert");
  constexpr auto kBringingIn = nameList("checkout", "reset", "pull", "merge", "rebase", "am", "initial");
  // Its commit mixes the turn's resolution of a conflict with the work that was replayed.
  if (message.starts_with("rebase (continue)")) return Move::Unknown;
  if (message == "cherry-pick: fast-forward") return Move::BringsWorkIn;
  const auto verb = message.substr(0, message.find_first_of(": "));
  if (std::ranges::count(kCommitting, verb) > 0 || message.starts_with("am:")) return Move::MakesACommit;
  // Scripts and other git clients write what they like here, for commits too.
  return std::ranges::count(kBringingIn, verb) > 0 ? Move::BringsWorkIn : Move::Unknown;
}

}  // namespace

HeadMoves readHeadMoves(const Git& git, const LinkKey& key, const std::string& head, const Baseline* since) {
  std::vector<ReflogEntry> entries;
  std::optional<std::size_t> newer;
  for (const std::size_t window : {kUsualWindow, kWidestWindow}) {
    if (!head.empty()) entries = git.reflog(window);
    if (since != nullptr) newer = countSince(since->reflogMark, entries, window, key);
    if (since == nullptr || newer || entries.size() < window) break;
  }
  HeadMoves moves{.reflogMark = markOf(entries, key)};
  if (since == nullptr) return moves;
  moves.explained = newer && head == (*newer == 0 ? since->head : entries.front().commit);

  std::string previous = since->head;
  for (std::size_t i = newer.value_or(0); i-- > 0; previous = entries[i].commit) {
    const ReflogEntry& entry = entries[i];
    const auto id = CommitId::parse(entry.commit);
    if (const Move move = moveOf(entry.message); !id || move != Move::MakesACommit) {
      moves.resetInPlace |= entry.message == "reset: moving to HEAD";
      if (entry.commit == previous) continue;
      if (move == Move::Unknown) moves.explained = false;
      moves.reset |= entry.message.starts_with("reset");
      for (auto& [path, file] : moves.files) file.movedSince = true;
      continue;
    }
    moves.commits.push_back(*id);
    const bool amends = entry.message.starts_with("commit (amend)");
    for (const BlobChange& change : git.changesIn(entry.commit, amends ? previous : "")) {
      CommittedFile& file = moves.files.try_emplace(change.path, CommittedFile{change.before}).first->second;
      file.after = change.after;
      file.movedSince = false;
      file.commit = entry.commit;
    }
  }
  return moves;
}

}  // namespace tacet
