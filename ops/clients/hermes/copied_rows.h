#pragma once

// Compaction makes Hermes insert again the rows that it keeps, under new ids and perhaps new times: the first
// few, a summary, and the last few. They go into the same session or into a child of it, and a branch begins
// with its parent's rows too. Nothing marks them, so they are found by their order.

#include <set>
#include <string>

#include "ops/transcript/database.h"
#include "store/session_records.h"

namespace tacet::hermes {

/// By the ids of rows.
struct HermesCopies {
  std::set<Count> rows;
  std::set<Count> compactions;  ///< The first row that each one wrote.
};

HermesCopies findHermesCopies(const ForeignDatabase& database, const std::string& sessionId,
                              const std::string& parentId);

/// Whether a message is what compaction put in the place of earlier ones. It may have the user's role.
bool isHermesSummary(std::string_view text);

}  // namespace tacet::hermes
