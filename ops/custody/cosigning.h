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
};

/// Asks through the ingest target, never under an open circuit. A refusal is kept at `witnessRefusalPath`.
CosignOutcome fetchCosignature(const Settings& settings, const Queue& queue, TargetConnection& connection,
                               std::chrono::milliseconds limit = std::chrono::milliseconds::max());

/// The last checkpoint that the witness cosigned for this machine's key. Throws if it cannot be had.
Checkpoint latestAtWitness(const Settings& settings, const VerifierKey& witness);

}  // namespace tacet
