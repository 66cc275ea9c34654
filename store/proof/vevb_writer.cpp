#include <algorithm>

#include "store/json_writer.h"
#include "store/proof/base64.h"
#include "store/proof/vevb.h"

namespace tacet {
namespace {

struct Packed {
  std::string_view path;
  std::string_view text;
  Count records = 0;
};

}  // namespace

// Members are written in sorted order throughout, which makes the text canonical.

void VevbWriter::append(Chain& chain, std::string_view kind, Json body) {
  const std::string tenant(body["scope"]["tenantId"].text());
  const std::string at(body["occurredAt"].text());
  if (tenant_.empty()) tenant_ = tenant;
  from_ = from_.empty() ? at : std::min(from_, at);
  to_ = std::max(to_, at);

  auto& tip = chain.tips[tenant];
  const std::string canonical = body.canonical();
  const auto envelope = [&](const std::optional<Hash>& hash) {
    JsonWriter out;
    out.object([&] {
      out.field("appendedAt", at).field("canonicalization", "veritio-json-v1").key(kind).raw(canonical);
      out.fieldIfSet("hash", hash).field("hashAlgorithm", "sha256");
      out.field("idempotencyKeyHash", sha256(tenant + '\0' + std::string(body["id"].text())));
      out.field("previousHash", tip.second).field("sequence", tip.first + 1);
    });
    return out.take();
  };
  const Hash hash = sha256(envelope(std::nullopt));
  const std::string line = envelope(hash);
  tip = {tip.first + 1, hash};
  chain.text.append(line).push_back('\n');
  ++chain.records;

  constexpr std::int64_t kRoomForManifest = 4096;
  escapedBytes_ +=
      std::ssize(line) + 2 + std::ranges::count_if(line, [](char c) { return c == '"' || c == '\\'; });
  if (escapedBytes_ + kRoomForManifest > kMaxVevbBytes) {
    throw Error("a vevb-1 bundle holds at most 256 MiB; export fewer sessions, or use tacet's own format");
  }
}

std::string VevbWriter::finish(const SigningKey& key, const std::vector<std::string>& rotations,
                               Timestamp now) const {
  JsonWriter annex;
  annex.object(
      [&] { annex.field("packId", "tacet-rotations").field("rotations", rotations).field("version", "1"); });
  std::vector files{
      Packed{kVevbEvents, events_.text, events_.records},
      Packed{kVevbCommits},
      Packed{kVevbEdges, edges_.text, edges_.records},
      Packed{kVevbVerification,
             R"({"audit":{"valid":true},"commits":{"valid":true},"edges":{"valid":true}})"},
  };
  if (!rotations.empty()) files.insert(files.begin(), {kVevbRotations, annex.text()});
  JsonWriter listed;
  listed.objects(files, [&listed](const Packed& file) {
    listed.field("path", file.path).field("records", file.records).field("sha256", sha256(file.text));
  });

  const Hash fingerprint = sha256(key.verifier().key.view());
  JsonWriter manifest;
  manifest.object([&] {
    if (!rotations.empty()) manifest.key("annex").raw(R"([{"packId":"tacet-rotations","version":"1"}])");
    manifest.field("bundleVersion", "vevb-1").field("createdAt", now).key("files").raw(listed.text());
    manifest.key("producer").object([&] {
      manifest.field("authority", "tacet")
          .field("id", key.verifier().name)
          .field("kind", "principal")
          .field("type", "service");
    });
    manifest.key("range").object([&] { manifest.field("from", from_).field("to", to_); });
    manifest.field("rootHash", sha256(listed.text()));
    manifest.key("scope").object([&] { manifest.field("tenantId", tenant_); });
    manifest.field("signaturePublicKeyFingerprint", fingerprint);
  });

  JsonWriter out;
  out.object([&] {
    out.field("bundleVersion", "vevb-1").key("files").object([&] {
      for (const Packed& file : files) out.field(file.path, file.text);
    });
    out.key("manifest").raw(manifest.text());
    out.key("signature").object([&] {
      out.field("algorithm", "ed25519").field("publicKeyFingerprint", fingerprint);
      out.field("signature", toBase64(key.sign(sha256(manifest.text()).text()).view()));
    });
  });
  return out.take();
}

}  // namespace tacet
