#include "ops/team/fleet.h"

#include <set>

#include "config/joining.h"
#include "config/text.h"
#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/terminal.h"
#include "ops/custody/server_acts.h"
#include "ops/query/filter.h"
#include "ops/query/fleet_advice.h"
#include "ops/query/people.h"
#include "ops/query/scope.h"
#include "ops/team/ingest_keys.h"
#include "ops/team/replica_check.h"
#include "ops/text/diagnostics.h"
#include "store/error.h"

namespace tacet {
namespace {

void print(const std::vector<MachineStatus>& fleet, const People& people) {
  Table table({"MACHINE", "TENANT", "PERSON", "LAST SEEN (UTC)", "SESSIONS", "WITNESSED", "STATE"});
  for (const MachineStatus& one : fleet) {
    const std::string flags = joined(one.flags);
    const Machine& machine = one.machine;
    table.add({machine.id.text(), machine.tenant.text(),
               machine.actor ? people.label(*machine.actor, machine.tenant) : "n/a",
               one.seen ? formatTime(*one.seen) : "n/a", one.found.verdict.sessions,
               machine.hosted ? "n/a"
                              : std::to_string(one.witnessedSize()) + " of " +
                                    std::to_string(one.found.verdict.ledgerRecords),
               !flags.empty()      ? Cell(flags, Tone::Bad)
               : machine.retiredAt ? Cell(retirementOf(one), Tone::Faint)
                                   : Cell("ok", Tone::Good)});
  }
  fleet.empty() ? printLine("No machine has delivered to this folder.") : table.print();
}

/// Once for each flag, however many machines have it.
void printRemedies(const std::vector<MachineStatus>& fleet) {
  std::set<std::string> flags;
  for (const MachineStatus& one : fleet) flags.insert(one.flags.begin(), one.flags.end());
  for (const std::string& flag : flags) {
    const FlagAdvice& advice = adviceOnFlag(flag);
    printLine(flag + ": " + std::string(advice.meaning) + " " + std::string(advice.remedy));
  }
}

int listFleet(const Invocation& call) {
  const FleetQuestion question = fleetQuestionFrom(call, call.settings(), call.people());
  usedStore(call.settings());
  const Fleet fleet = fleetInScope(call.settings(), question);
  if (call.has("--check") && currentScope() != nullptr && fleet.machines.empty() && fleet.ok())
    throw Error("no machine is within this key's scope, so nothing was checked");
  if (call.json()) {
    printJsonObject([&](JsonWriter& out) { fleet.writeMembers(out); });
  } else {
    print(fleet.machines, call.people());
    printRemedies(fleet.machines);
    for (const auto& [text, tone] : notesOn(fleet, call.people())) printLine(text, tone);
  }
  if (const auto caveat = caveatOn(fleet, call.settings())) printError(*caveat);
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
  std::vector<Option> options = fleetOptions();
  options.insert(options.begin(), {"--check", Takes::Nothing, "Exit 1 if anything is"});
  options.push_back(jsonOption());
  return {"fleet",
          "List the machines that deliver to this server, and what is amiss with each",
          options,
          listFleet,
          {{"retire",
            "Close a lost or replaced machine, and revoke its key",
            {{"MACHINE", Takes::RequiredValue, "Its id, or the start of it"},
             {"--reason", Takes::Value, "Why, for the ledger", "TEXT"},
             jsonOption()},
            retire}}};
}

}  // namespace tacet
