#pragma once

// A machine's side of the witness protocol.

#include "spool/send/target_connection.h"
#include "store/proof/note.h"

namespace tacet {

enum class Cosigning : std::uint8_t {
  Done,     ///< The checkpoint is cosigned.
  Waiting,  ///< Something must be delivered first, or the witness is away.
  Refused,
  NoWitness,  ///< None is set up, and the ingest server is none.
};

struct CosignOutcome {
  Cosigning state{};
  std::string cause;
  bool asked = true;  ///< False if no request was needed, or none was allowed.
};

enum class Asking : std::uint8_t { UnlessCosigned, Again };

/// To a route beside the ingest server's own, with this machine's key.
HttpRequest requestToIngestServer(const Settings& settings, std::string_view route, std::string body);
bool witnessIsIngestServer(const Settings& settings);

/// Asks through the ingest target, never under an open circuit. A refusal is kept at `witnessRefusalPath`.
CosignOutcome fetchCosignature(const Settings& settings, const Queue& queue, TargetConnection& connection,
                               std::chrono::milliseconds limit = std::chrono::milliseconds::max(),
                               Asking asking = Asking::UnlessCosigned);

/// Whether the ingest server has cosigned, under this machine's key, a ledger that this store's does not
/// extend. False if it does not say. Asking does not enrol the machine.
bool serverHoldsAnotherHistory(const Settings& settings, TargetConnection& connection);

/// The last checkpoint that the witness cosigned for this machine's key. Throws if it cannot be had.
Checkpoint latestAtWitness(const Settings& settings, const VerifierKey& witness);

}  // namespace tacet
