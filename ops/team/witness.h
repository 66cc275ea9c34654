#pragma once

// C2SP's tlog-witness, made stricter: a growing tree alone would let a machine's owner rewrite a session and
// seal it anew, so the witness also holds each seal against the records that it was sent.

#include "ops/http/server.h"
#include "store/machine.h"
#include "store/proof/note.h"

namespace tacet {

class Store;

struct CosignRequest {
  std::int64_t oldSize = 0;
  MerkleProof proof;
  Checkpoint checkpoint;

  static std::optional<CosignRequest> parse(std::string_view body);
  std::string text() const;
};

/// The checkpoint is stored, with its cosignature, before this returns 200. A fork, a rollback or a foreign
/// signer is reported as an incident.
WebReply cosign(const Machine& machine, const CosignRequest& request, const SigningKey& witness);

/// Made on first use.
SigningKey witnessKeyOf(const Store& server);

}  // namespace tacet
