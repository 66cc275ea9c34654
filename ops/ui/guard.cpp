#include "ops/ui/guard.h"

#include <arpa/inet.h>
#include <openssl/crypto.h>

#include "config/text.h"
#include "store/proof/base64.h"

namespace tacet {
namespace {

constexpr std::string_view kBase = "/t/";

std::string_view tokenInPath(std::string_view path) {
  if (!path.starts_with(kBase)) return {};
  path.remove_prefix(kBase.size());
  return takeUntil(path, '/');
}

/// Any port will do, since a tunnel may forward from another.
bool namesLoopback(std::string_view host) {
  const auto colon = host.rfind(':');
  if (colon != std::string_view::npos && parseInteger(host.substr(colon + 1))) host = host.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return isLoopbackName(host);
}

/// A Bearer token, or the password of Basic authentication.
std::string credentialIn(const WebRequest& request) {
  std::string_view value = request.header("authorization");
  const std::string scheme = lowercased(takeUntil(value, ' '));
  if (scheme == "bearer") return std::string(trimmed(value));
  const std::string login = scheme == "basic" ? fromBase64(trimmed(value)).value_or("") : "";
  // The user's name may hold a colon, and the token cannot.
  const auto colon = login.rfind(':');
  return colon == std::string::npos ? "" : login.substr(colon + 1);
}

WebReply foreignOrigin() {
  return WebReply::refusal(403, "wrong_origin", "a page of another origin may not use the dashboard");
}

}  // namespace

bool isLoopbackName(std::string_view host) {
  const std::string name = lowercased(host);
  in_addr four{};
  in6_addr six{};
  if (::inet_pton(AF_INET, name.c_str(), &four) == 1) return ntohl(four.s_addr) >> 24 == 127;
  return name == "localhost" ||
         (::inet_pton(AF_INET6, name.c_str(), &six) == 1 && IN6_IS_ADDR_LOOPBACK(&six));
}

std::string_view DashboardGuard::routeOf(const WebRequest& request) {
  std::string_view path = request.path;
  if (path.starts_with(kBase)) path.remove_prefix(kBase.size() + tokenInPath(path).size());
  return path.empty() ? "/" : path;
}

bool DashboardGuard::isTraceReader(const WebRequest& request) const {
  const std::string_view route = routeOf(request);
  return !traceOrigin_.empty() && request.header("origin") == traceOrigin_ &&
         (route == "/runs" || route.starts_with("/runs/"));
}

bool DashboardGuard::hasToken(const WebRequest& request) const {
  const auto isToken = [this](std::string_view given) {
    return given.size() == token_.size() && CRYPTO_memcmp(given.data(), token_.data(), given.size()) == 0;
  };
  if (isToken(credentialIn(request))) return true;
  return holder_ == TokenHolder::Browser &&
         (isToken(request.argument("token")) || isToken(tokenInPath(request.path)));
}

std::string_view DashboardGuard::userOf(const WebRequest& request) {
  return trimmed(request.header("x-forwarded-email"));
}

std::optional<WebReply> DashboardGuard::refusalBehindProxy(const WebRequest& request) const {
  if (!hasToken(request))
    return WebReply::refusal(403, "proxy_needed",
                             "this request did not come with the sign-in proxy's secret");
  if (userOf(request).empty())
    return WebReply::refusal(403, "user_needed", "the sign-in proxy sent no X-Forwarded-Email header");
  const std::string host = lowercased(request.header("host"));
  const std::string origin = lowercased(request.header("origin"));
  if (request.headers.contains("origin") && origin != "https://" + host && origin != "http://" + host)
    return foreignOrigin();
  return std::nullopt;
}

std::optional<WebReply> DashboardGuard::refusal(const WebRequest& request) const {
  if (holder_ == TokenHolder::Proxy) return refusalBehindProxy(request);
  const std::string host = lowercased(request.header("host"));
  if (!namesLoopback(host))
    return WebReply::refusal(403, "wrong_host", "the Host header must name localhost or a loopback address");
  if (request.headers.contains("origin") && lowercased(request.header("origin")) != "http://" + host &&
      !isTraceReader(request)) {
    return foreignOrigin();
  }
  if (hasToken(request)) return std::nullopt;
  WebReply reply = WebReply::refusal(
      401, "token_needed",
      "open the URL that `tacet ui` printed, or send its token as `Authorization: Bearer TOKEN`");
  reply.headers["WWW-Authenticate"] = "Bearer";
  return reply;
}

WebReply DashboardGuard::secured(const WebRequest& request, WebReply reply) const {
  reply.headers.insert(
      {{"Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'self'; form-action 'self'; frame-ancestors 'none'"},
       {"Cache-Control", "no-store"},
       {"Cross-Origin-Opener-Policy", "same-origin"},
       {"Cross-Origin-Resource-Policy", "same-origin"},
       {"Referrer-Policy", "no-referrer"},
       {"X-Content-Type-Options", "nosniff"}});
  if (isTraceReader(request)) {
    reply.headers.insert(
        {{"Access-Control-Allow-Origin", traceOrigin_}, {"Access-Control-Allow-Headers", "Last-Event-ID"}});
  }
  return reply;
}

}  // namespace tacet
