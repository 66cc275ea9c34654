#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tacet {

std::string toBase64(std::string_view bytes);

/// Reads exactly what `toBase64` writes, so that signed bytes have one spelling.
std::optional<std::string> fromBase64(std::string_view text);

/// A `Hash`, `PublicKey` or `Signature`. Nothing if the length is wrong.
template <class Fixed>
std::optional<Fixed> fromBytes(std::string_view bytes) {
  Fixed value;
  if (bytes.size() != value.bytes.size()) return std::nullopt;
  bytes.copy(reinterpret_cast<char*>(value.bytes.data()), bytes.size());
  return value;
}

template <class Fixed>
std::optional<Fixed> fromBase64As(std::string_view text) {
  return fromBytes<Fixed>(fromBase64(text).value_or(""));
}

}  // namespace tacet
