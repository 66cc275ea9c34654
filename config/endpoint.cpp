#include "config/endpoint.h"

#include <arpa/inet.h>

#include <algorithm>

#include "config/text.h"

namespace tacet {
namespace {

bool isLoopback(const std::string& host) {
  in_addr address{};
  if (::inet_pton(AF_INET, host.c_str(), &address) == 1) return ntohl(address.s_addr) >> 24 == 127;
  return host == "localhost" || host == "[::1]";
}

}  // namespace

std::optional<Endpoint> inspectUrl(std::string_view url) {
  const std::string lower = lowercased(url);
  const bool encrypted = lower.starts_with("https://");
  if (!encrypted && !lower.starts_with("http://")) return std::nullopt;
  if (std::ranges::any_of(lower, [](unsigned char c) { return c <= ' ' || c == '\\' || c == 0x7f; })) {
    return std::nullopt;
  }
  std::string authority = lower.substr(lower.find("//") + 2);
  authority = authority.substr(0, authority.find_first_of("/?#"));
  const auto colon = authority.ends_with(']') ? std::string::npos : authority.rfind(':');
  const std::string host = authority.substr(0, colon);
  if (host.empty() || contains(authority, "@")) return std::nullopt;
  if (colon != std::string::npos) {
    const auto port = parseInteger(authority.substr(colon + 1));
    if (!port || *port < 1 || *port > 65535) return std::nullopt;
  }
  return Endpoint{.encrypted = encrypted, .loopback = isLoopback(host)};
}

std::string_view siteOf(std::string_view url) {
  return url.substr(0, url.find_first_of("/?#", url.find("://") + 3));
}

bool isPin(std::string_view text) {
  constexpr std::string_view kPrefix = "sha256//";
  constexpr std::size_t kDigits = 43;
  return !text.empty() && std::ranges::all_of(split(text, ';'), [&](std::string_view pin) {
    return pin.starts_with(kPrefix) && pin.size() == kPrefix.size() + kDigits + 1 && pin.ends_with('=') &&
           pin.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/") ==
               pin.size() - 1;
  });
}

}  // namespace tacet
