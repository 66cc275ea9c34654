#include "ops/clients/hermes/copied_rows.h"

#include <algorithm>
#include <span>
#include <vector>

namespace tacet::hermes {
namespace {

struct Row {
  Count id = 0;
  std::size_t likeness = 0;
  bool retired = false;
  bool summary = false;
};

/// A copy may have its result pruned and its arguments cut short.
std::size_t likenessOf(Node row) {
  constexpr std::size_t kArgumentBytes = 32;
  std::string text = row["role"].json() + row["tool_call_id"].json();
  if (!row["tool_call_id"].given()) text += row["content"].text();
  NodeParser parser;
  parser.parse(row["tool_calls"].text()).forEachItem([&text](Node call) {
    const Node function = call["function"].isObject() ? call["function"] : call;
    text +=
        call["id"].json() + function["name"].json() + function["arguments"].json().substr(0, kArgumentBytes);
  });
  return std::hash<std::string>()(text);
}

void addRows(const ForeignDatabase& database, const std::string& sessionId, std::vector<Row>& rows) {
  database.forEachRow("SELECT * FROM messages WHERE session_id = ? ORDER BY id", sessionId, [&](Node row) {
    rows.push_back({row["id"].integer().value_or(0), likenessOf(row), row["compacted"].integer() == 1,
                    isHermesSummary(row["content"].text())});
  });
}

/// How many of the last rows repeat the first ones.
std::size_t repeatedHead(std::span<const Row> rows) {
  constexpr std::size_t kLongestHead = 64;
  std::size_t length = std::min(rows.size() / 2, kLongestHead);
  while (!std::ranges::equal(rows.first(length), rows.last(length), {}, &Row::likeness, &Row::likeness))
    --length;
  return length;
}

/// How many of the first rows are summaries, or repeat earlier rows in their order.
std::size_t repeatedRun(std::span<const Row> earlier, std::span<const Row> rows) {
  std::size_t length = 0;
  for (auto next = earlier.begin(); length < rows.size() && (length == 0 || next != earlier.end());
       ++length) {
    if (rows[length].summary) continue;
    next = std::ranges::find(next, earlier.end(), rows[length].likeness, &Row::likeness);
    if (next == earlier.end()) break;
    ++next;
  }
  return length;
}

}  // namespace

HermesCopies findHermesCopies(const ForeignDatabase& database, const std::string& sessionId,
                              const std::string& parentId) {
  std::vector<Row> all;
  if (!parentId.empty() && parentId != sessionId) addRows(database, parentId, all);
  const std::size_t own = all.size();
  addRows(database, sessionId, all);
  const std::span<const Row> rows = all;

  HermesCopies copies;
  std::size_t context = 0;  // Where the rows that the model last saw begin.
  for (std::size_t at = 1; at < rows.size(); ++at) {
    const bool afterRetired = at != own && rows[at - 1].retired && !rows[at].retired;
    if (at != own && !afterRetired && !rows[at].summary) continue;
    // Once a later compaction has retired them too, only the summary shows where the copies are.
    const std::size_t head =
        at == own || afterRetired ? 0 : repeatedHead(rows.subspan(context, at - context));
    const std::size_t start = at - head;
    const auto block =
        rows.subspan(start, repeatedRun(rows.subspan(context, start - context), rows.subspan(start)));
    context = start;
    at = std::max(at + 1, start + block.size()) - 1;
    if (start < own) {
      at = std::min(at, own - 1);
      continue;
    }
    if (afterRetired || std::ranges::any_of(block, &Row::summary)) copies.compactions.insert(rows[start].id);
    for (const Row& row : block) {
      if (!row.summary) copies.rows.insert(row.id);
    }
  }
  return copies;
}

bool isHermesSummary(std::string_view text) {
  return text.starts_with("[CONTEXT COMPACTION") || text.starts_with("[CONTEXT SUMMARY]") ||
         text.starts_with("[PRIOR CONTEXT");
}

}  // namespace tacet::hermes
