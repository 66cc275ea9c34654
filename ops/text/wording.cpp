#include "ops/text/wording.h"

#include <algorithm>

#include "store/hex.h"
#include "store/json.h"
#include "store/values.h"

namespace tacet {

std::string formatTime(Timestamp time) {
  return time.text().substr(0, 19).replace(10, 1, " ");
}

std::string formatDuration(std::optional<std::int64_t> ms) {
  if (!ms) return "n/a";
  const std::int64_t seconds = *ms / 1000;
  const auto pair = [](std::int64_t large, const char* between, std::int64_t small, const char* unit) {
    return std::to_string(large) + between + std::to_string(small) + unit;
  };
  if (seconds == 0) return std::to_string(*ms) + " ms";
  if (seconds < 60) return pair(seconds, ".", *ms % 1000 / 100, " s");
  if (seconds < 3600) return pair(seconds / 60, " min ", seconds % 60, " s");
  if (seconds < 86400) return pair(seconds / 3600, " h ", seconds / 60 % 60, " min");
  return pair(seconds / 86400, " d ", seconds / 3600 % 24, " h");
}

std::string counted(std::int64_t count, std::string_view noun, std::string_view plural) {
  const std::string many = plural.empty() ? std::string(noun) + "s" : std::string(plural);
  return std::to_string(count) + " " + (count == 1 ? std::string(noun) : many);
}

std::string abbreviated(std::string_view identifier) {
  const auto digest = Digest::parse(identifier);
  return digest ? "#" + digest->value.text().substr(0, 12) : std::string(identifier);
}

std::string grouped(std::int64_t number) {
  std::string text = std::to_string(number);
  for (auto at = std::ssize(text) - 3; at > (number < 0 ? 1 : 0); at -= 3)
    text.insert(text.begin() + at, ',');
  return text;
}

std::string nameAsUtf8(std::string_view name) {
  JsonWriter quoted;
  quoted.value(name);
  if (JsonDocument::tryParse(quoted.take())) return std::string(name);
  std::string text;
  for (const char letter : name) {
    const auto byte = static_cast<std::uint8_t>(letter);
    text += byte < 0x80 ? std::string(1, letter) : "\\x" + toHex({&byte, 1});
  }
  return text;
}

std::optional<Control> controlAt(std::string_view text) {
  const auto byte = [text](std::size_t at) -> char32_t {
    return at < text.size() ? static_cast<std::uint8_t>(text[at]) : 0;
  };
  if (byte(0) < 0x20 || byte(0) == 0x7f) return Control{byte(0)};
  if (byte(0) == 0xc2 && byte(1) >= 0x80 && byte(1) < 0xa0) return Control{byte(1), 2};
  if (byte(0) != 0xe2 || (byte(1) & 0xc0) != 0x80 || (byte(2) & 0xc0) != 0x80) return std::nullopt;
  const char32_t code = 0x2000 | (byte(1) & 0x3f) << 6 | (byte(2) & 0x3f);
  const bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return reorders ? std::optional(Control{code, 3}) : std::nullopt;
}

std::string printable(std::string text) {
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) return text;
  std::string shown;
  for (std::string_view rest = text; !rest.empty();) {
    const auto control = controlAt(rest);
    const std::string_view bytes = rest.substr(0, control ? control->bytes : 1);
    for (const char byte : bytes)
      shown += control ? "\\x" + toHex(std::array{static_cast<std::uint8_t>(byte)}) : std::string(1, byte);
    rest.remove_prefix(bytes.size());
  }
  return shown;
}

}  // namespace tacet
