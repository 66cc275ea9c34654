#pragma once

// What a machine and its witness both know of C2SP's tlog-witness.

#include "config/settings.h"
#include "store/proof/merkle.h"
#include "store/proof/note.h"

namespace tacet {

struct CosignRequest {
  std::int64_t oldSize = 0;
  MerkleProof proof;
  Checkpoint checkpoint;

  static std::optional<CosignRequest> parse(std::string_view body);
  std::string text() const;
};

/// Nothing if it is not set. Throws a usage error if it is wrong.
std::optional<VerifierKey> configuredWitness(const Settings& settings);

}  // namespace tacet
