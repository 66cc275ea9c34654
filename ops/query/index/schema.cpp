#include "ops/query/index/schema.h"

#include "config/joining.h"
#include "config/version.h"
#include "ops/query/index/ledger_rows.h"
#include "ops/query/index/log_rows.h"
#include "ops/sql/transaction.h"

namespace tacet {
namespace {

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
  server, apiError, observed, PRIMARY KEY(log, seq)) WITHOUT ROWID;
CREATE INDEX events_by_time ON events(at);
CREATE INDEX calls ON events(status, tool, durationMs) WHERE status > -1;
CREATE INDEX risks ON events(risk) WHERE risk > -1;
CREATE INDEX risky_acts ON events(at) WHERE risky;
CREATE INDEX api_errors ON events(at) WHERE apiError;
CREATE TABLE uses(log, kind, name, actor, seq, at, lastAt, count, unknown, succeeded, failed, refused,
  PRIMARY KEY(log, kind, name)) WITHOUT ROWID;
CREATE TABLE changes(log, number, seq, at, action, path, before, after, repository, linkKey, source, toolCall,
  actor, callSeq, lines, movedFrom);
CREATE INDEX changes_by_log ON changes(log, number);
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
CREATE TABLE folds(log INTEGER PRIMARY KEY, state);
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
CREATE TABLE journals(store PRIMARY KEY, journal, reached, folderNs) WITHOUT ROWID;
CREATE INDEX added_lines ON events(at) WHERE action = 'change.lines.added';
CREATE INDEX uses_by_name ON uses(kind, name);
CREATE INDEX roots_by_repository ON roots(repository, root);
CREATE INDEX incomplete_sessions ON sessions(log) WHERE gaps + unreadRecords + missingRecords > 0;
CREATE TABLE acts(action, name, line, PRIMARY KEY(action, name)) WITHOUT ROWID;
CREATE VIRTUAL TABLE words USING fts5(text);
)";

/// Keeps the number of each repository's sessions, which would otherwise be counted for each `coverage`.
std::string tallySchema() {
  const std::string kind = std::to_string(static_cast<int>(Mark::Repository));
  return "CREATE TABLE tallies(repository PRIMARY KEY, sessions) WITHOUT ROWID;"
         "CREATE TRIGGER tally_up AFTER INSERT ON marks WHEN new.kind = " +
         kind +
         " BEGIN INSERT INTO tallies VALUES(new.name, 1) ON CONFLICT DO UPDATE SET sessions = sessions + 1; "
         "END;"
         "CREATE TRIGGER tally_down AFTER DELETE ON marks WHEN old.kind = " +
         kind +
         " BEGIN UPDATE tallies SET sessions = sessions - 1 WHERE repository = old.name;"
         " DELETE FROM tallies WHERE repository = old.name AND sessions = 0; END;";
}

/// Another version may fold a log differently, or number an enum differently.
std::string versionName() {
  return std::string(version()) + " " +
         std::to_string(std::hash<std::string>()(kSchema + tallySchema() + joined(kNames<Mark>) +
                                                 joined(kNames<UseKind>) + joined(kNames<MissingCause>)));
}

}  // namespace

void ensureSchema(const Database& database) {
  const auto empty = [&database] { return !database.prepare("SELECT 1 FROM sqlite_master").step(); };
  if (!empty()) return;
  const Transaction transaction(database, "BEGIN IMMEDIATE");
  if (!empty()) return;
  database.execute((kSchema + tallySchema()).c_str());
  database.prepare("INSERT INTO version VALUES(?, random())").run({versionName()});
  transaction.commit();
}

std::int64_t generationOf(const Database& database) {
  Statement row = database.prepare("SELECT generation FROM version WHERE name = ?", {versionName()});
  if (!row.step()) throw SqlError("another version of tacet made the index", Error::Failure::Damage);
  return row.integer(0);
}

}  // namespace tacet
