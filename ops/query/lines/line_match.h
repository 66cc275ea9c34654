#pragma once

// Finds recorded lines in a file. Sixteen bits prove nothing alone, so a line needs a neighbour that matches
// too, or to lie between others that do. The longest stretches are placed first, and a recorded line is used
// once, so a copy is not credited.

#include <optional>
#include <span>
#include <vector>

#include "store/line_runs.h"
#include "store/values.h"

namespace tacet {

/// Whether a change can be where one commit's lines came from.
enum class Fit : std::uint8_t { No, Doubtful, Yes };

struct RecordedLines {
  std::vector<Fingerprints> runs;
  const Fingerprints* file = nullptr;  ///< The file's lines under this change's link key.
  std::vector<Fit> fits;               ///< For each origin.
  Identifier actor;
};

struct LineMatch {
  std::optional<std::size_t> change;
  bool sure = false;
};

/// For each line of the file. `changes` are oldest first. `ages` has a lower number for an earlier origin.
std::vector<LineMatch> matchLines(std::span<const RecordedLines> changes,
                                  std::span<const std::size_t> originOf, std::span<const std::int64_t> ages);

}  // namespace tacet
