#include "spool/send/http.h"

#include <curl/curl.h>

#include <algorithm>

#include "config/endpoint.h"
#include "config/text.h"
#include "config/version.h"
#include "store/error.h"

namespace tacet {
namespace {

constexpr curl_off_t kMaxRetryAfterSeconds = 1 << 30;

struct BoundedBody {
  std::string& body;
  std::size_t mostBytes;
};

/// Taking less than was offered ends the transfer.
std::size_t keepBody(char* bytes, std::size_t /*one*/, std::size_t count, void* target) {
  auto& [body, mostBytes] = *static_cast<BoundedBody*>(target);
  count = std::min(count, mostBytes - body.size());
  body.append(bytes, count);
  return count;
}

std::string_view failureOf(CURLcode code) {
  switch (code) {
    case CURLE_OPERATION_TIMEDOUT:
      return "timeout";
    case CURLE_COULDNT_CONNECT:
      return "connect";
    case CURLE_COULDNT_RESOLVE_HOST:
      return "dns";
    case CURLE_COULDNT_RESOLVE_PROXY:
      return "proxy";
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_SSL_CACERT_BADFILE:
      return "tls";
    case CURLE_SSL_PINNEDPUBKEYNOTMATCH:
      return "pin";
    default:
      return "transport";
  }
}

}  // namespace

bool HttpResponse::isPage() const {
  return contains(lowercased(contentType), "html") ? !body.starts_with('{') && !body.empty()
                                                   : trimmed(withoutBom(body)).starts_with('<');
}

HttpClient::HttpClient(const TargetSettings& target)
    : curl_(curl_easy_init(), curl_easy_cleanup), pin_(target.pin), pinnedSite_(siteOf(target.url)) {
  if (!curl_) throw Error("cannot start libcurl");
  CURL* curl = curl_.get();
  curl_easy_setopt(curl, CURLOPT_USERAGENT, ("tacet/" + std::string(version())).c_str());
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keepBody);
  if (!target.caFile.empty()) {
    curl_easy_setopt(curl, CURLOPT_CAINFO, target.caFile.c_str());
    curl_easy_setopt(curl, CURLOPT_CAPATH, nullptr);
  }
}

HttpResponse HttpClient::post(const HttpRequest& request, std::chrono::milliseconds timeout) {
  const std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(curl_slist_append(nullptr, "Expect:"),
                                                                   curl_slist_free_all);
  for (const std::string& header : request.headers) curl_slist_append(headers.get(), header.c_str());

  HttpResponse response;
  CURL* curl = curl_.get();
  curl_easy_setopt(curl, CURLOPT_URL, request.url.c_str());
  const bool pinned = !pin_.empty() && siteOf(request.url) == pinnedSite_;
  if (curl_easy_setopt(curl, CURLOPT_PINNEDPUBLICKEY, pinned ? pin_.c_str() : nullptr) != CURLE_OK && pinned)
    return {.failure = Identifier::of("pin")};
  curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, pinned ? 0L : 1L);
  curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, pinned ? 0L : 2L);
  // Plain HTTP to loopback is allowed because it stays on this machine, which a proxy would undo.
  const auto endpoint = inspectUrl(request.url);
  curl_easy_setopt(curl, CURLOPT_NOPROXY,
                   endpoint && endpoint->loopback && !endpoint->encrypted ? "*" : nullptr);
  curl_easy_setopt(curl, CURLOPT_USERPWD, request.login.empty() ? nullptr : request.login.c_str());
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.body.data());
  curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, std::max<long>(1, timeout.count()));
  BoundedBody kept{response.body, request.maxResponseBytes};
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &kept);
  const CURLcode code = curl_easy_perform(curl);
  if (code != CURLE_OK && code != CURLE_WRITE_ERROR) return {.failure = Identifier::of(failureOf(code))};

  long status = 0;
  const char* type = nullptr;
  curl_off_t retryAfter = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  curl_easy_getinfo(curl, CURLINFO_CONTENT_TYPE, &type);
  curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &retryAfter);
  response.status = status;
  response.contentType = type == nullptr ? "" : type;
  response.retryAfterMs = std::clamp<curl_off_t>(retryAfter, 0, kMaxRetryAfterSeconds) * 1000;
  return response;
}

}  // namespace tacet
