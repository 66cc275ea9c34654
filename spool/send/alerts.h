#pragma once

// The alerts in a server's own ledger. They are all that a webhook's queue takes.

#include "store/log.h"

namespace tacet {

/// The `count` of an alert that an `overflow` alert stands for. It is in the ledger so as not to be raised
/// again.
inline constexpr Count kCountedInOverflow = 0;

inline bool isSent(const AlertRaised& alert) {
  return alert.count != kCountedInOverflow;
}

/// The slice is that record alone.
using AlertVisitor =
    std::function<void(const Record& record, const AlertRaised& alert, const LogSlice& slice)>;

/// Reads from the line that starts at `offset`, and returns where to go on from.
std::int64_t forEachAlert(const Layout& layout, std::int64_t offset, const AlertVisitor& visit);

}  // namespace tacet
