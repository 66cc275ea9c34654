#pragma once

// Lets a reader of a large store learn which sessions' logs have changed without looking at each. A writer
// names the log in `cache/changed-logs` before it writes. The journal is unsynced and holds at most about a
// megabyte. Only a reader starts one. A writer that finds it full, or cannot write to it, deletes it, and the
// reader then looks at every log.
//
// Its first line is a random name. Each other line is a log's path below `sessions/`. If the log was new, the
// times at which that folder had last changed before and after follow, so that a file which anything else
// adds or removes shows.

#include <optional>
#include <set>

#include "store/file.h"
#include "store/layout.h"

namespace tacet {

/// Lives while a log is made or written to. A failure of the journal never reaches the caller.
class LogChange {
 public:
  enum class Kind : std::uint8_t { Making, Writing };

  LogChange(Layout store, std::string_view log, Kind kind);
  LogChange(const LogChange&) = delete;
  LogChange& operator=(const LogChange&) = delete;
  ~LogChange();

 private:
  void announce();

  Layout store_;
  std::string name_;
  std::optional<std::int64_t> folderBefore_;
  std::optional<File> journal_;  ///< Under a shared lock, which tells a reader that a write is still to come.
};

/// How far a reader has followed.
struct JournalPlace {
  std::string journal;  ///< Its name, and the system's boot: a power cut may take its last lines.
  std::int64_t offset = 0;
  std::int64_t folderChangedNs = 0;

  bool operator==(const JournalPlace&) const = default;
};

struct JournalNews {
  /// The paths of the logs that may have changed. Nothing if any may have.
  std::optional<std::set<std::string>> logs;
  /// Where to go on from, once those logs have been looked at.
  JournalPlace next;
};

/// What has changed since `place`. It never fails, and trusts nothing from an empty place.
JournalNews readJournal(const Layout& store, const JournalPlace& place);
/// The same, but it starts a journal if there is no sound one.
JournalNews followJournal(const Layout& store, const JournalPlace& place);
/// For an erasure, since it names sessions.
void removeJournal(const Layout& store);

}  // namespace tacet
