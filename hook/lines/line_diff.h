#pragma once

// Which lines two versions of a file share, from their fingerprints. Starting git would double an edit's
// cost.

#include <optional>
#include <vector>

#include "store/line_runs.h"

namespace tacet {

/// A diff gives up when this many lines that both versions hold have changed places.
inline constexpr int kMaxDisplacedLines = 2000;

struct LineDiff {
  std::vector<bool> removed;  ///< For each line before.
  std::vector<bool> added;    ///< For each line after.
};

std::optional<LineDiff> diffLines(const Fingerprints& before, const Fingerprints& after);

}  // namespace tacet
