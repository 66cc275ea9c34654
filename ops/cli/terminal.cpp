#include "ops/cli/terminal.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "config/settings.h"
#include "store/hex.h"
#include "store/values.h"

namespace tacet {
namespace {

/// Spells out C0 and C1 controls, and the marks that reorder a line.
std::string printable(std::string given) {
  if (std::ranges::all_of(given, [](char c) { return c >= ' ' && c <= '~'; })) return given;
  std::string shown;
  for (std::string_view text = given; !text.empty();) {
    const auto byte = [text](std::size_t at) {
      return static_cast<std::uint8_t>(at < text.size() ? text[at] : 0);
    };
    const bool reorders = byte(0) == 0xe2 && ((byte(1) == 0x80 && byte(2) >= 0xa8 && byte(2) <= 0xae) ||
                                              (byte(1) == 0x81 && byte(2) >= 0xa6 && byte(2) <= 0xa9));
    std::size_t unsafe = byte(0) < 0x20 || byte(0) == 0x7f ? 1 : 0;
    if (byte(0) == 0xc2 && byte(1) >= 0x80 && byte(1) < 0xa0) unsafe = 2;
    if (reorders) unsafe = 3;
    if (unsafe == 0) shown += text.front();
    for (std::size_t at = 0; at < unsafe; ++at) shown += "\\x" + toHex(std::array{byte(at)});
    text.remove_prefix(std::max<std::size_t>(unsafe, 1));
  }
  return shown;
}

std::string toned(const std::string& text, Tone tone) {
  static const bool kColour =
      ::isatty(STDOUT_FILENO) != 0 && !processVariable("NO_COLOR") && processVariable("TERM") != "dumb";
  constexpr std::array kCodes{"", "2", "32", "33", "31"};
  if (!kColour || tone == Tone::Plain || text.empty()) return text;
  return std::string("\x1b[") + kCodes.at(static_cast<std::size_t>(tone)) + "m" + text + "\x1b[0m";
}

std::size_t widthOf(const std::string& text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xc0) != 0x80; });
}

void writeLine(std::FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fputc('\n', stream);
}

}  // namespace

void printLine(std::string_view text, Tone tone) {
  writeLine(stdout, toned(printable(std::string(text)), tone));
}

void printError(std::string_view message) {
  std::fflush(stdout);
  writeLine(stderr, "tacet: " + printable(std::string(message)));
}

void printJson(std::string_view json) {
  writeLine(stdout, json);
}

Table::Table(const std::vector<std::string>& headings) {
  if (headings.empty()) return;
  rows_.emplace_back();
  for (const std::string& heading : headings) rows_.back().emplace_back(heading, Tone::Faint);
}

void Table::add(std::vector<Cell> row) {
  for (Cell& cell : row) cell.text = printable(std::move(cell.text));
  while (!row.empty() && row.back().text.empty()) row.pop_back();
  rows_.push_back(std::move(row));
}

void Table::print() const {
  // A row's last cell may run on under the columns after it.
  std::vector<std::size_t> widths;
  for (const auto& row : rows_) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i + 1 < row.size(); ++i) widths[i] = std::max(widths[i], widthOf(row[i].text));
  }
  std::string line;
  for (const auto& row : rows_) {
    line.clear();
    for (std::size_t i = 0; i < row.size(); ++i) {
      line += toned(row[i].text, row[i].tone);
      if (i + 1 < row.size()) line.append(widths[i] - widthOf(row[i].text) + 2, ' ');
    }
    writeLine(stdout, line);
  }
}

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

}  // namespace tacet
