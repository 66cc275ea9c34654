#pragma once

// Which sessions an erasure takes and which it spares. Nothing here writes.

#include <span>
#include <string>
#include <vector>

#include "ops/query/selection.h"
#include "store/proof/ledger_audit.h"

namespace tacet {

struct PlannedErasure {
  SessionFacts session;
  std::set<Identifier> logs;  ///< The one in the store, and any that the ledger lists and the store has lost.
  std::string sparedFor;      ///< For a person. Empty if it is to be erased.
  std::optional<Identifier> hold;  ///< If it is spared for one.
  bool onlyOnMachine = false;      ///< The server has erased its own copy already.

  bool taken() const { return sparedFor.empty(); }
};

using ErasurePlan = std::vector<PlannedErasure>;

/// Throws unless the ledger is sound enough to show every hold.
LedgerAudit ledgerForErasure(const Layout& layout);

/// One for each session. An erasure takes all the logs of one, since they share a key, so where a store has
/// several, in subfolders, this has everyone whom they ran for and the latest of their times.
std::vector<SessionFacts> erasableSessions(const Layout& layout);

/// As `findSession`, but a session whose log is lost, erased or yet to arrive is found by its whole id.
SessionFacts findErasable(const Layout& layout, const Settings& settings, const LedgerAudit& ledger,
                          const std::string& name);

/// The logs whose erasure is in the ledger and not finished, each with its session.
std::map<Identifier, Identifier> orderedErasures(const LedgerAudit& ledger);

/// The sessions that are still in the store and that these holds cover, but too late: their erasure is
/// ordered.
std::set<Identifier> beyondHolding(const Layout& layout, std::span<const HoldPlaced> holds);

/// Spares what is under a hold, or may be.
ErasurePlan planErasure(const Layout& layout, std::vector<SessionFacts> sessions, const LedgerAudit& ledger);

/// The sessions that this server has erased, and that their machines have neither erased nor been ordered to.
ErasurePlan planOnMachinesAlone(const Layout& server, const LedgerAudit& ledger,
                                const std::function<bool(const SessionFile&)>& wanted);

struct Pruning {
  Timestamp lastActiveBefore;
  std::optional<std::string> tenant;
  bool includeUndelivered = false;
  bool trustClock = false;
  bool holdsUnknown = false;  ///< The team's server could not be asked for its holds.
};

/// Also spares what `retention_min_days` keeps, what a target has not acknowledged, and what is old only
/// because the clock has lately leapt ahead. A session's age never goes by a time that is known to be wrong,
/// and on a server it is never more than the time since its last record arrived.
ErasurePlan planPruning(const Settings& settings, const Pruning& asked);

}  // namespace tacet
