#include "ops/transcript/plain_text.h"

#include <algorithm>

#include "config/text.h"
#include "ops/text/wording.h"
#include "store/enum_names.h"

namespace tacet {
namespace {

constexpr auto kEnd = std::string_view::npos;

/// Elements that only the model is meant to read.
constexpr auto kHiddenElements =
    nameList("system-reminder", "local-command-caveat", "ide_opened_file", "ide_selection");
/// Elements whose text stays.
constexpr auto kWrappers =
    nameList("tool_use_error", "persisted-output", "command-name", "command-message", "command-args",
             "local-command-stdout", "local-command-stderr", "bash-input", "bash-stdout", "bash-stderr",
             "task-notification", "task-id", "tool-use-id", "output-file", "turn_aborted");
/// These are also ordinary HTML or XML, so they are markup only inside a notification.
constexpr auto kNotificationParts = nameList("status", "summary", "result", "usage", "note");

bool among(const auto& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

/// The length of the escape sequence that `text` starts with. One that never ends takes only its opening.
std::size_t escapeLength(std::string_view text) {
  const auto endOfRun = [text](std::size_t from, char low, char high) {
    while (from < text.size() && text[from] >= low && text[from] <= high) ++from;
    return from;
  };
  const auto withFinal = [text](std::size_t at) {
    return at < text.size() && text[at] >= '0' && text[at] <= '~' ? at + 1 : at;
  };
  if (text.size() < 2) return 1;
  if (text[1] == '[') return withFinal(endOfRun(2, ' ', '?'));
  if (!contains("]PX^_", text.substr(1, 1))) return withFinal(endOfRun(1, ' ', '/'));
  const auto end = text.find_first_of("\a\x1b\n", 2);
  if (end == kEnd || text[end] == '\n') return 2;
  return text[end] == '\a' ? end + 1 : end;
}

class Cleaner {
 public:
  explicit Cleaner(std::string_view text)
      : rest_(text), notification_(trimmed(text).starts_with("<task-notification>")) {}

  std::string clean() {
    std::string plain;
    plain.reserve(rest_.size());
    while (!rest_.empty()) {
      const char next = rest_.front();
      std::size_t skipped = 0;
      if (next == '<') skipped = markupLength();
      if (next == '\x1b') skipped = escapeLength(rest_);
      const auto control = controlAt(rest_);
      if (control && control->bytes > 1) skipped = control->bytes;
      if (next == '\t') plain += "    ";
      if (next == '\r' && !rest_.starts_with("\r\n")) plain += '\n';
      if (skipped == 0 && (!control || next == '\n')) plain += next;
      rest_.remove_prefix(std::clamp<std::size_t>(skipped, 1, rest_.size()));
    }
    return plain;
  }

 private:
  std::size_t markupLength() {
    constexpr std::size_t kLongestTag = 32;
    const auto end = rest_.substr(0, kLongestTag).find('>');
    if (end == kEnd) return 0;
    const bool closing = rest_.starts_with("</");
    const auto name = rest_.substr(0, end).substr(closing ? 2 : 1);
    if (among(kWrappers, name) || (notification_ && among(kNotificationParts, name))) return end + 1;
    if (!among(kHiddenElements, name)) return 0;
    const auto close = closing || unclosed_ ? kEnd : rest_.find("</" + std::string(name) + ">");
    unclosed_ = unclosed_ || (!closing && close == kEnd);
    return close == kEnd ? end + 1 : close + name.size() + 3;
  }

  std::string_view rest_;
  bool notification_;
  bool unclosed_ = false;  ///< Spares searching the rest again for each further opening tag.
};

bool continuesACharacter(char byte) {
  return (static_cast<std::uint8_t>(byte) & 0xc0) == 0x80;
}

}  // namespace

std::string plainText(std::string_view text) {
  return Cleaner(text).clean();
}

std::string excerpt(std::string_view text, std::size_t width, std::size_t focus) {
  std::size_t start = focus > width / 2 && text.size() > width ? focus - width / 4 : 0;
  while (start > 0 && continuesACharacter(text[start])) --start;
  const auto rest = trimmed(text.substr(start));
  const auto line = rest.substr(0, rest.find('\n'));
  std::size_t end = std::min(line.size(), width);
  while (end < line.size() && continuesACharacter(line[end])) ++end;
  return (start > 0 ? "..." : "") + std::string(line.substr(0, end)) + (end < rest.size() ? "..." : "");
}

}  // namespace tacet
