#pragma once

// A batch is a copy of log lines. Each log's lines follow a line that holds `#` and that log's first record,
// so what is sent depends on the batch alone. On a server, `@tenant machine actor` comes before that.
// Encoding is left to the sender, off the hook's path.

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "spool/ranges.h"
#include "store/log.h"

namespace tacet {

/// By default small enough that a request stays near 500 events and edges, and under a megabyte.
struct BatchLimits {
  Count records = 200;
  std::int64_t bytes = 128 << 10;
};

struct Batch {
  std::string text;
  Count records = 0;
};

/// Copies records from the front of `slices` up to the limits, but at least one, and shortens the slices by
/// what it took. Damaged lines and logs that are gone are passed over, so the batch may be empty.
Batch cutBatch(std::deque<LogSlice>& slices, BatchLimits limits);

struct BatchedRecord {
  const Record& record;
  std::string_view line;
  const LogOpened* header;  ///< Null if the log's first line is damaged.
  const Provenance* from;   ///< Null unless a server passes the record on.
};

void forEachBatched(std::string_view text, const std::function<void(const BatchedRecord&)>& visit);

/// The action that a readable line names, known or not.
std::string_view actionIn(std::string_view line);

void addRangesOf(std::string_view text, LogRanges& ranges);

/// The batch without the records of the logs that `drop` picks.
Batch withoutLogs(std::string_view text, const std::function<bool(const Identifier& log)>& drop);

}  // namespace tacet
