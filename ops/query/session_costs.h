#pragma once

// What some sessions used and cost in a period, from the index. The figures are those of `tacet usage`.

#include "ops/query/index/index.h"
#include "ops/query/usage.h"

namespace tacet {

struct SessionCosts {
  SessionCosts() = default;
  /// `logs` are the sessions' paths, and must be among the filter's.
  SessionCosts(Index& index, const Settings& settings, const std::set<std::string>& logs,
               const Filter& filter);

  UsageRow total;
  std::vector<UsageRow> days;             ///< In UTC, oldest first.
  std::map<std::string, UsageRow> byLog;  ///< By `SessionFile::path`.
  std::vector<std::string> notes;         ///< See `costNotes`. A wrong price list is told of here.
};

}  // namespace tacet
