#include "ops/server/ingest_body.h"

#include <simdjson.h>

#include "config/text.h"
#include "store/json.h"

namespace tacet {
namespace {

constexpr Count kLargestSeq = Count{1} << 48;

WebReply malformed(const std::string& message) {
  return WebReply::refusal(400, "malformed", message);
}

/// For a line that `decodeRecord` cannot even place in its log.
bool fromALaterVersion(std::string_view line) {
  const auto document = JsonDocument::tryParse(std::string(line));
  return document && ((*document)["v"].integer() > 1 ||
                      ((*document)["v"].given() && document->root().members().size() > 9));
}

std::optional<WebReply> readEvent(simdjson::dom::element event, std::span<const Identifier> tenants,
                                  IngestBody& body) {
  const auto permitted = [tenants](std::string_view claimed) {
    return std::ranges::count(tenants, claimed, &Identifier::text) > 0;
  };
  const auto wrongTenant = [] {
    return WebReply::refusal(403, "wrong_tenant", "a record names a tenant that is not this key's");
  };
  if (!event.is_object()) return malformed("an event must be an object");
  std::string_view text;
  if (event["scope"]["tenantId"].get(text) == simdjson::SUCCESS && !permitted(text)) return wrongTenant();
  if (event["metadata"]["record"].get(text) != simdjson::SUCCESS) {
    ++body.foreignEvents;
    return std::nullopt;
  }
  auto record = text.size() < kMaxLineBytes / 2 ? decodeRecord(text) : std::nullopt;
  if (!record && fromALaterVersion(text)) return upgradeRequired();
  if (!record || record->seq > kLargestSeq || record->prev.has_value() == (record->seq == 1)) {
    return malformed("metadata.record must be one line of a tacet log");
  }
  if (!permitted(record->tenant.text())) return wrongTenant();
  body.records.push_back(
      {std::move(record->log), std::move(record->session), record->seq, record->prev, std::string(text)});
  return std::nullopt;
}

}  // namespace

WebReply upgradeRequired() {
  return WebReply::refusal(422, "upgrade_required", "a record is from a later version than this server",
                           "pause");
}

std::variant<IngestBody, WebReply> readIngestBody(std::string& text, std::span<const Identifier> tenants) {
  text.erase(0, text.size() - withoutBom(text).size());
  simdjson::dom::parser parser;
  simdjson::dom::object root;
  simdjson::dom::array events;
  simdjson::dom::array edges;
  if (parser.parse(text).get(root) != simdjson::SUCCESS || root["events"].get(events) != simdjson::SUCCESS) {
    return malformed(R"(the body must be JSON of the form {"events":[...],"edges":[...]})");
  }
  IngestBody body;
  if (root["edges"].get(edges) == simdjson::SUCCESS) body.edges = static_cast<Count>(edges.size());
  if (events.size() > kMaxIngestItems) {
    return WebReply::refusal(413, "too_many_records",
                             "a request may have at most " + std::to_string(kMaxIngestItems) + " events");
  }
  for (const simdjson::dom::element event : events) {
    if (auto refusal = readEvent(event, tenants, body)) return std::move(*refusal);
  }
  if (body.foreignEvents > 0 && !body.records.empty())
    return malformed("either every event has metadata.record, or none");
  return body;
}

}  // namespace tacet
