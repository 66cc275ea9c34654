#pragma once

#include "ops/query/missing_evidence.h"
#include "store/proof/exporter.h"

namespace tacet {

/// What an export can take of some sessions.
struct SealedSessions {
  std::vector<Exporter> stores;      ///< The store itself and each machine, if it has something sealed.
  std::vector<std::string> leftOut;  ///< For a person.
  /// The same, for a manifest, each with its number of records.
  std::vector<std::pair<ManifestOmission, Count>> omissions;

  /// Whether a record from before that time follows its log's last seal, and so stays behind.
  bool leavesRecordsBefore(Timestamp until) const;
};

/// With no `sessions`, the store's own checkpoint alone, for a manifest to stand on.
SealedSessions sealedOf(const Layout& layout, const std::vector<SessionFile>& sessions);

struct WrittenExport {
  bool cosigned = false;  ///< The witness's key alone vouches for all of it.
  /// The file of the private key that would have signed a manifest, if that key is not at hand.
  std::optional<std::string> lackedKey;
};

/// Writes tacet's own format. `chosenBy` is nothing for sessions that were named, which get a manifest only
/// if some are a machine's. A server's witness signs it, or else the store's own signer.
WrittenExport writeExport(const Settings& settings, const std::optional<Filter>& chosenBy,
                          SealedSessions& sealed, const MissingEvidence& missing, const LineSink& write);

}  // namespace tacet
