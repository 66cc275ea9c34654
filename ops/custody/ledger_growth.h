#pragma once

// A consistency proof is made of the older tree's peaks and of the leaves since. So with those peaks cached,
// asking for a cosignature reads only what the ledger has gained.

#include "store/layout.h"
#include "store/proof/merkle.h"

namespace tacet {

class LedgerGrowth {
 public:
  /// From the first `oldSize` records to those of `now`. Throws if the ledger is shorter.
  LedgerGrowth(const Layout& layout, std::int64_t oldSize, const TreeHead& now);

  MerkleProof proof() const;
  /// Makes `now` the next one's start.
  void remember() const;

 private:
  void read(const std::string& ledger, std::int64_t oldSize, std::int64_t size);

  std::string cache_;
  MerkleFrontier older_;
  MerkleFrontier newer_;
  std::vector<Hash> added_;
};

}  // namespace tacet
