#pragma once

// Lets many machines' appends share one sync. A record is still written to its log before it is acknowledged,
// so no reader looks here. But while appends crowd each other, what is synced is a copy in `server/intake/`,
// and the logs follow within seconds. A sync of each log for each record costs more than all else in a
// request, and `syncfs` would wait for every other program's writes.
//
// A file here has a line for each record: `LOG TENANT MACHINE OFFSET RECORD SHA256`. The offset is where the
// append began, and the hash is of all before it. A server keeps its files locked, so one that is free was
// left by a crash.

#include <atomic>
#include <memory>
#include <mutex>
#include <set>

#include "store/file.h"
#include "store/machine.h"

namespace tacet {

/// Safe to use on many threads.
class IntakeJournal {
 public:
  /// Begins with `replayIntake`.
  explicit IntakeJournal(const Layout& server);
  /// Syncs the logs, and so leaves no file.
  ~IntakeJournal();

  /// Makes durable the lines that were just appended to `file` at `offset`. The file's name must be durable
  /// already, and the caller holds the machine's lock.
  void secure(const Machine& machine, const Identifier& log, const File& file, std::int64_t offset,
              std::string_view lines);

  /// Once the file in use is some seconds old, syncs its logs and removes it. If that fails it is left to
  /// `replayIntake`, since a second sync could succeed without the bytes.
  void retireIfDue();

 private:
  struct Group;
  struct Segment;

  void commit(Group& group);
  void retire(std::chrono::seconds age);

  const std::string folder_;
  std::atomic<int> underWay_ = 0;
  std::atomic<std::chrono::steady_clock::time_point> crowdedUntil_{};
  std::mutex gathering_;
  std::shared_ptr<Group> gathered_;
  std::mutex writing_;  ///< Guards those below.
  std::unique_ptr<Segment> current_;
  std::vector<std::unique_ptr<Segment>> closed_;
};

std::string intakeFolder(const Layout& server);

/// Puts into the logs what a power cut took from them, from the files that no running server holds, and
/// removes those. It makes no log that is gone. The caller holds no machine's lock.
void replayIntake(const Layout& server);

/// For a reader who cannot replay. Throws, with the remedy, if `replayIntake` has records to put back.
void requireIntakeInLogs(const Layout& server);

/// Overwrites the copies of one log's records, durably. The caller holds the machine's lock.
void eraseFromIntake(const Machine& machine, const Identifier& log);

}  // namespace tacet
