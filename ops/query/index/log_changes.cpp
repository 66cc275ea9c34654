#include "ops/query/index/log_changes.h"

#include <algorithm>
#include <future>
#include <span>

#include "config/text.h"

namespace tacet {
namespace {

/// A store with fewer is looked at whole, and has no journal.
constexpr std::int64_t kSweptLogs = 1000;
/// A hook of release 0.1.0 writes no journal, and most likely to one of these.
constexpr std::int64_t kRecentLogs = 100;

/// Walks each path only from the store's root.
void takeStamps(const std::string& root, std::span<const SessionFile> files, std::span<Stamp> stamps) {
  const auto folder = File::openToRead(root);
  for (std::size_t i = 0; folder && i < files.size(); ++i)
    stamps[i] = stampOf(&files[i].path[root.size() + 1], folder->fd());
}

/// On two threads if they are many, since this is then most of a question's cost.
std::vector<Stamp> stampsOf(const std::string& root, std::span<const SessionFile> files) {
  std::vector<Stamp> stamps(files.size());
  const std::size_t half = std::ssize(files) < kSweptLogs ? 0 : files.size() / 2;
  auto firstHalf = std::async(half > 0 ? std::launch::async : std::launch::deferred, takeStamps, root,
                              files.first(half), std::span(stamps).first(half));
  takeStamps(root, files.subspan(half), std::span(stamps).subspan(half));
  firstHalf.get();
  return stamps;
}

JournalPlace placeIn(const Statement& row) {
  return {std::string(row.text(0)), row.integer(1), row.integer(2)};
}

class LogComparer {
 public:
  LogComparer(const Database& database, const Layout& layout, const std::vector<LedgerSource>& stores)
      : database_(database), layout_(layout), stores_(stores) {}

  LogChanges withoutJournals() && {
    compareEveryLog();
    return std::move(changes_);
  }

  LogChanges run(Look look) && {
    if (!database_.prepare("SELECT 1 FROM logs LIMIT 1 OFFSET ?", {kSweptLogs}).step())
      return std::move(*this).withoutJournals();
    // Before the journals are read, so that they name whatever a writer has changed by now.
    const auto differing = look == Look::AtChanges ? sample() : std::nullopt;
    const bool sameStores = followJournals();
    const auto isExplained = [this](const std::string& path) {
      return named_.contains(path) || std::ranges::any_of(untrusted_, [&path](const LedgerSource* store) {
               return path.starts_with(store->layout.sessions() + "/");
             });
    };
    if (!differing || !sameStores || untrusted_.size() == stores_.size() ||
        !std::ranges::all_of(*differing, isExplained))
      return std::move(*this).withoutJournals();
    for (const LedgerSource* store : untrusted_) compareStore(*store);
    compareNamed();
    std::ranges::sort(changes_.stale, {}, &SessionFile::path);
    return std::move(changes_);
  }

 private:
  std::string_view keyOf(std::string_view path) const { return path.substr(layout_.root().size()); }

  /// The paths of those in the sample that have changed. Nothing if the sweep cannot keep its place.
  std::optional<std::vector<std::string>> sample() const try {
    const File root = File::openFolder(layout_.root());
    std::vector<std::string> differing;
    std::int64_t last = 0;
    const auto check = [&](Statement row) {
      std::int64_t count = 0;
      for (; row.step(); ++count) {
        const std::string key(row.text(0));
        if (key.empty() || stampOf(&key[1], root.fd()) != Stamp{row.integer(2), row.integer(3)})
          differing.push_back(layout_.root() + key);
        last = row.integer(1);
      }
      return count;
    };
    check(
        database_.prepare("SELECT path, id, size, changedNs FROM logs WHERE id IN (SELECT log FROM sessions "
                          "WHERE lastSeenAt <= "
                          "? ORDER BY lastSeenAt DESC LIMIT ?)",
                          {Timestamp::now().ms + kDayMs, kRecentLogs}));
    const auto sweep = [&](std::int64_t after, std::int64_t most) {
      return check(database_.prepare(
          "SELECT path, id, size, changedNs FROM logs WHERE id > ? ORDER BY id LIMIT ?", {after, most}));
    };
    // Not in the index, where moving it would cost every question a synced transaction.
    const File cursor = File::openToAppend(layout_.cache() + "/swept-logs");
    constexpr std::size_t kCursorBytes = 20;
    const auto after = parseInteger(trimmed(cursor.read(0, kCursorBytes)));
    sweep(0, kSweptLogs - sweep(after.value_or(0), kSweptLogs));
    cursor.replaceTail(0, std::to_string(last) + "\n");
    return differing;
  } catch (const SqlError&) {
    throw;
  } catch (const Error&) {
    return std::nullopt;
  }

  /// False if a store that was followed has gone.
  bool followJournals() {
    std::map<std::string, JournalPlace> known;
    for (Statement row = database_.prepare("SELECT journal, reached, folderNs, store FROM journals");
         row.step();) {
      known.emplace(row.text(3), placeIn(row));
    }
    for (const LedgerSource& store : stores_) {
      const auto entry = known.extract(store.store);
      const JournalPlace place = entry ? entry.mapped() : JournalPlace();
      const JournalNews news = followJournal(store.layout, place);
      if (!entry || news.next != place) changes_.places.emplace(store.store, news.next);
      if (!news.logs) untrusted_.push_back(&store);
      for (const std::string& path : news.logs.value_or(std::set<std::string>()))
        named_.emplace(path, &store);
    }
    for (const auto& [store, place] : known) changes_.places.emplace(store, std::nullopt);
    return known.empty();
  }

  static void list(const LedgerSource& store, std::vector<SessionFile>& files) {
    std::vector<SessionFile> its = store.layout.listSessions();
    for (SessionFile& file : its) file.from = store.from;
    if (files.empty()) return files.swap(its);
    std::ranges::move(its, std::back_inserter(files));
  }

  void compareEveryLog() {
    std::vector<SessionFile> files;
    for (const LedgerSource& store : stores_) list(store, files);
    changes_.current.reserve(files.size());
    compare(std::move(files), database_.prepare("SELECT path, id, size, changedNs FROM logs"));
    changes_.ofEveryLog = true;
  }

  void compareStore(const LedgerSource& store) {
    std::vector<SessionFile> files;
    list(store, files);
    const std::string folder(keyOf(store.layout.sessions()));
    // The digit follows the slash.
    compare(std::move(files),
            database_.prepare("SELECT path, id, size, changedNs FROM logs WHERE path > ? AND path < ?",
                              {folder + "/", folder + "0"}));
  }

  void compare(std::vector<SessionFile> files, Statement row) {
    if (!std::ranges::is_sorted(files, {}, &SessionFile::path))
      std::ranges::sort(files, {}, &SessionFile::path);
    const std::vector<Stamp> stamps = stampsOf(layout_.root(), files);
    const auto key = [this](const SessionFile& file) { return keyOf(file.path); };
    std::vector<std::optional<std::int64_t>> current(files.size());
    while (row.step()) {
      const std::string_view path = row.text(0);
      const auto file = std::ranges::lower_bound(files, path, {}, key);
      if (file == files.end() || key(*file) != path) {
        changes_.gone.push_back(row.integer(1));
      } else if (stamps[file - files.begin()] == Stamp{row.integer(2), row.integer(3)}) {
        current[file - files.begin()] = row.integer(1);
      }
    }
    for (std::size_t i = 0; i < files.size(); ++i) {
      if (const auto log = current[i]) {
        changes_.current.emplace(*log, std::move(files[i]));
      } else {
        changes_.stale.push_back(std::move(files[i]));
      }
    }
  }

  void compareNamed() {
    Statement row = database_.prepare("SELECT id, size, changedNs FROM logs WHERE path = ?");
    for (const auto& [path, store] : named_) {
      const Stamp stamp = stampOf(path.c_str());
      const bool known = row.bind({std::string(keyOf(path))}).step();
      if (stamp == Stamp{}) {
        if (known) changes_.gone.push_back(row.integer(0));
      } else if (!known || stamp != Stamp{row.integer(1), row.integer(2)}) {
        const std::string_view name = lastPartOf(path);
        changes_.stale.push_back({Identifier::of(name.substr(0, name.rfind('.'))), path, store->from});
      }
    }
  }

  const Database& database_;
  const Layout& layout_;
  const std::vector<LedgerSource>& stores_;
  std::map<std::string, const LedgerSource*> named_;  ///< By path, the logs that the journals name.
  std::vector<const LedgerSource*> untrusted_;
  LogChanges changes_;
};

}  // namespace

void LogChanges::savePlaces(const Database& database) const {
  Statement save = database.prepare("REPLACE INTO journals VALUES(?,?,?,?)");
  for (const auto& [store, place] : places) {
    if (place) save.run({store, place->journal, place->offset, place->folderChangedNs});
    if (!place) database.prepare("DELETE FROM journals WHERE store = ?").run({store});
  }
}

LogChanges findLogChanges(const Database& database, const Layout& layout,
                          const std::vector<LedgerSource>& stores, std::optional<Look> look) {
  LogComparer comparer(database, layout, stores);
  return look ? std::move(comparer).run(*look) : std::move(comparer).withoutJournals();
}

bool changeIsJournaled(const Database& database, const LedgerSource& store, const std::string& path) {
  Statement row =
      database.prepare("SELECT journal, reached, folderNs FROM main.journals WHERE store = ?", {store.store});
  const auto logs = row.step() ? readJournal(store.layout, placeIn(row)).logs : std::nullopt;
  return logs && logs->contains(path);
}

}  // namespace tacet
