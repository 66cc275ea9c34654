#include "ops/query/index/tables.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include <future>

#include "ops/query/index/schema.h"
#include "ops/query/index/scoped_views.h"
#include "ops/query/index/writer.h"
#include "ops/query/scope.h"
#include "ops/sql/transaction.h"
#include "ops/text/diagnostics.h"
#include "store/file.h"
#include "store/machine.h"
#include "store/platform.h"

namespace tacet {
namespace {

constexpr int kPatienceMs = 60'000;

std::string pathOfIndex(const Layout& layout) {
  return layout.cache() + "/index.sqlite";
}

Database inMemory() {
  return {":memory:", SQLITE_OPEN_READWRITE, kPatienceMs};
}

Database openFile(const Layout& layout) {
  Database database(pathOfIndex(layout), SQLITE_OPEN_READWRITE, kPatienceMs, Database::Pages::Checked);
  database.execute("PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY");
  return database;
}

Database openIndex(const Layout& layout) {
  const auto usable = [](const std::string& path) {
    return !pathExists(path) || ::access(path.c_str(), W_OK) == 0;
  };
  struct stat root {};
  if (::stat(layout.root().c_str(), &root) != 0 || root.st_uid != ::geteuid()) return inMemory();
  // Root could write to a copy that was made read-only.
  if ((root.st_mode & S_IWUSR) == 0) return inMemory();
  try {
    if (!usable(layout.root()) || !usable(layout.cache()) || !usable(pathOfIndex(layout))) return inMemory();
    // SQLite would make the file readable by others.
    if (!pathExists(pathOfIndex(layout))) File::openToAppend(pathOfIndex(layout));
    return openFile(layout);
  } catch (const Error&) {
    return inMemory();
  }
}

/// Walks each path only from the store's root.
void takeStamps(const std::string& root, std::span<const SessionFile> files, std::span<Stamp> stamps) {
  const auto folder = File::openToRead(root);
  for (std::size_t i = 0; folder && i < files.size(); ++i)
    stamps[i] = stampOf(&files[i].path[root.size() + 1], folder->fd());
}

/// On two threads, since in a large store this is most of a question's cost.
std::vector<Stamp> stampsOf(const std::string& root, std::span<const SessionFile> files) {
  std::vector<Stamp> stamps(files.size());
  const std::size_t half = files.size() / 2;
  auto firstHalf = std::async(takeStamps, root, files.first(half), std::span(stamps).first(half));
  takeStamps(root, files.subspan(half), std::span(stamps).subspan(half));
  firstHalf.get();
  return stamps;
}

}  // namespace

IndexTables::IndexTables(Layout layout) : layout_(std::move(layout)), database_(openIndex(layout_)) {}

void IndexTables::forget(const Layout& layout, const std::set<Identifier>& sessions) {
  struct stat status {};
  if (::stat(pathOfIndex(layout).c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
    // A killed writer's journal outlives an index that was deleted by hand.
    if (const std::string journal = pathOfIndex(layout) + "-journal"; pathExists(journal))
      removeFile(journal);
    return;
  }
  const Database database = openFile(layout);
  try {
    IndexWriter writer(database);
    generationOf(database);
    std::vector<std::int64_t> logs;
    for (Statement row = database.prepare("SELECT id, session FROM logs"); row.step();) {
      if (sessions.contains(Identifier::parse(row.text(1)).value_or(Identifier())))
        logs.push_back(row.integer(0));
    }
    for (const std::int64_t log : logs) writer.remove(log);
    writer.commit();
    // A row that once moved between pages may have left a copy in the unused part of the old one.
    database.execute("VACUUM");
  } catch (const SqlError&) {
    database.reset();
  }
}

void IndexTables::withRepair(const std::function<void()>& work) {
  constexpr int kTriesOnDisk = 3;
  bool damaged = false;
  for (int failures = 0;; ++failures) {
    try {
      if (damaged) database_.reset();
      work();
      return;
    } catch (const SqlError& error) {
      if (failures >= kTriesOnDisk) throw;
      generation_.reset();
      damaged = error.failure() == Error::Failure::Damage;
      // The disk is full, say, or other processes keep resetting the file.
      if (!damaged || failures + 1 == kTriesOnDisk) database_ = inMemory();
    }
  }
}

void IndexTables::catchUp() {
  scope_ = currentScope() != nullptr ? std::make_shared<const Scope>(*currentScope()) : nullptr;
  if (database_.moved()) database_ = openIndex(layout_);
  withRepair([this] { foldChangedLogs(); });
}

void IndexTables::read(const std::function<void()>& query) {
  if (const Scope* now = currentScope(); now != nullptr && (!scope_ || *scope_ != *now)) catchUp();
  withRepair([&] {
    while (true) {
      if (!generation_) foldChangedLogs();
      const Transaction transaction(database_, "BEGIN");
      if (generationOf(database_) == generation_) return query();
      generation_.reset();
    }
  });
}

void IndexTables::listStore() {
  // Each ledger is stamped before its logs are listed, since it names only what was written before.
  ledgers_.clear();
  ledgers_.emplace_back(layout_, std::nullopt, false);
  files_ = layout_.listSessions();
  for (const Machine& machine : listMachines(layout_)) {
    ledgers_.emplace_back(machine.layout, machine.provenance(), machine.hosted);
    std::ranges::move(machine.sessions(), std::back_inserter(files_));
  }
}

IndexTables::Changes IndexTables::compareWithLogs() {
  // The rows are held still first, or a log that another process indexed after the listing would seem gone.
  Statement row = database_.prepare("SELECT path, id, size, changedNs FROM logs");
  bool more = row.step();
  listStore();
  if (!std::ranges::is_sorted(files_, {}, &SessionFile::path))
    std::ranges::sort(files_, {}, &SessionFile::path);
  fileByLog_.reserve(files_.size());
  const std::vector<Stamp> stamps = stampsOf(layout_.root(), files_);

  const auto key = [this](const SessionFile& file) {
    return std::string_view(file.path).substr(layout_.root().size());
  };
  Changes changes;
  std::vector<bool> current(files_.size());
  for (; more; more = row.step()) {
    const std::string_view path = row.text(0);
    const auto file = std::ranges::lower_bound(files_, path, {}, key);
    if (file == files_.end() || key(*file) != path) {
      changes.gone.push_back(row.integer(1));
    } else if (stamps[file - files_.begin()] == Stamp{row.integer(2), row.integer(3)}) {
      fileByLog_.emplace(row.integer(1), &*file);
      current[file - files_.begin()] = true;
    }
  }
  for (std::size_t i = 0; i < files_.size(); ++i) {
    if (!current[i]) changes.stale.push_back(&files_[i]);
  }
  return changes;
}

void IndexTables::foldChangedLogs() {
  generation_.reset();
  fileByLog_.clear();
  if (narrowed_) dropScopedViews(database_);
  narrowed_ = false;
  ensureSchema(database_);
  const std::int64_t generation = generationOf(database_);
  auto [stale, gone] = compareWithLogs();
  const bool logsChanged = !stale.empty() || !gone.empty();
  ProgressLine progress;
  for (std::size_t done = 0; done < stale.size() || !gone.empty(); gone.clear()) {
    IndexWriter writer(database_);
    for (const std::int64_t log : gone) writer.remove(log);
    const auto batch = std::span(stale).subspan(done);
    writer.update(layout_, batch, [&, total = stale.size()](const SessionFile& file, auto log) {
      if (++done > 100)
        progress.show("indexing session " + std::to_string(done) + " of " + std::to_string(total));
      if (log) fileByLog_.emplace(*log, &file);
    });
    writer.commit();
  }
  if (logsChanged || ledgersAreStale(database_, ledgers_)) {
    IndexWriter writer(database_);
    updateLedgers(database_, ledgers_);
    writer.dropErasedReplicas(layout_);
    writer.commit();
  }
  if (scope_) narrowToScope();
  generation_ = generation;
}

void IndexTables::narrowToScope() {
  const auto included = [this](const std::optional<Provenance>& from) {
    return from && scope_->includes(from->tenant, from->actor);
  };
  std::erase_if(fileByLog_, [&](const auto& entry) { return !included(entry.second->from); });
  // Every scope rests on the server's own ledger.
  std::erase_if(ledgers_, [&](const LedgerSource& ledger) { return ledger.from && !included(ledger.from); });
  logsInScope_.clear();
  for (const auto& [log, file] : fileByLog_) logsInScope_.push_back(log);
  std::ranges::sort(logsInScope_);
  narrowed_ = true;
  createScopedViews(database_, logsInScope_, ledgers_);
}

std::int64_t IndexTables::placeOf(std::int64_t log) const {
  return scope_ ? std::ranges::upper_bound(logsInScope_, log) - logsInScope_.begin() : log;
}

std::int64_t IndexTables::logAt(std::int64_t place) const {
  if (!scope_ || logsInScope_.empty() || place < 1) return place;
  return place > std::ssize(logsInScope_) ? logsInScope_.back() + 1 : logsInScope_[place - 1];
}

const SessionFile* IndexTables::file(std::int64_t log) const {
  const auto found = fileByLog_.find(log);
  return found == fileByLog_.end() ? nullptr : found->second;
}

}  // namespace tacet
