#include "ops/graphql/fields/arguments.h"

#include <algorithm>

#include "config/text.h"
#include "ops/text/moment.h"

namespace tacet::graphql {
namespace {

std::optional<Timestamp> timeFrom(const Data& range, const std::string& name) {
  const auto text = range[name].string();
  const auto time = text ? parseMoment(trimmed(*text), Timestamp::now()) : std::nullopt;
  if (text && !time) throw Error(name + " must be a time such as 2026-03-01, 2026-03-01T10:00:00Z or 30d");
  return time;
}

/// The first instant after the range, which includes the whole of a last day.
std::optional<Timestamp> endFrom(const Data& range) {
  const auto to = timeFrom(range, "to");
  if (!to) return std::nullopt;
  const auto dayEnd = parseDateTime(std::string(trimmed(*range["to"].string())) + "T23:59:59.999");
  return Timestamp{dayEnd.value_or(*to).ms + 1};
}

template <class T>
void narrow(std::optional<T>& kept, T given, const std::string& name) {
  if (kept && kept != given) throw Error("two different values are given for " + name);
  kept = std::move(given);
}

}  // namespace

Count sizeFrom(const Data& arguments, std::string_view name) {
  constexpr Count kWhenNull = 100;
  const Count size = arguments[name].integer().value_or(kWhenNull);
  if (size < 0 || size > kMaxPage)
    throw Error(std::string(name) + " must be from 0 to " + std::to_string(kMaxPage));
  return size;
}

Count offsetFrom(const Data& arguments) {
  const Count offset = arguments["offset"].integer().value_or(0);
  if (offset < 0) throw Error("offset must not be negative");
  return offset;
}

HookChoice choiceFrom(RequestContext& context, const Data& given, HookChoice choice) {
  Filter& filter = choice.filter;
  if (const auto name = given["sessionId"].string())
    narrow(filter.log, context.logNamed(*name), "the session");
  const Filter party = context.partyIn(given);
  if (party.actors) narrow(filter.actors, *party.actors, "the people");
  if (party.tenant) narrow(filter.tenant, *party.tenant, "tenant");
  if (const auto place = given["cwd"].string()) filter.repositories = context.repositoriesAt(*place);
  if (const auto name = given["toolName"].string()) {
    const auto tool = Identifier::parse(trimmed(*name));
    if (!tool) throw Error("toolName must be a tool's name, as `tacet stats` lists them");
    narrow(filter.tool, *tool, "toolName");
  }
  if (const auto type = given["eventType"].string()) {
    if (std::ranges::count(hookTypes(), *type) == 0) throw Error("eventType must be a value of EventType");
    if (!choice.type.empty() && choice.type != *type)
      throw Error("two different values are given for eventType");
    choice.type = *type;
  }
  if (const auto from = timeFrom(given["recordedAt"], "from")) filter.since = from;
  if (const auto end = endFrom(given["recordedAt"])) filter.until = end;
  return choice;
}

Order orderFrom(const Data& arguments) {
  return arguments["sort"]["direction"].string() == "ASC" ? Order::OldestFirst : Order::NewestFirst;
}

std::string cursorText(const EventCursor& cursor) {
  return std::to_string(cursor.at.ms) + "." + std::to_string(cursor.log) + "." + std::to_string(cursor.seq);
}

std::optional<EventCursor> cursorFrom(const Data& arguments) {
  std::string_view rest = arguments["after"].string().value_or("");
  if (rest.empty()) return std::nullopt;
  const auto at = parseInteger(takeUntil(rest, '.'));
  const auto log = parseInteger(takeUntil(rest, '.'));
  const auto seq = parseInteger(rest);
  if (!at || !log || !seq) throw Error("after must be a cursor from an earlier page");
  return EventCursor{{*at}, *log, *seq};
}

}  // namespace tacet::graphql
