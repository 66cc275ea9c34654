#include "ops/query/index/writer.h"

#include "config/joining.h"
#include "ops/query/index/ledger_rows.h"
#include "ops/query/index/log_rows.h"
#include "ops/query/index/stamp.h"
#include "ops/query/session_json.h"
#include "ops/query/usage.h"
#include "ops/team/replica.h"
#include "store/file.h"
#include "store/machine.h"

namespace tacet {

IndexWriter::IndexWriter(const Database& database)
    : database_(database), transaction_(database, "PRAGMA cache_size = -32000; BEGIN IMMEDIATE") {}

std::optional<std::int64_t> IndexWriter::update(const SessionFile& file, const std::string& key) {
  const Stamp stamp = stampOf(file.path.c_str());
  if (stamp == Stamp{}) return std::nullopt;
  Statement& known = statement("SELECT id, size, changedNs FROM logs WHERE path = ?").bind({key});
  if (known.step()) {
    const std::int64_t log = known.integer(0);
    const bool current = stamp == Stamp{known.integer(1), known.integer(2)};  // Another process was first.
    known.step();
    if (current) return log;
    statement("UPDATE logs SET size = ?, changedNs = ? WHERE id = ?").run({stamp.size, stamp.changedNs, log});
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

void IndexWriter::clear(std::int64_t log) {
  statement("UPDATE claims SET settled = 0 WHERE log = (SELECT logKey FROM chains WHERE log = ?)").run({log});
  for (const std::string table : {"sessions", "events", "changes", "responses", "marks", "roots", "worktrees",
                                  "turns", "chains", "uses", "costs"}) {
    statement("DELETE FROM " + table + " WHERE log = ?").run({log});
  }
  statement("DELETE FROM words WHERE rowid = ?").run({log});
}

void IndexWriter::insert(std::int64_t log, const SessionFile& file) {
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
    uses.run({log, u.kind, u.name, u.actorId, u.first.seq, u.first.at, u.lastAt, u.count, unknown, succeeded,
              failed, refused});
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

void IndexWriter::update(const Layout& layout, std::span<const SessionFile* const> files,
                         const Updated& updated) {
  for (const SessionFile* file : files)
    updated(*file, update(*file, file->path.substr(layout.root().size())));
}

}  // namespace tacet
