#pragma once

#include <optional>
#include <string>

#include "store/session_records.h"

namespace tacet {

inline constexpr std::size_t kMaxInputBytes = 64 << 20;

struct Input {
  std::string text;  ///< Only the start, if it was too large.
  Count bytes = 0;
  std::optional<GapReason> fault;  ///< `InputTooLarge` or `InputNotClosed`.
};

/// Reads to the end, or until the writer falls silent without closing. Input past the limit is drained for a
/// moment, so that the client's write does not fail.
Input readInput(int fd);

}  // namespace tacet
