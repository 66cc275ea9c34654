#include "ops/ui/view/html.h"

#include <array>
#include <cctype>
#include <stdexcept>

#include "config/text.h"
#include "store/hex.h"

namespace tacet {

Html::Html(std::string_view text) {
  while (!text.empty()) {
    const auto control = controlAt(text);
    if (control) {
      markup_ += "\\u" + toHex(std::array{static_cast<std::uint8_t>(control->code >> 8),
                                          static_cast<std::uint8_t>(control->code)});
    } else if (contains("&<>\"'", text.substr(0, 1))) {
      markup_ += "&#" + std::to_string(text.front()) + ";";
    } else {
      markup_ += text.front();
    }
    text.remove_prefix(control ? control->bytes : 1);
  }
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
