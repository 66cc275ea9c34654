#include "ops/query/index/conditions.h"

#include "config/joining.h"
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

/// For `LIKE ? ESCAPE '!'`, which ignores case as a policy's patterns do.
std::string likePattern(std::string_view pattern) {
  std::string like;
  for (const char letter : pattern) {
    if (letter == '_' || letter == '%' || letter == '!') like += '!';
    like += letter == '*' ? '%' : letter == '?' ? '_' : letter;
  }
  return like;
}

}  // namespace

std::string placesFor(std::size_t count) {
  std::string text;
  while (count-- > 0) text += text.empty() ? "?" : ",?";
  return "(" + text + ")";
}

Conditions::Conditions(FilterScope scope, const Filter& filter, const IndexTables& tables, RowsRead rows) {
  addSessionTraits(filter, tables, rows);
  if (scope == FilterScope::Events) {
    addEventTraits(filter);
    return;
  }
  if (filter.since) add("log IN (SELECT log FROM sessions WHERE lastSeenAt >= ?)", {filter.since});
  if (filter.until) add("log IN (SELECT log FROM sessions WHERE startedAt < ?)", {filter.until});
  const bool byEvents = filter.status || filter.risk || !filter.actions.empty() || filter.reason ||
                        filter.risky ||
                        ((filter.mode || filter.mcpServer) &&
                         (filter.tool || filter.since || filter.until || (filter.mode && filter.mcpServer)));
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

void Conditions::addSessionTraits(const Filter& filter, const IndexTables& tables, RowsRead rows) {
  const auto marked = [&](Mark kind, const auto& names) {
    std::vector<SqlValue> bound{kind};
    bound.insert(bound.end(), names.begin(), names.end());
    const std::string marks = " FROM main.marks WHERE kind = ? AND name IN " + placesFor(names.size());
    // SQLite lists a subquery's rows before it reads the first of its own, which is slow if they are many.
    const bool many = rows == RowsRead::Few &&
                      tables.database().prepare("SELECT 1" + marks + " LIMIT 1 OFFSET 500", bound).step();
    add(many ? "EXISTS (SELECT 1 FROM (SELECT log AS marked" + marks + ") WHERE marked = +log)"
             : "log IN (SELECT log" + marks + ")",
        bound);
  };
  // The plus sign drops the id's type, with which SQLite would not search an untyped column's index.
  if (filter.log) add("log = (SELECT +id FROM logs WHERE path = ?)", {tables.keyOf(*filter.log)});
  if (filter.logGroup)
    text += " AND log IN (" +
            joined(*filter.logGroup, ",", [](std::int64_t log) { return std::to_string(log); }) + ")";
  if (filter.actors) marked(Mark::Actor, *filter.actors);
  if (filter.tenant) marked(Mark::Tenant, std::set{*filter.tenant});
  if (filter.repositories) marked(Mark::Repository, *filter.repositories);
  if (filter.runtime) add("log IN (SELECT log FROM sessions WHERE runtime = ?)", {filter.runtime});
  const auto used = [this](UseKind kind, std::string_view pattern) {
    add("log IN (SELECT log FROM uses WHERE kind = ? AND name LIKE ? ESCAPE '!')",
        {kind, likePattern(pattern)});
  };
  if (filter.model) used(UseKind::Model, *filter.model);
  if (filter.mode) used(UseKind::Mode, nameOf(*filter.mode));
  if (filter.mcpServer) used(UseKind::McpServer, *filter.mcpServer);
  if (filter.words)
    add("log IN (SELECT rowid FROM words WHERE words MATCH ?)", {fullTextQuery(*filter.words)});
}

void Conditions::addEventTraits(const Filter& filter) {
  if (filter.since) add("at >= ?", {filter.since});
  if (filter.until) add("at < ?", {filter.until});
  if (filter.tool) add("tool = ?", {filter.tool});
  if (filter.status) add("status = ?", {filter.status});
  if (filter.risk) add("risk >= ?", {filter.risk});
  if (filter.risky || filter.reason) text += " AND risky";
  if (filter.reason) add("instr(' ' || reasons || ' ', ?)", {" " + filter.reason->text() + " "});
  if (filter.mode) add("mode = ?", {filter.mode});
  if (filter.mcpServer) add("server LIKE ? ESCAPE '!'", {likePattern(*filter.mcpServer)});
  // Only this spelling finds a partial index.
  if (filter.actions.size() == 1) add("action = ?", {*filter.actions.begin()});
  if (filter.actions.size() > 1)
    add("action IN " + placesFor(filter.actions.size()), {filter.actions.begin(), filter.actions.end()});
}

}  // namespace tacet
