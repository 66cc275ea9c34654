#pragma once

// Sealed evidence in other programs' formats.

#include "ops/query/people.h"
#include "store/proof/exporter.h"

namespace tacet {

struct VevbSigner {
  SigningKey key;
  std::vector<std::string> rotations;  ///< The ledger lines that lead to the key.
};

/// A server signs what it exports for its machines. Throws if the key is not here.
VevbSigner vevbSigner(const Layout& layout, const Exporter& exporter);

/// The bundle is one line of any length, so it comes in pieces.
void writeVevb(std::span<const Exporter> stores, const VevbSigner& signer,
               const std::function<void(std::string_view piece)>& write);

/// With `people`, each row ends in its person's name, address and team.
void writeCsv(std::span<const Exporter> stores, const LineSink& write, const People* people = nullptr);

}  // namespace tacet
