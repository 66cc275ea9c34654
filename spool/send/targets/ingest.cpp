#include <algorithm>

#include "spool/send/protocol.h"
#include "spool/send/veritio_events.h"
#include "store/json.h"

namespace tacet {
namespace {

/// What Veritio's servers said before they had `deliveryDisposition`.
constexpr auto kPauseCodes = nameList("economic_safety_hold", "monthly_event_quota_exceeded",
                                      "operator_pause", "provider_block", "tenant_db_quota_blocked");
constexpr std::int64_t kLongestHintSeconds = 1 << 30;

Disposition dispositionOf(const HttpResponse& response, Json body) {
  const auto stated = enumNamed<Disposition>(body["deliveryDisposition"].text());
  if (stated && stated != Disposition::Delivered) return *stated;
  if (response.successful()) return Disposition::Delivered;
  if (std::ranges::find(kPauseCodes, body["code"].text()) != kPauseCodes.end()) return Disposition::Pause;
  return response.passing() ? Disposition::Retry : Disposition::Reject;
}

HttpRequest encodeIngest(const TargetSettings& settings, std::string_view batch,
                         const EncodingContext& context) {
  JsonWriter events;
  JsonWriter edges;
  forEachBatched(batch, [&](const BatchedRecord& batched) { projectRecord(batched, events, edges); });
  HttpRequest request =
      jsonRequest(settings, R"({"events":[)" + events.text() + R"(],"edges":[)" + edges.text() + "]}");
  request.headers.emplace_back(context.delivery == Delivery::Live ? "x-veritio-delivery: live-v1"
                                                                  : "x-veritio-delivery: replay-v1");
  if (context.store) request.headers.push_back(std::string(kStoreHeader) + ": " + context.store->text());
  return request;
}

Answer judgeIngest(const HttpResponse& response) {
  const auto document = JsonDocument::tryParse(response.body);
  const Json body = document ? document->root() : Json();
  const auto seconds =
      std::clamp<std::int64_t>(body["retryAfterSeconds"].integer().value_or(0), 0, kLongestHintSeconds);
  return {dispositionOf(response, body), response.status, Identifier::parse(body["code"].text()),
          Identifier::parse(body["circuitId"].text()), seconds * 1000};
}

std::string deletionInIngest(const TargetSettings& /*settings*/, const std::string& /*tenant*/,
                             const std::set<Identifier>& /*logs*/) {
  return "Ingest server: it is sent this erasure as a request, which its operator must carry out";
}

}  // namespace

Protocol ingestProtocol() {
  return {encodeIngest, judgeIngest, deletionInIngest, {}, Merging::WhileHealthy};
}

}  // namespace tacet
