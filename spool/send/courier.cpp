#include "spool/send/courier.h"

namespace tacet {

Answer Courier::send(const HttpRequest& request, std::chrono::milliseconds limit) {
  if (!client_) client_.emplace(target_);
  const HttpResponse response =
      client_->post(request, std::min(limit, std::chrono::milliseconds(target_.timeoutMs)));
  if (response.failure) return {.disposition = Disposition::Retry, .code = response.failure};
  if (response.successful() && response.isPage()) {
    return {Disposition::Retry, response.status, Identifier::of("web_page")};
  }
  Answer answer = protocol_.judge(response);
  // A server may echo what it was sent.
  for (auto* kept : {&answer.code, &answer.circuitId}) {
    if (*kept && !target_.key.empty() && (*kept)->text() == target_.key) kept->reset();
  }
  return answer;
}

}  // namespace tacet
