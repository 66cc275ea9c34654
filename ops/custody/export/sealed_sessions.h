#pragma once

#include "ops/query/missing_evidence.h"
#include "store/proof/exporter.h"

namespace tacet {

/// What an export can take of some sessions.
struct SealedSessions {
  std::vector<Exporter> stores;      ///< The store itself and each machine, if it has something sealed.
  std::vector<std::string> leftOut;  ///< For a person.
};

SealedSessions sealedOf(const Layout& layout, const std::vector<SessionFile>& sessions);

struct WrittenExport {
  bool cosigned = false;       ///< The witness's key alone vouches for all of it.
  bool lacksManifest = false;  ///< For want of that key's private half, as in a copy of a server's folder.
};

/// Writes tacet's own format, under a manifest if any of it is a machine's. The manifest says what was
/// missing or left out.
WrittenExport writeExport(const Layout& layout, SealedSessions& sealed, const MissingEvidence& missing,
                          const LineSink& write);

}  // namespace tacet
