#pragma once

// What the witness needs to know of a replica's ledger. It goes on from where the last cosignature left it,
// so its cost is that of the new records; without that cache it starts from the first.

#include "store/machine.h"
#include "store/proof/seal_cache.h"

namespace tacet {

/// Reads up to `size` records, or to the first that has not arrived. The caller holds the machine's lock.
class LedgerReplay {
 public:
  struct NewSeals {
    Count checked = 0;
    std::vector<LogHead> heads;
  };

  /// `last` is what was last cosigned.
  LedgerReplay(const Machine& machine, const std::optional<Checkpoint>& last, Count size,
               const SigningKey& witness);

  const MerkleFrontier& tree() const { return position_.tree; }
  /// Of the logs, it is sure to know only those with new seals.
  const LedgerRules& rules() const { return position_.rules; }
  /// Keeps the position for the next request.
  void remember(const Checkpoint& cosigned, const SigningKey& witness);

  std::optional<Identifier> id;
  /// The signer of what was last cosigned; before that, the one of the machine's first contact.
  std::optional<VerifierKey> pinned;
  std::optional<Count> brokenRule;
  std::map<Identifier, NewSeals> seals;  ///< Those after what was last cosigned, by log.

 private:
  bool resume(const LineReader& lines, const Checkpoint& last, const SigningKey& witness);
  bool readOn(const LineReader& lines, Count size);
  void add(const Record& record, std::string_view line);
  std::string signerPath() const { return layout_.cache() + "/signer"; }

  Layout layout_;
  Count witnessed_;
  std::optional<Timestamp> firstSeen_;
  bool pastFirstContact_ = false;
  SealCache cache_;
  LedgerPosition position_;
};

}  // namespace tacet
