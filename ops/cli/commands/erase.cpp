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
#include "ops/query/index/index.h"
#include "ops/query/missing_evidence.h"
#include "ops/text/diagnostics.h"
#include "store/error.h"
#include "store/json_writer.h"

namespace tacet {
namespace {

void printPlan(const ErasurePlan& plan) {
  Table table({"SESSION", "LAST SEEN (UTC)", "RECORDS", "ACTION"});
  for (const PlannedErasure& planned : plan) {
    const SessionFacts& session = planned.session;
    const auto& from = session.file.from;
    table.add({session.file.id.text() + (from ? " of " + from->tenant.text() : ""),
               session.records > 0 ? formatTime(session.lastSeenAt) : "n/a", session.records,
               planned.taken() ? Cell("erase", Tone::Bad) : Cell("spare: " + planned.sparedFor)});
  }
  if (!plan.empty()) table.print();
}

bool confirmed(Count sessions) {
  std::fflush(stdout);
  std::fputs(("Erase " + counted(sessions, "session") + " for good? [y/N] ").c_str(), stderr);
  std::array<char, 16> typed{};
  if (std::fgets(typed.data(), typed.size(), stdin) == nullptr) std::fputc('\n', stderr);
  const std::string answer = lowercased(trimmed(typed.data()));
  return answer == "y" || answer == "yes";
}

void report(const Invocation& call, const ErasurePlan& plan, bool done) {
  const Count taken = std::ranges::count_if(plan, &PlannedErasure::taken);
  std::vector<Identifier> logs;
  for (const PlannedErasure& planned : plan) {
    if (done && planned.taken()) logs.insert(logs.end(), planned.logs.begin(), planned.logs.end());
  }
  const std::vector<std::string> downstream = downstreamDeletions(call.settings(), logs);
  if (call.json()) {
    return printJsonObject([&](JsonWriter& out) {
      out.field("erased", done ? taken : 0).key("sessions").objects(plan, [&](const PlannedErasure& planned) {
        out.field("sessionId", planned.session.file.id).field("records", planned.session.records);
        out.field("erased", done && planned.taken());
        if (const auto& from = planned.session.file.from)
          out.field("tenantId", from->tenant).field("machineId", from->machine);
        out.field("sparedFor", planned.taken() ? std::nullopt : std::optional(planned.sparedFor));
      });
      out.field("beyondReach", beyondReach(call.settings())).field("downstream", downstream);
    });
  }
  if (!done) return printLine("Nothing was erased.");
  printLine("Erased " + counted(taken, "session") + ". Erasure cannot reach:");
  for (const std::string& place : beyondReach(call.settings())) printLine("  " + place);
  if (!downstream.empty()) printLine("To delete what was delivered:");
  for (const std::string& step : downstream) printLine("  " + step);
}

/// Previews, asks and erases. Returns the plan as it came out, or nothing if the answer was no.
std::optional<ErasurePlan> carryOut(const Invocation& call, ErasureCause cause,
                                    const std::function<ErasurePlan()>& makePlan) {
  const auto reason = call.reason("--reason");
  ErasurePlan plan = makePlan();
  if (!call.json()) printPlan(plan);
  const Count taken = std::ranges::count_if(plan, &PlannedErasure::taken);
  const bool wanted = taken > 0 && !call.has("--dry-run");
  const bool agreed = wanted && (call.has("--yes") || confirmed(taken));
  if (agreed) plan = executeErasure(call.store(), cause, reason, plan, makePlan);
  report(call, plan, agreed);
  if (!wanted || agreed) return plan;
  printError("answer y, or pass --yes");
  return std::nullopt;
}

/// A server cannot erase what it does not have, and will keep that if it arrives. Says so if there may be
/// any.
bool holdsAllOf(const Invocation& call, const Layout& layout, const std::string& actor) {
  if (!layout.isServers()) return true;
  Index index(layout);
  const Filter filter{.actors = spellingsOfActor(layout, call.settings(), actor),
                      .tenant = Identifier::parse(call.value("--tenant").value_or(""))};
  MissingEvidence missing = missingFrom(index, filter, call.linkKeys());
  // What is still to come of a session that is erased here is dropped.
  std::erase_if(missing.doubts, [](const Doubt& doubt) { return doubt.held; });
  std::erase_if(missing.doubts, [](const Doubt& doubt) { return !MissingEvidence{{doubt}}.lacksRecords(); });
  if (!missing.any()) return true;
  reportMissing(missing);
  printError("that may be this person's, and this erasure does not reach it; erase again once it is here");
  return false;
}

int erase(const Invocation& call) {
  if (call.has("--session") == call.has("--actor")) throw usageError("give either --session or --actor");
  if (call.has("--session") && call.has("--tenant")) throw usageError("--tenant goes with --actor");
  const Layout layout = existingStore(call.settings());
  const bool allHere = !call.has("--actor") || holdsAllOf(call, layout, *call.value("--actor"));
  bool complete = true;
  const auto plan = carryOut(call, ErasureCause::Request, [&] {
    const LedgerAudit ledger = ledgerForErasure(layout);
    if (const auto name = call.value("--session")) {
      ErasurePlan one = planErasure(layout, {findErasable(layout, call.settings(), ledger, *name)}, ledger);
      if (one.empty()) printError("that session has been erased already");
      return one;
    }
    std::vector<SessionFacts> sessions = erasableSessions(layout);
    keepTenant(sessions, call.value("--tenant"));
    const auto warning = keepActor(sessions, layout, call.settings(), *call.value("--actor"));
    if (warning) printError(*warning);
    complete = !warning;
    if (sessions.empty())
      throw Error("no session in the store ran for that person; `tacet sessions` lists them");
    return planErasure(layout, std::move(sessions), ledger);
  });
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

  const auto makePlan = [&] {
    return planPruning(call.settings(), {asked, call.value("--tenant"), call.has("--include-undelivered"),
                                         call.has("--trust-clock")});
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
  return {"erase", "Destroy a session or a person's sessions, and record that it was done",
          withConsent({{"--session", Takes::Value, "An id, a unique prefix, or `last`", "ID"},
                       {"--actor", Takes::Value, "Every session of this id or email address", "ID"},
                       tenantOption(),
                       {"--reason", Takes::RequiredValue,
                        "Why. The ledger keeps it for good, so name nobody.", "TEXT"}}),
          erase};
}

Command pruneCommand() {
  return {
      "prune", "Erase sessions by age",
      withConsent({{"--older-than", Takes::RequiredValue,
                    "Last active before this age, such as 180d, or this date", "AGE"},
                   tenantOption(),
                   {"--include-undelivered", Takes::Nothing, "Also what a target has not acknowledged"},
                   {"--trust-clock", Takes::Nothing, "Although the clock has lately leapt a month or more"},
                   {"--reason", Takes::Value, "Why, for the ledger", "TEXT"}}),
      prune};
}

}  // namespace tacet
