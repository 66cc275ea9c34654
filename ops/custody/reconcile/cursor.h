#pragma once

// How far a session's transcript and log have been compared, so that a turn costs what the turn added. It is
// a cache: without it, both are read from the start and nothing is recorded twice.

#include <optional>
#include <vector>

#include "ops/custody/reconcile/activity.h"
#include "store/digests.h"
#include "store/layout.h"

namespace tacet {

struct Cursor {
  Identifier log;
  Count logLength = 0;
  Count promptsPairedThrough = 0;
  Timestamp erasedAt;
  std::vector<Bookmark> bookmarks;  ///< One for each of the transcript's threads.
};

/// Nothing if there is none, or a file is no longer what it was up to its bookmark. A file is known by a
/// keyed digest of its name and its last bytes read, so it may move.
std::optional<Cursor> loadCursor(const Layout& layout, const Identifier& session,
                                 const Transcript& transcript, const SessionKey& key);

/// It reads the transcript, so it is done before the log is locked.
std::string encodeBookmarks(const std::vector<Bookmark>& bookmarks, const Transcript& transcript,
                            const SessionKey& key);

/// The caller holds the log's lock. `bookmarks` stands in for the cursor's own.
void saveCursor(const Layout& layout, const Identifier& session, const Cursor& cursor,
                const std::string& bookmarks);

std::string cursorPath(const Layout& layout, const Identifier& session);

}  // namespace tacet
