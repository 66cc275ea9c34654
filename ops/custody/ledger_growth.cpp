#include "ops/custody/ledger_growth.h"

#include <bit>

#include "config/text.h"
#include "store/error.h"
#include "store/log.h"

namespace tacet {
namespace {

Hash rootOf(std::span<const Hash> leaves) {
  MerkleFrontier tree;
  for (const Hash& leaf : leaves) tree.add(leaf);
  return tree.root();
}

}  // namespace

LedgerGrowth::LedgerGrowth(const Layout& layout, std::int64_t oldSize, const TreeHead& now)
    : cache_(layout.cache() + "/witnessed-peaks") {
  const std::string text = readFile(cache_).value_or("");
  std::vector<Hash> peaks;
  for (const std::string_view line : split(text, '\n')) peaks.push_back(Hash::parse(line).value_or(Hash()));
  // Only the right peaks lead to the checkpoint's root.
  if (auto cached = MerkleFrontier::restore(oldSize, std::move(peaks))) {
    older_ = std::move(*cached);
    read(layout.ledger(), oldSize, now.size);
    if (newer_.size() == now.size && newer_.root() == now.root) return;
  }
  older_ = {};
  read(layout.ledger(), oldSize, now.size);
  if (newer_.size() < now.size)
    throw Error("the ledger is shorter than its checkpoint; run `tacet verify`", Error::Failure::Damage);
}

void LedgerGrowth::read(const std::string& ledger, std::int64_t oldSize, std::int64_t size) {
  newer_ = older_;
  added_.clear();
  const auto file = File::openToRead(ledger);
  if (!file) return;
  const LineReader lines(*file);
  lines.forwards(
      [&](std::string_view line) {
        if (newer_.size() == size) return false;
        const Hash leaf = leafHash(line);
        older_.size() < oldSize ? older_.add(leaf) : added_.push_back(leaf);
        newer_.add(leaf);
        return true;
      },
      offsetOfRecord(lines, older_.size() + 1));
}

MerkleProof LedgerGrowth::proof() const {
  const std::int64_t oldSize = older_.size();
  MerkleProof proof;
  if (oldSize == 0) return proof;
  auto peak = older_.peaks().begin();
  std::int64_t first = 0;
  for (std::int64_t end = newer_.size(); end != oldSize;) {
    const auto middle = first + static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(end - first - 1));
    proof.push_back(oldSize <= middle ? rootOf(std::span(added_).subspan(middle - oldSize, end - middle))
                                      : *peak++);
    (oldSize <= middle ? end : first) = middle;
  }
  if (first > 0) proof.push_back(*peak);
  std::ranges::reverse(proof);
  return proof;
}

void LedgerGrowth::remember() const {
  std::string text;
  for (const Hash& peak : newer_.peaks()) text += peak.text() + "\n";
  replaceFile(cache_, text, Durability::Unsynced);
}

}  // namespace tacet
