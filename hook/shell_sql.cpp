#include "hook/shell_sql.h"

#include <algorithm>
#include <string>
#include <utility>

#include "hook/shell_arguments.h"

namespace tacet {
namespace {

/// The next word or `;` of lowercased SQL, outside string literals and comments. Empty at the end.
std::string_view takeSqlToken(std::string_view& sql) {
  const auto inWord = [](char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_'; };
  while (!sql.empty() && !inWord(sql.front()) && sql.front() != ';') {
    const std::string_view closer = sql.starts_with("--")   ? "\n"
                                    : sql.starts_with("/*") ? "*/"
                                    : sql.starts_with('\'') ? "'"
                                                            : "";
    const std::size_t end = sql.find(closer, 1);
    sql.remove_prefix(end == std::string_view::npos ? sql.size() : end + closer.size());
  }
  std::size_t length = 0;
  while (length < sql.size() && inWord(sql[length])) ++length;
  const std::string_view token = sql.substr(0, std::max<std::size_t>(length, 1));
  sql.remove_prefix(token.size());
  return token;
}

}  // namespace

bool destroysData(std::string_view text) {
  const std::string lowered = lowercased(text);
  std::string_view sql = lowered;
  std::string_view beforePrevious = ";";
  std::string_view previous = ";";
  for (std::string_view token = takeSqlToken(sql); !token.empty(); token = takeSqlToken(sql)) {
    if (previous == "drop" && listed("table database schema keyspace column owned", token)) return true;
    if (previous == "delete" && token == "from" && beforePrevious == ";") return true;
    // TABLE is optional after the statement TRUNCATE, but MySQL also has a function of that name.
    if (previous == "truncate" && (token == "table" || beforePrevious == ";")) return true;
    beforePrevious = std::exchange(previous, token);
  }
  return false;
}

}  // namespace tacet
