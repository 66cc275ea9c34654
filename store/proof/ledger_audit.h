#pragma once

// Reads a whole ledger and holds it against its checkpoint. It takes no lock and needs no key.

#include <functional>
#include <map>
#include <vector>

#include "store/layout.h"
#include "store/proof/ledger_rules.h"

namespace tacet {

/// Those not released, by hold id.
using StandingHolds = std::map<Identifier, Ledgered<HoldPlaced>>;

/// Brings `holds` up to date with a ledger's next record.
void followHolds(StandingHolds& holds, const Record& record);

struct LedgerAudit {
  /// All that can be said without the sessions' logs.
  Verdict verdict;
  /// After the last record, whether a checkpoint covers it or not.
  LedgerRules rules;
  std::map<Identifier, std::vector<LogHead>> seals;  ///< Every seal, by log id.
  StandingHolds holds;

  /// What the checkpoint covers of one log.
  struct Covered {
    Count length = 0;
    bool erased = false;
  };
  Covered covered(const Identifier& log) const;
  /// What the witness's cosignature covers of one log.
  Count witnessedLength(const Identifier& log) const;
  std::span<const LogHead> sealsOf(const Identifier& log) const;

  std::map<Identifier, Covered> coveredLogs;
  std::map<Identifier, Count> witnessedLogs;
  /// The link keys that took the place of a lost one, each with the `seq` of its gap.
  std::map<Identifier, Count> replacementLinkKeys;
};

/// Given each line of the ledger, with its record if it is one that keeps the rules.
using LedgerVisitor = std::function<void(std::string_view line, const Hash& leaf, const Record* record)>;

LedgerAudit auditLedger(const Layout& layout, const Trust& trust = {}, const LedgerVisitor& visit = {});

/// Whether the store has signed before, and lacks the key with which to go on.
bool signingKeyIsLost(const Layout& layout, const LedgerAudit& ledger);

/// The text of the store's checkpoint, or as much as shows that it is too long to be one.
std::optional<std::string> readCheckpoint(const Layout& layout);

/// The last checkpoint that came back from a witness. Nothing is checked.
std::optional<Checkpoint> readWitnessed(const Layout& layout);

}  // namespace tacet
