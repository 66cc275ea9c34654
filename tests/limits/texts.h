#pragma once

#include <string>
#include <string_view>

namespace tacet::test {

/// `count` copies of the pattern, each with its number, from 0, in the place of every `#`.
inline std::string numbered(std::string_view pattern, int count) {
  std::string text;
  for (int number = 0; number < count; ++number) {
    for (const char c : pattern) {
      if (c == '#') {
        text += std::to_string(number);
      } else {
        text += c;
      }
    }
  }
  return text;
}

}  // namespace tacet::test
