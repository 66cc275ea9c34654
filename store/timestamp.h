#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tacet {

inline constexpr std::int64_t kDayMs = 86'400'000;

struct Timestamp {
  std::int64_t ms = 0;  ///< Since 1970, UTC.

  static Timestamp now();
  /// Reads exactly what `text` writes.
  static std::optional<Timestamp> parse(std::string_view text);
  /// `2026-12-25T16:46:05.893Z`
  std::string text() const;
  auto operator<=>(const Timestamp&) const = default;
};

}  // namespace tacet
