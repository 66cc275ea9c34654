#include "ops/query/report_scope.h"

#include <utility>

#include "ops/query/scope.h"
#include "ops/team/ingest_keys.h"
#include "ops/team/replica.h"

namespace tacet {
namespace {

std::optional<Identifier> machineIdOf(const std::optional<Provenance>& from) {
  return from ? std::optional(from->machine) : std::nullopt;
}

/// Whom and what a ledger record names.
struct Named {
  std::optional<Identifier> actor;
  std::optional<Identifier> session;
  std::optional<Identifier> machine;

  explicit Named(const Body& record) {
    std::visit(
        [this](const auto& body) {
          if constexpr (requires { body.actorId; }) actor = body.actorId;
          if constexpr (requires { body.sessionId; }) session = body.sessionId;
          if constexpr (requires { body.machineId; }) machine = body.machineId;
        },
        record);
  }
};

}  // namespace

ReportScope::ReportScope(Index& index, Filter filter)
    : layout_(index.layout()),
      filter_(std::move(filter)),
      sessions_(index.sessions(filter_)),
      machines_(machinesInScope(layout_)) {
  for (const ListedSession& any : index.sessions())
    chosen_[{any.file.id, machineIdOf(any.file.from)}] = false;
  people_ = filter_.actors.value_or(std::set<Identifier>());
  if (filter_.tenant) tenants_.insert(*filter_.tenant);
  for (auto& [file, summary] : sessions_) {
    chosen_[{file.id, machineIdOf(file.from)}] = true;
    sessionIds_.insert(file.id);
    summary.actorId = nameFor(summary.actorId);
    people_.insert(summary.actorId);
    if (!file.from) continue;
    active_.emplace(file.from->tenant, file.from->machine);
    tenants_.insert(file.from->tenant);
  }
  for (const Machine& machine : machines_) {
    for (const Identifier& log : erasedLogs(machine)) erasedFrom_.emplace(log, machine.provenance());
    if (!filter_.choosesSessions() || fitOf(machine.provenance()) != Fit::Inside) continue;
    tenants_.insert(machine.tenant);
    if (machine.actor) people_.insert(*machine.actor);
  }
}

Identifier ReportScope::nameFor(const Identifier& actor) const {
  return !filter_.actors || filter_.actors->contains(actor) ? actor : Identifier::of("someone_else");
}

ReportScope::Fit ReportScope::fitOf(const Source& from) const {
  if (!filter_.choosesSessions()) return Fit::Inside;
  if (!from) return Fit::Unknown;
  if ((filter_.tenant && from->tenant != filter_.tenant) ||
      (filter_.actors && from->actor && !filter_.actors->contains(*from->actor)) ||
      (filter_.log && !active_.contains({from->tenant, from->machine}))) {
    return Fit::Outside;
  }
  const bool bySessions = filter_.log || filter_.runtime || filter_.repositories || filter_.words;
  return bySessions || (filter_.actors && !from->actor) ? Fit::Unknown : Fit::Inside;
}

ReportScope::Fit ReportScope::fitOfSession(const Identifier& session, const Source& from) const {
  const auto here = chosen_.find({session, machineIdOf(from)});
  if (here != chosen_.end() && here->second) return Fit::Inside;
  return filter_.log ? Fit::Outside : fitOf(from);
}

bool ReportScope::involves(const Provenance& machine) const {
  return fitOf(machine) == Fit::Inside || active_.contains({machine.tenant, machine.machine});
}

ReportScope::Source ReportScope::sourceOf(const Identifier& machine) const {
  const auto found = std::ranges::find(machines_, machine, &Machine::id);
  return found == machines_.end() ? std::nullopt : Source(found->provenance());
}

std::vector<Machine> ReportScope::machines() const {
  const auto inPeriod = [this](const Incident& incident) {
    return incident.at >= filter_.since && (!filter_.until || incident.at < filter_.until);
  };
  std::vector<Machine> found = machines_;
  std::erase_if(found, [&](const Machine& machine) {
    if (active_.contains({machine.tenant, machine.id})) return false;
    if (fitOf(machine.provenance()) != Fit::Inside) return true;
    return (filter_.since || filter_.until) && std::ranges::none_of(incidentsOf(machine), inPeriod);
  });
  return found;
}

bool ReportScope::concerns(const HoldPlaced& hold, const Source& from) const {
  if (from && !active_.contains({from->tenant, from->machine}) &&
      !(filter_.choosesSessions() && involves(*from))) {
    return false;
  }
  if (hold.sessionId) return sessionIds_.contains(*hold.sessionId);
  return !hold.subjectId || people_.contains(*hold.subjectId);
}

bool ReportScope::concerns(const ServerOperated& act) const {
  if (!tenants_.contains(act.tenantId)) return false;
  if (act.machineId) {
    const Source machine = sourceOf(*act.machineId);
    return involves(machine.value_or(Provenance{act.tenantId, *act.machineId}));
  }
  if (!act.keyId) return true;
  const auto key = IngestKeys(layout_).key(*act.keyId);
  return fitOf(Provenance{act.tenantId, {}, key ? key->actor : std::nullopt}) == Fit::Inside;
}

ReportScope::Fit ReportScope::fitOf(const HistoryEntry& entry, const std::set<Identifier>& holds) const {
  const auto insideIf = [](bool inside) { return inside ? Fit::Inside : Fit::Outside; };
  const Record& record = entry.record;
  const auto* hold = record.as<HoldPlaced>();
  if (hold != nullptr && entry.bearing == Bearing::StillStood) return insideIf(concerns(*hold, entry.from));
  if (!filter_.choosesSessions()) return Fit::Inside;

  if (hold != nullptr) return insideIf(concerns(*hold, entry.from));
  if (const auto* released = record.as<HoldReleased>()) return insideIf(holds.contains(released->holdId));
  if (const auto* act = record.as<ServerOperated>()) return insideIf(concerns(*act));
  const Named named(record.body);
  Source from = named.machine ? sourceOf(*named.machine) : entry.from;
  if (const auto* erased = record.as<SessionErased>(); erased != nullptr && !from) {
    if (const auto held = erasedFrom_.find(erased->logId); held != erasedFrom_.end()) from = held->second;
  }
  if (named.session) return fitOfSession(*named.session, from);
  return insideIf(from ? involves(*from) : !named.machine);
}

ReportScope::Acts ReportScope::acts() const {
  Acts acts{LedgerHistory(layout_, filter_,
                          [this](const Provenance& from) { return fitOf(from) != Fit::Outside; })};
  std::set<Identifier> holds;
  for (HistoryEntry& entry : std::exchange(acts.history.entries, {})) {
    const Record& record = entry.record;
    const Fit fit = fitOf(entry, holds);
    if (fit == Fit::Outside) continue;
    if (fit == Fit::Unknown || entry.bearing == Bearing::Undated) {
      // What a machine erased for itself is still on the server.
      if (record.as<SessionErased>() != nullptr && !entry.from) ++acts.unplacedErasures;
      continue;
    }
    const auto* hold = record.as<HoldPlaced>();
    if (hold != nullptr) holds.insert(hold->holdId);
    if (filter_.choosesSessions()) {
      const Named named(record.body);
      const auto actor = entry.from && entry.from->actor ? entry.from->actor : named.actor;
      entry.actorWithheld = actor && !people_.contains(*actor);
      // The reason for an act on everyone may be about someone else.
      entry.reasonWithheld |= !named.session && !named.machine && (hold == nullptr || !hold->subjectId);
    }
    acts.history.entries.push_back(std::move(entry));
  }
  return acts;
}

Verdict ReportScope::narrowed(Verdict verdict) const {
  std::erase_if(verdict.problems, [this](const Problem& problem) {
    const Source from = problem.machine ? sourceOf(*problem.machine) : std::nullopt;
    if (problem.machine && !from) return filter_.choosesSessions();
    if (!problem.session) return from && !involves(*from);
    const auto here = chosen_.find({*problem.session, problem.machine});
    // A log that is gone cannot show when it ran.
    return here != chosen_.end() ? !here->second : fitOfSession(*problem.session, from) != Fit::Inside;
  });
  return verdict;
}

}  // namespace tacet
