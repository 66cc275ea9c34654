#pragma once

// The lines that a change added, as short keyed fingerprints. docs/reference/format.md has the spelling.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tacet {

using Fingerprint = std::uint16_t;
using Fingerprints = std::vector<Fingerprint>;

inline constexpr Fingerprint kBlankLine = 0;
inline constexpr Fingerprint kEdgeOfFile = 1;

/// Each run is the nearest non-blank line before some added lines, those lines, and the nearest one after.
class LineRuns {
 public:
  LineRuns() = default;
  explicit LineRuns(const std::vector<Fingerprints>& runs);

  static std::optional<LineRuns> parse(std::string_view text);
  const std::string& text() const { return text_; }
  /// Each has at least three fingerprints.
  std::vector<Fingerprints> runs() const;

 private:
  std::string text_ = ".";
};

}  // namespace tacet
