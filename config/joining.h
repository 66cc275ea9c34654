#pragma once

// The reverse of splitting a list or a command line.

#include <functional>
#include <string>
#include <string_view>

namespace tacet {

/// Each item as `spell` gives it, with `separator` between them.
template <class Spell = std::identity>
std::string joined(const auto& items, std::string_view separator = ", ", Spell spell = {}) {
  std::string text;
  std::string_view before;
  for (const auto& item : items) {
    text.append(before).append(std::invoke(spell, item));
    before = separator;
  }
  return text;
}

/// As one word for a POSIX shell.
inline std::string shellQuoted(std::string_view word) {
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? R"('\'')" : std::string(1, c);
  return quoted + "'";
}

}  // namespace tacet
