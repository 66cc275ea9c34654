#pragma once

// Says which stretches of a session's log can name an id, so that looking for one does not read a long log
// whole. It is a Bloom filter of 1 KB for each 256 KB of the log, kept unsynced in the session's cache. What
// does not fit the log is made again, so a lost or damaged index changes no record.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "store/line_reader.h"

namespace tacet {

struct IdSearch {
  struct Stretch {
    std::int64_t start = 0;
    std::int64_t end = 0;
  };

  std::vector<Stretch> stretches;  ///< Oldest first.
  std::int64_t covered = 0;        ///< Nothing is known of the log from this offset on.
};

/// For a call's id as `firstCallId` gives it, a task's id or an agent's name. The index first catches up with
/// the log, whose lock the caller holds. A file that cannot be used only makes that slow.
IdSearch searchIdIndex(const LineReader& log, const std::string& path, std::string_view id);

/// Only catches up.
void updateIdIndex(const LineReader& log, const std::string& path);

}  // namespace tacet
