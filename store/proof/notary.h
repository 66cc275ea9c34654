#pragma once

// The one holder of the signing key: it seals logs and signs checkpoints, and refuses whatever does not
// extend what it signed before.
//
// A new key waits as `signing.key.next` until a checkpoint bears its signature. So a crash at any step can be
// taken up again, and a `signing.key` without a checkpoint is never an accident.

#include <optional>
#include <span>
#include <vector>

#include "store/proof/seal_cache.h"
#include "store/store.h"

namespace tacet {

/// Holds the signer's lock for as long as it lives; it comes before a session's and the ledger's. While the
/// store as a whole is refused, every act but `reset` throws an `Error` that says why.
class Notary {
 public:
  /// Adopts a signer if the store never had one, and ledgers a refusal. The store must outlive it.
  explicit Notary(const Store& store);
  /// The same for a caller that must not wait, with the lock from `lockIfFree`.
  Notary(const Store& store, File lock);
  static std::optional<File> lockIfFree(const Layout& layout);

  /// Throws if the store is refused.
  const SigningKey& key() const;
  bool refuses() const { return refusal_.has_value(); }

  /// Ledgers the log's length and head, if it has grown. Throws, after ledgering it, if it refuses.
  /// The seal counts once `sign` has covered it.
  void seal(const Identifier& session);
  /// Signs a checkpoint, if the ledger has grown.
  void sign();
  /// Ledgers the records and signs.
  void record(std::span<const Body> bodies);
  void record(const Body& body) { record({&body, 1}); }

  void rotate();
  /// Goes on under a new signer from the ledger as it is now, and lists the logs that it lacks.
  void reset(const Reason& reason);

  std::vector<ErasureFinished> unfinishedErasures();

 private:
  std::optional<Refusal> load();
  bool resumeFromCache();
  std::optional<Refusal> replay();
  bool readOn(std::int64_t untilSize = LineReader::kWholeFile);
  void catchUp(const std::optional<Identifier>& log = {});
  void refuseStore(Refusal refusal);
  void adopt(const std::optional<Reason>& reason);
  void stage(const std::string& origin);
  std::string nextKeyPath() const { return store_.layout().signingKey() + ".next"; }

  const Store& store_;
  File lock_;
  SealCache cache_;
  LedgerPosition position_;
  std::optional<Checkpoint> checkpoint_;
  std::optional<SigningKey> key_;
  bool keyStaged_ = false;
  bool cacheStale_ = false;
  std::optional<Refusal> refusal_;
};

}  // namespace tacet
