#pragma once

// What the ledgers of a store and its machines say about a period. Nothing is verified.

#include <functional>
#include <map>

#include "ops/query/filter.h"
#include "store/layout.h"
#include "store/record.h"

namespace tacet {

/// What an entry has to do with the period.
enum class Bearing : std::uint8_t {
  Within,
  StillStood,      ///< A hold, or a removal of hooks, from before it that still stood at its start.
  ErasedLater,     ///< The erasure, after it, of a session that ran in it.
  ProbablyErased,  ///< The same, where only the ledger's listing and seals say when the session ran.
  Undated,         ///< A later erasure that does not say when, and that those put outside it or do not date.
};

struct HistoryEntry {
  Record record;
  std::optional<Provenance> from;  ///< On a server, if it is from a machine's ledger.
  Bearing bearing = Bearing::Within;
  // What the reader of a narrowed report is not told.
  bool actorWithheld = false;
  bool reasonWithheld = false;
};

struct LedgerHistory {
  /// Of the filter's times. With `wanted`, it reads only those machines' ledgers.
  explicit LedgerHistory(const Layout& layout, const Filter& filter = {},
                         const std::function<bool(const Provenance&)>& wanted = {});

  /// Only what was done in the filter's period.
  static LedgerHistory within(const Layout& layout, const Filter& filter);
  /// The holds that stand now, however old. A machine's copy of one of the server's is left out.
  static LedgerHistory ofStandingHolds(const Layout& layout);

  std::vector<HistoryEntry> entries;  ///< Oldest first, without the bookkeeping of listings and seals.
  Count gaps = 0;                     ///< Events that could be put down to no session.
  std::optional<Timestamp> lastAudit;

 private:
  void read(const Layout& layout, const std::optional<Provenance>& from, const Filter& filter);
  void keepErasuresOf(const Filter& period);

  /// By log, for a period with an end: when a ledger first and last listed or sealed it.
  std::map<Identifier, std::pair<Timestamp, Timestamp>> ledgered_;
};

}  // namespace tacet
