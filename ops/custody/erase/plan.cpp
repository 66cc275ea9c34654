#include "ops/custody/erase/plan.h"

#include <algorithm>

#include "ops/query/session_lookup.h"
#include "spool/purge.h"
#include "store/error.h"
#include "store/machine.h"

namespace tacet {
namespace {

bool covers(const HoldPlaced& hold, const SessionFacts& session) {
  if (hold.sessionId) return hold.sessionId == session.file.id;
  // A log too damaged to name its person may be anyone's.
  return !hold.subjectId || session.actors.empty() || session.actors.contains(*hold.subjectId);
}

std::vector<SessionFacts> pooled(std::vector<SessionFacts> logs) {
  std::vector<SessionFacts> sessions;
  std::map<Identifier, std::size_t> places;
  for (SessionFacts& log : logs) {
    const std::size_t place =
        log.file.from ? sessions.size() : places.try_emplace(log.file.id, sessions.size()).first->second;
    if (place == sessions.size()) {
      sessions.push_back(std::move(log));
      continue;
    }
    SessionFacts& session = sessions[place];
    if (log.lastSeenAt > session.lastSeenAt) std::swap(log, session);
    session.actors.merge(log.actors);
    session.earlierLogs.merge(log.earlierLogs);
    if (log.log) session.earlierLogs[*log.log] = log.records;
  }
  return sessions;
}

bool awaitsDelivery(const Settings& settings, const SessionFacts& session) {
  const auto awaits = [&](const std::pair<Identifier, Count>& log) {
    return undelivered(settings, log.first, log.second, session.file.from);
  };
  return awaits({*session.log, session.records}) || std::ranges::any_of(session.earlierLogs, awaits);
}

}  // namespace

std::vector<SessionFacts> erasableSessions(const Layout& layout) {
  return pooled(factsOfAll(layout));
}

LedgerAudit ledgerForErasure(const Layout& layout) {
  LedgerAudit ledger = auditLedger(layout);
  if (!ledger.verdict.ok() && !ledger.verdict.checkpoint) {
    throw Error("the ledger cannot be trusted to show every hold: " +
                    std::string(explain(ledger.verdict.problems.back().fault)) + ". " +
                    std::string(remedyFor(Refusal::LedgerRewritten)),
                Error::Failure::Damage);
  }
  return ledger;
}

SessionFacts findErasable(const Layout& layout, const Settings& settings, const LedgerAudit& ledger,
                          const std::string& name) {
  const std::vector<SessionFile> files = listAllSessions(layout);
  const auto listed = std::ranges::find_if(
      ledger.rules.logs, [&name](const auto& entry) { return entry.second.session.text() == name; });
  if (listed != ledger.rules.logs.end() &&
      std::ranges::count(files, listed->second.session, &SessionFile::id) == 0) {
    const Identifier& id = listed->second.session;
    // A backup may have brought back the key alone.
    return {{id, layout.sessionLog(id)},
            pathExists(layout.sessionKey(id)) ? std::optional(listed->first) : std::nullopt};
  }

  const SessionFile named = findSession(layout, settings, name);
  std::vector<SessionFacts> logs;
  for (const SessionFile& file : files) {
    const bool belongs = named.from ? file.path == named.path : !file.from && file.id == named.id;
    if (auto facts = belongs ? factsOf(file) : std::nullopt) logs.push_back(std::move(*facts));
  }
  return logs.empty() ? SessionFacts{named} : pooled(std::move(logs)).front();
}

ErasurePlan planErasure(std::vector<SessionFacts> sessions, const LedgerAudit& ledger) {
  std::map<Identifier, std::set<Identifier>> standing;
  for (const auto& [id, log] : ledger.rules.logs) {
    if (log.erasure != Erasure::Finished) standing[log.session].insert(id);
  }
  // A server lists its logs by their random ids.
  std::ranges::stable_sort(sessions, {}, [](const SessionFacts& session) { return session.file.id; });
  ErasurePlan plan;
  for (SessionFacts& session : sessions) {
    PlannedErasure planned{.logs = session.file.from ? std::set<Identifier>() : standing[session.file.id]};
    if (session.log) planned.logs.insert(*session.log);
    for (const auto& [log, records] : session.earlierLogs) planned.logs.insert(log);
    for (const auto& [id, hold] : ledger.holds) {
      if (covers(hold, session)) planned.sparedFor = "hold " + id.text();
    }
    for (const Identifier& log : planned.logs) {
      const auto listed = ledger.rules.logs.find(log);
      if (listed != ledger.rules.logs.end() && listed->second.session != session.file.id)
        planned.sparedFor = "the file holds the log of " + listed->second.session.text();
    }
    planned.session = std::move(session);
    if (!planned.logs.empty()) plan.push_back(std::move(planned));
  }
  return plan;
}

ErasurePlan planPruning(const Settings& settings, const Pruning& asked) {
  const Layout layout(settings.dir);
  const Timestamp allowed{Timestamp::now().ms - settings.retentionMinDays * kDayMs};
  const LedgerAudit ledger = ledgerForErasure(layout);
  std::vector<SessionFacts> old = erasableSessions(layout);
  keepTenant(old, asked.tenant);
  std::erase_if(old, [&](const SessionFacts& session) {
    return !session.log || session.lastSeenAt >= asked.lastActiveBefore;
  });
  ErasurePlan plan = planErasure(std::move(old), ledger);
  for (PlannedErasure& planned : plan) {
    const SessionFacts& session = planned.session;
    if (!planned.taken()) continue;
    if (settings.retentionMinDays > 0 && session.lastSeenAt >= allowed) {
      planned.sparedFor = "retention_min_days is " + std::to_string(settings.retentionMinDays);
    } else if (!asked.includeUndelivered && awaitsDelivery(settings, session)) {
      planned.sparedFor = "undelivered";
    }
  }
  return plan;
}

}  // namespace tacet
