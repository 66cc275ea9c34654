#include <algorithm>
#include <utility>

#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/terminal.h"
#include "ops/custody/erase/plan.h"
#include "ops/query/missing_evidence.h"
#include "ops/query/people.h"
#include "ops/query/session_lookup.h"
#include "ops/team/orders.h"
#include "ops/text/diagnostics.h"
#include "store/error.h"
#include "store/json_writer.h"
#include "store/proof/notary.h"

namespace tacet {
namespace {

using Holds = std::vector<Ledgered<HoldPlaced>>;

int print(const Invocation& call, const Holds& holds) {
  if (call.json()) {
    printJsonObjects(holds, [](JsonWriter& out, const Ledgered<HoldPlaced>& hold) {
      out.field("holdId", hold.holdId).field("sessionId", hold.sessionId).field("subjectId", hold.subjectId);
      out.field("at", hold.at).field("actorId", hold.actorId).field("reason", hold.reason);
      out.field("serverId", hold.serverId);
    });
    return 0;
  }
  Table table({"HOLD", "COVERS", "PLACED", "BY", "REASON"});
  for (const auto& hold : holds) {
    std::string scope = hold.subjectId ? "person " + call.people().label(*hold.subjectId) : "every session";
    if (hold.subjectId && call.people().name(*hold.subjectId))
      scope += ", as " + abbreviated(hold.subjectId->text());
    if (hold.sessionId) scope = "session " + hold.sessionId->text();
    table.add({hold.holdId.text(), scope, formatTime(hold.at), call.people().label(hold.actorId),
               hold.reason.text()});
  }
  holds.empty() ? printLine("No hold is in place.") : table.print();
  return 0;
}

/// A hold on a mistyped name would keep nothing. False if it cannot tell which sessions are the person's.
bool reachesActor(const Layout& layout, const Settings& settings, const std::string& actor) {
  std::vector<SessionFacts> sessions = factsOfAll(layout);
  const auto warning = keepActor(sessions, layout, settings, actor);
  if (warning)
    reportTroubles({*warning, "the hold keeps all of those, whoever they ran for, until it is released"}, {});
  if (sessions.empty())
    printError("no session in the store ran for that person; the hold covers future ones");
  return !warning;
}

int add(const Invocation& call) {
  if (int{call.has("--session")} + int{call.has("--actor")} + int{call.has("--all")} != 1) {
    throw usageError("give one of --session, --actor and --all");
  }
  const Reason reason = *call.reason("--reason");
  const Layout layout = existingStore(call.settings());
  const Store& store = call.store();
  Notary notary(store);

  Holds holds;
  const auto place = [&](const std::optional<Identifier>& session, const std::optional<Identifier>& subject) {
    holds.push_back({{store.operatorId(), Identifier::of("h_" + randomHex(6)), reason, session, subject},
                     0,
                     Timestamp::now()});
  };
  if (const auto name = call.value("--session")) {
    place(findSession(layout, call.settings(), *name).id, std::nullopt);
  } else if (const auto actor = call.value("--actor")) {
    for (const Identifier& spelling : spellingsOfActor(layout, call.settings(), *actor))
      place(std::nullopt, spelling);
  } else {
    place(std::nullopt, std::nullopt);
  }
  const std::vector<HoldPlaced> placed(holds.begin(), holds.end());
  std::vector<std::string> tooLate;
  for (const Identifier& session : beyondHolding(layout, placed)) {
    tooLate.push_back("no hold can keep session " + session.text() +
                      ": the ledger already orders its erasure, which the next `tacet settle` finishes");
  }
  if (!tooLate.empty() && call.has("--session")) throw Error(tooLate.front());
  notary.record(std::vector<Body>(placed.begin(), placed.end()));
  print(call, holds);
  if (holds.size() > 1 && !call.json())
    printLine(
        "That is one hold for each id of the person. `tacet hold release HOLD --all-ids` lifts them "
        "together.");
  std::ranges::for_each(tooLate, printError);
  const auto actor = call.value("--actor");
  return (!actor || reachesActor(layout, call.settings(), *actor)) && tooLate.empty() ? 0 : 1;
}

/// A server that was put back may have lost a hold that its machines still keep.
bool isKeptByAMachine(const Layout& layout, const Identifier& hold) {
  return std::ranges::any_of(listMachines(layout), [&hold](const Machine& machine) {
    return OrderEvidence(machine.layout).holds.contains(hold);
  });
}

/// The holds that one `hold add` placed with this one, on the person's other ids.
std::vector<Identifier> placedWith(const StandingHolds& holds, const Identifier& id) {
  std::vector<Identifier> others;
  const auto one = holds.find(id);
  if (one == holds.end() || !one->second.subjectId) return others;
  for (const auto& [other, hold] : holds) {
    if (other != id && hold.subjectId && !hold.serverId && hold.at == one->second.at &&
        hold.reason.text() == one->second.reason.text())
      others.push_back(other);
  }
  return others;
}

int release(const Invocation& call) {
  const Reason reason = *call.reason("--reason");
  const Layout layout = existingStore(call.settings());
  Notary notary(call.store());
  const auto id = Identifier::parse(*call.value("HOLD"));
  const StandingHolds holds = ledgerForErasure(layout).holds;
  if (!id || !(holds.contains(*id) || isKeptByAMachine(layout, *id)))
    throw Error("no such hold is in place; `tacet hold list` shows them");
  if (holds.contains(*id) && holds.at(*id).serverId)
    throw Error("that hold is the team's server's, and only its operator can release it");
  const auto listed = [](const std::vector<Identifier>& ids) {
    return joined(ids, ", ", [](const Identifier& one) { return one.text(); });
  };
  std::vector<Identifier> remaining = placedWith(holds, *id);
  std::vector<Identifier> lifted =
      call.has("--all-ids") ? std::exchange(remaining, {}) : std::vector<Identifier>();
  lifted.insert(lifted.begin(), *id);
  std::vector<Body> records;
  records.reserve(lifted.size());
  for (const Identifier& hold : lifted)
    records.emplace_back(HoldReleased{call.store().operatorId(), hold, reason});
  notary.record(records);
  call.answer(
      [&](JsonWriter& out) {
        out.field("released", *id).field("holdIds", lifted).field("remaining", remaining);
      },
      {"Released " + listed(lifted) + "."});
  if (!remaining.empty())
    printError("that person is still held under other ids, by " + listed(remaining) +
               "; release one of those with --all-ids to lift them all");
  return 0;
}

int listHolds(const Invocation& call) {
  const LedgerAudit ledger = ledgerForErasure(existingStore(call.settings()));
  Holds holds;
  for (const auto& [id, hold] : ledger.holds) holds.push_back(hold);
  std::ranges::sort(holds, {}, &Ledgered<HoldPlaced>::seq);
  reportMissing(missingFromActs(call.layout()));
  return print(call, holds);
}

}  // namespace

Command holdCommand() {
  const Option reason{"--reason", Takes::RequiredValue, "Why, for the ledger", "TEXT"};
  return {.name = "hold",
          .summary = "Keep sessions from being erased or pruned",
          .subcommands = {
              {"add",
               "Place a legal hold",
               {{"--session", Takes::Value, "On one session", "ID"},
                {"--actor", Takes::Value, "On a person's sessions, future ones too", "ID"},
                {"--all", Takes::Nothing, "On the whole store"},
                reason,
                jsonOption()},
               add},
              {"release",
               "Lift a hold",
               {{"HOLD", Takes::RequiredValue, "Its id"},
                {"--all-ids", Takes::Nothing, "Also those placed with it, on the person's other ids"},
                reason,
                jsonOption()},
               release},
              {"list", "List the holds in place", {jsonOption()}, listHolds},
          }};
}

}  // namespace tacet
