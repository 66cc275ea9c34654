#pragma once

// What became of a file's recorded changes, as far as the digests of its content tell.

#include "ops/query/index/index.h"
#include "ops/query/lines/file_history.h"

namespace tacet {

/// No earlier than this. A scan records a change when the turn ends, which may be after its commit.
Timestamp earliestTimeOf(const Attribution& change);

/// A scan sees all that scripts did to a file in a turn as one change, of the last call. So a commit from
/// earlier in that turn may hold a part of it.
bool mayHaveBegunBy(const Attribution& change, Timestamp time);

struct ChangeFate {
  std::optional<Timestamp> undoneAt;       ///< When the file went back to what it held before.
  std::optional<std::size_t> committedIn;  ///< The earliest of the versions that has it.
  /// A version that has it, and is dated before it. Either the date was set back, or the work was done twice.
  std::optional<std::size_t> predatedBy;
};

/// For each of `changes`, which are oldest first.
std::vector<ChangeFate> fatesOf(const std::vector<Attribution>& changes,
                                const std::vector<CommittedVersion>& versions,
                                const std::vector<LinkKey>& keys);

}  // namespace tacet
