#pragma once

// Markup comes from string literals alone. Any other text is escaped on its way in, so none can be forgotten.

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "ops/text/wording.h"

namespace tacet {

struct MarkupLiteral {
  consteval MarkupLiteral(const char* literal) : text(literal) {}
  std::string_view text;
};

class Html {
 public:
  Html() = default;
  /// Safe in an element or a quoted attribute. Controls, and marks that reorder a line, are spelled out.
  Html(std::string_view text);
  Html(const std::string& text) : Html(std::string_view(text)) {}
  Html(const char* text) : Html(std::string_view(text)) {}
  Html(std::int64_t number) : markup_(grouped(number)) {}
  /// Each `{}` takes the next of `parts`.
  Html(MarkupLiteral markup, std::initializer_list<Html> parts);

  /// For the program's own assets.
  static Html trusted(std::string_view markup);

  Html& operator+=(const Html& more);
  bool empty() const { return markup_.empty(); }
  const std::string& markup() const { return markup_; }

 private:
  std::string markup_;
};

/// For a value in a query string.
std::string urlEncoded(std::string_view text);

}  // namespace tacet
