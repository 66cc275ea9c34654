#pragma once

// A session's log, or its end, with what is needed to find a transcript's events in it.

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "store/session.h"

namespace tacet {

struct LoggedPrompt {
  Count seq = 0;
  Timestamp writtenAt;  ///< Its digest is bound to this.
  Timestamp at;
  Digest text;
  bool fromTranscript = false;
};

struct LogView {
  std::optional<Identifier> id;  ///< Nothing if there is no log.
  Count firstSeq = 1;
  Count length = 0;
  Session session;
  bool hooked = false;                ///< A hook wrote some of it.
  Timestamp hookedSince;              ///< Known only if the view is whole.
  std::optional<Timestamp> forkedAt;  ///< Set if a hook saw it begin as a fork.
  std::vector<LoggedPrompt> prompts;
  std::set<Identifier> notified;                 ///< The calls whose background work has reported.
  std::map<Identifier, Identifier> callsByTask;  ///< The latest, since a client may count its tasks afresh.

  bool whole() const { return firstSeq <= 1; }
};

/// The records from `firstSeq` on. It takes no lock.
LogView viewLog(const Layout& layout, const Identifier& session, Count firstSeq = 1);

}  // namespace tacet
