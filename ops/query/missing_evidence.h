#pragma once

// Why an answer may be incomplete, and the words that every front says it in.

#include "ops/query/index/index.h"
#include "store/digests.h"

namespace tacet {

struct MissingEvidence {
  Count unreadRecords = 0;   ///< Damaged, or from a later version.
  Count awaitedRecords = 0;  ///< On a server: their machine has yet to deliver them.
  /// Sessions that may or may not match, since what would be compared is digested under a link key that is
  /// not at hand.
  std::vector<Identifier> unsearchable;

  Count records() const { return unreadRecords + awaitedRecords; }
  bool any() const { return records() > 0 || !unsearchable.empty(); }
  /// A sentence for each cause, with its remedy.
  std::vector<std::string> reasons() const;
};

MissingEvidence missingFrom(const SessionSummary& session);
/// From the answer to a question with this filter.
MissingEvidence missingFrom(Index& index, const Filter& filter, const std::vector<LinkKey>& keys);
/// From the answer to a question about files.
MissingEvidence missingFromChanges(Index& index, const std::vector<LinkKey>& keys);

/// Whether the session may have done more than its records show.
bool mayHaveMissedWork(const SessionSummary& session);

}  // namespace tacet
