#include "ops/team/fleet.h"

#include "config/text.h"
#include "ops/team/arrival.h"
#include "ops/team/witness.h"
#include "ops/text/diagnostics.h"
#include "ops/text/wording.h"
#include "store/digests.h"
#include "store/error.h"

namespace tacet {
namespace {

/// The team's key; else the server's shared one; else the one that most of the tenant's machines share, if
/// any two do.
std::map<Identifier, Identifier> expectedLinkKeys(const std::vector<MachineStatus>& fleet,
                                                  const Settings& settings, const ServerState& state) {
  std::map<Identifier, std::map<Identifier, Count>> uses;
  for (const MachineStatus& one : fleet) {
    if (one.found.linkKeyId && !one.machine.retiredAt && !one.machine.hosted)
      ++uses[one.machine.tenant][*one.found.linkKeyId];
  }
  std::map<Identifier, Identifier> expected;
  for (const auto& [tenant, keys] : uses) {
    const auto most = std::ranges::max_element(keys, {}, [](const auto& key) { return key.second; });
    if (most->second > 1) expected[tenant] = most->first;
    if (!settings.sharedLinkKey.empty()) expected[tenant] = LinkKey(settings.sharedLinkKey).id();
    if (!state.facts().linkKeys.empty()) expected[tenant] = state.facts().linkKeys.back();
  }
  return expected;
}

/// That of its latest session, unless it has been handed one since.
std::optional<Identifier> linkKeyInUse(const MachineStatus& one, const ServerState& state) {
  const ListedKey* key = state.key(one.machine.keyId);
  return key != nullptr && key->linkKey && key->linkKeyAt >= one.found.latestSessionAt ? key->linkKey
                                                                                       : one.found.linkKeyId;
}

void flag(MachineStatus& one, const ServerState& state, const std::map<Identifier, Identifier>& linkKeys,
          const FleetQuestion& question) {
  const auto add = [&one](bool holds, std::string_view name) {
    if (holds && std::ranges::count(one.flags, name) == 0) one.flags.emplace_back(name);
  };
  const Verdict& verdict = one.found.verdict;
  for (const Problem& problem : verdict.problems) {
    const bool named = problem.fault == Fault::MachineRolledBack || problem.fault == Fault::NotAsLedgered;
    add(true, named ? nameOf(problem.fault) : "damaged");
  }
  if (one.machine.retiredAt) return;
  // A key that was tried on a second machine says nothing against this one's history, so that flag passes.
  for (const Incident& incident : one.incidents)
    add(incident.kind != IncidentKind::OtherStore || incident.at >= question.since, nameOf(incident.kind));
  // The server's own clock has gone back since, so nothing shows how long ago that was.
  const bool seenAhead = one.seen && isAhead(*one.seen, Timestamp::now());
  const bool settled = seenAhead || one.seen <= question.busyAfter;
  if (one.machine.ephemeral && !one.machine.hosted) {
    add(settled && (!one.found.missing.empty() || verdict.unsealedRecords > 0 ||
                    one.witnessedSize() < verdict.ledgerRecords),
        "unflushed");
    return;
  }
  add(!one.orders.erasures.empty(), "erasure_pending");
  const auto expected = linkKeys.find(one.machine.tenant);
  add(settled && !one.found.missing.empty(), "missing_ranges");
  add(one.gaps > 0, "gaps");
  add(one.found.hooksDisabled, "hooks_disabled");
  add(!one.machine.hosted && one.found.linkKeyId && expected != linkKeys.end() &&
          linkKeyInUse(one, state) != expected->second,
      "other_link_key");
  add(seenAhead || one.seen < question.silentBefore, "silent");
  add(one.found.stoppedSealing, "unsealed");
  add(one.found.clockIsOff, "clock");
}

/// With those that the ledger has and the folder has lost.
std::vector<Incident> allIncidentsOf(const Machine& machine, const ServerState& state) {
  std::vector<Incident> incidents = incidentsOf(machine);
  const ListedMachine* listed = state.machine(machine.tenant, machine.id);
  if (listed == nullptr) return incidents;
  for (const auto& [what, at] : listed->flags) {
    const auto kind = enumNamed<IncidentKind>(what.kind.text());
    if (kind && std::ranges::count(incidents, *kind, &Incident::kind) == 0)
      incidents.push_back({*kind, what.logId, what.recordSeq, at});
  }
  return incidents;
}

std::set<Fault> faultsOfTheServer(const ServerAudit& audit) {
  std::set<Fault> faults;
  for (const Problem& problem : audit.ledger.verdict.problems) faults.insert(problem.fault);
  for (const Problem& problem : audit.problems) {
    if (!problem.machine) faults.insert(problem.fault);
  }
  if (witnessKeyIsLost(audit.state.layout())) faults.insert(Fault::WitnessKeyLost);
  if (signingKeyIsLost(audit.state.layout(), audit.ledger)) faults.insert(Fault::SigningKeyLost);
  return faults;
}

std::vector<RosterRow> withoutMachine(std::vector<RosterRow> people,
                                      const std::vector<MachineStatus>& fleet) {
  std::map<Identifier, std::set<Identifier>> equipped;
  for (const MachineStatus& one : fleet) {
    if (one.machine.actor && !one.machine.retiredAt) equipped[one.machine.tenant].insert(*one.machine.actor);
  }
  std::erase_if(people, [&](const RosterRow& row) {
    return std::ranges::any_of(row.tenants,
                               [&](const Identifier& tenant) { return row.isAmong(equipped[tenant]); });
  });
  return people;
}

void writeMachine(JsonWriter& out, const MachineStatus& one) {
  const Machine& machine = one.machine;
  out.field("machineId", machine.id)
      .field("tenantId", machine.tenant)
      .field("actorId", machine.actor)
      .field("keyId", machine.keyId);
  out.field("ephemeral", machine.ephemeral)
      .field("retiredAt", machine.retiredAt)
      .field("lastSeenAt", one.seen);
  out.field("sessions", one.found.verdict.sessions).field("records", one.found.verdict.records);
  out.field("ledgerRecords", one.found.verdict.ledgerRecords).field("witnessedSize", one.witnessedSize());
  out.key("missingRanges").objects(one.found.missing, [&out](const MissingRange& missing) {
    out.field("sessionId", missing.session)
        .field("first", missing.range.first)
        .field("last", missing.range.last);
  });
  out.key("conflicts").objects(one.incidents, [&out](const Incident& incident) {
    out.field("kind", incident.kind)
        .field("logId", incident.log)
        .field("seq", incident.seq)
        .field("at", incident.at);
  });
  out.field("gaps", one.gaps)
      .field("hooksDisabled", one.found.hooksDisabled)
      .field("linkKeyId", one.found.linkKeyId);
  out.field("erasureRequests", one.found.erasureRequests).field("flags", one.flags);
  out.field("askedForOrdersAt", one.orders.askedAt).field("pendingHolds", one.orders.holds);
  out.key("pendingErasures").objects(one.orders.erasures, [&out](const OpenOrders::Erasure& erasure) {
    out.field("sessionId", erasure.session).field("state", erasure.state).field("holdId", erasure.hold);
  });
}

}  // namespace

FleetQuestion FleetQuestion::usual(Timestamp now) {
  return {
      .since = {now.ms - 7 * kDayMs}, .silentBefore = {now.ms - 3 * kDayMs}, .busyAfter = {now.ms + kDayMs}};
}

bool Fleet::ok() const {
  return unusedKeys.empty() && serverFaults.empty() && peopleWithoutMachine.empty() &&
         std::ranges::all_of(machines, [](const MachineStatus& one) { return one.flags.empty(); });
}

void Fleet::writeMembers(JsonWriter& out) const {
  out.field("ok", ok()).key("machines").objects(machines, std::bind_front(writeMachine, std::ref(out)));
  out.key("unusedKeys").objects(unusedKeys, [&out](const IngestKey& key) { key.writeMembers(out); });
  out.field("serverFlags", serverFaults);
  out.key("peopleWithoutMachine").objects(peopleWithoutMachine, [&out](const RosterRow& row) {
    out.field("email", row.email)
        .field("name", row.name)
        .field("team", row.team)
        .field("tenantIds", row.tenants);
  });
}

bool isRetiredByUnknown(const ServerState& state, const Machine& machine) {
  const ListedMachine* listed = state.machine(machine.tenant, machine.id);
  return listed != nullptr && listed->lastRetirement &&
         listed->lastRetirement->act.actorId.text() == "unknown";
}

Fleet inspectFleet(const Settings& server, const FleetQuestion& question) {
  const Layout layout(server.dir);
  const ServerAudit audit(layout);
  const IngestKeys keys(layout);
  const auto asked = [&question](const auto& it) {
    return (!question.readable || question.readable(it.tenant, it.actor)) &&
           (!question.tenant || it.tenant.text() == trimmed(*question.tenant)) &&
           (!question.actors || (it.actor && question.actors->contains(*it.actor)));
  };
  std::vector<IngestKey> unused = keys.all(audit.state);
  std::erase_if(unused, [&](const IngestKey& key) { return !asked(key); });
  if ((question.tenant || question.actors) && unused.empty() && question.people.empty())
    throw Error("no key matches; `tacet serve key list` lists them");

  std::vector<MachineStatus> fleet;
  std::set<Identifier> usedKeys;
  ProgressLine progress;
  for (const Machine& machine : audit.state.machinesWithFolders()) {
    if (!asked(machine)) continue;
    progress.show("Read " + counted(std::ssize(fleet), "machine"));
    MachineStatus& one =
        fleet.emplace_back(MachineStatus{machine, checkReplica(machine, audit, {}, question.since),
                                         allIncidentsOf(machine, audit.state), lastSeen(machine)});
    std::ranges::copy_if(audit.problems, std::back_inserter(one.found.verdict.problems),
                         [&machine](const Problem& problem) { return problem.machine == machine.id; });
    one.gaps = std::ranges::count_if(one.found.gaps, [&](Timestamp at) { return at >= question.since; });
    one.orders = openOrdersOf(machine, audit.state.facts().orders, one.witnessedSize());
    usedKeys.insert(machine.keyId);
  }
  const auto linkKeys = expectedLinkKeys(fleet, server, audit.state);
  for (MachineStatus& one : fleet) {
    flag(one, audit.state, linkKeys, question);
    if (audit.state.awaitsConfirmationOf(one.machine)) one.flags.emplace_back("unconfirmed");
    if (isRetiredByUnknown(audit.state, one.machine)) one.flags.emplace_back("retired_by_unknown");
  }
  for (const Machine& machine : missingMachines(audit.state)) {
    if (!asked(machine)) continue;
    fleet.push_back({.machine = machine, .flags = {"missing_machine"}});
    usedKeys.insert(machine.keyId);
  }
  std::erase_if(unused, [&](const IngestKey& key) {
    return key.revokedAt || key.createdAt > question.busyAfter || usedKeys.contains(key.id) ||
           keys.machineOf(key, audit.state);
  });
  std::vector<RosterRow> absent = withoutMachine(question.people, fleet);
  return {std::move(fleet), std::move(unused), faultsOfTheServer(audit), std::move(absent)};
}

}  // namespace tacet
