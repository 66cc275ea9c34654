#include "ops/graphql/engine/strings.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdio>
#include <tao/pegtl/contrib/unescape.hpp>
#include <tao/pegtl/internal/peek_utf8.hpp>
#include <tao/pegtl/memory_input.hpp>
#include <utility>

#include "config/text.h"
#include "ops/graphql/engine/syntax.h"
#include "store/json_writer.h"

namespace tacet::graphql {
namespace {

constexpr unsigned kNoCharacter = 0x110000;

unsigned hexValue(std::string_view digits) {
  unsigned value = 0;
  const auto [end, problem] = std::from_chars(digits.data(), digits.data() + digits.size(), value, 16);
  return problem == std::errc() && end == digits.data() + digits.size() ? value : kNoCharacter;
}

unsigned takeUnit(std::string_view& rest) {
  if (rest.size() < 4) return kNoCharacter;
  return hexValue(std::exchange(rest, rest.substr(4)).substr(0, 4));
}

/// Reads what follows a backslash.
unsigned takeEscape(std::string_view& rest) {
  constexpr std::string_view kLetters = "\"\\/bfnrt";
  constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
  const char letter = std::exchange(rest, rest.substr(1)).front();
  if (const auto at = kLetters.find(letter); at != std::string_view::npos) return kMeanings[at];
  if (letter != 'u') return kNoCharacter;
  if (rest.starts_with('{'))
    return contains(rest, "}") ? hexValue(takeUntil(rest, '}').substr(1)) : kNoCharacter;
  const unsigned high = takeUnit(rest);
  if (high >> 10 != 0xd800 >> 10 || !rest.starts_with("\\u")) return high;
  rest.remove_prefix(2);
  const unsigned low = takeUnit(rest);
  return low >> 10 == 0xdc00 >> 10 ? 0x10000 + ((high & 0x3ff) << 10) + (low & 0x3ff) : kNoCharacter;
}

/// Without the common indent, and the blank lines at either end.
std::string blockValue(std::string_view body) {
  std::vector<std::string> lines(1);
  for (; !body.empty(); body.remove_prefix(1)) {
    if (body.starts_with(R"(\""")") || body.starts_with("\r\n")) continue;
    body.front() == '\n' || body.front() == '\r' ? void(lines.emplace_back())
                                                 : lines.back().push_back(body.front());
  }
  const auto indentOf = [](const std::string& line) { return line.find_first_not_of(" \t"); };
  std::size_t indent = std::string::npos;
  for (std::size_t i = 1; i < lines.size(); ++i) indent = std::min(indent, indentOf(lines[i]));
  while (!lines.empty() && indentOf(lines.back()) == std::string::npos) lines.pop_back();
  std::string value;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (value.empty() && indentOf(lines[i]) == std::string::npos) continue;
    value.append(value.empty() ? "" : "\n").append(i == 0 ? lines[i] : lines[i].erase(0, indent));
  }
  return value;
}

bool steersATerminal(char32_t code) {
  return (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

std::string stringValue(std::string_view token, std::size_t offset) {
  if (token.starts_with(R"(""")")) return blockValue(token.substr(3, token.size() - 6));
  std::string value;
  std::string_view rest = token.substr(1, token.size() - 2);
  for (value = takeUntil(rest, '\\'); !rest.empty(); value += takeUntil(rest, '\\')) {
    const std::size_t backslash = offset + token.size() - rest.size() - 2;
    if (!tao::pegtl::unescape::utf8_append_utf32(value, takeEscape(rest)))
      throw QueryError("syntax error: this escape stands for no character", std::vector{backslash});
  }
  return value;
}

std::string jsonText(std::string_view text) {
  JsonWriter writer;
  writer.value(text);
  std::string plain = writer.take();
  if (std::ranges::all_of(plain, [](unsigned char byte) { return byte < 0x7f; })) return plain;
  std::string safe;
  for (tao::pegtl::memory_input<tao::pegtl::tracking_mode::lazy> in(plain, ""); !in.empty();) {
    const auto [code, size] = tao::pegtl::internal::peek_utf8::peek(in);
    if (size == 0 || steersATerminal(code)) {
      std::array<char, 16> escape{};
      std::snprintf(escape.data(), escape.size(), "\\u%04x", size == 0 ? 0xfffd : unsigned{code});
      safe += escape.data();
    } else {
      safe.append(in.current(), size);
    }
    in.bump(std::max<std::size_t>(size, 1));
  }
  return safe;
}

}  // namespace tacet::graphql
