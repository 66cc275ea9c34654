#include "ops/query/index/tables.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include <future>

#include "config/joining.h"
#include "config/version.h"
#include "ops/query/index/log_rows.h"
#include "ops/query/index/scoped_views.h"
#include "ops/query/scope.h"
#include "ops/query/session_json.h"
#include "ops/query/usage.h"
#include "ops/team/replica.h"
#include "ops/text/diagnostics.h"
#include "store/file.h"
#include "store/machine.h"
#include "store/platform.h"

namespace tacet {
namespace {

constexpr int kPatienceMs = 60'000;
constexpr std::size_t kLogsPerCommit = 1000;

// The partial indexes of `events` serve only a query that repeats their condition, so that SQLite does not
// prefer them to the order of time or of one log.
constexpr const char* kSchema = R"(
CREATE TABLE version(name, generation);
CREATE TABLE logs(id INTEGER PRIMARY KEY AUTOINCREMENT, path UNIQUE, session, size, changedNs);
CREATE INDEX logs_by_session ON logs(session);
CREATE INDEX empty_logs ON logs(size) WHERE size = 0;
CREATE TABLE sessions(log INTEGER, runtime, actor, model, startedAt, lastSeenAt, ended, prompts,
  toolCalls, errors, filesChanged, gaps, unreadRecords, imported, missingRecords, repository, branch, records,
  compactions, apiErrors, logId, lastSeq, PRIMARY KEY(startedAt DESC, log)) WITHOUT ROWID;
CREATE UNIQUE INDEX sessions_by_log ON sessions(log);
CREATE INDEX sessions_by_activity ON sessions(lastSeenAt, log);
CREATE TABLE events(log, seq, at, action, tool, status, risk, durationMs, callSeq, reasons, risky, mode, asked,
  server, apiError, PRIMARY KEY(log, seq)) WITHOUT ROWID;
CREATE INDEX events_by_time ON events(at);
CREATE INDEX calls ON events(status, tool, durationMs) WHERE status > -1;
CREATE INDEX risks ON events(risk) WHERE risk > -1;
CREATE INDEX risky_acts ON events(at) WHERE risky;
CREATE INDEX api_errors ON events(at) WHERE apiError;
CREATE TABLE uses(log, kind, name, actor, seq, at, lastAt, count, unknown, succeeded, failed, refused,
  PRIMARY KEY(log, kind, name)) WITHOUT ROWID;
CREATE TABLE changes(log, seq, at, action, path, before, after, repository, linkKey, source, toolCall, actor,
  callSeq, lines, movedFrom);
CREATE INDEX changes_by_log ON changes(log);
CREATE INDEX changes_by_path ON changes(path);
CREATE INDEX changes_by_content ON changes(after);
CREATE TABLE responses(log, id, at, input, cacheWrite, cacheRead, output, contextDepth, inherited, model,
  microUsd, PRIMARY KEY(log, id)) WITHOUT ROWID;
CREATE TABLE costs(log, number, model, at, since, microUsd, PRIMARY KEY(log, number)) WITHOUT ROWID;
CREATE TABLE marks(log, kind, name, PRIMARY KEY(log, kind, name)) WITHOUT ROWID;
CREATE INDEX marks_by_name ON marks(kind, name);
CREATE TABLE roots(log, repository, root, PRIMARY KEY(log, repository, root)) WITHOUT ROWID;
CREATE INDEX roots_by_root ON roots(root, repository);
CREATE TABLE worktrees(log, worktree, repository, at, PRIMARY KEY(log, worktree, repository)) WITHOUT ROWID;
CREATE INDEX worktrees_by_name ON worktrees(worktree, repository, at);
CREATE TABLE turns(log, number, at, latencyMs, PRIMARY KEY(log, number)) WITHOUT ROWID;
CREATE TABLE chains(log INTEGER PRIMARY KEY, logKey, store, lastSeq, head, brokenLinks, flawed);
CREATE INDEX chains_by_key ON chains(logKey, store);
CREATE INDEX flawed_chains ON chains(flawed) WHERE flawed;
CREATE TABLE ledgers(store PRIMARY KEY, size, changedNs, reached, head, id, lastSeq, lastAt,
  clock) WITHOUT ROWID;
CREATE TABLE ledgerFlaws(store, first, last, damaged, since, until);
CREATE TABLE ledgerNotes(store, cause, seq, gap, sessions, since, until, closingLine);
CREATE INDEX notes_by_store ON ledgerNotes(store, cause);
CREATE TABLE destroyed(logKey PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE claims(log, store, session, namedAt, listedAt, sealedAt, sealed, head, firstSealSeq, lastSealSeq,
  refused, erasure, erasedAt, activeFrom, activeUntil, misdated, settled, PRIMARY KEY(log, store)) WITHOUT ROWID;
CREATE INDEX claims_by_store ON claims(store, session);
CREATE INDEX unsettled_claims ON claims(log, store) WHERE NOT settled;
CREATE INDEX misdated_claims ON claims(log, store) WHERE misdated;
CREATE TABLE acts(action, name, line, PRIMARY KEY(action, name)) WITHOUT ROWID;
CREATE VIRTUAL TABLE words USING fts5(text);
)";

/// Another version may fold a log differently, or number an enum differently.
std::string versionName() {
  return std::string(version()) + " " +
         std::to_string(std::hash<std::string>()(kSchema + joined(kNames<Mark>) + joined(kNames<UseKind>) +
                                                 joined(kNames<MissingCause>)));
}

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

/// Another version's index counts as damaged.
std::int64_t generationOf(const Database& database) {
  Statement row = database.prepare("SELECT generation FROM version WHERE name = ?", {versionName()});
  if (!row.step()) throw SqlError("another version of tacet made the index", Error::Failure::Damage);
  return row.integer(0);
}

class Transaction {
 public:
  Transaction(const Database& database, const char* begin) : database_(database) { database.execute(begin); }
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() { database_.rollBack(); }

  void commit() const { database_.execute("COMMIT"); }

 private:
  const Database& database_;
};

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

/// One transaction. A log is read inside it, so an erasure that follows sees every row made from that log.
class IndexWriter {
 public:
  explicit IndexWriter(const Database& database)
      : database_(database), transaction_(database, "PRAGMA cache_size = -32000; BEGIN IMMEDIATE") {}

  /// Returns its `logs.id`, or nothing if it has gone.
  std::optional<std::int64_t> update(const SessionFile& file, const std::string& key) {
    const Stamp stamp = stampOf(file.path.c_str());
    if (stamp == Stamp{}) return std::nullopt;
    Statement& known = statement("SELECT id, size, changedNs FROM logs WHERE path = ?").bind({key});
    if (known.step()) {
      const std::int64_t log = known.integer(0);
      const bool current = stamp == Stamp{known.integer(1), known.integer(2)};  // Another process was first.
      known.step();
      if (current) return log;
      statement("UPDATE logs SET size = ?, changedNs = ? WHERE id = ?")
          .run({stamp.size, stamp.changedNs, log});
      clear(log);
      insert(log, file);
      return log;
    }
    Statement& added = statement("INSERT INTO logs VALUES(NULL, ?, ?, ?, ?) RETURNING id");
    added.run({key, file.id, stamp.size, stamp.changedNs});
    const std::int64_t log = added.integer(0);
    added.step();
    insert(log, file);
    return log;
  }

  void remove(std::int64_t log) {
    clear(log);
    statement("DELETE FROM logs WHERE id = ?").run({log});
    removed_ = true;
  }

  /// A machine's folder that is put back may bring logs that the server's operator has erased.
  void dropErasedReplicas(const Layout& server) {
    std::vector<std::int64_t> logs;
    for (Statement row = database_.prepare("SELECT log, path FROM destroyed CROSS JOIN chains USING(logKey) "
                                           "JOIN logs ON logs.id = log WHERE store != ''");
         row.step();) {
      // A machine's log is at MACHINE/sessions/LOG/SESSION.jsonl.
      const std::string folder(parentOf(server.root() + std::string(row.text(1))));
      const auto log = Identifier::parse(lastPartOf(folder));
      const Machine machine{Layout(parentOf(parentOf(folder)))};
      if (log && erasureWasHere(server, machine, *log)) logs.push_back(row.integer(0));
    }
    for (const std::int64_t log : logs) clear(log);
    removed_ = removed_ || !logs.empty();
  }

  void commit() const {
    // Deleted words stay in the search index until its parts are merged.
    if (removed_) database_.execute("INSERT INTO words(words) VALUES('rebuild')");
    transaction_.commit();
  }

 private:
  Statement& statement(const std::string& query) {
    const auto found = prepared_.find(query);
    return found != prepared_.end() ? found->second : prepared_[query] = database_.prepare(query);
  }

  void clear(std::int64_t log) {
    statement("UPDATE claims SET settled = 0 WHERE log = (SELECT logKey FROM chains WHERE log = ?)")
        .run({log});
    for (const std::string table : {"sessions", "events", "changes", "responses", "marks", "roots",
                                    "worktrees", "turns", "chains", "uses", "costs"}) {
      statement("DELETE FROM " + table + " WHERE log = ?").run({log});
    }
    statement("DELETE FROM words WHERE rowid = ?").run({log});
  }

  void insert(std::int64_t log, const SessionFile& file) {
    const auto read = LogRows::read(file);
    if (!read) return;
    const LogRows& rows = *read;
    const SessionSummary s(rows.session);
    statement("INSERT INTO sessions VALUES(?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)")
        .run({log,
              s.runtime,
              s.actorId,
              s.model,
              s.startedAt,
              s.lastSeenAt,
              s.ended,
              s.prompts,
              s.toolCalls,
              s.errors,
              s.filesChanged,
              s.gaps,
              s.unreadRecords,
              s.imported,
              s.missingRecords,
              s.repository,
              s.branch,
              s.records,
              std::ssize(rows.session.compactions),
              rows.apiErrors,
              rows.logId,
              rows.lastSeq});
    const bool flawed = s.unreadRecords > 0 || rows.brokenLinks > 0 || rows.lastSeq > s.records;
    statement("INSERT INTO chains VALUES(?,?,?,?,?,?,?)")
        .run({log, keyOfName(rows.logId), storeKeyOf(file.from), rows.lastSeq, rows.head, rows.brokenLinks,
              flawed});
    Statement& events = statement("INSERT OR IGNORE INTO events VALUES(?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)");
    for (const EventRow& e : rows.events) {
      events.run({log, e.position.seq, e.position.at, std::string(e.action), e.tool, e.status, e.risk,
                  e.durationMs, e.callSeq, e.reasons, e.risky, e.mode, e.asked, e.server, e.apiError});
    }
    Statement& uses = statement("INSERT INTO uses VALUES(?,?,?,?,?,?,?,?,?,?,?,?)");
    for (const Use& u : rows.uses) {
      const auto& [unknown, succeeded, failed, refused] = u.endings;
      uses.run({log, u.kind, u.name, u.actorId, u.first.seq, u.first.at, u.lastAt, u.count, unknown,
                succeeded, failed, refused});
    }
    Statement& changes = statement("INSERT INTO changes VALUES(?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)");
    for (const auto& [position, change, repository, linkKey, source, call, actor, callSeq, risk, lines,
                      movedFrom] : rows.session.fileChanges) {
      changes.run({log, position.seq, position.at, change.action, change.path, change.before, change.after,
                   repository, linkKey, source, call, actor, callSeq, lines,
                   joined(movedFrom, " ", &Digest::text)});
    }
    Statement& responses = statement("INSERT INTO responses VALUES(?,?,?,?,?,?,?,?,?,?,?)");
    for (const auto& [position, usage] : rows.session.responses) {
      const auto& [input, cacheWrite, cacheRead, output] = usage.counts;
      responses.run({log, usage.responseId, position.at, input, cacheWrite, cacheRead, output,
                     usage.contextDepth, usage.inherited.has_value(), usage.model, usage.costMicroUsd});
    }
    Count reading = 0;
    for (const auto& [model, at, since, microUsd] : costsOf(rows.session))
      statement("INSERT INTO costs VALUES(?,?,?,?,?,?)").run({log, ++reading, model, at, since, microUsd});
    for (const auto& [kind, name] : rows.marks)
      statement("INSERT INTO marks VALUES(?,?,?)").run({log, kind, name});
    for (const auto& [repository, root] : rows.roots)
      statement("INSERT INTO roots VALUES(?,?,?)").run({log, repository, root});
    for (const auto& [names, at] : rows.worktrees)
      statement("INSERT INTO worktrees VALUES(?,?,?,?)").run({log, names.first, names.second, at});
    Count turn = 0;
    for (const auto& [at, ms] : rows.turnLatencies)
      statement("INSERT INTO turns VALUES(?,?,?,?)").run({log, ++turn, at, ms});
    statement("INSERT INTO words(rowid, text) VALUES(?,?)").run({log, rows.words()});
  }

  const Database& database_;
  Transaction transaction_;
  std::map<std::string, Statement> prepared_;
  bool removed_ = false;
};

}  // namespace

IndexTables::IndexTables(Layout layout) : layout_(std::move(layout)), database_(openIndex(layout_)) {}

void IndexTables::ensureSchema() const {
  const auto empty = [this] { return !database_.prepare("SELECT 1 FROM sqlite_master").step(); };
  if (!empty()) return;
  const Transaction transaction(database_, "BEGIN IMMEDIATE");
  if (!empty()) return;
  database_.execute(kSchema);
  database_.prepare("INSERT INTO version VALUES(?, random())").run({versionName()});
  transaction.commit();
}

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
  ensureSchema();
  const std::int64_t generation = generationOf(database_);
  auto [stale, gone] = compareWithLogs();
  const bool logsChanged = !stale.empty() || !gone.empty();
  ProgressLine progress;
  for (std::size_t done = 0; done < stale.size() || !gone.empty(); gone.clear()) {
    IndexWriter writer(database_);
    for (const std::int64_t log : gone) writer.remove(log);
    for (const std::size_t end = std::min(stale.size(), done + kLogsPerCommit); done < end; ++done) {
      if (done >= 100)
        progress.show("indexing session " + std::to_string(done) + " of " + std::to_string(stale.size()));
      if (const auto log = writer.update(*stale[done], keyOf(stale[done]->path)))
        fileByLog_.emplace(*log, stale[done]);
    }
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
