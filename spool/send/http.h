#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "config/settings.h"
#include "store/values.h"

namespace tacet {

struct HttpRequest {
  std::string url;
  std::vector<std::string> headers;
  std::string body;
  std::string login;  ///< `user:password`, for Basic authentication.
  std::size_t maxResponseBytes = 64 << 10;
};

struct HttpResponse {
  /// Set if no whole response came: `timeout`, `connect`, `dns`, `tls`, `pin`, `proxy` or `transport`.
  std::optional<Identifier> failure;
  std::int64_t status = 0;
  std::string contentType;
  std::string body;  ///< Up to the request's `maxResponseBytes`. The rest is not read.
  std::int64_t retryAfterMs = 0;

  bool successful() const { return status >= 200 && status < 300; }
  bool passing() const { return status == 408 || status == 429 || status >= 500; }
  /// A wrong login or address, which would fail every batch alike.
  bool wrongSetUp() const { return status == 401 || status == 403 || status == 404; }
  /// A web page, as a captive portal answers with in any service's place.
  bool isPage() const;
};

/// Verifies TLS, follows no redirect, obeys the proxy variables, and keeps its connection between requests.
/// With a pin, the target's own host and port must show that key, and need no authority or name.
class HttpClient {
 public:
  explicit HttpClient(const TargetSettings& target);

  HttpResponse post(const HttpRequest& request, std::chrono::milliseconds timeout);

 private:
  std::unique_ptr<void, void (*)(void*)> curl_;
  std::string pin_;
  std::string pinnedSite_;
};

}  // namespace tacet
