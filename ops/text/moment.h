#pragma once

// Times as people and other programs write them.

#include <optional>
#include <string_view>

#include "store/timestamp.h"

namespace tacet {

/// `YYYY-MM-DD`, then optionally `T` or a space and `HH:MM[:SS[.fraction]]`, then optionally `Z` or an
/// offset. UTC unless it has an offset.
std::optional<Timestamp> parseDateTime(std::string_view text);

/// A whole number and one of `s`, `m`, `h`, `d`, `w` or `y` (365 days), in milliseconds.
std::optional<std::int64_t> parseAge(std::string_view text);

/// A date and time, or an age before `now`.
std::optional<Timestamp> parseMoment(std::string_view text, Timestamp now);

}  // namespace tacet
