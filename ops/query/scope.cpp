#include "ops/query/scope.h"

#include <algorithm>
#include <utility>

#include "ops/team/replica.h"
#include "ops/team/replica_check.h"

namespace tacet {
namespace {

thread_local const Scope* scopeOfThread = nullptr;

bool isOutsideScope(const Machine& machine) {
  return !isInScope(machine.provenance());
}

std::set<Identifier> logsErasedInScope(const Layout& server) {
  std::set<Identifier> logs;
  for (const Machine& machine : machinesInScope(server)) {
    for (const Identifier& log : erasedLogs(machine)) logs.insert(log);
  }
  return logs;
}

}  // namespace

Scope Scope::ofKey(const IngestKey& key, const Roster& roster) {
  if (!key.actor && !key.team) return {key.tenant};
  std::set<Identifier> named(key.otherSpellings.begin(), key.otherSpellings.end());
  if (key.actor) named.insert(*key.actor);
  std::set<Identifier> actors = named;
  for (const RosterRow* row : roster.withErased()) {
    const bool chosen =
        key.team ? !row->team.empty() && key.digestOfTeam(row->team) == key.team : row->isAmong(named);
    if (chosen && row->tenants.contains(key.tenant))
      actors.insert(row->actorIds.begin(), row->actorIds.end());
  }
  return {key.tenant, std::move(actors)};
}

bool Scope::includes(const Identifier& itsTenant, const std::optional<Identifier>& itsActor) const {
  return itsTenant == tenant && (!actors || (itsActor && actors->contains(*itsActor)));
}

ScopedReading::ScopedReading(Scope scope)
    : scope_(std::move(scope)), outer_(std::exchange(scopeOfThread, &scope_)) {}

ScopedReading::~ScopedReading() {
  scopeOfThread = outer_;
}

const Scope* currentScope() {
  return scopeOfThread;
}

bool isInScope(const std::optional<Provenance>& from) {
  return scopeOfThread == nullptr || (from && scopeOfThread->includes(from->tenant, from->actor));
}

std::vector<Machine> machinesInScope(const Layout& layout) {
  std::vector<Machine> machines = listMachines(layout);
  std::erase_if(machines, isOutsideScope);
  return machines;
}

std::vector<SessionFile> sessionsInScope(const Layout& layout) {
  std::vector<SessionFile> files = isInScope({}) ? layout.listSessions() : std::vector<SessionFile>();
  for (const Machine& machine : machinesInScope(layout))
    std::ranges::move(machine.sessions(), std::back_inserter(files));
  return files;
}

std::vector<IngestKey> ingestKeysInScope(const Layout& layout) {
  std::vector<IngestKey> keys = IngestKeys(layout).all();
  std::erase_if(keys, [](const IngestKey& key) { return !isInScope(Provenance{key.tenant, {}, key.actor}); });
  return keys;
}

Roster rosterInScope(const Layout& layout, const std::vector<LinkKey>& keys) {
  Roster roster = Roster::load(layout, keys);
  const Scope* scope = currentScope();
  if (scope == nullptr) return roster;
  return roster.ofTenant(scope->tenant).keeping([scope](const RosterRow& row) {
    return !scope->actors || row.isAmong(*scope->actors);
  });
}

Fleet fleetInScope(const Settings& settings, FleetQuestion question) {
  if (const Scope* scope = currentScope()) question.readable = std::bind_front(&Scope::includes, scope);
  return inspectFleet(settings, question);
}

Verdict verdictInScope(const Layout& layout, const Trust& trust) {
  if (currentScope() == nullptr) return verifyWithMachines(layout, trust, Decoding::Unsealed);
  Verdict own = verifyStore(layout, trust, Decoding::Unsealed);
  Verdict verdict{.checkpoint = own.checkpoint, .signer = own.signer, .authenticated = own.authenticated};
  // Its size counts what every tenant has done.
  if (verdict.checkpoint) verdict.checkpoint->tree.size = 0;
  verdict.resets = std::move(own.resets);
  const std::set<Identifier> erased = logsErasedInScope(layout);
  std::ranges::copy_if(own.erasures, std::back_inserter(verdict.erasures),
                       [&erased](const SessionErased& erasure) { return erased.contains(erasure.logId); });
  for (const Problem& problem : own.problems) {
    if (!problem.session && std::ranges::count(verdict.problems, problem.fault, &Problem::fault) == 0)
      verdict.problems.push_back({.fault = problem.fault});
  }
  verifyMachines(
      layout, trust, [](const Machine& machine) { return !isOutsideScope(machine); }, verdict);
  return verdict;
}

ActsInScope::ActsInScope(const Layout& server) {
  if (scope_ == nullptr) return;
  people_ = scope_->actors.value_or(std::set<Identifier>());
  erasedLogs_ = logsErasedInScope(server);
  for (const SessionFile& file : sessionsInScope(server)) sessions_.insert(file.id);
  for (const IngestKey& key : ingestKeysInScope(server)) {
    keys_.insert(key.id);
    if (key.actor) people_.insert(*key.actor);
  }
  std::vector<Machine> machines = missingMachines(server);
  std::ranges::move(listMachines(server), std::back_inserter(machines));
  std::erase_if(machines, isOutsideScope);
  for (const Machine& machine : machines) machines_.insert(machine.id);
}

bool ActsInScope::concern(const Record& record) {
  if (scope_ == nullptr) return true;
  const auto isOurs = [this](const std::optional<Identifier>& machine) {
    return machine && machines_.contains(*machine);
  };
  if (const auto* hold = record.as<HoldPlaced>()) {
    const bool ours = hold->sessionId ? sessions_.contains(*hold->sessionId)
                                      : !hold->subjectId || people_.contains(*hold->subjectId);
    if (ours) holds_.insert(hold->holdId);
    return ours;
  }
  if (const auto* released = record.as<HoldReleased>()) return holds_.contains(released->holdId);
  if (const auto* erased = record.as<SessionErased>()) return erasedLogs_.contains(erased->logId);
  if (const auto* finished = record.as<ErasureFinished>()) return erasedLogs_.contains(finished->logId);
  if (const auto* order = record.as<ErasureOrdered>()) return isOurs(order->machineId);
  if (const auto* closed = record.as<DoubtClosed>()) return isOurs(closed->machineId);
  if (const auto* review = record.as<FindingReviewed>()) return isOurs(review->machineId);
  if (const auto* act = record.as<ServerOperated>())
    return act->tenantId == scope_->tenant && (!act->keyId || keys_.contains(*act->keyId));
  return record.as<SignerAdopted>() != nullptr || record.as<SignerRotated>() != nullptr ||
         record.as<RestoreAcknowledged>() != nullptr;
}

bool ActsInScope::withholdsReasonOf(const Record& record) {
  if (currentScope() == nullptr) return false;
  if (const auto* hold = record.as<HoldPlaced>()) return !hold->sessionId && !hold->subjectId;
  if (const auto* act = record.as<ServerOperated>()) return !act->keyId;
  return record.as<HoldReleased>() != nullptr || record.as<RestoreAcknowledged>() != nullptr;
}

}  // namespace tacet
