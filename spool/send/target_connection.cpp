#include "spool/send/target_connection.h"

#include "config/text.h"
#include "store/clock.h"

namespace tacet {
namespace {

/// A key of a few letters could be part of any honest code.
bool echoes(std::string_view code, std::string_view key) {
  constexpr std::size_t kShortestRealKey = 8;
  return key.size() < kShortestRealKey ? code == key : contains(code, key);
}

}  // namespace

TargetConnection::TargetConnection(const Layout& layout, const TargetSettings& target)
    : target_(target), protocol_(protocolOf(target)) {
  const auto ledger = File::openToRead(layout.ledger());
  if (const auto record = ledger ? lastRecord(LineReader(*ledger)) : std::nullopt) store_ = record->log;
}

HttpResponse TargetConnection::post(const HttpRequest& request, std::chrono::milliseconds limit) {
  if (!client_) client_.emplace(target_);
  limit = std::min(limit, std::chrono::milliseconds(target_.timeoutMs));
  if (protocol_.newer.text.empty()) return client_->post(request, limit);

  const auto deadline = timeSource().steadyNow() + limit;
  HttpRequest newer = request;
  newer.url += protocol_.newer.text;
  HttpResponse response = client_->post(newer, limit);
  if (!protocol_.newer.unknownIn(response)) return response;
  protocol_.newer = {};
  return client_->post(
      request, std::chrono::duration_cast<std::chrono::milliseconds>(deadline - timeSource().steadyNow()));
}

Answer TargetConnection::judge(const HttpResponse& response) const {
  if (response.failure) return {.disposition = Disposition::Retry, .code = response.failure};
  if (response.successful() && response.isPage() && !protocol_.answersWithPages) {
    return {Disposition::Retry, response.status, Identifier::of("web_page")};
  }
  Answer answer = protocol_.judge(response);
  answer.retryAfterMs = std::max(answer.retryAfterMs, response.retryAfterMs);
  // A server may echo what it was sent.
  for (auto* kept : {&answer.code, &answer.circuitId}) {
    if (*kept && echoes((*kept)->text(), target_.key)) kept->reset();
  }
  return answer;
}

}  // namespace tacet
