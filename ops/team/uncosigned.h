#pragma once

// Records that a server holds and has not cosigned: whether their machine has stopped sealing, and what an
// operator can do about them.

#include <string>
#include <vector>

#include "store/machine.h"
#include "store/proof/ledger_audit.h"

namespace tacet {

/// Whether the machine refuses to sign or to seal a log, or ended a turn that has had no cosigned seal for an
/// hour. `ledger` is the machine's.
bool hasStoppedSealing(const Machine& machine, const LedgerAudit& ledger);

/// Advice that can be followed. A retired machine can deliver nothing more.
class CosigningAdvice {
 public:
  explicit CosigningAdvice(const Layout& server);

  /// Goes on from "session ID", for one of a machine's that has no cosigned seal.
  std::string forSession(const SessionFile& session) const;
  /// Whole sentences, about that many unsealed records in all.
  std::string forRecords(Count unsealed) const;

 private:
  Layout server_;
  std::vector<Machine> retired_;
};

}  // namespace tacet
