#pragma once

// Brings sessions' logs level with their transcripts. Running it again adds nothing, and no log is locked
// while a transcript is read.

#include <optional>

#include "hook/reasons/reviewer.h"
#include "ops/custody/reconcile/lineage.h"
#include "ops/query/erasure_times.h"
#include "store/proof/opening.h"
#include "store/store.h"

namespace tacet {

/// What one session's log gained.
struct Reconciled {
  bool opened = false;  ///< The log is new.
  Count records = 0;
  Count calls = 0;
  Count prompts = 0;
  Count resolved = 0;  ///< Outcomes that were unknown.
  Count responses = 0;
  Count badLines = 0;
  /// The session goes on, or its hooks are ahead of its transcript.
  bool expectsMore = false;
  std::vector<std::string> warnings;  ///< For a person. They name files.
  /// The sessions whose history it copied, and whose logs do not have that history yet.
  std::set<std::string> unrecordedParents;
};

class Reconciler {
 public:
  enum class Reading : std::uint8_t { FromCursor, Whole };

  Reconciler(const Store& store, RecoveredBy by, std::vector<std::string> roots)
      : store_(store),
        by_(by),
        roots_(std::move(roots)),
        reviewer_(Reviewer::forRecording(store.settings(), warnings_)),
        erasures_(store.layout()) {}

  /// Opens a log if the session has none. Nothing from before an erasure of the session is taken in.
  Reconciled reconcile(const Transcript& transcript, Reading reading);

  /// When the session last did work of its own that has not been erased. It writes nothing.
  std::optional<Timestamp> lastWork(const Transcript& transcript);

 private:
  class Pass;

  Lineage& lineage();

  const Store& store_;
  RecoveredBy by_;
  std::vector<std::string> roots_;
  std::vector<std::string> warnings_;  ///< For the next result.
  Reviewer reviewer_;
  // Both cost as much as the store is large, so they are read only when needed.
  ErasureTimes erasures_;
  std::optional<Lineage> lineage_;
};

}  // namespace tacet
