#include "ops/query/index/conditions.h"

#include "ops/query/index/log_rows.h"

namespace tacet {
namespace {

/// Each word becomes a quoted prefix, so that nothing in it is FTS5's syntax.
std::string fullTextQuery(std::string_view words) {
  std::string query = "\"";
  for (const char letter : words) {
    if (letter == ' ') query += "\"* \"";
    if (letter != ' ') query += letter == '"' || letter == '\0' ? ' ' : letter;
  }
  return query + "\"*";
}

}  // namespace

std::string placesFor(std::size_t count) {
  std::string text;
  while (count-- > 0) text += text.empty() ? "?" : ",?";
  return "(" + text + ")";
}

Conditions::Conditions(FilterScope scope, const Filter& filter, const IndexTables& tables) {
  addSessionTraits(filter, tables);
  if (scope == FilterScope::Events) {
    addEventTraits(filter);
    return;
  }
  if (filter.since) add("log IN (SELECT log FROM sessions WHERE lastSeenAt >= ?)", {filter.since});
  if (filter.until) add("log IN (SELECT log FROM sessions WHERE startedAt < ?)", {filter.until});
  const bool byEvents = filter.status || filter.risk || !filter.actions.empty();
  if (filter.tool && !byEvents && !filter.since && !filter.until) {
    add("+log IN (SELECT log FROM marks WHERE kind = ? AND name = ?)", {Mark::Tool, filter.tool});
  } else if (filter.tool || byEvents) {
    // With the plus sign, sessions are read in their stored order, which saves sorting them.
    text += " AND +log IN (SELECT log FROM events WHERE 1";
    addEventTraits(filter);
    if (filter.status) text += " AND status > -1";
    if (filter.risk) text += " AND risk > -1";
    text += ")";
  }
}

void Conditions::add(const std::string& condition, const std::vector<SqlValue>& bound) {
  text += " AND " + condition;
  values.insert(values.end(), bound.begin(), bound.end());
}

void Conditions::addSessionTraits(const Filter& filter, const IndexTables& tables) {
  const auto marked = [this](Mark kind, const auto& names) {
    add("log IN (SELECT log FROM marks WHERE name IN " + placesFor(names.size()),
        {names.begin(), names.end()});
    add("kind = ?)", {kind});
  };
  // The plus sign drops the id's type, with which SQLite would not search an untyped column's index.
  if (filter.log) add("log = (SELECT +id FROM logs WHERE path = ?)", {tables.keyOf(*filter.log)});
  if (filter.actors) marked(Mark::Actor, *filter.actors);
  if (filter.tenant) marked(Mark::Tenant, std::set{*filter.tenant});
  if (filter.repositories) marked(Mark::Repository, *filter.repositories);
  if (filter.runtime) add("log IN (SELECT log FROM sessions WHERE runtime = ?)", {filter.runtime});
  if (filter.words)
    add("log IN (SELECT rowid FROM words WHERE words MATCH ?)", {fullTextQuery(*filter.words)});
}

void Conditions::addEventTraits(const Filter& filter) {
  if (filter.since) add("at >= ?", {filter.since});
  if (filter.until) add("at < ?", {filter.until});
  if (filter.tool) add("tool = ?", {filter.tool});
  if (filter.status) add("status = ?", {filter.status});
  if (filter.risk) add("risk >= ?", {filter.risk});
  if (!filter.actions.empty())
    add("action IN " + placesFor(filter.actions.size()), {filter.actions.begin(), filter.actions.end()});
}

}  // namespace tacet
