// Members are written in sorted order throughout, which makes the text canonical.

#include <algorithm>

#include "store/json_writer.h"
#include "store/proof/base64.h"
#include "store/proof/vevb.h"

namespace tacet {
namespace {

using PieceSink = std::function<void(std::string_view)>;

/// Writes the members of `files`, and keeps what the manifest says of each.
class PackedFiles {
 public:
  explicit PackedFiles(const PieceSink& write) : write_(write) {}

  void addText(std::string_view path, std::string_view text) {
    open(path);
    append(text);
    close(path, 0);
  }

  void addLines(std::string_view path, const std::function<void(const PieceSink&)>& forEachLine) {
    open(path);
    Count records = 0;
    forEachLine([&](std::string_view line) {
      append(line);
      append("\n");
      ++records;
    });
    close(path, records);
  }

  std::string listed() const { return "[" + listed_.text() + "]"; }

 private:
  void open(std::string_view path) {
    write_((listed_.text().empty() ? "\"" : ",\"") + std::string(path) + "\":\"");
    digest_ = Sha256();
  }

  void append(std::string_view text) {
    digest_.add(text);
    JsonWriter quoted;
    quoted.value(text);
    write_(std::string_view(quoted.text()).substr(1, quoted.text().size() - 2));
  }

  void close(std::string_view path, Count records) {
    write_("\"");
    listed_.object(
        [&] { listed_.field("path", path).field("records", records).field("sha256", digest_.finish()); });
  }

  const PieceSink& write_;
  Sha256 digest_;
  JsonWriter listed_;
};

struct ChainedLines {
  const VevbChain& chain;  ///< It is whole once its lines have been given.
  std::function<void(const PieceSink&)> forEachLine;
};

void widen(VevbChain::Extent& extent, const VevbChain::Extent& more) {
  if (extent.tenant.empty()) extent.tenant = more.tenant;
  if (!more.from.empty()) extent.from = extent.from.empty() ? more.from : std::min(extent.from, more.from);
  extent.to = std::max(extent.to, more.to);
}

void packVevb(const ChainedLines& events, const ChainedLines& edges, const SigningKey& key,
              const std::vector<std::string>& rotations, Timestamp now, const PieceSink& write) {
  write(R"({"bundleVersion":"vevb-1","files":{)");
  PackedFiles files(write);
  if (!rotations.empty()) {
    JsonWriter annex;
    annex.object([&] {
      annex.field("packId", "tacet-rotations").field("rotations", rotations).field("version", "1");
    });
    files.addText(kVevbRotations, annex.text());
  }
  files.addLines(kVevbEvents, events.forEachLine);
  files.addText(kVevbCommits, "");
  files.addLines(kVevbEdges, edges.forEachLine);
  files.addText(kVevbVerification,
                R"({"audit":{"valid":true},"commits":{"valid":true},"edges":{"valid":true}})");

  VevbChain::Extent extent = events.chain.extent();
  widen(extent, edges.chain.extent());
  const Hash fingerprint = sha256(key.verifier().key.view());
  JsonWriter manifest;
  manifest.object([&] {
    if (!rotations.empty()) manifest.key("annex").raw(R"([{"packId":"tacet-rotations","version":"1"}])");
    manifest.field("bundleVersion", "vevb-1").field("createdAt", now).key("files").raw(files.listed());
    manifest.key("producer").object([&] {
      manifest.field("authority", "tacet")
          .field("id", key.verifier().name)
          .field("kind", "principal")
          .field("type", "service");
    });
    manifest.key("range").object([&] { manifest.field("from", extent.from).field("to", extent.to); });
    manifest.field("rootHash", sha256(files.listed()));
    manifest.key("scope").object([&] { manifest.field("tenantId", extent.tenant); });
    manifest.field("signaturePublicKeyFingerprint", fingerprint);
  });

  JsonWriter signature;
  signature.object([&] {
    signature.field("algorithm", "ed25519").field("publicKeyFingerprint", fingerprint);
    signature.field("signature", toBase64(key.sign(sha256(manifest.text()).text()).view()));
  });
  write(R"(},"manifest":)" + manifest.text() + R"(,"signature":)" + signature.text() + "}");
}

}  // namespace

std::string VevbChain::add(Json body) {
  const std::string tenant(body["scope"]["tenantId"].text());
  const std::string at(body["occurredAt"].text());
  widen(extent_, {tenant, at, at});

  auto& tip = tips_[tenant];
  const std::string canonical = body.canonical();
  const auto envelope = [&](const std::optional<Hash>& hash) {
    JsonWriter out;
    out.object([&] {
      out.field("appendedAt", at).field("canonicalization", "veritio-json-v1").key(kind_).raw(canonical);
      out.fieldIfSet("hash", hash).field("hashAlgorithm", "sha256");
      out.field("idempotencyKeyHash", sha256(tenant + '\0' + std::string(body["id"].text())));
      out.field("previousHash", tip.second).field("sequence", tip.first + 1);
    });
    return out.take();
  };
  const Hash hash = sha256(envelope(std::nullopt));
  std::string line = envelope(hash);
  tip = {tip.first + 1, hash};
  return line;
}

void streamVevb(const VevbSource& events, const VevbSource& edges, const SigningKey& key,
                const std::vector<std::string>& rotations, Timestamp now, const PieceSink& write) {
  VevbChain eventChain("event");
  VevbChain edgeChain("edge");
  const auto linesOf = [](VevbChain& chain, const VevbSource& source) {
    return ChainedLines{chain, [&chain, &source](const PieceSink& take) {
                          source([&](Json body) { take(chain.add(body)); });
                        }};
  };
  packVevb(linesOf(eventChain, events), linesOf(edgeChain, edges), key, rotations, now, write);
}

void VevbWriter::keep(std::vector<std::string>& lines, std::string line) {
  constexpr std::int64_t kRoomForManifest = 4096;
  escapedBytes_ +=
      std::ssize(line) + 2 + std::ranges::count_if(line, [](char c) { return c == '"' || c == '\\'; });
  lines.push_back(std::move(line));
  if (escapedBytes_ + kRoomForManifest > kMaxVevbBytes)
    throw Error("a vevb-1 bundle that is made in memory holds at most 256 MiB; use `streamVevb`");
}

std::string VevbWriter::finish(const SigningKey& key, const std::vector<std::string>& rotations,
                               Timestamp now) const {
  const auto linesOf = [](const VevbChain& chain, const std::vector<std::string>& lines) {
    return ChainedLines{chain, [&lines](const PieceSink& take) {
                          for (const std::string& line : lines) take(line);
                        }};
  };
  std::string text;
  packVevb(linesOf(events_, eventLines_), linesOf(edges_, edgeLines_), key, rotations, now,
           [&text](std::string_view piece) { text += piece; });
  return text;
}

}  // namespace tacet
