#include "hook/worktree/baseline.h"

#include "config/text.h"
#include "store/file.h"

namespace tacet {
namespace {

// Lines of space-separated words, with "-" for nothing. The last line is the hash of all before it.
constexpr std::size_t kTrailerBytes = 65;

void addLine(std::string& text, std::initializer_list<std::string_view> words) {
  for (const auto word : words) text.append(word.empty() ? "-" : word).push_back(' ');
  text.back() = '\n';
}

std::string hexOf(const std::optional<Digest>& digest) {
  return digest ? digest->value.text() : "";
}

std::optional<Digest> digestIn(std::string_view hex) {
  const auto hash = Hash::parse(hex);
  return hash ? std::optional(Digest{*hash}) : std::nullopt;
}

bool readLine(const std::vector<std::string_view>& words, Baseline& baseline) {
  if (words.size() == 3 && words[0] == "taken") {
    baseline.takenAt = {parseInteger(words[1]).value_or(0)};
    baseline.plainIndex = digestIn(words[2]);
    return true;
  }
  const auto digest = words.size() > 2 ? digestIn(words[1]) : std::nullopt;
  if (!digest) return false;
  if (words[0] == "baseline1" && words.size() == 7) {
    baseline.reflogMark = *digest;
    baseline.usable = words[2] == "usable";
    baseline.scanned = words[3] == "scanned";
    baseline.head = CommitId::parse(words[4]) ? words[4] : "";
    baseline.logSeq = parseInteger(words[5]).value_or(0);
    baseline.ownSeq = parseInteger(words[6]).value_or(0);
  } else if (words[0] == "file" && words.size() == 6) {
    baseline.files[*digest] = {enumNamed<FileState>(words[2]).value_or(FileState::Unread), digestIn(words[3]),
                               digestIn(words[4]), words[5] == "settled"};
  } else if (words[0] == "nested") {
    baseline.nested[*digest] = digestIn(words[2]).value_or(Digest{});
  } else {
    return false;
  }
  return true;
}

}  // namespace

void saveBaseline(const std::string& path, const Baseline& baseline) {
  std::string text;
  addLine(text, {"baseline1", hexOf(baseline.reflogMark), baseline.usable ? "usable" : "",
                 baseline.scanned ? "scanned" : "", baseline.head, std::to_string(baseline.logSeq),
                 std::to_string(baseline.ownSeq)});
  addLine(text, {"taken", std::to_string(baseline.takenAt.ms), hexOf(baseline.plainIndex)});
  for (const auto& [name, view] : baseline.files) {
    addLine(text, {"file", hexOf(name), nameOf(view.state), hexOf(view.content), hexOf(view.stamp),
                   view.settled ? "settled" : ""});
  }
  for (const auto& [name, flags] : baseline.nested) addLine(text, {"nested", hexOf(name), hexOf(flags)});
  addLine(text, {sha256(text).text()});
  replaceFile(path, text, Durability::Unsynced);
}

std::optional<Baseline> loadBaseline(const std::string& path) {
  const std::string text = readFile(path).value_or("");
  if (text.size() <= kTrailerBytes) return std::nullopt;
  const auto body = std::string_view(text).substr(0, text.size() - kTrailerBytes);
  if (!text.ends_with(sha256(body).text() + "\n")) return std::nullopt;
  Baseline baseline;
  for (const auto line : split(body, '\n')) {
    if (!readLine(split(line, ' '), baseline)) return std::nullopt;
  }
  return baseline;
}

}  // namespace tacet
