#include "ops/team/fleet.h"

#include "config/joining.h"
#include "config/text.h"
#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/terminal.h"
#include "ops/custody/server_acts.h"
#include "ops/query/filter.h"
#include "ops/query/people.h"
#include "ops/query/scope.h"
#include "ops/query/selection.h"
#include "ops/team/ingest_keys.h"
#include "ops/team/replica_check.h"
#include "ops/text/diagnostics.h"
#include "store/error.h"

namespace tacet {
namespace {

void printOpenOrders(const MachineStatus& one) {
  const OpenOrders& open = one.orders;
  for (const auto& [session, state, hold] : open.erasures) {
    printLine(
        "Not yet erased on its machine: " + session.text() + "@" + one.machine.id.text() + ", as " +
            (one.machine.retiredAt ? "the machine is retired, and takes no orders"
                                   : std::string(explain(state)) + (hold ? " (" + hold->text() + ")" : "")) +
            ".",
        Tone::Caution);
  }
  if (one.machine.retiredAt || one.machine.ephemeral) return;
  for (const Identifier& hold : open.holds) {
    printLine("Hold " + hold.text() + " is not yet on machine " + one.machine.id.text() + ", as " +
                  std::string(explain(open.askedAt ? OrderState::Waiting : OrderState::NeverAsked)) + ".",
              Tone::Caution);
  }
}

void print(const std::vector<MachineStatus>& fleet, const std::vector<IngestKey>& unused,
           const People& people) {
  Table table({"MACHINE", "TENANT", "PERSON", "LAST SEEN (UTC)", "SESSIONS", "WITNESSED", "STATE"});
  for (const MachineStatus& one : fleet) {
    const std::string flags = joined(one.flags);
    const Machine& machine = one.machine;
    const char* retired = one.found.missing.empty() ? "retired" : "retired, with missing ranges";
    table.add({machine.id.text(), machine.tenant.text(),
               machine.actor ? people.label(*machine.actor, machine.tenant) : "n/a",
               one.seen ? formatTime(*one.seen) : "n/a", one.found.verdict.sessions,
               machine.hosted ? "n/a"
                              : std::to_string(one.witnessedSize()) + " of " +
                                    std::to_string(one.found.verdict.ledgerRecords),
               !flags.empty()      ? Cell(flags, Tone::Bad)
               : machine.retiredAt ? Cell(retired, Tone::Faint)
                                   : Cell("ok", Tone::Good)});
  }
  fleet.empty() ? printLine("No machine has delivered to this folder.") : table.print();
  for (const IngestKey& key : unused) {
    printLine("Key " + key.id.text() + " of " + key.tenant.text() +
                  (key.actor ? ", " + people.label(*key.actor, key.tenant) + "," : "") +
                  " has never been used.",
              Tone::Bad);
  }
  std::ranges::for_each(fleet, printOpenOrders);
  for (const MachineStatus& one : fleet) {
    for (const Identifier& session : one.found.erasureRequests) {
      printLine("Erased on its machine, and still kept here: " + session.text() + "@" + one.machine.id.text(),
                Tone::Caution);
    }
  }
  if (std::ranges::any_of(fleet, [](const MachineStatus& one) { return !one.found.erasureRequests.empty(); }))
    printLine("`tacet erase --session SESSION@MACHINE --reason TEXT` erases this server's copy.");
}

int listFleet(const Invocation& call) {
  const FleetQuestion usual = FleetQuestion::usual(Timestamp::now());
  const Filter party = partyFrom(call, call.settings());
  FleetQuestion question{.tenant = party.tenant ? std::optional(party.tenant->text()) : std::nullopt,
                         .actors = party.actors,
                         .since = call.moment("--since").value_or(usual.since),
                         .silentBefore = call.moment("--silence").value_or(usual.silentBefore),
                         .busyAfter = call.moment("--grace").value_or(usual.busyAfter)};
  const Layout layout = usedStore(call.settings());
  std::ranges::copy_if(call.people().roster().rows(), std::back_inserter(question.people),
                       [&](const RosterRow& row) {
                         return row.mayBeOf(party.tenant) && (!party.actors || row.isAmong(*party.actors));
                       });
  const Fleet fleet = fleetInScope(call.settings(), question);
  if (call.json()) {
    printJsonObject([&](JsonWriter& out) { fleet.writeMembers(out); });
  } else {
    print(fleet.machines, fleet.unusedKeys, call.people());
    for (const RosterRow& row : fleet.peopleWithoutMachine)
      printLine((row.name.empty() ? row.email : row.name + " <" + row.email + ">") +
                    " is on the roster and has no machine.",
                Tone::Bad);
    for (const Fault fault : fleet.serverFaults)
      printLine("This server, " + std::string(nameOf(fault)) + ": " + std::string(explain(fault)) + ".",
                Tone::Bad);
  }
  if (!fleet.peopleWithoutMachine.empty() && namesPeopleUnderOtherKeys(layout, call.settings()))
    printError(
        "some keys name people under another link key, so those people may have machines; set "
        "TACET_LINK_KEY_FILE");
  return call.has("--check") && !fleet.ok() ? 1 : 0;
}

int retire(const Invocation& call) {
  const auto reason = call.reason("--reason");
  const Layout layout = existingStore(call.settings());
  const std::string name(trimmed(*call.value("MACHINE")));
  std::vector<Machine> named = listMachines(layout);
  std::ranges::move(missingMachines(layout), std::back_inserter(named));
  std::erase_if(named, [&name](const Machine& machine) {
    return name.empty() || !(machine.id.text().starts_with(name) || machine.name() == name);
  });
  if (named.empty()) throw Error("no machine has that id; `tacet fleet` lists them");
  if (named.size() > 1)
    throw usageError("several machines match; give one as TENANT/ID, such as " + named.front().name());

  Machine& machine = named.front();
  const bool givenUp = retireMachine(call.store(), machine, reason);
  call.answer(
      [&](JsonWriter& out) {
        out.field("machineId", machine.id)
            .field("tenantId", machine.tenant)
            .field("retiredAt", machine.retiredAt)
            .field("givenUp", givenUp);
      },
      {"Retired " + machine.name() + (machine.ephemeral ? "" : ", and revoked its key") +
       ". What is kept of its evidence stays." + (givenUp ? " What its folder has lost is given up." : "")});
  return 0;
}

}  // namespace

Command fleetCommand() {
  return {"fleet",
          "List the machines that deliver to this server, and what is amiss with each",
          withPartyOptions({{"--check", Takes::Nothing, "Exit 1 if anything is"},
                            {"--since", Takes::Value,
                             "Read the logs, and count gaps, from this time on; 7d by default", "WHEN"},
                            {"--silence", Takes::Value,
                             "Flag a machine that is not heard from for this long; 3d by default", "AGE"},
                            {"--grace", Takes::Value,
                             "Give a busy machine or a new key this long to deliver; none by default", "AGE"},
                            jsonOption()}),
          listFleet,
          {{"retire",
            "Close a lost or replaced machine, and revoke its key",
            {{"MACHINE", Takes::RequiredValue, "Its id, or the start of it"},
             {"--reason", Takes::Value, "Why, for the ledger", "TEXT"},
             jsonOption()},
            retire}}};
}

}  // namespace tacet
