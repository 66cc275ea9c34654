#pragma once

// The rows that a log has in each of the index's tables.

#include <array>
#include <string_view>

#include "ops/query/index/log_rows.h"
#include "ops/sql/packed_rows.h"

namespace tacet {

struct LogTable {
  std::string_view name;
  std::string_view key;           ///< Finds a row by its first columns, of which the first is the log.
  std::string_view columns = {};  ///< If they are not simply the table's.
};

inline constexpr auto kLogTables = std::to_array<LogTable>({
    {"sessions", "log = ?"},
    {"chains", "log = ?"},
    {"events", "log = ? AND seq = ?"},
    {"uses", "log = ? AND kind = ? AND name = ?"},
    {"changes", "log = ? AND number = ?"},
    {"responses", "log = ? AND id = ?"},
    {"costs", "log = ? AND number = ?"},
    {"marks", "log = ? AND kind = ? AND name = ?"},
    {"roots", "log = ? AND repository = ? AND root = ?"},
    {"worktrees", "log = ? AND worktree = ? AND repository = ?"},
    {"turns", "log = ? AND number = ?"},
    {"words", "rowid = ?", "(rowid, text)"},
});

/// In the order of `kLogTables`.
using TableRows = std::array<PackedRows, kLogTables.size()>;

void addTableRows(TableRows& tables, std::int64_t log, const SessionFile& file, const LogRows& rows);

}  // namespace tacet
