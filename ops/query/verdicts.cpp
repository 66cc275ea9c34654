#include "ops/query/verdicts.h"

#include "ops/query/scope.h"
#include "ops/team/replica_check.h"
#include "ops/team/witness_protocol.h"
#include "store/error.h"
#include "store/machine.h"
#include "store/proof/verify.h"

namespace tacet {

Verdict verdictOn(const Settings& settings) {
  return verdictInScope(Layout(settings.dir), {.witness = configuredWitness(settings)});
}

Verdict verdictOn(const Settings& settings, const SessionFile& file) {
  const Layout layout(settings.dir);
  const auto witness = configuredWitness(settings);
  if (!file.from) return verifySession(layout, {.witness = witness}, file.id);
  const ServerAudit server(layout);
  auto machine = server.state.described(file.from->tenant, file.from->machine);
  if (!machine) machine = Machine::load(layout, file.from->tenant, file.from->machine);
  if (!machine)
    throw Error("the machine of this session is no longer described; run `tacet verify`",
                Error::Failure::Damage);
  ReplicaFindings found = checkReplica(*machine, server, witness);
  std::ranges::copy_if(server.problems, std::back_inserter(found.verdict.problems),
                       [&](const Problem& problem) {
                         return problem.fault == Fault::ServerRestored || problem.machine == machine->id;
                       });
  // The server's ledger says whose the machine is, and what was cosigned. Its length is not a reader's to
  // know.
  for (const Problem& problem : server.ledger.verdict.problems) {
    if (!problem.session)
      found.verdict.problems.push_back(currentScope() == nullptr ? problem : Problem{.fault = problem.fault});
  }
  found.awaitMissing(*machine);
  std::erase_if(found.verdict.problems,
                [&file](const Problem& problem) { return problem.session && problem.session != file.id; });
  return std::move(found.verdict);
}

void requireWitness(Verdict& verdict) {
  if (verdict.ok() && !verdict.witnessedAt) verdict.problems.push_back({.fault = Fault::NotWitnessed});
}

bool onlyAwaitsDelivery(const Verdict& verdict) {
  return !verdict.ok() && std::ranges::count(verdict.problems, Fault::NotArrived, &Problem::fault) ==
                              std::ssize(verdict.problems);
}

void writeVerdict(JsonWriter& out, const Verdict& verdict) {
  out.field("ok", verdict.ok()).field("level", verdict.level()).field("sessions", verdict.sessions);
  out.field("records", verdict.records).field("unsealedRecords", verdict.unsealedRecords);
  out.field("ledgerRecords", verdict.ledgerRecords).field("unrecognisedRecords", verdict.unrecognisedRecords);
  out.field("tornLogs", verdict.tornLogs)
      .field("signer", verdict.signer)
      .field("authenticated", verdict.authenticated);
  out.field("witnessedAt", verdict.witnessedAt).field("unwitnessedRecords", verdict.unwitnessedRecords);
  out.field("checkpointSize", verdict.checkpoint && currentScope() == nullptr
                                  ? std::optional(verdict.checkpoint->tree.size)
                                  : std::nullopt);
  out.key("erasures").objects(verdict.erasures, [&out](const Ledgered<SessionErased>& erased) {
    out.field("sessionId", erased.sessionId).field("at", erased.at).field("actorId", erased.actorId);
    out.field("cause", erased.cause).field("reason", erased.reason);
  });
  out.field("unfinishedErasures", verdict.unfinishedErasures);
  out.key("refusals").objects(verdict.refusals, [&out](const Ledgered<SealRefused>& refused) {
    out.field("sessionId", refused.sessionId).field("at", refused.at).field("cause", refused.cause);
  });
  out.key("signerResets").objects(verdict.resets, [&out](const Ledgered<SignerAdopted>& reset) {
    out.field("at", reset.at).field("actorId", reset.actorId).field("reason", reset.reason);
  });
  out.key("problems").objects(verdict.problems, [&out](const Problem& problem) {
    out.field("sessionId", problem.session).field("seq", problem.seq).field("reason", problem.fault);
    out.field("message", explain(problem.fault)).fieldIfSet("machineId", problem.machine);
  });
  out.field("problemsCutShort", verdict.cutShort());
}

}  // namespace tacet
