#pragma once

// A hold keeps an email address as a digest, and each link key spells an address differently. So another
// digest is someone else's only if the hold is known to have been spelled under the key that made it.

#include <set>

#include "store/proof/ledger_audit.h"

namespace tacet {

class AddressHolds {
 public:
  /// Reads the store only if a hold on an address is in place.
  AddressHolds(const Layout& layout, const LedgerAudit& ledger);

  /// A hold whose person may be one of these under another spelling.
  std::optional<Identifier> mayCover(const std::set<Identifier>& actors) const;

 private:
  std::map<Identifier, Identifier> linkKeyOfActor_;
  std::map<Identifier, std::set<Identifier>> linkKeysOfHold_;
};

}  // namespace tacet
