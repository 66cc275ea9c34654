#include "ops/text/arguments.h"

#include "ops/text/moment.h"
#include "ops/text/time_zone.h"

namespace tacet {
namespace {

template <class Parse>
auto typed(const Arguments& call, std::string_view name, const Parse& parse, const std::string& expected) {
  const auto text = call.value(name);
  auto value = text ? parse(trimmed(*text)) : std::nullopt;
  if (text && !value) throw usageError(std::string(name) + " must be " + expected);
  return value;
}

}  // namespace

std::optional<std::string> Arguments::value(std::string_view name) const {
  const auto all = values(name);
  return all.empty() ? std::nullopt : std::optional(all.back());
}

std::vector<std::string> Arguments::values(std::string_view name) const {
  const auto found = given_.find(name);
  return found == given_.end() ? std::vector<std::string>() : found->second;
}

std::optional<std::int64_t> Arguments::number(std::string_view name, std::int64_t least,
                                              std::int64_t most) const {
  const auto inRange = [=](std::string_view text) {
    const auto number = parseInteger(text);
    return number >= least && number <= most ? number : std::nullopt;
  };
  return typed(*this, name, inRange,
               "a whole number from " + std::to_string(least) + " to " + std::to_string(most));
}

std::optional<Reason> Arguments::reason(std::string_view name) const {
  return typed(*this, name, Reason::parse, "one line of UTF-8 text, of 1 to 200 bytes");
}

std::optional<Timestamp> Arguments::moment(std::string_view name) const {
  const auto parse = [](std::string_view text) { return parseMoment(text, Timestamp::now()); };
  return typed(*this, name, parse,
               "a date such as 2026-12-25, a time such as 2026-12-25T16:46:05Z, or an age such as 30d");
}

Period Arguments::period(const TimeZone* zone) const {
  Period period{moment("--since"), moment("--until")};
  if (period.until && period.until->text().starts_with(std::string(trimmed(*value("--until"))) + "T"))
    period.until->ms += kDayMs;
  const auto place = [&](std::string_view name, std::optional<Timestamp>& end) {
    if (zone == nullptr || !end) return;
    const std::string text(trimmed(value(name).value_or("")));
    if (!parseAge(text) && text.find_first_of("Zz+-", 10) == std::string::npos)
      end = zone->whenClocksShow(*end);
  };
  place("--since", period.since);
  place("--until", period.until);
  if (period.until && period.since >= period.until) throw usageError("--since must be before --until");
  return period;
}

}  // namespace tacet
