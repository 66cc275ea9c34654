#include <algorithm>
#include <array>
#include <cstdio>

#include "config/text.h"
#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/terminal.h"
#include "ops/custody/erase/erasure.h"
#include "ops/custody/erase/plan.h"
#include "ops/custody/erase/replica_erasure.h"
#include "ops/custody/roster_changes.h"
#include "ops/custody/taking_orders.h"
#include "ops/query/index/index.h"
#include "ops/query/missing_evidence.h"
#include "ops/query/people.h"
#include "ops/text/diagnostics.h"
#include "store/error.h"
#include "store/json_writer.h"
#include "store/machine.h"

namespace tacet {
namespace {

ErasureReach reachOf(const Invocation& call) {
  return call.has("--on-machines") ? ErasureReach::MachinesToo : ErasureReach::ThisStore;
}

/// Takes the holds of the team's server, if there is one. Says so, and returns false, if it cannot be asked.
bool knowsServersHolds(const Invocation& call) {
  const auto failure = takeOrders(
                           call.settings(), [&call]() -> const Store& { return call.store(); }, Taking::Holds)
                           .failure;
  if (failure) {
    printError("the team's server could not be asked for its holds (" + failure->cause() +
               "), so only those that this machine has heard of are known");
  }
  return !failure;
}

void printPlan(const ErasurePlan& plan) {
  Table table({"SESSION", "LAST SEEN (UTC)", "RECORDS", "ACTION"});
  for (const PlannedErasure& planned : plan) {
    const SessionFacts& session = planned.session;
    const auto& from = session.file.from;
    table.add({session.file.id.text() + (from ? " of " + from->tenant.text() : ""),
               session.records > 0 ? formatTime(session.lastSeenAt) : "n/a", session.records,
               planned.taken() ? Cell(planned.onlyOnMachine ? "erase on its machine" : "erase", Tone::Bad)
                               : Cell("spare: " + planned.sparedFor)});
  }
  if (!plan.empty()) table.print();
}

/// The person whose row on the roster goes with their sessions.
struct RowErasure {
  Filter party;
  std::string address;  ///< Empty if they have no row.

  RowErasure() = default;
  RowErasure(const Invocation& call, Filter person) : party(std::move(person)) {
    const People everyone = People::of(call.settings());
    for (const RosterRow& row : everyone.roster().rows()) {
      if (row.mayBeOf(party.tenant) && row.isAmong(*party.actors)) address = row.email;
    }
  }

  /// Sessions that are spared keep their person's name.
  bool goesWith(const ErasurePlan& plan) const {
    return !address.empty() && std::ranges::all_of(plan, &PlannedErasure::taken);
  }
};

bool confirmed(Count sessions, bool withRow) {
  std::fflush(stdout);
  std::fputs(
      ("Erase " + counted(sessions, "session") + (withRow ? " and that row" : "") + " for good? [y/N] ")
          .c_str(),
      stderr);
  std::array<char, 16> typed{};
  if (std::fgets(typed.data(), typed.size(), stdin) == nullptr) std::fputc('\n', stderr);
  const std::string answer = lowercased(trimmed(typed.data()));
  return answer == "y" || answer == "yes";
}

void report(const Invocation& call, const ErasurePlan& plan, bool done, bool withRow) {
  const Count taken = std::ranges::count_if(plan, &PlannedErasure::taken);
  const Count ordered = std::ranges::count_if(
      plan, [](const PlannedErasure& planned) { return planned.taken() && planned.onlyOnMachine; });
  std::vector<Identifier> logs;
  for (const PlannedErasure& planned : plan) {
    if (done && planned.taken()) logs.insert(logs.end(), planned.logs.begin(), planned.logs.end());
  }
  const std::vector<std::string> downstream = downstreamDeletions(call.settings(), logs);
  if (call.json()) {
    return printJsonObject([&](JsonWriter& out) {
      out.field("erased", done ? taken - ordered : 0)
          .key("sessions")
          .objects(plan, [&](const PlannedErasure& planned) {
            out.field("sessionId", planned.session.file.id).field("records", planned.session.records);
            out.field("erased", done && planned.taken());
            if (const auto& from = planned.session.file.from)
              out.field("tenantId", from->tenant).field("machineId", from->machine);
            out.field("sparedFor", planned.taken() ? std::nullopt : std::optional(planned.sparedFor));
          });
      out.field("removedFromRoster", done && withRow);
      out.field("beyondReach", beyondReach(call.settings(), reachOf(call))).field("downstream", downstream);
    });
  }
  if (!done) return printLine("Nothing was erased.");
  if (ordered > 0)
    printLine("Ordered machines to erase " + counted(ordered, "session") + " that this server had erased.");
  printLine("Erased " + counted(taken - ordered, "session") + (withRow ? " and the row on the roster" : "") +
            ". Erasure cannot reach:");
  for (const std::string& place : beyondReach(call.settings(), reachOf(call))) printLine("  " + place);
  if (!downstream.empty()) printLine("To delete what was delivered:");
  for (const std::string& step : downstream) printLine("  " + step);
}

/// Previews, asks and erases. Returns the plan as it came out, or nothing if the answer was no.
std::optional<ErasurePlan> carryOut(const Invocation& call, ErasureCause cause,
                                    const std::function<ErasurePlan()>& makePlan,
                                    const RowErasure& row = {}) {
  const auto reason = call.reason("--reason");
  ErasurePlan plan = makePlan();
  if (!call.json()) printPlan(plan);
  if (!call.json() && !row.address.empty()) {
    printLine("The roster's row for " + row.address +
              (row.goesWith(plan) ? " is to be erased." : " stays while a session is spared."));
  }
  const Count taken = std::ranges::count_if(plan, &PlannedErasure::taken);
  const bool wanted = (taken > 0 || row.goesWith(plan)) && !call.has("--dry-run");
  const bool agreed = wanted && (call.has("--yes") || confirmed(taken, row.goesWith(plan)));
  if (agreed && taken > 0) plan = executeErasure(call.store(), cause, reason, plan, makePlan, reachOf(call));
  if (agreed && row.goesWith(plan)) removeFromRoster(call.settings(), row.party.tenant, *row.party.actors);
  report(call, plan, agreed, row.goesWith(plan));
  if (!wanted || agreed) return plan;
  printError("answer y, or pass --yes");
  return std::nullopt;
}

/// A server cannot erase what it does not have, and will keep that if it arrives. Says so if there may be
/// any.
bool holdsAllOf(const Invocation& call, const Layout& layout, const Filter& filter) {
  if (!layout.isServers()) return true;
  Index index(layout);
  MissingEvidence missing = missingFrom(index, filter, call.linkKeys());
  // What is still to come of a session that is erased here is dropped.
  std::erase_if(missing.doubts, [](const Doubt& doubt) { return doubt.held; });
  std::erase_if(missing.doubts, [](const Doubt& doubt) { return !MissingEvidence{{doubt}}.lacksRecords(); });
  if (!missing.any()) return true;
  reportMissing(missing);
  printError("that may be this person's, and this erasure does not reach it; erase again once it is here");
  return false;
}

/// With `--on-machines`: what was erased here without it.
ErasurePlan leftOnMachines(const Invocation& call, const Layout& layout, const LedgerAudit& ledger,
                           const Filter& party) {
  if (!call.has("--on-machines")) return {};
  const std::string name = call.value("--session").value_or("");
  std::string_view machine = name;
  const std::string_view id = takeUntil(machine, '@');
  return planOnMachinesAlone(layout, ledger, [&](const SessionFile& session) {
    const Provenance& from = session.from.value();
    if (!party.actors) return session.id.text() == id && from.machine.text().starts_with(machine);
    return from.actor && party.actors->contains(*from.actor) &&
           (!party.tenant || from.tenant == party.tenant);
  });
}

bool wasResumed(const Layout& server, const SessionFile& erased) {
  return std::ranges::any_of(listAllSessions(server), [&erased](const SessionFile& held) {
    return held.id == erased.id && held.from && held.from->machine == erased.from->machine;
  });
}

/// `left` is what the server has erased of that session, and its machine has not.
ErasurePlan planForSession(const Invocation& call, const Layout& layout, const LedgerAudit& ledger,
                           const std::string& name, ErasurePlan left) {
  if (left.size() > 1 && left.front().session.file.from->machine != left.back().session.file.from->machine)
    throw usageError("several machines have that session; give it as SESSION@MACHINE");
  if (!left.empty() && !wasResumed(layout, left.front().session.file)) return left;
  const SessionFacts named = findErasable(layout, call.settings(), ledger, name);
  std::ranges::move(planErasure(layout, {named}, ledger), std::back_inserter(left));
  if (left.empty()) printError("that session has been erased already");
  return left;
}

int erase(const Invocation& call) {
  if (call.has("--session") == call.has("--actor")) throw usageError("give either --session or --actor");
  if (call.has("--session") && call.has("--tenant")) throw usageError("--tenant goes with --actor");
  const Layout layout = existingStore(call.settings());
  if (call.has("--on-machines") && !layout.isServers())
    throw usageError("--on-machines is for a server's folder");
  knowsServersHolds(call);
  const RowErasure row =
      call.has("--actor") ? RowErasure(call, partyFrom(call, call.settings())) : RowErasure();
  const bool allHere = !call.has("--actor") || holdsAllOf(call, layout, row.party);
  bool complete = true;
  const auto makePlan = [&] {
    const LedgerAudit ledger = ledgerForErasure(layout);
    ErasurePlan left = leftOnMachines(call, layout, ledger, row.party);
    if (const auto name = call.value("--session"))
      return planForSession(call, layout, ledger, *name, std::move(left));
    std::vector<SessionFacts> sessions = erasableSessions(layout);
    if (row.party.tenant) keepTenant(sessions, row.party.tenant->text());
    const auto warning =
        keepActor(sessions, layout, call.settings(), *call.value("--actor"), row.party.tenant);
    if (warning) printError(*warning);
    complete = !warning;
    if (sessions.empty() && left.empty() && row.address.empty())
      throw Error("no session in the store ran for that person; `tacet sessions` lists them");
    std::ranges::move(planErasure(layout, std::move(sessions), ledger), std::back_inserter(left));
    return left;
  };
  const auto plan = carryOut(call, ErasureCause::Request, makePlan, row);
  if (plan && !std::ranges::all_of(*plan, &PlannedErasure::taken)) {
    printError("spared " +
               counted(std::ssize(*plan) - std::ranges::count_if(*plan, &PlannedErasure::taken), "session") +
               "; `tacet hold list` shows the holds");
    return 1;
  }
  return plan && complete && allHere ? 0 : 1;
}

/// Either slip would erase nearly everything.
Timestamp cutoffOf(const Invocation& call) {
  const Timestamp cutoff = *call.moment("--older-than");
  if (trimmed(*call.value("--older-than")).ends_with('m')) {
    throw usageError("in --older-than, m could mean minutes or months; give days, such as 180d, or h or s");
  }
  if (cutoff > Timestamp::now()) throw usageError("--older-than is in the future");
  return cutoff;
}

int prune(const Invocation& call) {
  const Timestamp asked = cutoffOf(call);
  existingStore(call.settings());
  const bool holdsUnknown = !knowsServersHolds(call);

  const auto makePlan = [&] {
    return planPruning(call.settings(), {asked, call.value("--tenant"), call.has("--include-undelivered"),
                                         call.has("--trust-clock"), holdsUnknown});
  };
  if (!call.json()) printLine("Looking for sessions last active before " + formatTime(asked) + " UTC.");
  return carryOut(call, ErasureCause::Retention, makePlan) ? 0 : 1;
}

std::vector<Option> withConsent(std::vector<Option> options) {
  options.insert(options.end(), {{"--yes", Takes::Nothing, "Do not ask"},
                                 {"--dry-run", Takes::Nothing, "Only show what would be erased"},
                                 jsonOption()});
  return options;
}

}  // namespace

Command eraseCommand() {
  return {
      "erase", "Destroy a session or a person's sessions, and record that it was done",
      withConsent(
          {{"--session", Takes::Value, "An id, a unique prefix, or `last`", "ID"},
           {"--actor", Takes::Value, "Every session of this id, email address or name", "ID"},
           tenantOption(),
           {"--on-machines", Takes::Nothing, "On a server: order each machine to erase its copy too"},
           {"--reason", Takes::RequiredValue, "Why. The ledger keeps it for good, so name nobody.", "TEXT"}}),
      erase};
}

Command pruneCommand() {
  return {
      "prune", "Erase sessions by age",
      withConsent({{"--older-than", Takes::RequiredValue,
                    "Last active before this age, such as 180d, or this date", "AGE"},
                   tenantOption(),
                   {"--include-undelivered", Takes::Nothing,
                    "Also what a target has not acknowledged, or while the server is away"},
                   {"--trust-clock", Takes::Nothing, "Although the clock has lately leapt a month or more"},
                   {"--reason", Takes::Value, "Why, for the ledger", "TEXT"}}),
      prune};
}

}  // namespace tacet
