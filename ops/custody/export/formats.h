#pragma once

// Sealed evidence in other programs' formats.

#include "store/proof/exporter.h"

namespace tacet {

struct VevbSigner {
  SigningKey key;
  std::vector<std::string> rotations;  ///< The ledger lines that lead to the key.
};

/// The events and edges are those that the ingest target is sent.
void writeVevb(std::span<const Exporter> stores, const VevbSigner& signer, const LineSink& write);

void writeCsv(std::span<const Exporter> stores, const LineSink& write);

}  // namespace tacet
