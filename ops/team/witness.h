#pragma once

// C2SP's tlog-witness, made stricter: a growing tree alone would let a machine's owner rewrite a session and
// seal it anew, so the witness also holds each seal against the records that it was sent.

#include "ops/team/server_ledger.h"
#include "ops/team/witness_protocol.h"
#include "store/machine.h"

namespace tacet {

struct WitnessAnswer {
  enum class Kind : std::uint8_t {
    Cosigned,
    OtherLedger,
    OldSizeAboveNew,
    OtherOldSize,
    BadProof,
    RecordsMissing,
    Fork,
    ForeignSigner,
    TooManySignatures
  };

  Kind kind{};
  std::string line;  ///< The cosignature, or with `OtherOldSize` the size that was last cosigned.
};

/// The checkpoint is stored, with its cosignature, and is in the server's ledger before this returns
/// `Cosigned`. A fork, a rollback or a foreign signer is reported as an incident.
WitnessAnswer cosign(const Machine& machine, const CosignRequest& request, const SigningKey& witness,
                     ServerLedger& server);

/// Whether the folder had a witness key, which is now gone or damaged.
bool witnessKeyIsLost(const Layout& server);
inline constexpr std::string_view kLostWitnessRemedy =
    "Restore it from a backup. Without one, keep this folder for its evidence and start a new server in "
    "another.";

/// Made on first use. Throws if it is lost.
SigningKey witnessKeyOf(const Store& server);

}  // namespace tacet
