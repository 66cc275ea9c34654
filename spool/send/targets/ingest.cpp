#include <algorithm>

#include "spool/send/protocol.h"
#include "store/json.h"

namespace tacet {
namespace {

/// What Veritio's servers said before they had `deliveryDisposition`.
constexpr auto kPauseCodes = nameList("economic_safety_hold", "monthly_event_quota_exceeded",
                                      "operator_pause", "provider_block", "tenant_db_quota_blocked");
constexpr std::int64_t kMaxRetryAfterSeconds = 1 << 30;

Disposition dispositionOf(const HttpResponse& response, Json body) {
  const auto stated = enumNamed<Disposition>(body["deliveryDisposition"].text());
  if (stated && stated != Disposition::Delivered) return *stated;
  if (response.successful()) return Disposition::Delivered;
  if (std::ranges::find(kPauseCodes, body["code"].text()) != kPauseCodes.end()) return Disposition::Pause;
  return response.passing() ? Disposition::Retry : Disposition::Reject;
}

}  // namespace

Answer judgeIngest(const HttpResponse& response) {
  const auto document = JsonDocument::tryParse(response.body);
  const Json body = document ? document->root() : Json();
  const auto seconds =
      std::clamp<std::int64_t>(body["retryAfterSeconds"].integer().value_or(0), 0, kMaxRetryAfterSeconds);
  return {dispositionOf(response, body), response.status, Identifier::parse(body["code"].text()),
          Identifier::parse(body["circuitId"].text()), seconds * 1000};
}

}  // namespace tacet
