#include "store/proof/manifest.h"

#include <functional>
#include <utility>

#include "store/json.h"
#include "store/json_writer.h"

namespace tacet {
namespace {

std::string manifestMessage(const VerifierKey& signer, const Hash& statements) {
  return "tacet.v1.manifest\n" + signer.text() + "\n" + statements.text() + "\n";
}

std::string manifestHead(Count statements, const Signature& signature, const VerifierKey& signer) {
  JsonWriter out;
  out.object([&] {
    out.field("manifest", "tacet.v1").field("signature", signature).field("signer", signer);
    out.field("statements", statements);
  });
  return out.take();
}

}  // namespace

void ManifestLack::writeMembers(JsonWriter& out) const {
  out.field("cause", cause).field("closed", closed).field("doubts", doubts).field("records", records);
}

std::vector<std::string> Manifest::signedBy(const SigningKey& key) const {
  std::vector<std::string> lines(1);
  Sha256 statements;
  const auto state = [&](std::string_view kind, const std::function<void(JsonWriter&)>& writeMembers) {
    JsonWriter out;
    out.object([&] { writeMembers(out.field("kind", kind)); });
    statements.add(lines.emplace_back(out.take())).add("\n");
  };
  state("export", [this](JsonWriter& out) { out.field("id", id).field("at", at); });
  for (const ManifestPart& part : parts) {
    state("part", [&part](JsonWriter& out) {
      out.field("outline", part.outline).field("sessions", part.sessions);
      out.fieldIfSet("machineId", part.machine).fieldIfSet("cosignedAt", part.cosignedAt);
    });
  }
  for (const ManifestLack& lack : missing)
    state("missing", [&lack](JsonWriter& out) { lack.writeMembers(out); });
  lines.front() =
      manifestHead(std::ssize(lines) - 1, key.sign(manifestMessage(signer, statements.finish())), signer);
  return lines;
}

void ManifestReader::add(std::string_view line) {
  if (!(linesLeft_ ? addStatement(line) : addHead(line))) {
    fault_ = Fault::ManifestMismatch;
  } else if (linesLeft_ == 0) {
    const VerifierKey& signer = manifest_.signer;
    if (!named_) fault_ = Fault::ManifestMismatch;
    if (!isSignedBy(signer.key, manifestMessage(signer, statements_.finish()), signature_))
      fault_ = Fault::BadSignature;
  }
}

bool ManifestReader::addHead(std::string_view line) {
  const auto head = JsonDocument::tryParse(std::string(line));
  if (!head) return false;
  const auto signature = Signature::parse((*head)["signature"].text());
  const auto signer = VerifierKey::parse((*head)["signer"].text());
  const Count statements = (*head)["statements"].integer().value_or(0);
  if (!signature || !signer || statements < 1 || manifestHead(statements, *signature, *signer) != line)
    return false;
  signature_ = *signature;
  manifest_.signer = *signer;
  linesLeft_ = statements;
  return true;
}

bool ManifestReader::addStatement(std::string_view line) {
  --*linesLeft_;
  statements_.add(line).add("\n");
  const auto document = JsonDocument::tryParse(std::string(line));
  const Json statement = document ? document->root() : Json();
  const auto kind = statement["kind"].string();
  if (kind == "export") {
    const auto id = Identifier::parse(statement["id"].text());
    const auto at = Timestamp::parse(statement["at"].text());
    if (!id || !at || std::exchange(named_, true)) return false;
    manifest_.id = *id;
    manifest_.at = *at;
  } else if (kind == "part") {
    const auto outline = Hash::parse(statement["outline"].text());
    const auto sessions = statement["sessions"].integer();
    if (!outline || !sessions) return false;
    manifest_.parts.push_back({*outline, *sessions, Identifier::parse(statement["machineId"].text()),
                               Timestamp::parse(statement["cosignedAt"].text())});
  } else if (kind == "missing") {
    const auto cause = Identifier::parse(statement["cause"].text());
    const auto closed = statement["closed"].boolean();
    const auto doubts = statement["doubts"].integer();
    const auto records = statement["records"].integer();
    if (!cause || !closed || !doubts || !records) return false;
    manifest_.missing.push_back({*cause, *closed, *doubts, *records});
  }
  return kind.has_value();
}

}  // namespace tacet
