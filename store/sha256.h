#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace tacet {

/// A plain SHA-256. It can be guessed, so only hashes of tacet's own records are ever stored.
struct Hash {
  std::array<std::uint8_t, 32> bytes{};

  static std::optional<Hash> parse(std::string_view hex);
  std::string text() const;
  std::string_view view() const { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }
  auto operator<=>(const Hash&) const = default;
};

/// OpenSSL's low-level calls, because its EVP layer takes longer to start than the hook takes to run.
class Sha256 {
 public:
  Sha256();
  Sha256& add(std::string_view bytes);
  /// Ends the use of this object.
  Hash finish();

 private:
  alignas(8) std::array<std::uint8_t, 128> context_{};
};

Hash sha256(std::string_view bytes);

/// HMAC-SHA-256 of the parts joined with nothing between them.
Hash hmacSha256(std::string_view key, std::initializer_list<std::string_view> parts);

/// RFC 6962's leaf hash: SHA-256 of a zero byte and the line.
Hash leafHash(std::string_view line);

}  // namespace tacet
