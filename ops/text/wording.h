#pragma once

// How every front spells times, amounts and names for people.

#include <optional>
#include <string>
#include <string_view>

#include "store/json_writer.h"
#include "store/timestamp.h"

namespace tacet {

/// How much something matters. A terminal and a page each give it a colour.
enum class Tone : std::uint8_t { Plain, Faint, Good, Caution, Bad };
constexpr auto namesOf(Tone /*tag*/) {
  return nameList("plain", "faint", "good", "caution", "bad");
}

/// `2026-12-25 16:46:05`, in UTC.
std::string formatTime(Timestamp time);
/// `13 ms`, `2.5 s`, `3 min 4 s`; `n/a` when it was not measured.
std::string formatDuration(std::optional<std::int64_t> ms);
/// `1 call`, `2 calls`. The plural is the noun and an s unless it is given.
std::string counted(std::int64_t count, std::string_view noun, std::string_view plural = {});
/// A digest's first twelve digits after `#`. Other text is unchanged.
std::string abbreviated(std::string_view identifier);
/// `1,234`
std::string grouped(std::int64_t number);
/// The name itself if it is UTF-8. Otherwise each byte past ASCII is spelled `\xNN`.
std::string nameAsUtf8(std::string_view name);

/// A character that a terminal or a page would obey: a C0 or C1 control, or a mark that reorders a line.
struct Control {
  char32_t code = 0;
  std::size_t bytes = 1;
};
/// The one that `text` starts with, if it does.
std::optional<Control> controlAt(std::string_view text);
/// With each byte of a control spelled `\xNN`.
std::string printable(std::string text);

/// `writeMembers` takes the writer.
std::string jsonObject(const auto& writeMembers) {
  JsonWriter out;
  out.object([&] { writeMembers(out); });
  return out.take();
}

}  // namespace tacet
