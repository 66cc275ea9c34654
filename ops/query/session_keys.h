#pragma once

// A text that does not match a digest is ruled out only if the key at hand is the one that made the digest.

#include "store/digests.h"
#include "store/layout.h"
#include "store/session_records.h"

namespace tacet {

/// Nothing if it is not in this store.
std::optional<SessionKey> keyOfSession(const Layout& layout, const SessionFile& session);

/// Whether the log shows that record `seq` was made under `key`. A log of release 0.1.0 does not name its
/// first key, which is taken to be the one at hand unless the log says that it was lost.
bool wasMadeUnder(const SessionFile& session, Count seq, const SessionKey& key);

}  // namespace tacet
