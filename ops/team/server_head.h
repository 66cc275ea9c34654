#pragma once

// Machines witness their server. It gives each a signed head of its own ledger, and is shown that head the
// next time. A ledger that lacks a head which the server signed was put back, however far it has grown since.

#include "ops/team/server_ledger.h"
#include "store/proof/note.h"

namespace tacet {

struct ServerHead {
  Identifier ledger;
  Count length = 0;
  Hash leaf;  ///< Of the record `length`, which the chain ties to all before it.
  Count generation = 0;
  Timestamp signedAt;

  /// Nothing unless `text` is a head that this key signed.
  static std::optional<ServerHead> signedBy(std::string_view text, const VerifierKey& witness);
};

/// The ledger's present head, as a signed note. It is made with the witness's key, which machines know and
/// which outlasts a reset of the signer.
std::string signServerHead(ServerLedger& server, const SigningKey& witness);

/// Ledgers that the server was put back, if `shown` proves it and no operator has answered for it. Any other
/// text changes nothing.
void examineServerHead(ServerLedger& server, std::string_view shown, const VerifierKey& witness);

}  // namespace tacet
