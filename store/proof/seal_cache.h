#pragma once

// Keeps sealing's cost apart from the ledger's length: the tree's frontier in one file, and each log's last
// seal in one of 256 buckets, whose hashes that file lists. A stale or missing last seal would let a
// rewritten log be sealed again, so the file is tagged with the signing key together with the checkpoint that
// it belongs to. Whatever fails that check is rebuilt from the ledger, so nothing here is synced.

#include <array>
#include <bitset>

#include "store/layout.h"
#include "store/proof/ledger_rules.h"

namespace tacet {

/// A ledger, read up to a point.
struct LedgerPosition {
  std::int64_t offset = 0;  ///< Just past the last line read.
  Hash head;                ///< That line's leaf hash.
  MerkleFrontier tree;
  LedgerRules rules;
};

class SealCache {
 public:
  /// For a position that holds every log.
  explicit SealCache(const Layout& layout) : folder_(layout.cache() + "/seals") { fetched_.set(); }

  /// The position at `checkpoint`, holding at least the logs whose erasure is unfinished. After a failure
  /// this object must not be used again.
  std::optional<LedgerPosition> load(const Checkpoint& checkpoint, const SigningKey& key);
  /// Brings in what is known of the log. False if the cache is damaged.
  bool fetch(const Identifier& log, LedgerRules& rules);
  void save(const LedgerPosition& position, const Checkpoint& checkpoint, const SigningKey& key);

 private:
  static constexpr std::size_t kBuckets = 256;
  std::string bucketPath(std::size_t bucket) const { return folder_ + "/" + std::to_string(bucket); }

  std::string folder_;
  std::array<std::optional<Hash>, kBuckets> hashes_;  ///< Nothing for an empty bucket.
  std::bitset<kBuckets> fetched_;
};

}  // namespace tacet
