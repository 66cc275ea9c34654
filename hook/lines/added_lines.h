#pragma once

// Decides which lines some changes added. To move a line is not to write it. It reads no file.

#include <optional>
#include <span>
#include <vector>

#include "store/session_records.h"

namespace tacet {

struct ComparedFile {
  FileChange change;
  Fingerprints before;
  Fingerprints after;
};

/// For each of the files that one event found changed. Nothing for one that is gone, or whose diff gave up.
std::vector<std::optional<LinesAdded>> findAddedLines(std::span<const ComparedFile> files);

}  // namespace tacet
