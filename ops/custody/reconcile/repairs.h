#pragma once

// A transcript and a log to the records that the log lacks.

#include <vector>

#include "hook/reasons/reviewer.h"
#include "ops/custody/reconcile/activity.h"
#include "ops/custody/reconcile/log_view.h"
#include "store/digests.h"

namespace tacet {

struct RepairContext {
  const SessionKey& sessionKey;
  const LinkKey& linkKey;
  Identifier actor;
  RecoveredBy by{};
  Timestamp now;  ///< The records must be written with this time: their private digests are bound to it.
  Timestamp erasedAt;
  Count promptsPairedThrough = 0;
  const Reviewer& reviewer;
};

struct Repairs {
  std::vector<Body> records;
  Count calls = 0;  ///< That the log did not have.
  Count prompts = 0;
  Count resolved = 0;
  Count responses = 0;
  /// Something was looked for and not found, which an earlier part of the log might hold.
  bool unpaired = false;
  /// The last of the log's calls that the transcript does not have yet, by `seq`, or 0.
  Count awaitedSeq = 0;
  Count promptsPairedThrough = 0;
};

/// It reads nothing but the names of repositories.
Repairs planRepairs(const Transcript& transcript, const Activity& activity, const LogView& log,
                    const RepairContext& context);

/// What usage is grouped under: the repository that holds the folder, or else the folder.
Digest projectDigest(const std::string& folder, const LinkKey& key);

}  // namespace tacet
