#pragma once

#include <string>
#include <vector>

#include "config/text.h"

namespace tacet::test {

/// Those of a file of config/examples/clickhouse, without its comments.
inline std::vector<std::string> statementsIn(std::string_view file) {
  std::string text;
  for (const std::string_view line : split(file, '\n'))
    text += trimmed(line).starts_with("--") ? "" : std::string(line) + "\n";
  std::vector<std::string> statements;
  for (const std::string_view statement : split(trimmed(text), ';'))
    statements.emplace_back(trimmed(statement));
  return statements;
}

inline std::string withAllReplaced(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

}  // namespace tacet::test
