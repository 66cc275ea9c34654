#pragma once

// What a scan needs to know of a call and its records do not say, in digests and numbers. The notes are
// appended to a file in the session's cache, under the log's lock, and are not synced.

#include <map>
#include <set>
#include <string>
#include <vector>

#include "store/layout.h"
#include "store/session_records.h"

namespace tacet {

/// What a file that a command names held just before or after it ran.
struct Sighting {
  Digest worktree;
  Digest path;
  std::optional<Digest> content;  ///< Nothing if the file was not there.
  std::int64_t changedAt = 0;
  std::int64_t modifiedAt = 0;
};

/// One name for a path in a worktree, since a command can name the same path in several.
Digest fileIn(const Digest& worktree, const Digest& path);

struct CallNote {
  /// When the log was written, in nanoseconds by the clock that stamps files, which may lag the system's.
  std::int64_t fileTime = 0;
  // As in `ShellReach`.
  bool bringsIn = false;
  bool copiesOut = false;
  bool appliesPatch = false;
  bool onlyReads = false;
  std::set<Digest> places;   ///< The worktrees, or the plain folder, where it works.
  std::set<Digest> written;  ///< The files that it says it writes, each as `fileIn` names it.
  std::set<Digest> present;  ///< The files that it says it removes, and that are there at this moment.
  std::vector<Sighting> seen;
};

/// `seq` is the log's length with the call's request or outcome in it.
void appendCallNote(const Layout& layout, const Identifier& session, Count seq, const CallNote& note);

/// By `seq`, from `firstSeq` on. A damaged note is left out.
std::map<Count, CallNote> readCallNotes(const Layout& layout, const Identifier& session, Count firstSeq);

}  // namespace tacet
