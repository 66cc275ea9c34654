#include <algorithm>
#include <set>

#include "config/text.h"
#include "store/proof/base64.h"
#include "store/proof/ledger_rules.h"
#include "store/proof/vevb.h"

namespace tacet {
namespace {

Count linesIn(std::string_view text) {
  return std::ssize(split(text, '\n'));
}

bool matchesManifest(Json manifest, Json files) {
  std::map<std::string_view, std::string> listed;
  for (const Json entry : manifest["files"].items()) {
    const std::string_view path = entry["path"].text();
    const auto text = files[path].string();
    if (!text || sha256(*text).text() != entry["sha256"].text() ||
        !listed.emplace(path, entry.canonical()).second)
      return false;
    if (path.starts_with("records/") && entry["records"].integer() != linesIn(*text)) return false;
  }
  std::string sorted;
  for (const auto& [path, entry] : listed) sorted += (sorted.empty() ? "" : ",") + entry;
  const auto isListed = [&listed](std::string_view path) { return listed.contains(path); };
  return std::ranges::all_of(std::array{kVevbEvents, kVevbEdges, kVevbCommits, kVevbVerification},
                             isListed) &&
         listed.size() == files.members().size() &&
         sha256("[" + sorted + "]").text() == manifest["rootHash"].text();
}

/// The line is canonical, so the hashed text is the line less its `hash`. Encoding it anew would not do:
/// Veritio orders keys that look like numbers in its own way.
bool hashHolds(std::string line, std::string_view hash) {
  const std::string member = R"("hash":")" + std::string(hash) + "\",";
  const auto at = line.rfind(member);
  return at != std::string::npos && sha256(line.erase(at, member.size())).text() == hash;
}

struct Tip {
  Count sequence = 0;
  std::string hash;
};

std::optional<Fault> judgeLink(Json record, const Tip& tip, std::string_view scope) {
  const Count sequence = record["sequence"].integer().value_or(0);
  if (sequence <= tip.sequence) return Fault::Reordered;
  if (sequence == tip.sequence + 1) {
    return record["previousHash"].text() == tip.hash ? std::nullopt : std::optional(Fault::Edited);
  }
  const bool mayJump = scope == "filtered" || (scope == "windowed" && tip.sequence == 0);
  return mayJump ? std::nullopt : std::optional(Fault::Removed);
}

void checkChain(std::string_view text, std::string_view kind, std::set<std::string>& sessions,
                VevbVerdict& verdict) {
  std::map<std::string, Tip> tips;
  for (const std::string_view line : split(text, '\n')) {
    const auto document = JsonDocument::tryParse(std::string(line));
    const Json record = document ? document->root() : Json();
    const std::string tenant(record[kind]["scope"]["tenantId"].text());
    std::optional<Fault> fault = judgeLink(record, tips[tenant], verdict.chainScope);
    if (tenant.empty() || record["hashAlgorithm"].text() != "sha256" ||
        record["canonicalization"].text() != "veritio-json-v1") {
      fault = Fault::Malformed;
    } else if (!fault && !hashHolds(std::string(line), record["hash"].text())) {
      fault = Fault::Edited;
    }
    if (fault) return verdict.problems.push_back({std::nullopt, record["sequence"].integer(), *fault});
    tips[tenant] = {*record["sequence"].integer(), std::string(record["hash"].text())};
    if (const auto session = record[kind]["metadata"]["sessionId"].string()) sessions.emplace(*session);
    ++verdict.records;
  }
}

std::optional<Fault> judgeSignature(Json manifest, Json signature, const std::optional<PublicKey>& pinned) {
  const Json declared = manifest["signaturePublicKeyFingerprint"];
  if (!signature.given())
    return pinned || declared.given() ? std::optional(Fault::MissingSignature) : std::nullopt;
  const auto bytes = fromBase64As<Signature>(signature["signature"].text());
  if (!bytes || signature["algorithm"].text() != "ed25519" ||
      signature["publicKeyFingerprint"].text() != declared.text()) {
    return Fault::BadSignature;
  }
  if (!pinned) return std::nullopt;
  if (sha256(pinned->view()).text() != declared.text()) return Fault::ForeignSignature;
  return isSignedBy(*pinned, sha256(manifest.canonical()).text(), *bytes)
             ? std::nullopt
             : std::optional(Fault::BadSignature);
}

/// Rotations from before `key` do not bear its signature, and so change nothing.
PublicKey afterRotations(PublicKey key, Json files) {
  const auto annex = JsonDocument::tryParse(std::string(files[kVevbRotations].text()));
  for (const Json line : (annex ? (*annex)["rotations"] : Json()).items()) {
    const auto record = decodeRecord(line.text());
    if (!record || record->as<SignerRotated>() == nullptr) continue;
    Signers signers({.name = originOf(record->log), .key = key});
    if (signers.add(*record)) key = signers.current()->key;
  }
  return key;
}

bool scopeFits(Json manifest, Json files, std::string_view scope) {
  if (manifest["filters"].given() != (scope == "filtered")) return false;
  return scope == "full" ||
         ((scope == "windowed" || scope == "filtered") && files[kVevbCommits].text().empty());
}

}  // namespace

VevbVerdict verifyVevb(std::string text, const std::optional<PublicKey>& pinned) {
  const auto document = JsonDocument::tryParse(std::move(text));
  const Json bundle = document ? document->root() : Json();
  const Json manifest = bundle["manifest"];
  const Json files = bundle["files"];
  if (bundle["bundleVersion"].text() != "vevb-1" || manifest["bundleVersion"].text() != "vevb-1" ||
      !files.isObject()) {
    return {{.problems = {{.fault = Fault::NotABundle}}}};
  }

  VevbVerdict verdict;
  verdict.chainScope = manifest["chainScope"].string().value_or("full");
  if (!matchesManifest(manifest, files) || !scopeFits(manifest, files, verdict.chainScope)) {
    verdict.problems.push_back({.fault = Fault::ManifestMismatch});
  }
  std::set<std::string> sessions;
  checkChain(files[kVevbEvents].text(), "event", sessions, verdict);
  checkChain(files[kVevbEdges].text(), "edge", sessions, verdict);
  verdict.sessions = std::ssize(sessions);
  verdict.unsealedRecords = verdict.records;
  verdict.unrecognisedRecords = linesIn(files[kVevbCommits].text());

  const auto expected = pinned ? std::optional(afterRotations(*pinned, files)) : std::nullopt;
  const auto fault = judgeSignature(manifest, bundle["signature"], expected);
  if (fault) verdict.problems.push_back({.fault = *fault});
  verdict.hasSignature = bundle["signature"].given();
  verdict.authenticated = pinned && !fault;
  return verdict;
}

}  // namespace tacet
