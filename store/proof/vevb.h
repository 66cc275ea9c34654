#pragma once

// Veritio's bundle, `vevb-1`: one JSON document, which is read whole but can be written in pieces.

#include <functional>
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

/// Puts bare events, or bare edges, into their envelopes, and chains each tenant's from 1.
class VevbChain {
 public:
  struct Extent {
    std::string tenant;  ///< The first.
    std::string from;
    std::string to;
  };

  /// `kind` is `event` or `edge`.
  explicit VevbChain(std::string_view kind) : kind_(kind) {}

  /// Returns its line, without a newline.
  std::string add(Json body);
  const Extent& extent() const { return extent_; }

 private:
  std::string kind_;
  std::map<std::string, std::pair<Count, std::optional<Hash>>, std::less<>> tips_;  ///< By tenant.
  Extent extent_;
};

/// Hands over each bare event, or each bare edge, in order.
using VevbSource = std::function<void(const std::function<void(Json)>& add)>;

/// Writes a signed bundle of any size in pieces, and holds one record at a time. There must be an event.
void streamVevb(const VevbSource& events, const VevbSource& edges, const SigningKey& key,
                const std::vector<std::string>& rotations, Timestamp now,
                const std::function<void(std::string_view piece)>& write);

/// Makes the same bundle in memory, from events and edges that come mixed.
class VevbWriter {
 public:
  /// Both throw once the bundle would pass `kMaxVevbBytes`.
  void addEvent(Json event) { keep(eventLines_, events_.add(event)); }
  void addEdge(Json edge) { keep(edgeLines_, edges_.add(edge)); }
  /// There must have been an event.
  std::string finish(const SigningKey& key, const std::vector<std::string>& rotations, Timestamp now) const;

 private:
  void keep(std::vector<std::string>& lines, std::string line);

  VevbChain events_{"event"};
  VevbChain edges_{"edge"};
  std::vector<std::string> eventLines_;
  std::vector<std::string> edgeLines_;
  std::int64_t escapedBytes_ = 0;
};

struct VevbVerdict : Verdict {
  std::string chainScope;  ///< `full`, `windowed` or `filtered`.
  bool hasSignature = false;
};

/// The bundle does not hold its public key, so without `pinned` its signature cannot be checked.
VevbVerdict verifyVevb(std::string text, const std::optional<PublicKey>& pinned);

}  // namespace tacet
