#pragma once

// Who may use the dashboard. Loopback keeps other machines out, the token other users of this one, and the
// checks of Host and Origin the pages of other sites, DNS rebinding included.
//
// The token is never a cookie: a browser would send that to every other port on loopback too.
//
// Behind a sign-in proxy the token is the proxy's secret. No browser sees it, so it also keeps rebinding out.

#include "ops/http/server.h"

namespace tacet {

/// `localhost`, or an address in 127.0.0.0/8 or ::1.
bool isLoopbackName(std::string_view host);

enum class TokenHolder : std::uint8_t { Browser, Proxy };

class DashboardGuard {
 public:
  /// A page from `traceOrigin`, unless that is empty, may read the traces.
  DashboardGuard(std::string token, TokenHolder holder, std::string traceOrigin)
      : token_(std::move(token)), holder_(holder), traceOrigin_(std::move(traceOrigin)) {}

  /// A path that carries the token, so that relative links do too. Empty behind a proxy.
  std::string base() const { return holder_ == TokenHolder::Proxy ? "" : "/t/" + token_; }
  /// The request's path, without such a start.
  static std::string_view routeOf(const WebRequest& request);

  /// The address that a proxy says has signed in. Believe it only if there is no `refusal`.
  static std::string_view userOf(const WebRequest& request);

  /// Nothing if the request may go on.
  std::optional<WebReply> refusal(const WebRequest& request) const;
  /// Adds the headers that every reply has.
  WebReply secured(const WebRequest& request, WebReply reply) const;

 private:
  bool isTraceReader(const WebRequest& request) const;
  bool hasToken(const WebRequest& request) const;
  std::optional<WebReply> refusalBehindProxy(const WebRequest& request) const;

  std::string token_;
  TokenHolder holder_;
  std::string traceOrigin_;
};

}  // namespace tacet
