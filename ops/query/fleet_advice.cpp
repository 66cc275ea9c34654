#include "ops/query/fleet_advice.h"

#include <algorithm>
#include <array>

#include "ops/query/filter.h"
#include "ops/query/selection.h"

namespace tacet {
namespace {

constexpr std::string_view kStartAfresh =
    "Find out whether its store was copied, put back or edited. Then run `tacet fleet retire MACHINE`, and "
    "have it join again with a new store.";
constexpr std::string_view kFlushThere = "Run `tacet flush` on the machine.";
constexpr std::string_view kVerifyHere = "Run `tacet verify` on the server, which says where.";

/// The last row also stands for a flag that has none.
constexpr auto kFlagAdvice = std::to_array<FlagAdvice>({
    {"missing_ranges", "Records have not arrived.", kFlushThere},
    {"conflict", "It sent a record that contradicts what the server holds.", kStartAfresh},
    {"fork", "Its checkpoint contradicts the last one that was cosigned.", kStartAfresh},
    {"rollback", "Its checkpoint is shorter than the last one that was cosigned.", kStartAfresh},
    {"foreign_signer", "Its checkpoint has another signer.", kStartAfresh},
    {"other_store", "Its key was used by another store.",
     "Give that store a key of its own, with `tacet serve invite`."},
    {"gaps", "It recorded a gap, or its audit found an unrecorded session.",
     "`tacet missing` lists them. Run `tacet doctor` on the machine."},
    {"hooks_disabled", "No hook is registered, or a client would not run it.",
     "Run `tacet install` and `tacet doctor` on the machine."},
    {"other_link_key", "Its link key is not the team's, so its files and projects cannot be matched.",
     "Run `tacet flush` on a machine that joined. On any other, set `link_key_file` to the team's key."},
    {"silent", "Nothing has come from it for too long.",
     "Run `tacet doctor` and `tacet flush` on the machine. If it is gone, run `tacet fleet retire MACHINE`."},
    {"unsealed", "It has refused to seal, or a turn has waited over an hour for a cosigned seal.",
     "Run `tacet doctor` and `tacet flush` on the machine."},
    {"clock", "Its records' times are far from when they arrived.", "Set the machine's clock."},
    {"erasure_pending", "It has not shown that it carried out an ordered erasure.", kFlushThere},
    {"unflushed", "It is ephemeral, and has records that are not cosigned.",
     "End each job with `tacet flush`. If this one is over, run `tacet fleet retire MACHINE`."},
    {"unconfirmed", "The server was put back, and it has not flushed since.", kFlushThere},
    {"retired_by_unknown", "Only its `machine.json` said that it was retired.",
     "If that is right, confirm it with `tacet fleet retire MACHINE`."},
    {"missing_machine", "Its folder on the server is gone.",
     "Restore the folder from a backup, or give it up with `tacet fleet retire MACHINE`."},
    {"machine_rolled_back", "Its folder on the server was put back.", kFlushThere},
    {"not_as_ledgered", "Its folder on the server differs from the ledger.", kVerifyHere},
    {"damaged", "The server's copy does not verify.", kVerifyHere},
});

void noteOpenOrders(const MachineStatus& one, std::vector<FleetNote>& notes) {
  const OpenOrders& open = one.orders;
  for (const auto& [session, state, hold] : open.erasures) {
    notes.push_back(
        {"Not yet erased on its machine: " + session.text() + "@" + one.machine.id.text() + ", as " +
             (one.machine.retiredAt ? "the machine is retired, and takes no orders"
                                    : std::string(explain(state)) + (hold ? " (" + hold->text() + ")" : "")) +
             ".",
         Tone::Caution});
  }
  if (one.machine.retiredAt || one.machine.ephemeral) return;
  for (const Identifier& hold : open.holds) {
    notes.push_back({"Hold " + hold.text() + " is not yet on machine " + one.machine.id.text() + ", as " +
                         std::string(explain(open.askedAt ? OrderState::Waiting : OrderState::NeverAsked)) +
                         ".",
                     Tone::Caution});
  }
}

void noteErasureRequests(const Fleet& fleet, std::vector<FleetNote>& notes) {
  const std::size_t before = notes.size();
  for (const MachineStatus& one : fleet.machines) {
    for (const Identifier& session : one.found.erasureRequests) {
      notes.push_back(
          {"Erased on its machine, and still kept here: " + session.text() + "@" + one.machine.id.text(),
           Tone::Caution});
    }
  }
  if (notes.size() > before)
    notes.push_back({"`tacet erase --session SESSION@MACHINE --reason TEXT` erases this server's copy."});
}

}  // namespace

std::vector<Option> fleetOptions() {
  constexpr auto kValue = Option::Takes::Value;
  return withPartyOptions(
      {{"--since", kValue, "Read the logs, and count gaps, from this time on; 7d by default", "WHEN"},
       {"--silence", kValue, "Flag a machine that is not heard from for this long; 3d by default", "AGE"},
       {"--grace", kValue, "Give a busy machine or a new key this long to deliver; none by default", "AGE"}});
}

FleetQuestion fleetQuestionFrom(const Arguments& given, const Settings& settings, const People& people) {
  const FleetQuestion usual = FleetQuestion::usual(Timestamp::now());
  const Filter party = partyFrom(given, settings);
  FleetQuestion question{.tenant = party.tenant ? std::optional(party.tenant->text()) : std::nullopt,
                         .actors = party.actors,
                         .since = given.moment("--since").value_or(usual.since),
                         .silentBefore = given.moment("--silence").value_or(usual.silentBefore),
                         .busyAfter = given.moment("--grace").value_or(usual.busyAfter)};
  std::ranges::copy_if(people.roster().rows(), std::back_inserter(question.people),
                       [&](const RosterRow& row) {
                         return row.mayBeOf(party.tenant) && (!party.actors || row.isAmong(*party.actors));
                       });
  return question;
}

const FlagAdvice& adviceOnFlag(std::string_view flag) {
  return *std::ranges::find(kFlagAdvice.begin(), kFlagAdvice.end() - 1, flag, &FlagAdvice::flag);
}

std::string retirementOf(const MachineStatus& one) {
  return one.found.missing.empty() ? "retired" : "retired, with missing ranges";
}

std::vector<FleetNote> notesOn(const Fleet& fleet, const People& people) {
  std::vector<FleetNote> notes;
  notes.reserve(fleet.unusedKeys.size());
  for (const IngestKey& key : fleet.unusedKeys) {
    notes.push_back({"Key " + key.id.text() + " of " + key.tenant.text() +
                         (key.actor ? ", " + people.label(*key.actor, key.tenant) + "," : "") +
                         " has never been used.",
                     Tone::Bad});
  }
  for (const MachineStatus& one : fleet.machines) noteOpenOrders(one, notes);
  noteErasureRequests(fleet, notes);
  for (const RosterRow& row : fleet.peopleWithoutMachine) {
    notes.push_back({(row.name.empty() ? row.email : row.name + " <" + row.email + ">") +
                         " is on the roster and has no machine.",
                     Tone::Bad});
  }
  for (const Fault fault : fleet.serverFaults)
    notes.push_back(
        {"This server, " + std::string(nameOf(fault)) + ": " + std::string(explain(fault)) + ".", Tone::Bad});
  return notes;
}

std::optional<std::string> caveatOn(const Fleet& fleet, const Settings& settings) {
  if (fleet.peopleWithoutMachine.empty() || !namesPeopleUnderOtherKeys(Layout(settings.dir), settings))
    return std::nullopt;
  return "some keys name people under another link key, so those people may have machines; set "
         "TACET_LINK_KEY_FILE";
}

}  // namespace tacet
