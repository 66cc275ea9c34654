#pragma once

// What the ledgers say that no session does, in words.

#include "ops/query/filter.h"
#include "ops/ui/view/html.h"

namespace tacet {

struct LedgerAct {
  enum class Topic : std::uint8_t { Recording, Erasure, Delivery, Signing };

  Topic topic{};
  Html what;
  std::optional<Identifier> actor;
  std::optional<Reason> reason;
  Timestamp at;
  std::optional<Identifier> machine;  ///< On a server, if it is from a machine's ledger.
};

struct LedgerHistory {
  std::vector<LedgerAct> acts;  ///< Oldest first.
  Count gaps = 0;               ///< Events that could be put down to no session.
  std::optional<Timestamp> lastAudit;

  /// From the store's ledger and its machines', within the filter's times. An earlier hold or removal of
  /// hooks counts if it still stood at their start. Nothing is verified.
  static LedgerHistory read(const Layout& layout, const Filter& filter = {});
  std::vector<LedgerAct> on(LedgerAct::Topic topic) const;
};

}  // namespace tacet
