#include "store/hex.h"

#include <array>

#include "store/platform.h"

namespace tacet {
namespace {

constexpr std::string_view kDigits = "0123456789abcdef";
constexpr std::uint8_t kNotADigit = 0xf0;

constexpr auto kValues = [] {
  std::array<std::uint8_t, 256> values{};
  values.fill(kNotADigit);
  for (std::uint8_t value = 0; value < 16; ++value) values[kDigits[value]] = value;
  return values;
}();

}  // namespace

std::string toHex(std::span<const std::uint8_t> bytes) {
  std::string digits(bytes.size() * 2, '\0');
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    digits[2 * i] = kDigits[bytes[i] >> 4];
    digits[2 * i + 1] = kDigits[bytes[i] & 15];
  }
  return digits;
}

bool fromHex(std::string_view digits, std::span<std::uint8_t> bytes) {
  if (digits.size() != bytes.size() * 2) return false;
  unsigned seen = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const unsigned high = kValues[static_cast<std::uint8_t>(digits[2 * i])];
    const unsigned low = kValues[static_cast<std::uint8_t>(digits[2 * i + 1])];
    seen |= high | low;
    bytes[i] = static_cast<std::uint8_t>(high << 4 | low);
  }
  return (seen & kNotADigit) == 0;
}

std::string randomHex(std::size_t count) {
  std::array<std::uint8_t, 32> buffer{};
  const auto bytes = std::span(buffer).first(count);
  fillRandom(bytes);
  return toHex(bytes);
}

}  // namespace tacet
