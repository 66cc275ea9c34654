// What an ordinary accident leaves behind: a full disk, root's files, a lost key or a wrong clock.

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "ops/custody/disk_room.h"
#include "ops/doctor/checks.h"
#include "ops/query/ledger_clock.h"
#include "ops/team/arrival.h"
#include "ops/team/witness.h"
#include "ops/text/wording.h"
#include "store/keys.h"

namespace tacet {
namespace {

constexpr std::int64_t kLowRoomBytes = 16 << 20;

/// Keys need only be read, and logs that were archived in subfolders are never written.
bool servesItsPurpose(const Layout& layout, const std::filesystem::directory_entry& entry) {
  const std::string& path = entry.path().native();
  std::error_code failure;
  const bool folder = entry.is_directory(failure);
  const bool archived =
      path.starts_with(layout.sessions() + "/") && (folder || parentOf(path) != layout.sessions());
  const bool written = !archived && (folder || path.ends_with(".jsonl") || path.ends_with(".lock"));
  return ::access(path.c_str(), R_OK | (written ? W_OK : 0) | (folder ? X_OK : 0)) == 0 || errno == ENOENT;
}

}  // namespace

std::optional<std::string> firstUnusableFile(const Layout& layout) {
  std::error_code failure;
  for (std::filesystem::recursive_directory_iterator entry(layout.root(), failure), end;
       !failure && entry != end; entry.increment(failure)) {
    if (entry->path().filename() == "lost+found") {
      entry.disable_recursion_pending();
    } else if (!servesItsPurpose(layout, *entry)) {
      return entry->path().native();
    }
  }
  return std::nullopt;
}

void checkRoom(const Layout& layout, Findings& findings) {
  std::string nearest = layout.root();
  while (!pathExists(nearest)) nearest = parentOf(nearest);
  const std::string remedy = "Free some space; " + layout.cache() + "/index.sqlite is safe to delete.";
  if (!hasRoom(nearest, kWorkingRoomBytes)) {
    findings.push_back({"disk", Health::Problem,
                        "the disk of " + nearest + " is full, so nothing is recorded",
                        remedy + " Then `tacet audit` takes in what the hooks missed."});
  } else if (!hasRoom(nearest, kLowRoomBytes)) {
    findings.push_back({"disk", Health::Warning, "the disk of " + nearest + " is nearly full", remedy});
  }
}

void checkKeys(const Settings& settings, Findings& findings) {
  const Layout layout(settings.dir);
  if (settings.sharedLinkKey.empty() && ownLinkKeyIsLost(layout)) {
    findings.push_back(
        {"keys", Health::Problem, layout.linkKey() + " is missing or damaged",
         "Restore it from a backup. Otherwise the next write makes a new one and records a gap."});
  }
  if (witnessKeyIsLost(layout)) {
    findings.push_back({"keys", Health::Problem, layout.witnessKey() + " is missing or damaged",
                        std::string(kLostWitnessRemedy)});
  }
  std::vector<SessionFile> keyless = layout.listSessions();
  const Timestamp weekAgo{Timestamp::now().ms - kRecentMs};
  std::erase_if(keyless, [&](const SessionFile& file) {
    return arrivalOf(file.path) < weekAgo || intactKeyIn(layout.sessionKey(file.id));
  });
  if (keyless.empty()) return;
  findings.push_back(
      {"keys", Health::Warning,
       "the key is missing or damaged for " + counted(std::ssize(keyless), "session") +
           " of the past week, such as " + keyless.front().id.text(),
       "Restore " + layout.sessionKeys() + " from a backup, or `tacet prove` cannot answer for them."});
}

void checkClock(const Layout& layout, Findings& findings) {
  const Timestamp now = Timestamp::now();
  const std::string says = "the clock says " + formatTime(now) + " UTC, ";
  const std::string remedy = "If that is wrong, set the clock. Records keep the times that they were given.";
  const ClockHistory history = clockHistoryOf(layout);
  if (now < LedgerClock::kEarliest) {
    findings.push_back(
        {"clock", Health::Problem, says + "which is before tacet was written", "Set the clock."});
  } else if (history.wrongUntil && now.ms - history.wrongUntil->ms < kRecentMs) {
    findings.push_back({"clock", Health::Warning,
                        says + "and the ledger's times show that it is or lately was wrong", remedy});
  } else if (history.leap && now.ms - history.leap->to.ms < kRecentMs &&
             history.leap->to.ms - history.leap->from.ms >= kClockJumpMs) {
    findings.push_back({"clock", Health::Warning,
                        says + "and has lately leapt from " + formatTime(history.leap->from), remedy});
  }
}

}  // namespace tacet
