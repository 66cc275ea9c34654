#pragma once

// Holds the ledgers against the logs, through the index. It believes the ledgers: signatures are for
// `verify`.

#include "ops/query/index/index.h"
#include "ops/query/missing/doubt.h"

namespace tacet {

/// What a question rests on, besides whole logs.
struct Reliance {
  std::set<Identifier> linkKeyIds;  ///< Those at hand.
  std::set<Mark> digests;           ///< The kinds of key that it needs of each session.
  bool onCalls = false;             ///< That no call went unrecorded.
  bool onChanges = false;           ///< That no change of a file did.
  bool onDates = false;             ///< That sessions bear their true times.
  bool onReasons = false;           ///< That each call was given its reasons.
};

/// With the filter's `log`, nothing is found but what that session lacks. The caller applies the rest.
std::vector<Doubt> findDoubts(Index& index, const Filter& filter, const Reliance& reliance);

/// Those that could concern the filter, with their closures and sessions: the one step that a server does for
/// every account of missing evidence. It is in missing_evidence.cpp.
std::vector<Doubt> doubtsAbout(Index& index, const Filter& filter, const Reliance& reliance,
                               std::optional<Count> mostPruned);

/// Fills in `closed` from the store's own ledger.
void noteClosures(Index& index, std::vector<Doubt>& doubts);

/// Fills in `session` from the ledgers, for all but the pruned sessions past `mostPruned`.
void nameSessions(const Layout& layout, std::vector<Doubt>& doubts, Count mostPruned);

}  // namespace tacet
