#include "store/proof/merkle.h"

#include <algorithm>
#include <bit>

#include "store/error.h"

namespace tacet {
namespace {

Hash nodeHash(const Hash& left, const Hash& right) {
  return Sha256().add("\x01").add(left.view()).add(right.view()).finish();
}

/// How many of `count` leaves, at least two, are under the left child.
std::int64_t leftShare(std::int64_t count) {
  return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(count - 1)));
}

bool isComplete(std::int64_t count) {
  return std::has_single_bit(static_cast<std::uint64_t>(count));
}

/// Climbs from node `index` of a level whose last node is `last`, and says on which side each hash of the
/// proof lies. False unless the proof ends exactly at the root.
bool climb(std::span<const Hash> proof, std::int64_t index, std::int64_t last, const auto& onLeft,
           const auto& onRight) {
  for (const Hash& sibling : proof) {
    if (last == 0) return false;
    if (index % 2 == 1 || index == last) {
      onLeft(sibling);
      for (; index % 2 == 0; index /= 2) last /= 2;
    } else {
      onRight(sibling);
    }
    index /= 2;
    last /= 2;
  }
  return last == 0;
}

}  // namespace

std::optional<MerkleFrontier> MerkleFrontier::restore(std::int64_t size, std::vector<Hash> peaks) {
  if (size < 0 || std::popcount(static_cast<std::uint64_t>(size)) != std::ssize(peaks)) return std::nullopt;
  MerkleFrontier frontier;
  frontier.size_ = size;
  frontier.peaks_ = std::move(peaks);
  return frontier;
}

void MerkleFrontier::add(Hash leaf) {
  for (std::int64_t carry = size_++; carry % 2 == 1; carry /= 2) {
    leaf = nodeHash(peaks_.back(), leaf);
    peaks_.pop_back();
  }
  peaks_.push_back(leaf);
}

Hash MerkleFrontier::root() const {
  if (peaks_.empty()) return sha256("");
  Hash root = peaks_.back();
  for (auto peak = peaks_.rbegin() + 1; peak != peaks_.rend(); ++peak) root = nodeHash(*peak, root);
  return root;
}

void MerkleTree::add(Hash leaf) {
  for (std::size_t height = 0;; ++height) {
    if (height == levels_.size()) levels_.emplace_back();
    std::vector<Hash>& level = levels_[height];
    level.push_back(leaf);
    if (level.size() % 2 == 1) return;
    leaf = nodeHash(level[level.size() - 2], leaf);
  }
}

void MerkleTree::require(std::int64_t least, std::int64_t size) const {
  if (least < 0 || least > size || size > this->size())
    throw Error("a proof reaches outside the ledger's tree");
}

Hash MerkleTree::subtree(std::int64_t first, std::int64_t count) const {
  if (isComplete(count)) return levels_[std::countr_zero(static_cast<std::uint64_t>(count))][first / count];
  const std::int64_t left = leftShare(count);
  return nodeHash(subtree(first, left), subtree(first + left, count - left));
}

Hash MerkleTree::root(std::int64_t size) const {
  require(0, size);
  return size == 0 ? sha256("") : subtree(0, size);
}

MerkleProof MerkleTree::inclusionProof(std::int64_t index, std::int64_t size) const {
  require(index, size - 1);
  require(0, size);
  MerkleProof proof;
  for (std::int64_t first = 0, end = size; end - first > 1;) {
    const std::int64_t middle = first + leftShare(end - first);
    proof.push_back(index < middle ? subtree(middle, end - middle) : subtree(first, middle - first));
    (index < middle ? end : first) = middle;
  }
  std::ranges::reverse(proof);
  return proof;
}

MerkleProof MerkleTree::consistencyProof(std::int64_t oldSize, std::int64_t size) const {
  require(oldSize, size);
  MerkleProof proof;
  if (oldSize == 0) return proof;
  std::int64_t first = 0;
  for (std::int64_t end = size; end != oldSize;) {
    const std::int64_t middle = first + leftShare(end - first);
    proof.push_back(oldSize <= middle ? subtree(middle, end - middle) : subtree(first, middle - first));
    (oldSize <= middle ? end : first) = middle;
  }
  if (first > 0) proof.push_back(subtree(first, oldSize - first));
  std::ranges::reverse(proof);
  return proof;
}

bool provesInclusion(std::span<const Hash> proof, const Hash& leaf, std::int64_t index,
                     const TreeHead& tree) {
  if (index < 0 || index >= tree.size) return false;
  Hash node = leaf;
  const auto onLeft = [&node](const Hash& sibling) { node = nodeHash(sibling, node); };
  const auto onRight = [&node](const Hash& sibling) { node = nodeHash(node, sibling); };
  return climb(proof, index, tree.size - 1, onLeft, onRight) && node == tree.root;
}

bool provesConsistency(std::span<const Hash> proof, const TreeHead& older, const TreeHead& newer) {
  if (older.size <= 0 || older.size > newer.size) return false;
  if (older.size == newer.size) return proof.empty() && older.root == newer.root;
  if (proof.empty()) return false;

  // Both roots are rebuilt from the older tree's last complete subtree.
  Hash oldNode = isComplete(older.size) ? older.root : proof.front();
  Hash newNode = oldNode;
  const auto onLeft = [&](const Hash& sibling) {
    oldNode = nodeHash(sibling, oldNode);
    newNode = nodeHash(sibling, newNode);
  };
  const auto onRight = [&newNode](const Hash& sibling) { newNode = nodeHash(newNode, sibling); };
  const int height = std::countr_zero(static_cast<std::uint64_t>(older.size));
  return climb(proof.subspan(isComplete(older.size) ? 0 : 1), (older.size - 1) >> height,
               (newer.size - 1) >> height, onLeft, onRight) &&
         oldNode == older.root && newNode == newer.root;
}

}  // namespace tacet
