#pragma once

// RFC 6962's tree. Leaves are given as their `leafHash`, and counted from 0.

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "store/sha256.h"

namespace tacet {

using MerkleProof = std::vector<Hash>;

/// The roots of a tree's complete subtrees: enough to go on adding leaves, in logarithmic space.
class MerkleFrontier {
 public:
  MerkleFrontier() = default;
  /// Nothing if the number of peaks does not fit the size.
  static std::optional<MerkleFrontier> restore(std::int64_t size, std::vector<Hash> peaks);

  void add(Hash leaf);
  std::int64_t size() const { return size_; }
  Hash root() const;
  const std::vector<Hash>& peaks() const { return peaks_; }

 private:
  std::int64_t size_ = 0;
  std::vector<Hash> peaks_;
};

/// Keeps every node, 64 bytes a leaf, to make proofs for any of its past sizes. Throws if one is out of
/// range.
class MerkleTree {
 public:
  void add(Hash leaf);
  std::int64_t size() const { return std::ssize(levels_.front()); }

  Hash root(std::int64_t size) const;
  MerkleProof inclusionProof(std::int64_t index, std::int64_t size) const;
  /// Empty if `oldSize` is 0 or `size`.
  MerkleProof consistencyProof(std::int64_t oldSize, std::int64_t size) const;

 private:
  void require(std::int64_t least, std::int64_t size) const;
  Hash subtree(std::int64_t first, std::int64_t count) const;

  std::vector<std::vector<Hash>> levels_{1};
};

struct TreeHead {
  std::int64_t size = 0;
  Hash root;
};

bool provesInclusion(std::span<const Hash> proof, const Hash& leaf, std::int64_t index, const TreeHead& tree);

/// False from an empty tree, which every tree extends and about which a proof says nothing.
bool provesConsistency(std::span<const Hash> proof, const TreeHead& older, const TreeHead& newer);

}  // namespace tacet
