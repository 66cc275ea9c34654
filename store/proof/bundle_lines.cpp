#include "store/proof/bundle_lines.h"

#include "store/json.h"
#include "store/json_writer.h"

namespace tacet {
namespace {

// What is missing or of the wrong type is read as zero, and so fails the comparison with the line.

Count countIn(Json value) {
  return std::max<Count>(0, value.integer().value_or(0));
}

Hash hashIn(Json value) {
  return Hash::parse(value.text()).value_or(Hash{});
}

template <class Line>
std::optional<Line> ifSpelled(Line read, std::string_view line) {
  return read.text() == line ? std::optional(std::move(read)) : std::nullopt;
}

}  // namespace

std::optional<BundleHeader> BundleHeader::parse(std::string_view line) {
  const auto document = JsonDocument::tryParse(std::string(line));
  if (!document) return std::nullopt;
  const Json root = document->root();
  BundleHeader header{std::string(root["checkpoint"].text()),
                      countIn(root["logs"]),
                      {},
                      countIn(root["signers"]),
                      Identifier::parse(root["export"].text())};
  if (const Json opening = root["opening"]; opening.present()) {
    header.opening = {countIn(opening["seq"]),
                      enumNamed<PrivateField>(opening["field"].text()).value_or(PrivateField{}),
                      hashIn(opening["key"]), hashIn(opening["sha256"])};
  }
  return ifSpelled(std::move(header), line);
}

std::string BundleHeader::text() const {
  JsonWriter out;
  out.object([&] {
    out.field("bundle", "tacet.v1")
        .field("checkpoint", checkpoint)
        .fieldIfSet("export", exportId)
        .field("logs", logs);
    if (opening) {
      out.key("opening").object([&] {
        out.field("field", opening->field)
            .field("key", opening->key)
            .field("seq", opening->seq)
            .field("sha256", opening->sha256);
      });
    }
    out.field("signers", signers);
  });
  return out.take();
}

std::optional<LedgerEntry> LedgerEntry::parse(std::string_view line) {
  const auto document = JsonDocument::tryParse(std::string(line));
  if (!document) return std::nullopt;
  LedgerEntry entry{countIn((*document)["index"]), {}, std::string((*document)["record"].text())};
  for (const Json hash : (*document)["proof"].items()) entry.proof.push_back(hashIn(hash));
  return ifSpelled(std::move(entry), line);
}

std::string LedgerEntry::text() const {
  JsonWriter out;
  out.object([&] { out.field("index", index).field("proof", proof).field("record", record); });
  return out.take();
}

}  // namespace tacet
