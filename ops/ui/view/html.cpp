#include "ops/ui/view/html.h"

#include <array>
#include <cctype>
#include <cstdio>
#include <stdexcept>

#include "store/hex.h"

namespace tacet {
namespace {

struct Character {
  char32_t code = 0;
  std::size_t bytes = 1;
};

/// Only as far as the characters that must not be obeyed, which have at most three bytes.
Character firstOf(std::string_view text) {
  const auto byte = [text](std::size_t at) -> char32_t {
    return at < text.size() ? static_cast<std::uint8_t>(text[at]) : 0;
  };
  const auto follows = [&byte](std::size_t at) { return (byte(at) & 0xc0) == 0x80; };
  if (byte(0) == 0xc2 && follows(1)) return {byte(1), 2};
  if (byte(0) == 0xe2 && follows(1) && follows(2))
    return {0x2000 | (byte(1) & 0x3f) << 6 | (byte(2) & 0x3f), 3};
  return {byte(0) < 0x80 ? byte(0) : U'\ufffd'};
}

bool isControl(char32_t code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

Html::Html(std::string_view text) {
  while (!text.empty()) {
    const auto [code, bytes] = firstOf(text);
    if (isControl(code)) {
      std::array<char, 12> spelled{};
      std::snprintf(spelled.data(), spelled.size(), "\\u%04x", static_cast<unsigned>(code));
      markup_ += spelled.data();
    } else if (std::u32string_view(U"&<>\"'").find(code) != std::u32string_view::npos) {
      markup_ += "&#" + std::to_string(static_cast<unsigned>(code)) + ";";
    } else {
      markup_ += text.substr(0, bytes);
    }
    text.remove_prefix(bytes);
  }
}

Html::Html(std::int64_t number) : markup_(std::to_string(number)) {
  for (auto at = std::ssize(markup_) - 3; at > (number < 0 ? 1 : 0); at -= 3) markup_.insert(at, ",");
}

Html::Html(MarkupLiteral markup, std::initializer_list<Html> parts) {
  std::string_view rest = markup.text;
  for (const Html& part : parts) {
    const auto hole = rest.find("{}");
    if (hole == std::string_view::npos) throw std::logic_error("markup has more parts than places");
    markup_.append(rest.substr(0, hole)).append(part.markup_);
    rest.remove_prefix(hole + 2);
  }
  markup_ += rest;
}

Html Html::trusted(std::string_view markup) {
  Html html;
  html.markup_ = markup;
  return html;
}

Html& Html::operator+=(const Html& more) {
  markup_ += more.markup_;
  return *this;
}

std::string urlEncoded(std::string_view text) {
  std::string encoded;
  for (const char letter : text) {
    const auto byte = static_cast<std::uint8_t>(letter);
    const bool plain = std::isalnum(byte) != 0 || letter == '-' || letter == '_' || letter == '.';
    encoded += plain ? std::string(1, letter) : "%" + toHex(std::array{byte});
  }
  return encoded;
}

}  // namespace tacet
