#include "ops/custody/erase/plan.h"

#include <algorithm>

#include "config/text.h"
#include "ops/custody/erase/address_holds.h"
#include "ops/query/ledger_clock.h"
#include "ops/query/session_lookup.h"
#include "ops/team/arrival.h"
#include "ops/team/orders.h"
#include "ops/team/replica.h"
#include "ops/text/errors.h"
#include "ops/text/wording.h"
#include "spool/purge.h"
#include "store/error.h"
#include "store/machine.h"

namespace tacet {
namespace {

/// By then someone will have noticed a wrong clock.
constexpr std::int64_t kLeapDoubtedMs = 30 * kDayMs;

bool covers(const HoldPlaced& hold, const SessionFacts& session) {
  if (hold.sessionId) return hold.sessionId == session.file.id;
  // A log too damaged to name its person may be anyone's.
  return !hold.subjectId || session.actors.empty() || session.actors.contains(*hold.subjectId);
}

Timestamp retainedFrom(const SessionFacts& session, const ClockHistory& clock, Timestamp now) {
  std::optional<Timestamp> observed;
  if (session.file.from) {
    observed = arrivalOf(session.file.path).value_or(now);
  } else if (const auto redated = clock.redated.find(session.file.id); redated != clock.redated.end()) {
    observed = redated->second;
  }
  if (!observed) return session.lastSeenAt;
  // The later of the two, since the server's clock may be the one that was behind.
  return isAhead(session.lastSeenAt, now) ? *observed : std::max(*observed, session.lastSeenAt);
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

/// The logs that a machine's ledger lists under `SESSION` or `SESSION@MACHINE`, and that the server neither
/// holds nor has erased.
std::optional<SessionFacts> absentFromServer(const Layout& server, std::string_view name) {
  const std::string_view id = takeUntil(name, '@');
  std::optional<SessionFacts> found;
  for (const Machine& machine : listMachines(server)) {
    if (!machine.id.text().starts_with(name) && machine.name() != name) continue;
    const LedgerAudit ledger = auditLedger(machine.layout);
    std::optional<SessionFacts> own;
    for (const auto& [log, state] : ledger.rules.logs) {
      if (state.session.text() != id || erasedHere(machine, log)) continue;
      const std::string path = replicaLogPath(machine.layout, log, state.session);
      if (pathExists(path)) return std::nullopt;
      if (!own)
        own = SessionFacts{.file = {state.session, path, machine.provenance()}, .tenant = machine.tenant};
      own->earlierLogs[log] = 0;
      if (machine.actor) own->actors = {*machine.actor};
    }
    if (own && found) throw usageError("several machines list that session; give it as SESSION@MACHINE");
    if (own) found = std::move(own);
  }
  return found;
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

  SessionFile named;
  try {
    named = findLog(layout, settings, name);
  } catch (const Error&) {
    if (auto absent = absentFromServer(layout, name)) return std::move(*absent);
    throw;
  }
  std::vector<SessionFacts> logs;
  for (const SessionFile& file : files) {
    const bool belongs = named.from ? file.path == named.path : !file.from && file.id == named.id;
    if (auto facts = belongs ? factsOf(file) : std::nullopt) logs.push_back(std::move(*facts));
  }
  return logs.empty() ? SessionFacts{named} : pooled(std::move(logs)).front();
}

std::map<Identifier, Identifier> orderedErasures(const LedgerAudit& ledger) {
  std::map<Identifier, Identifier> ordered;
  for (const auto& [id, log] : ledger.rules.logs) {
    if (log.erasure == Erasure::Begun) ordered[id] = log.session;
  }
  return ordered;
}

std::set<Identifier> beyondHolding(const Layout& layout, std::span<const HoldPlaced> holds) {
  std::set<Identifier> sessions;
  const auto ordered = orderedErasures(auditLedger(layout));
  if (ordered.empty()) return sessions;
  for (const SessionFacts& session : factsOfAll(layout)) {
    const auto holdsIt = [&session](const HoldPlaced& hold) { return covers(hold, session); };
    if (session.log && ordered.contains(*session.log) && std::ranges::any_of(holds, holdsIt))
      sessions.insert(session.file.id);
  }
  return sessions;
}

ErasurePlan planErasure(const Layout& layout, std::vector<SessionFacts> sessions, const LedgerAudit& ledger) {
  const AddressHolds addresses(layout, ledger);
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
    planned.hold = addresses.mayCover(session.actors);
    if (planned.hold)
      planned.sparedFor =
          "hold " + planned.hold->text() + ", whose address cannot be ruled out under its link key";
    for (const auto& [id, hold] : ledger.holds) {
      if (!covers(hold, session)) continue;
      planned.hold = id;
      planned.sparedFor = "hold " + id.text() + (hold.serverId ? " of the team's server" : "");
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

ErasurePlan planOnMachinesAlone(const Layout& server, const LedgerAudit& ledger,
                                const std::function<bool(const SessionFile&)>& wanted) {
  const ServerState state(server, ServerState::Reading::Whole);
  std::vector<SessionFacts> sessions;
  for (const Machine& machine : state.machinesWithFolders()) {
    std::vector<Identifier> logs = machine.hosted ? std::vector<Identifier>() : erasedLogs(machine);
    for (const ErasureOrdered& order : erasuresFor(machine, state.facts().orders))
      std::erase(logs, order.logId);
    if (logs.empty()) continue;
    const OrderEvidence shown(machine.layout);
    for (const Identifier& log : logs) {
      const auto listed = ledger.rules.logs.find(log);
      if (listed == ledger.rules.logs.end() || shown.erased.contains(log)) continue;
      const Identifier& id = listed->second.session;
      SessionFacts session{.file = {id, replicaLogPath(machine.layout, log, id), machine.provenance()},
                           .log = log};
      if (machine.actor) session.actors = {*machine.actor};
      // A copy that a backup has brought back is erased like any other.
      if (wanted(session.file) && !pathExists(session.file.path)) sessions.push_back(std::move(session));
    }
  }
  ErasurePlan plan = planErasure(server, std::move(sessions), ledger);
  for (PlannedErasure& planned : plan) planned.onlyOnMachine = true;
  return plan;
}

ErasurePlan planPruning(const Settings& settings, const Pruning& asked) {
  const Layout layout(settings.dir);
  const Timestamp now = Timestamp::now();
  const ClockHistory clock = clockHistoryOf(layout);
  const bool leapt = !asked.trustClock && clock.leap && now.ms - clock.leap->to.ms < kLeapDoubtedMs;
  const Timestamp allowed{now.ms - settings.retentionMinDays * kDayMs};
  const Timestamp cutoff = std::min(asked.lastActiveBefore, allowed);
  const auto agedByLeap = [&](Timestamp from) {
    const std::int64_t step = clock.leap->to.ms - clock.leap->from.ms;
    // A shorter one is more often a long absence, so it is doubted only to keep `retention_min_days`.
    if (step < kClockJumpMs && settings.retentionMinDays == 0) return false;
    const Timestamp withoutLeap{(step < kClockJumpMs ? allowed : cutoff).ms - step};
    return from >= withoutLeap && isAhead(clock.leap->to, from);
  };
  const LedgerAudit ledger = ledgerForErasure(layout);
  std::vector<SessionFacts> old = erasableSessions(layout);
  keepTenant(old, asked.tenant);
  std::erase_if(old, [&](const SessionFacts& session) {
    return !session.log || retainedFrom(session, clock, now) >= asked.lastActiveBefore;
  });
  ErasurePlan plan = planErasure(layout, std::move(old), ledger);
  for (PlannedErasure& planned : plan) {
    const SessionFacts& session = planned.session;
    if (!planned.taken()) continue;
    const Timestamp from = retainedFrom(session, clock, now);
    if (leapt && from < cutoff && agedByLeap(from)) {
      planned.sparedFor = "the clock leapt from " + formatTime(clock.leap->from) + " to " +
                          formatTime(clock.leap->to) + "; if it is right, give --trust-clock";
    } else if (settings.retentionMinDays > 0 && from >= allowed) {
      planned.sparedFor = "retention_min_days is " + std::to_string(settings.retentionMinDays);
    } else if (!asked.includeUndelivered && awaitsDelivery(settings, session)) {
      planned.sparedFor = "undelivered";
    } else if (!asked.includeUndelivered && asked.holdsUnknown) {
      planned.sparedFor = "the team's server may have a hold on it";
    }
  }
  return plan;
}

}  // namespace tacet
