#pragma once

// When the calls that can change files were running, in every session of a store that was active of late.

#include <limits>
#include <vector>

#include "hook/event.h"
#include "hook/worktree/call_notes.h"

namespace tacet {

/// Times here are nanoseconds since 1970.
inline constexpr std::int64_t kNanosecondsPerMs = 1'000'000;
inline constexpr std::int64_t kStillRunning = std::numeric_limits<std::int64_t>::max();

struct CallSpan {
  Identifier id;
  bool own = false;  ///< It is the scanning session's.
  std::int64_t start = 0;
  /// It is known to have run until then. It may have run on until `end`, as a background job does.
  std::int64_t sureUntil = kStillRunning;
  std::int64_t end = kStillRunning;
  bool runsGit = false;
  /// An edit whose outcome is not known yet, and which can change only `note.written`.
  bool isEdit = false;
  CallNote note;
  std::set<Digest> spared;  ///< Those of `note.present` that were still there afterwards.
};

/// A change that a session has recorded as its own.
struct KnownChange {
  FileChange change;
  std::int64_t at = 0;
  ChangeSource source{};
  bool own = false;
};

struct TimedSighting : Sighting {
  std::int64_t at = 0;
  bool endsOwnCall = false;
};

struct WorktreeActivity {
  Digest worktree;
  std::vector<CallSpan> calls;
  std::multimap<Digest, KnownChange> changes;      ///< By path.
  std::multimap<Digest, TimedSighting> sightings;  ///< By path.
};

struct ActivityQuestion {
  const Layout& layout;
  const Identifier& session;
  const HookEvent& event;  ///< The one that `session` is scanning for, which is not in its log yet.
  Digest worktree;
  std::set<Digest> places;  ///< See `placesAround`.
  Timestamp since;
};

WorktreeActivity readWorktreeActivity(const ActivityQuestion& question);

}  // namespace tacet
