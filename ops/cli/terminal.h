#pragma once

// Output for people, coloured only on a terminal and without NO_COLOR.
// Whatever passes through here stays text: control characters are shown, not obeyed.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ops/text/wording.h"
#include "store/risk.h"

namespace tacet {

/// In characters.
std::size_t widthOf(const std::string& text);

void printLine(std::string_view text = {}, Tone tone = Tone::Plain);
/// A finished JSON text and a newline.
void printJson(std::string_view json);

/// The same for a text that came over the network, which is checked first.
void printServersJson(const std::string& json);

void printJsonObject(const auto& writeMembers) {
  printJson(jsonObject(writeMembers));
}

/// An array with an object for each item. `writeMembers` takes the writer and the item.
void printJsonObjects(const auto& items, const auto& writeMembers) {
  JsonWriter out;
  out.objects(items, [&](const auto& item) { writeMembers(out, item); });
  printJson(out.text());
}

/// Prints both to stderr, and returns the exit status: after a problem the work is incomplete.
int reportTroubles(const std::vector<std::string>& warnings, const std::vector<std::string>& problems);

struct Cell {
  Cell(std::string content, Tone shade = Tone::Plain) : text(std::move(content)), tone(shade) {}
  Cell(const char* content = "") : text(content) {}
  Cell(std::string_view content) : text(content) {}
  Cell(std::int64_t number) : text(std::to_string(number)) {}

  std::string text;
  Tone tone = Tone::Plain;
};

class Table {
 public:
  /// With no headings, no heading line is printed.
  explicit Table(const std::vector<std::string>& headings = {});

  void add(std::vector<Cell> row);
  void print() const;

 private:
  std::vector<std::vector<Cell>> rows_;
};

/// One thing that a command printed, or its end. Exactly one member is set.
struct Printed {
  std::optional<Cell> line;
  std::optional<std::vector<std::vector<Cell>>> table;
  std::optional<std::string> json;
  std::optional<std::string> error;
  std::optional<std::int64_t> status;
};

/// While it lives, it takes all that its thread prints through this file and `printError`.
struct CapturedOutput {
  CapturedOutput();
  CapturedOutput(const CapturedOutput&) = delete;
  CapturedOutput& operator=(const CapturedOutput&) = delete;
  ~CapturedOutput();

  std::vector<Printed> items;
};

Cell riskCell(std::optional<Risk> risk);

}  // namespace tacet
