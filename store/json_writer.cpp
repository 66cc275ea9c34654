#include "store/json_writer.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "store/hex.h"

namespace tacet {
namespace {

constexpr auto kEscaped = [] {
  std::array<bool, 256> escaped{};
  std::fill_n(escaped.begin(), 0x20, true);
  escaped['"'] = escaped['\\'] = true;
  return escaped;
}();

void appendEscape(std::string& out, std::uint8_t byte) {
  constexpr std::string_view kSpecial = "\"\\\b\t\n\f\r";
  constexpr std::string_view kLetters = "\"\\btnfr";
  out += '\\';
  if (const auto at = kSpecial.find(static_cast<char>(byte)); at != std::string_view::npos) {
    out += kLetters[at];
  } else {
    out += "u00" + toHex({&byte, 1});
  }
}

}  // namespace

void JsonWriter::value(std::string_view text) {
  raw("\"");
  while (!text.empty()) {
    const auto escaped = [](unsigned char c) { return kEscaped[c]; };
    const auto plain =
        static_cast<std::size_t>(std::find_if(text.begin(), text.end(), escaped) - text.begin());
    text_.append(text.substr(0, plain));
    if (plain == text.size()) break;
    appendEscape(text_, static_cast<std::uint8_t>(text[plain]));
    text.remove_prefix(plain + 1);
  }
  text_ += '"';
}

void JsonWriter::value(double number) {
  if (number == 0) return raw("0");
  // Both forms start from the shortest digits that read back as the same number.
  std::array<char, 32> buffer{};
  char* end =
      std::to_chars(buffer.begin(), buffer.end(), std::abs(number), std::chars_format::scientific).ptr;
  char* mark = std::find(buffer.data(), end, 'e');
  const std::string mantissa(buffer.data(), mark);
  const int exponent = std::stoi(std::string(mark + 1, end));
  std::string digits = mantissa;
  std::erase(digits, '.');

  std::string text = number < 0 ? "-" : "";
  if (exponent < -6 || exponent > 20) {
    text += mantissa + (exponent > 0 ? "e+" : "e") + std::to_string(exponent);
  } else if (exponent < 0) {
    text += "0." + std::string(-exponent - 1, '0') + digits;
  } else if (const std::size_t whole = exponent + 1; digits.size() <= whole) {
    text += digits + std::string(whole - digits.size(), '0');
  } else {
    text += digits.insert(whole, ".");
  }
  raw(text);
}

void JsonWriter::raw(std::string_view json) {
  if (afterValue_) text_ += ',';
  text_ += json;
  afterValue_ = true;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  text_ += ':';
  afterValue_ = false;
  return *this;
}

std::string JsonWriter::take() {
  return std::exchange(text_, {});
}

void JsonWriter::open(char bracket) {
  raw({&bracket, 1});
  afterValue_ = false;
}

void JsonWriter::close(char bracket) {
  text_ += bracket;
  afterValue_ = true;
}

}  // namespace tacet
