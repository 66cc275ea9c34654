#pragma once

// What the ledgers of a store and its machines say about a period. Nothing is verified.

#include "ops/query/filter.h"
#include "store/layout.h"
#include "store/record.h"

namespace tacet {

struct HistoryEntry {
  Record record;
  std::optional<Provenance> from;  ///< On a server, if it is from a machine's ledger.
  bool earlier =
      false;  ///< A hold, or a removal of hooks, from before the period that still stood at its start.
};

struct LedgerHistory {
  /// Within the filter's times.
  explicit LedgerHistory(const Layout& layout, const Filter& filter = {});

  std::vector<HistoryEntry> entries;  ///< Oldest first, without the bookkeeping of listings and seals.
  Count gaps = 0;                     ///< Events that could be put down to no session.
  std::optional<Timestamp> lastAudit;

 private:
  void read(const Layout& layout, const std::optional<Provenance>& from, const Filter& filter);
};

}  // namespace tacet
