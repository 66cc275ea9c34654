#include "ops/text/moment.h"

#include <array>
#include <string>

#include "config/text.h"

namespace tacet {
namespace {

/// `Z`, `+01`, `+0100` or `+01:00`, in milliseconds.
std::optional<std::int64_t> parseOffset(std::string_view zone) {
  if (zone.empty() || zone == "Z" || zone == "z") return 0;
  std::string clock(zone.substr(1));
  if (clock.size() == 2) clock += "00";
  if (clock.size() == 4) clock.insert(2, 1, ':');
  const auto time = Timestamp::parse("1970-01-01T" + clock + ":00.000Z");
  if (!time || (zone.front() != '+' && zone.front() != '-')) return std::nullopt;
  return zone.front() == '-' ? -time->ms : time->ms;
}

}  // namespace

std::optional<Timestamp> parseDateTime(std::string_view text) {
  const auto local = trimmed(text.substr(0, text.find_first_of("Zz+-", 11)));
  const auto offset = parseOffset(trimmed(text.substr(local.size())));
  const bool separated = local.size() == 10 || (local.size() > 10 && contains("Tt ", local.substr(10, 1)));
  const bool whole =
      local.size() == 10 || local.size() == 16 || local.size() == 19 ||
      (local.size() > 20 && local.find_first_not_of("0123456789", 20) == std::string_view::npos);
  if (!offset || !separated || !whole) return std::nullopt;
  std::string full = "0000-00-00T00:00:00.000Z";
  local.copy(full.data(), full.size() - 1);
  full[10] = 'T';
  const auto time = Timestamp::parse(full);
  return time ? std::optional(Timestamp{time->ms - *offset}) : std::nullopt;
}

std::optional<std::int64_t> parseAge(std::string_view text) {
  constexpr std::string_view kUnits = "smhdwy";
  constexpr std::array<std::int64_t, 6> kSeconds{1, 60, 3600, 86'400, 604'800, 31'536'000};
  if (text.empty()) return std::nullopt;
  const auto unit = kUnits.find(text.back());
  const auto count = parseInteger(text.substr(0, text.size() - 1));
  if (unit == std::string_view::npos || !count || *count < 0 ||
      *count > 1000 * kSeconds.back() / kSeconds.at(unit)) {
    return std::nullopt;
  }
  return *count * kSeconds.at(unit) * 1000;
}

std::optional<Timestamp> parseMoment(std::string_view text, Timestamp now) {
  if (const auto age = parseAge(text)) return Timestamp{now.ms - *age};
  return parseDateTime(text);
}

}  // namespace tacet
