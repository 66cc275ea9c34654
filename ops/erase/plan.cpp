#include "ops/erase/plan.h"

#include <algorithm>

#include "ops/query/catalog.h"
#include "store/error.h"
#include "store/machine.h"

namespace tacet {
namespace {

bool covers(const HoldPlaced& hold, const SessionFacts& session) {
  if (hold.sessionId) return hold.sessionId == session.file.id;
  // A log too damaged to name its person may be anyone's.
  return !hold.subjectId || session.actors.empty() || session.actors.contains(*hold.subjectId);
}

}  // namespace

LedgerAudit ledgerForErasure(const Layout& layout) {
  LedgerAudit ledger = auditLedger(layout);
  if (!ledger.verdict.ok() && !ledger.verdict.checkpoint) {
    throw Error("the ledger cannot be trusted to show every hold: " +
                std::string(explain(ledger.verdict.problems.back().fault)) + ". " +
                std::string(remedyFor(Refusal::LedgerRewritten)));
  }
  return ledger;
}

SessionFacts findErasable(const Layout& layout, const Settings& settings, const LedgerAudit& ledger,
                          const std::string& name) {
  const auto named = [&name](const auto& entry) { return entry.second.session.text() == name; };
  SessionFile file;
  if (std::ranges::any_of(ledger.rules.logs, named) &&
      std::ranges::count(listAllSessions(layout), Identifier::of(name), &SessionFile::id) == 0) {
    file = {Identifier::of(name), layout.sessionLog(Identifier::of(name))};
  } else {
    file = findSession(layout, settings, name);
  }
  return factsOf(file).value_or(SessionFacts{file});
}

std::vector<Planned> planErasure(std::vector<SessionFacts> sessions, const LedgerAudit& ledger) {
  std::map<Identifier, std::set<Identifier>> standing;
  for (const auto& [id, log] : ledger.rules.logs) {
    if (log.erasure != Erasure::Finished) standing[log.session].insert(id);
  }
  std::vector<Planned> plan;
  for (SessionFacts& session : sessions) {
    Planned planned{.logs = session.file.from ? std::set<Identifier>() : standing[session.file.id]};
    if (session.log) planned.logs.insert(*session.log);
    for (const auto& [id, hold] : ledger.holds) {
      if (covers(hold, session)) planned.sparedFor = "hold " + id.text();
    }
    const auto listed = session.log ? ledger.rules.logs.find(*session.log) : ledger.rules.logs.end();
    if (listed != ledger.rules.logs.end() && listed->second.session != session.file.id) {
      planned.sparedFor = "the file holds the log of " + listed->second.session.text();
    }
    planned.session = std::move(session);
    if (!planned.logs.empty()) plan.push_back(std::move(planned));
  }
  return plan;
}

}  // namespace tacet
