#include "ops/query/index/tables.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "ops/query/index/columns.h"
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

}  // namespace

IndexTables::IndexTables(Layout layout, Look look)
    : layout_(std::move(layout)), look_(look), database_(openIndex(layout_)) {}

void IndexTables::forget(const Layout& layout, const std::set<Identifier>& sessions) {
  removeJournal(layout);
  for (const Machine& machine : listMachines(layout)) removeJournal(machine.layout);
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
      logById_.reset();
      generation_.reset();
      damaged = error.failure() == Error::Failure::Damage;
      // The disk is full, say, or other processes keep resetting the file.
      if (!damaged || failures + 1 == kTriesOnDisk) database_ = inMemory();
    }
  }
}

void IndexTables::catchUp() {
  scope_ = currentScope() != nullptr ? std::make_shared<const Scope>(*currentScope()) : nullptr;
  logById_.reset();
  if (database_.moved()) database_ = openIndex(layout_);
  withRepair([this] { foldChangedLogs(look_); });
}

void IndexTables::lookAtEveryLog() {
  withRepair([this] { corrections_ += foldChangedLogs(Look::AtEveryLog) ? 1 : 0; });
}

void IndexTables::read(const std::function<void()>& query) {
  if (const Scope* now = currentScope(); now != nullptr && (!scope_ || *scope_ != *now)) catchUp();
  withRepair([&] {
    while (true) {
      if (!generation_ || contradicted_) {
        foldChangedLogs(Look::AtEveryLog);
        ++corrections_;
      }
      const Transaction transaction(database_, "BEGIN");
      if (generationOf(database_) != generation_) {
        generation_.reset();
        continue;
      }
      query();
      logById_.reset();
      if (!contradicted_) return;
    }
  });
}

void IndexTables::listLedgers() {
  ledgers_.clear();
  ledgers_.emplace_back(layout_, std::nullopt, false);
  for (const Machine& machine : listMachines(layout_))
    ledgers_.emplace_back(machine.layout, machine.provenance(), machine.hosted);
  std::ranges::sort(ledgers_, {}, &LedgerSource::store);
}

bool IndexTables::foldChangedLogs(Look look) {
  generation_.reset();
  logById_.reset();
  logsInScope_.reset();
  contradicted_ = false;
  if (narrowed_) dropScopedViews(database_);
  narrowed_ = false;
  ensureSchema(database_);
  std::int64_t generation = 0;
  LogChanges changes;
  {
    const Transaction heldStill(database_, "BEGIN");
    generation = generationOf(database_);
    // Each ledger is stamped before its logs are looked at, since it names only what was written before.
    listLedgers();
    changes = findLogChanges(database_, layout_, ledgers_,
                             database_.isInMemory() ? std::nullopt : std::optional(look));
  }
  files_ = std::move(changes.current);
  sawEveryLog_ = changes.ofEveryLog;
  if (changes.any() || !changes.places.empty() || ledgersAreStale(database_, ledgers_)) write(changes);
  if (scope_) narrowToScope();
  generation_ = generation;
  return changes.any();
}

void IndexTables::write(const LogChanges& changes) {
  std::vector<const SessionFile*> stale;
  stale.reserve(changes.stale.size());
  for (const SessionFile& file : changes.stale) stale.push_back(&file);
  ProgressLine progress;
  std::size_t done = 0;
  do {
    IndexWriter writer(database_);
    if (done == 0) std::ranges::for_each(changes.gone, [&writer](std::int64_t log) { writer.remove(log); });
    const auto batch = std::span(stale).subspan(done);
    writer.update(layout_, batch, [&](const SessionFile& file, auto log) {
      if (++done > 100)
        progress.show("indexing session " + std::to_string(done) + " of " + std::to_string(stale.size()));
      if (log) files_.emplace(*log, file);
    });
    if (done == stale.size()) {
      updateLedgers(database_, ledgers_);
      writer.dropErasedReplicas(layout_);
      changes.savePlaces(database_);
    }
    writer.commit();
  } while (done < stale.size());
}

void IndexTables::narrowToScope() {
  const auto included = [this](const std::optional<Provenance>& from) {
    return from && scope_->includes(from->tenant, from->actor);
  };
  std::erase_if(files_, [&](const auto& entry) { return !included(entry.second.from); });
  // Every scope rests on the server's own ledger.
  std::erase_if(ledgers_, [&](const LedgerSource& ledger) { return ledger.from && !included(ledger.from); });
  narrowed_ = true;
  createScopedViews(database_, ledgers_);
}

const std::vector<std::int64_t>& IndexTables::logsInScope() {
  if (logsInScope_) return *logsInScope_;
  std::vector<std::int64_t> logs;
  for (Statement row = database_.prepare("SELECT id FROM logs ORDER BY id"); row.step();)
    logs.push_back(row.integer(0));
  return logsInScope_.emplace(std::move(logs));
}

std::int64_t IndexTables::placeOf(std::int64_t log) {
  if (!scope_) return log;
  const std::vector<std::int64_t>& logs = logsInScope();
  return std::ranges::upper_bound(logs, log) - logs.begin();
}

std::int64_t IndexTables::logAt(std::int64_t place) {
  if (!scope_ || place < 1) return place;
  const std::vector<std::int64_t>& logs = logsInScope();
  if (logs.empty()) return place;
  return place > std::ssize(logs) ? logs.back() + 1 : logs[place - 1];
}

const LedgerSource* IndexTables::storeOf(std::string_view key) const {
  std::string_view store;
  if (const std::string machines = keyOf(layout_.machines()) + "/"; key.starts_with(machines)) {
    key.remove_prefix(machines.size());
    store = key.substr(0, key.find('/', key.find('/') + 1));
  }
  const auto found = std::ranges::lower_bound(
      ledgers_, store, {}, [](const LedgerSource& ledger) { return std::string_view(ledger.store); });
  return found != ledgers_.end() && found->store == store && (found->from || !scope_) ? &*found : nullptr;
}

const SessionFile* IndexTables::file(std::int64_t log) {
  if (const auto found = files_.find(log); found != files_.end()) return &found->second;
  if (sawEveryLog_) return nullptr;
  if (!logById_)
    logById_ = database_.prepare("SELECT path, session, size, changedNs FROM main.logs WHERE id = ?");
  if (!logById_->bind({log}).step()) return nullptr;
  Columns row(*logById_);
  const std::string key = row.text();
  const LedgerSource* store = storeOf(key);
  if (store == nullptr) return nullptr;
  SessionFile file{row.take<Identifier>(), layout_.root() + key, store->from};
  if (!contradicted_ && stampOf(file.path.c_str()) != Stamp{row.take(), row.take()})
    contradicted_ = !changeIsJournaled(database_, *store, file.path);
  return &files_.emplace(log, std::move(file)).first->second;
}

}  // namespace tacet
