#pragma once

// The part that transcripts play in `tacet settle`. The caller holds the seal job's lock.

#include <string>
#include <vector>

#include "store/store.h"

namespace tacet {

/// Adds to the session's log what its transcript has gained: usage, outcomes, and whatever the hooks missed.
/// Returns the problems for a person rather than throw, since an unreadable transcript must not hold up a
/// seal.
std::vector<std::string> reconcileSession(const Store& store, const Identifier& session);

/// A client can go on writing after its last hook. This marks the sessions whose transcripts have grown since
/// they were found to be unfinished, for a day after that.
void markGrownTranscripts(const Store& store);

/// The note that a session is unfinished, for an erasure to remove.
std::string watchPath(const Layout& layout, const Identifier& session);

}  // namespace tacet
