#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tacet {

/// What the settings need to know of an HTTP URL, without the HTTP library that the hook must not link.
struct Endpoint {
  bool encrypted;
  bool loopback;
};

/// Nothing unless it is http:// or https:// with a host, and has no credentials or white space.
std::optional<Endpoint> inspectUrl(std::string_view url);

/// The scheme, host and port.
std::string_view siteOf(std::string_view url);

/// Whether it is spelled as `TargetSettings::pin` must be.
bool isPin(std::string_view text);

}  // namespace tacet
