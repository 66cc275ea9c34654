#pragma once

// Veritio's bundle, `vevb-1`: one JSON document, so it is held in memory whole.

#include <map>
#include <string>

#include "store/json.h"
#include "store/proof/verdict.h"

namespace tacet {

inline constexpr std::int64_t kMaxVevbBytes = 256 << 20;

inline constexpr std::string_view kVevbEvents = "records/audit-events.jsonl";
inline constexpr std::string_view kVevbEdges = "records/evidence-edges.jsonl";
inline constexpr std::string_view kVevbCommits = "records/commits.jsonl";
inline constexpr std::string_view kVevbVerification = "verification.json";
/// The ledger lines of the signer's rotations, if there were any, so that an earlier key still verifies.
inline constexpr std::string_view kVevbRotations = "annex/tacet-rotations.json";

/// Chains bare events and edges, each tenant's from 1, and signs the manifest.
class VevbWriter {
 public:
  /// Both throw once the bundle would pass `kMaxVevbBytes`.
  void addEvent(Json event) { append(events_, "event", event); }
  void addEdge(Json edge) { append(edges_, "edge", edge); }
  /// There must have been an event.
  std::string finish(const SigningKey& key, const std::vector<std::string>& rotations, Timestamp now) const;

 private:
  struct Chain {
    std::string text;
    Count records = 0;
    std::map<std::string, std::pair<Count, std::optional<Hash>>, std::less<>> tips;  ///< By tenant.
  };
  void append(Chain& chain, std::string_view kind, Json body);

  Chain events_;
  Chain edges_;
  std::string tenant_;
  std::string from_;
  std::string to_;
  std::int64_t escapedBytes_ = 0;
};

struct VevbVerdict : Verdict {
  std::string chainScope;  ///< `full`, `windowed` or `filtered`.
  bool hasSignature = false;
};

/// The bundle does not hold its public key, so without `pinned` its signature cannot be checked.
VevbVerdict verifyVevb(std::string text, const std::optional<PublicKey>& pinned);

}  // namespace tacet
