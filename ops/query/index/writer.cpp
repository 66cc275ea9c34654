#include "ops/query/index/writer.h"

#include <deque>
#include <future>
#include <utility>

#include "ops/query/index/stamp.h"
#include "ops/query/index/table_rows.h"
#include "ops/team/replica.h"
#include "store/file.h"
#include "store/machine.h"

namespace tacet {

namespace {

/// About two million records. It bounds the wait of other processes, and the memory in which indexes are
/// sorted.
constexpr std::int64_t kLogBytesInATransaction = 1'000'000'000;
constexpr std::int64_t kLogBytesInABatch = 2'000'000;
constexpr std::int64_t kLogBytesReadAhead = 7'000'000;
/// From this many logs on, a first build makes its large indexes after its rows.
constexpr std::size_t kLogsWorthSorting = 100;
constexpr std::size_t kRowsInAnInsert = 32;

std::string insertInto(const LogTable& table, std::size_t columns, std::size_t rows) {
  std::string row = "(?";
  while (--columns > 0) row += ",?";
  // A damaged log may repeat a `seq`.
  std::string query =
      "INSERT OR IGNORE INTO " + std::string(table.name).append(table.columns) + " VALUES" + row + ")";
  while (--rows > 0) query.append(",").append(row).append(")");
  return query;
}

}  // namespace

/// Logs that are read together, on a thread that does not touch the database.
struct IndexWriter::Batch {
  struct Log {
    const SessionFile* file = nullptr;
    std::optional<std::int64_t> id;
    bool stale = false;
    bool known = false;  ///< It is stale, and was indexed before.
    bool resumed = false;
    std::string state;  ///< Of its fold: the last one until it is read.
  };

  std::vector<Log> logs;
  std::int64_t bytes = 0;
  TableRows removed;
  TableRows added;

  void read(Log& log, const FoldKeeping& keeping) {
    const std::string last = std::exchange(log.state, {});
    auto reading = readLogRows(*log.file, last, keeping);
    if (!reading) return;
    log.state = std::move(reading->state);
    if (!reading->replaced) return addTableRows(added, *log.id, *log.file, reading->rows);
    log.resumed = true;
    TableRows before;
    TableRows after;
    addTableRows(before, *log.id, *log.file, *reading->replaced);
    addTableRows(after, *log.id, *log.file, reading->rows);
    for (std::size_t i = 0; i < kLogTables.size(); ++i) {
      removed[i].addDifference(before[i], after[i]);
      added[i].addDifference(after[i], before[i]);
    }
  }
};

IndexWriter::IndexWriter(const Database& database, FoldKeeping keeping)
    : database_(database),
      keeping_(keeping),
      transaction_(database, "PRAGMA cache_size = -32000; BEGIN IMMEDIATE") {}

std::size_t IndexWriter::update(const Layout& layout, std::span<const SessionFile* const> files,
                                const Updated& updated) {
  const bool first = files.size() >= kLogsWorthSorting && !database_.prepare("SELECT 1 FROM logs").step();
  const std::string makeIndexes = first ? dropLargeIndexes() : "";
  const auto read = [this](Batch batch) {
    for (Batch::Log& log : batch.logs) {
      if (log.stale) batch.read(log, keeping_);
    }
    return batch;
  };
  std::size_t planned = 0;
  std::int64_t bytesPlanned = 0;
  std::int64_t bytesWritten = 0;
  const auto more = [&] { return planned < files.size() && bytesPlanned < kLogBytesInATransaction; };
  for (std::deque<std::future<Batch>> ahead; more() || !ahead.empty(); ahead.pop_front()) {
    while (more() && bytesPlanned - bytesWritten < kLogBytesReadAhead) {
      Batch batch;
      for (; more() && batch.bytes < kLogBytesInABatch; ++planned)
        plan(*files[planned], files[planned]->path.substr(layout.root().size()), batch);
      bytesPlanned += batch.bytes;
      const bool alone = ahead.empty() && !more();
      ahead.push_back(std::async(alone ? std::launch::deferred : std::launch::async, read, std::move(batch)));
    }
    const Batch batch = ahead.front().get();
    write(batch);
    bytesWritten += batch.bytes;
    for (const Batch::Log& log : batch.logs) updated(*log.file, log.id);
  }
  database_.execute(makeIndexes.c_str());
  return planned;
}

std::string IndexWriter::dropLargeIndexes() {
  std::string drop;
  std::string make;
  for (Statement row =
           database_.prepare("SELECT name, sql FROM main.sqlite_master WHERE type = 'index' AND tbl_name IN "
                             "('events', 'changes', 'marks') AND sql NOT LIKE '% WHERE %'");
       row.step();) {
    drop.append("DROP INDEX ").append(row.text(0)).append(";");
    make.append(row.text(1)).append(";");
  }
  database_.execute(drop.c_str());
  return make;
}

void IndexWriter::plan(const SessionFile& file, const std::string& key, Batch& batch) {
  Batch::Log& log = batch.logs.emplace_back(Batch::Log{&file});
  const Stamp stamp = stampOf(file.path.c_str());
  if (stamp == Stamp{}) return;
  Statement& known = statement("SELECT id, size, changedNs FROM logs WHERE path = ?").bind({key});
  if (known.step()) {
    log.id = known.integer(0);
    const bool current = stamp == Stamp{known.integer(1), known.integer(2)};  // Another process was first.
    known.step();
    if (current) return;
    log.known = true;
    statement("UPDATE logs SET size = ?, changedNs = ? WHERE id = ?")
        .run({stamp.size, stamp.changedNs, log.id});
    for (Statement& fold = statement("SELECT state FROM folds WHERE log = ?").bind({log.id}); fold.step();)
      log.state = fold.text(0);
  } else {
    statement("INSERT INTO logs VALUES(NULL, ?, ?, ?, ?)").run({key, file.id, stamp.size, stamp.changedNs});
    log.id = database_.lastRowAdded();
  }
  log.stale = true;
  batch.bytes += stamp.size;
}

void IndexWriter::write(const Batch& batch) {
  for (const Batch::Log& log : batch.logs) {
    if (log.resumed) {
      unsettle(*log.id);
    } else if (log.known) {
      clear(*log.id);
    }
    if (!log.state.empty()) {
      statement("REPLACE INTO folds VALUES(?, ?)").run({log.id, log.state});
    } else if (log.resumed) {
      statement("DELETE FROM folds WHERE log = ?").run({log.id});
    }
  }
  for (std::size_t i = 0; i < kLogTables.size(); ++i) {
    const LogTable& table = kLogTables[i];
    for (std::size_t row = 0; row < batch.removed[i].size(); ++row)
      batch.removed[i].run(
          statement("DELETE FROM " + std::string(table.name) + " WHERE " + std::string(table.key)), row);
    const PackedRows& added = batch.added[i];
    std::size_t done = 0;
    for (const std::size_t rows : {kRowsInAnInsert, std::size_t{1}}) {
      if (added.size() - done < rows) continue;
      for (Statement& insert = statement(insertInto(table, added.columns(), rows));
           added.size() - done >= rows; done += rows)
        added.run(insert, done);
    }
  }
}

void IndexWriter::remove(std::int64_t log) {
  clear(log);
  statement("DELETE FROM logs WHERE id = ?").run({log});
  removed_ = true;
}

void IndexWriter::dropErasedReplicas(const Layout& server) {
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

void IndexWriter::commit() const {
  // Deleted words stay in the search index until its parts are merged.
  if (removed_) database_.execute("INSERT INTO words(words) VALUES('rebuild')");
  transaction_.commit();
}

Statement& IndexWriter::statement(const std::string& query) {
  const auto found = prepared_.find(query);
  return found != prepared_.end() ? found->second : prepared_[query] = database_.prepare(query);
}

void IndexWriter::unsettle(std::int64_t log) {
  statement("UPDATE claims SET settled = 0 WHERE log = (SELECT logKey FROM chains WHERE log = ?)").run({log});
}

void IndexWriter::clear(std::int64_t log) {
  unsettle(log);
  for (const LogTable& table : kLogTables) {
    const std::string_view column = table.key.substr(0, table.key.find(' '));
    statement("DELETE FROM " + std::string(table.name) + " WHERE " + std::string(column) + " = ?").run({log});
  }
  statement("DELETE FROM folds WHERE log = ?").run({log});
}

}  // namespace tacet
