#include "ops/cli/terminal.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "config/settings.h"
#include "ops/text/diagnostics.h"
#include "store/error.h"

namespace tacet {
namespace {

thread_local CapturedOutput* captured = nullptr;

std::string toned(const std::string& text, Tone tone) {
  static const bool kColour =
      ::isatty(STDOUT_FILENO) != 0 && !processVariable("NO_COLOR") && processVariable("TERM") != "dumb";
  constexpr std::array kCodes{"", "2", "32", "33", "31"};
  if (!kColour || tone == Tone::Plain || text.empty()) return text;
  return std::string("\x1b[") + kCodes.at(static_cast<std::size_t>(tone)) + "m" + text + "\x1b[0m";
}

}  // namespace

std::size_t widthOf(const std::string& text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xc0) != 0x80; });
}

CapturedOutput::CapturedOutput() {
  captured = this;
  divertErrors([this](std::string_view message) { items.push_back({.error = std::string(message)}); });
}

CapturedOutput::~CapturedOutput() {
  captured = nullptr;
  divertErrors({});
}

void printLine(std::string_view text, Tone tone) {
  if (captured != nullptr) return captured->items.push_back({.line = Cell(std::string(text), tone)});
  std::puts(toned(printable(std::string(text)), tone).c_str());
}

void printJson(std::string_view json) {
  if (captured != nullptr) return captured->items.push_back({.json = std::string(json)});
  std::puts(std::string(json).c_str());
}

void printServersJson(const std::string& json) {
  if (std::ranges::any_of(json, [](unsigned char byte) { return byte < ' '; }))
    throw Error("the server's answer is damaged");
  printJson(json);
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
  if (captured != nullptr) return captured->items.push_back({.table = rows_});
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
    std::puts(line.c_str());
  }
}

int reportTroubles(const std::vector<std::string>& warnings, const std::vector<std::string>& problems) {
  std::ranges::for_each(warnings, printError);
  std::ranges::for_each(problems, printError);
  return problems.empty() ? 0 : 1;
}

Cell riskCell(std::optional<Risk> risk) {
  return {risk ? std::string(nameOf(*risk)) : "", risk >= Risk::Permission ? Tone::Bad : Tone::Plain};
}

}  // namespace tacet
