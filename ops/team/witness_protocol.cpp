#include "ops/team/witness_protocol.h"

#include "config/text.h"
#include "ops/text/errors.h"
#include "store/proof/base64.h"

namespace tacet {
namespace {

constexpr std::size_t kMaxProofLines = 63;

}  // namespace

std::optional<CosignRequest> CosignRequest::parse(std::string_view body) {
  std::string_view first = takeUntil(body, '\n');
  const auto oldSize = takeUntil(first, ' ') == "old" ? parseInteger(first) : std::nullopt;
  if (!oldSize || *oldSize < 0 || std::to_string(*oldSize) != first) return std::nullopt;
  MerkleProof proof;
  for (auto line = takeUntil(body, '\n'); !line.empty(); line = takeUntil(body, '\n')) {
    const auto hash = fromBase64As<Hash>(line);
    if (!hash || proof.size() == kMaxProofLines) return std::nullopt;
    proof.push_back(*hash);
  }
  auto checkpoint = Checkpoint::parse(body);
  if (!checkpoint || checkpoint->tree.size == 0) return std::nullopt;
  return CosignRequest{*oldSize, std::move(proof), std::move(*checkpoint)};
}

std::string CosignRequest::text() const {
  std::string body = "old " + std::to_string(oldSize) + "\n";
  for (const Hash& hash : proof) body += toBase64(hash.view()) + "\n";
  return body + "\n" + checkpoint.note.text();
}

std::optional<VerifierKey> configuredWitness(const Settings& settings) {
  if (settings.witnessKey.empty()) return std::nullopt;
  auto key = VerifierKey::parse(settings.witnessKey);
  if (key && key->role == KeyRole::Witness) return key;
  throw usageError("TACET_WITNESS_VKEY must be the line that `tacet serve vkey` prints");
}

}  // namespace tacet
