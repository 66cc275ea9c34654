#pragma once

// A text that does not match a digest is ruled out only if the key at hand is the one that made the digest.

#include "store/digests.h"
#include "store/layout.h"

namespace tacet {

/// Throws, saying that nothing can be told, if the key is not in the store.
SessionKey keyOfSession(const Layout& layout, const SessionFile& session);

/// Throws the same unless the log shows that record `seq` was made under `key`. A log of release 0.1.0 does
/// not name its first key, which is taken to be the one at hand unless the log says that it was lost.
void requireKeyOfRecord(const SessionFile& session, Count seq, const SessionKey& key);

}  // namespace tacet
