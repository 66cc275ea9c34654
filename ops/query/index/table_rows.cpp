#include "ops/query/index/table_rows.h"

#include "config/joining.h"
#include "ops/query/index/ledger_rows.h"
#include "ops/query/usage.h"

namespace tacet {

void addTableRows(TableRows& tables, std::int64_t log, const SessionFile& file, const LogRows& rows) {
  auto& [sessions, chains, events, uses, changes, responses, costs, marks, roots, worktrees, turns, words] =
      tables;
  const Session& s = rows.session;
  sessions.add(log, s.header ? s.header->runtime : std::nullopt, s.actorId, s.model, s.startedAt,
               s.lastSeenAt, s.ended, s.prompts, rows.toolCalls, rows.errors, rows.filesChanged,
               s.gaps.size(), s.unreadRecords, s.imported, s.missingRecords, s.repository, s.branch,
               s.records, s.compactions.size(), rows.apiErrors, rows.logId, rows.lastSeq);
  const bool flawed = s.unreadRecords > 0 || rows.brokenLinks > 0 || rows.lastSeq > s.records;
  chains.add(log, keyOfName(rows.logId), storeKeyOf(file.from), rows.lastSeq, rows.head, rows.brokenLinks,
             flawed);
  for (const EventRow& e : rows.events) {
    events.add(log, e.position.seq, e.position.at, e.action, e.tool, e.status, e.risk, e.durationMs,
               e.callSeq, e.reasons, e.risky, e.mode, e.asked, e.server, e.apiError, e.observed);
  }
  for (const Use& u : rows.uses) {
    const auto& [unknown, succeeded, failed, refused] = u.endings;
    uses.add(log, u.kind, u.name, u.actorId, u.first.seq, u.first.at, u.lastAt, u.count, unknown, succeeded,
             failed, refused);
  }
  Count number = rows.changesLeftOut;
  for (const auto& [position, change, repository, linkKey, source, call, actor, callSeq, risk, lines,
                    movedFrom] : s.fileChanges) {
    changes.add(log, ++number, position.seq, position.at, change.action, change.path, change.before,
                change.after, repository, linkKey, source, call, actor, callSeq, lines,
                joined(movedFrom, " ", &Digest::text));
  }
  for (const auto& [position, usage] : s.responses) {
    const auto& [input, cacheWrite, cacheRead, output] = usage.counts;
    responses.add(log, usage.responseId, position.at, input, cacheWrite, cacheRead, output,
                  usage.contextDepth, usage.inherited.has_value(), usage.model, usage.costMicroUsd);
  }
  Count reading = 0;
  for (const auto& [model, at, since, microUsd] : costsOf(s))
    costs.add(log, ++reading, model, at, since, microUsd);
  for (const auto& [kind, name] : rows.marks) marks.add(log, kind, name);
  for (const auto& [repository, root] : rows.roots) roots.add(log, repository, root);
  for (const auto& [names, at] : rows.worktrees) worktrees.add(log, names.first, names.second, at);
  Count turn = 0;
  for (const auto& [at, ms] : rows.turnLatencies) turns.add(log, ++turn, at, ms);
  words.add(log, rows.words());
}

}  // namespace tacet
