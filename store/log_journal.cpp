#include "store/log_journal.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <exception>

#include "config/text.h"
#include "store/error.h"
#include "store/hex.h"
#include "store/platform.h"
#include "store/sha256.h"

namespace tacet {
namespace {

constexpr std::int64_t kMostJournalBytes = 1 << 20;
constexpr std::size_t kJournalNameBytes = 8;
constexpr std::int64_t kJournalHeadBytes = 2 * kJournalNameBytes + 1;
constexpr std::int64_t kComparedBytes = 512;

std::string journalPath(const Layout& store) {
  return store.cache() + "/changed-logs";
}

std::int64_t sessionsChangedNs(const Layout& store) {
  struct stat status {};
  return ::stat(store.sessions().c_str(), &status) == 0 ? changedNanoseconds(status) : 0;
}

/// Nothing if there is none.
std::optional<File> openJournal(const Layout& store) {
  const std::string path = journalPath(store);
  const int fd = ::open(path.c_str(), O_RDWR | O_APPEND | O_CLOEXEC | O_NONBLOCK);
  if (fd >= 0) return File(fd, path);
  if (errno != ENOENT && errno != ENOTDIR) throwSystemError("open", path);
  return std::nullopt;
}

void keepingJournalTrue(const Layout& store, const auto& work) noexcept {
  try {
    work();
  } catch (const std::exception&) {
    ::unlink(journalPath(store).c_str());
  }
}

/// Nothing if a line is damaged, or the lines do not account for the folder's change from `before` to `now`.
std::optional<std::set<std::string>> logsNamedIn(std::string_view lines, const Layout& store,
                                                 std::int64_t before, std::int64_t now) {
  std::set<std::string_view> names;
  std::set<std::optional<std::int64_t>> explained{before};
  while (!lines.empty()) {
    std::string_view line = takeUntil(lines, '\n');
    names.insert(takeUntil(line, ' '));
    if (!line.empty() && explained.contains(parseInteger(takeUntil(line, ' '))))
      explained.insert(parseInteger(line));
  }
  if (!explained.contains(now)) return std::nullopt;
  constexpr std::string_view kEnding = ".jsonl";
  const auto isName = [](std::string_view part) { return part != ".." && Identifier::parse(part); };
  std::set<std::string> logs;
  for (const std::string_view name : names) {
    if (!name.ends_with(kEnding) ||
        !std::ranges::all_of(split(name.substr(0, name.size() - kEnding.size()), '/'), isName))
      return std::nullopt;
    logs.insert(store.sessions().append("/").append(name));
  }
  return logs;
}

JournalNews newsIn(const File& journal, const Layout& store, const JournalPlace& place) {
  static const std::string boot = bootId();
  const std::int64_t folder = sessionsChangedNs(store);
  const std::int64_t size = journal.size();
  if (size < kJournalHeadBytes || boot.empty()) return {};
  // With what comes just before the offset, so that one which was cut and has grown again is another.
  const auto identityAt = [&](std::int64_t offset) {
    const std::int64_t from = std::max<std::int64_t>(0, offset - kComparedBytes);
    return journal.read(0, kJournalHeadBytes - 1) + boot +
           sha256(journal.read(from, offset - from)).text().substr(0, 2 * kJournalNameBytes);
  };
  const bool followed =
      place.offset >= kJournalHeadBytes && place.offset <= size && identityAt(place.offset) == place.journal;
  const std::int64_t start = followed ? place.offset : kJournalHeadBytes;
  const bool writesAreDone = size > start && journal.tryLock();
  if (writesAreDone) journal.unlock();
  const std::int64_t reached = writesAreDone ? size : start;
  JournalNews news{.next = {identityAt(reached), reached, folder}};
  if (followed && size <= 2 * kMostJournalBytes)
    news.logs = logsNamedIn(journal.read(start, size - start), store, place.folderChangedNs, folder);
  return news;
}

}  // namespace

LogChange::LogChange(Layout store, std::string_view log, Kind kind)
    : store_(std::move(store)), name_(log.substr(std::min(log.size(), store_.sessions().size() + 1))) {
  keepingJournalTrue(store_, [&] {
    announce();
    if (journal_ && kind == Kind::Making) folderBefore_ = sessionsChangedNs(store_);
  });
}

LogChange::~LogChange() {
  keepingJournalTrue(store_, [this] {
    struct stat status {};
    if (!journal_ || ::fstat(journal_->fd(), &status) != 0 || status.st_nlink == 0) {
      // A reader may have started a journal, and looked at this log, before the write.
      announce();
    } else if (status.st_size > kMostJournalBytes) {
      removeJournal(store_);
    } else if (folderBefore_) {
      journal_->write(name_ + " " + std::to_string(*folderBefore_) + " " +
                      std::to_string(sessionsChangedNs(store_)) + "\n");
    }
  });
}

void LogChange::announce() {
  journal_ = openJournal(store_);
  if (!journal_) return;
  if (::flock(journal_->fd(), LOCK_SH | LOCK_NB) != 0) throwSystemError("lock", journal_->path());
  journal_->write(name_ + "\n");
}

JournalNews readJournal(const Layout& store, const JournalPlace& place) {
  try {
    const auto journal = openJournal(store);
    return journal ? newsIn(*journal, store, place) : JournalNews();
  } catch (const Error&) {
    return {};
  }
}

JournalNews followJournal(const Layout& store, const JournalPlace& place) {
  JournalNews news = readJournal(store, place);
  if (!news.next.journal.empty() || !pathExists(store.root())) return news;
  try {
    replaceFile(journalPath(store), randomHex(kJournalNameBytes) + "\n", Durability::Unsynced);
  } catch (const Error&) {
    return {};
  }
  return readJournal(store, {});
}

void removeJournal(const Layout& store) {
  if (pathExists(journalPath(store))) removeFile(journalPath(store));
}

}  // namespace tacet
