#pragma once

// Output for people. Whatever passes through here stays text: control characters are shown, not obeyed.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/timestamp.h"

namespace tacet {

/// Coloured only on a terminal, and without NO_COLOR.
enum class Tone : std::uint8_t { Plain, Faint, Good, Caution, Bad };

void printLine(std::string_view text = {}, Tone tone = Tone::Plain);
/// To stderr, after the program's name.
void printError(std::string_view message);
/// A finished JSON text and a newline.
void printJson(std::string_view json);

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

/// `2026-12-25 16:46:05`, in UTC.
std::string formatTime(Timestamp time);
/// `13 ms`, `2.5 s`, `3 min 4 s`; `n/a` when it was not measured.
std::string formatDuration(std::optional<std::int64_t> ms);
/// `1 call`, `2 calls`. The plural is the noun and an s unless it is given.
std::string counted(std::int64_t count, std::string_view noun, std::string_view plural = {});
/// A digest's first twelve digits after `#`. Other text is unchanged.
std::string abbreviated(std::string_view identifier);

}  // namespace tacet
