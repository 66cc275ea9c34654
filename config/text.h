#pragma once

// The few string operations that C++20 lacks. All of them treat text as ASCII bytes.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tacet {

std::string_view trimmed(std::string_view text);
std::string_view withoutBom(std::string_view text);
std::string lowercased(std::string_view text);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// Removes the text up to the first `separator` (or all of it) from `rest`, and returns it.
std::string_view takeUntil(std::string_view& rest, char separator);

/// The pieces between separators. A separator at the very end starts no further piece.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The whole of `text` as a decimal integer.
std::optional<std::int64_t> parseInteger(std::string_view text);

}  // namespace tacet
