#pragma once

// Reads one machine's replica. What the witness has cosigned must all be there. Beyond that, a range
// that is not held has merely not arrived.

#include "spool/ranges.h"
#include "store/machine.h"
#include "store/proof/ledger_audit.h"
#include "store/proof/verify.h"
#include "store/server_state.h"

namespace tacet {

struct MissingRange {
  std::optional<Identifier> session;  ///< Nothing for the ledger.
  SeqRange range;
};

struct ReplicaFindings {
  Verdict verdict;  ///< Without the missing ranges.
  std::vector<MissingRange> missing;
  std::vector<Timestamp> gaps;
  bool hooksDisabled = false;
  std::optional<Identifier> linkKeyId;      ///< Of its latest session.
  std::vector<Identifier> erasureRequests;  ///< Sessions that the machine has erased and the server holds.
  bool stoppedSealing = false;              ///< Looked for only with `skimBefore`.
  bool clockIsOff = false;                  ///< By its ledger's last record, against the server's.
  Timestamp latestSessionAt;                ///< When it began.

  /// By path, for each log with records that no cosignature covers, the first of them.
  std::map<std::string, Count> firstUnwitnessed;

  /// Adds the missing ranges to the verdict, unless the machine is retired and will never deliver them.
  void awaitMissing(const Machine& machine);
};

/// A server's own ledger, read whole. It alone can order an erasure, and it says what each replica must hold.
/// It is read before any replica, so that what arrives meanwhile raises no alarm.
struct ServerAudit {
  explicit ServerAudit(const Layout& server);

  /// What is wrong besides the ledger's chain and the replicas: a restore, or a file that is not as ledgered.
  std::vector<Problem> problems;
  ServerState state;
  LedgerAudit ledger;
};

/// Of a log that ends in a cosigned seal before `skimBefore`, only the first and last records are read.
ReplicaFindings checkReplica(const Machine& machine, const ServerAudit& server,
                             const std::optional<VerifierKey>& witness,
                             std::optional<Timestamp> skimBefore = {});

/// The machines that the server's ledger lists and whose folders are gone.
std::vector<Machine> missingMachines(const Layout& server);
std::vector<Machine> missingMachines(const ServerState& server);

/// The store, and with it each machine's replica if it is a server's. `trust`'s signer and checkpoint are for
/// the store itself.
Verdict verifyWithMachines(const Layout& layout, const Trust& trust, Decoding decoding);
/// Its second half: adds to `verdict` the replicas that are `wanted`, and what is wrong with the server.
void verifyMachines(const Layout& layout, const Trust& trust,
                    const std::function<bool(const Machine&)>& wanted, Verdict& verdict);

}  // namespace tacet
