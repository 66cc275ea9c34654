#include <algorithm>
#include <array>
#include <cstdio>

#include "config/text.h"
#include "ops/cli/terminal.h"
#include "ops/custody/erase/erasure.h"
#include "ops/custody/erase/plan.h"
#include "ops/custody/erase/replica_erasure.h"
#include "ops/proof/commands.h"
#include "spool/purge.h"
#include "store/error.h"
#include "store/json_writer.h"

namespace tacet {
namespace {

using Plan = std::vector<Planned>;
using Takes = Option::Takes;

bool isTaken(const Planned& planned) {
  return planned.sparedFor.empty();
}

void printPlan(const Plan& plan) {
  Table table({"SESSION", "LAST SEEN (UTC)", "RECORDS", "ACTION"});
  for (const Planned& planned : plan) {
    const SessionFacts& session = planned.session;
    const auto& from = session.file.from;
    table.add({session.file.id.text() + (from ? " of " + from->tenant.text() : ""),
               session.records > 0 ? formatTime(session.lastSeenAt) : "n/a", session.records,
               isTaken(planned) ? Cell("erase", Tone::Bad) : Cell("spare: " + planned.sparedFor)});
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

std::vector<std::string> beyondReach(const Settings& settings) {
  std::vector<std::string> places{"backups and exports", "metadata that was delivered",
                                  "the client's own transcript",
                                  "the ledger's session ids, times and actor ids"};
  if (Layout(settings.dir).isServers())
    places.insert(places.end(), {"each machine's own store", "the actor of each ingest key and machine"});
  if (!settings.traceDir.empty() && !settings.traceDir.starts_with('/'))
    places.push_back("traces in each project's " + settings.traceDir);
  return places;
}

void report(const Invocation& call, const Plan& plan, bool done) {
  const Count taken = std::ranges::count_if(plan, isTaken);
  std::vector<Identifier> logs;
  for (const Planned& planned : plan) {
    if (done && isTaken(planned)) logs.insert(logs.end(), planned.logs.begin(), planned.logs.end());
  }
  const std::vector<std::string> downstream = downstreamDeletions(call.settings(), logs);
  if (call.json()) {
    JsonWriter out;
    out.object([&] {
      out.field("erased", done ? taken : 0).key("sessions").objects(plan, [&](const Planned& planned) {
        out.field("sessionId", planned.session.file.id).field("records", planned.session.records);
        out.field("erased", done && isTaken(planned));
        if (const auto& from = planned.session.file.from)
          out.field("tenantId", from->tenant).field("machineId", from->machine);
        out.field("sparedFor", isTaken(planned) ? std::nullopt : std::optional(planned.sparedFor));
      });
      out.field("beyondReach", beyondReach(call.settings())).field("downstream", downstream);
    });
    return printJson(out.text());
  }
  if (!done) return printLine("Nothing was erased.");
  printLine("Erased " + counted(taken, "session") + ". Erasure cannot reach:");
  for (const std::string& place : beyondReach(call.settings())) printLine("  " + place);
  if (!downstream.empty()) printLine("To delete what was delivered:");
  for (const std::string& step : downstream) printLine("  " + step);
}

/// Plans again under the signer's lock, since a hold may have been placed while the question stood, and takes
/// nothing that was not shown.
Plan execute(const Invocation& call, ErasureCause cause, const Plan& shown,
             const std::function<Plan()>& makePlan) {
  std::map<std::string, std::set<Identifier>> agreed;
  for (const Planned& planned : shown) {
    if (isTaken(planned)) agreed[planned.session.file.path] = planned.logs;
  }
  const Store& store = call.store();
  Notary notary(store);
  Plan plan = makePlan();
  std::vector<Body> orders;
  for (Planned& planned : plan) {
    const Identifier& session = planned.session.file.id;
    if (isTaken(planned) && agreed[planned.session.file.path] != planned.logs)
      planned.sparedFor = "it changed meanwhile";
    if (!isTaken(planned)) continue;
    for (const Identifier& log : planned.logs) {
      if (const auto& from = planned.session.file.from) markForErasure(store.layout(), *from, log);
      orders.emplace_back(SessionErased{store.actor(), cause, log, call.reason("--reason"), session});
    }
  }
  notary.record(orders);
  finishErasures(store, notary);
  return plan;
}

/// Previews, asks and erases. Returns the plan as it came out, or nothing if the answer was no.
std::optional<Plan> carryOut(const Invocation& call, ErasureCause cause,
                             const std::function<Plan()>& makePlan) {
  call.reason("--reason");
  Plan plan = makePlan();
  if (!call.json()) printPlan(plan);
  const Count taken = std::ranges::count_if(plan, isTaken);
  const bool wanted = taken > 0 && !call.has("--dry-run");
  const bool agreed = wanted && (call.has("--yes") || confirmed(taken));
  if (agreed) plan = execute(call, cause, plan, makePlan);
  report(call, plan, agreed);
  if (!wanted || agreed) return plan;
  printError("answer y, or pass --yes");
  return std::nullopt;
}

int erase(const Invocation& call) {
  if (call.has("--session") == call.has("--actor"))
    throw Error("give either --session or --actor", Error::Kind::Usage);
  if (call.has("--session") && call.has("--tenant"))
    throw Error("--tenant goes with --actor", Error::Kind::Usage);
  const Layout layout = existingStore(call);
  bool complete = true;
  const auto plan = carryOut(call, ErasureCause::Request, [&] {
    const LedgerAudit ledger = ledgerForErasure(layout);
    if (const auto name = call.value("--session")) {
      Plan one = planErasure({findErasable(layout, call.settings(), ledger, *name)}, ledger);
      if (one.empty()) printError("that session has been erased already");
      return one;
    }
    std::vector<SessionFacts> sessions = erasableSessions(layout);
    keepTenant(sessions, call);
    complete = keepActor(sessions, layout, call.settings(), *call.value("--actor"));
    if (sessions.empty())
      throw Error("no session in the store ran for that actor; `tacet sessions` lists them");
    return planErasure(std::move(sessions), ledger);
  });
  if (plan && !std::ranges::all_of(*plan, isTaken)) {
    printError("spared " + counted(std::ssize(*plan) - std::ranges::count_if(*plan, isTaken), "session") +
               "; `tacet hold list` shows the holds");
    return 1;
  }
  return plan && complete ? 0 : 1;
}

bool awaitsDelivery(const Settings& settings, const SessionFacts& session) {
  const auto awaits = [&](const std::pair<Identifier, Count>& log) {
    return undelivered(settings, log.first, log.second, session.file.from);
  };
  return awaits({*session.log, session.records}) || std::ranges::any_of(session.earlierLogs, awaits);
}

/// Either slip would erase nearly everything.
Timestamp cutoffOf(const Invocation& call) {
  const Timestamp cutoff = *call.moment("--older-than");
  if (trimmed(*call.value("--older-than")).ends_with('m')) {
    throw Error("in --older-than, m could mean minutes or months; give days, such as 180d, or h or s",
                Error::Kind::Usage);
  }
  if (cutoff > Timestamp::now()) throw Error("--older-than is in the future", Error::Kind::Usage);
  return cutoff;
}

int prune(const Invocation& call) {
  const Timestamp asked = cutoffOf(call);
  const Layout layout = existingStore(call);
  const Settings& settings = call.settings();
  const Timestamp allowed{Timestamp::now().ms - settings.retentionMinDays * kDayMs};

  const auto makePlan = [&] {
    const LedgerAudit ledger = ledgerForErasure(layout);
    std::vector<SessionFacts> old = erasableSessions(layout);
    keepTenant(old, call);
    std::erase_if(old,
                  [&](const SessionFacts& session) { return !session.log || session.lastSeenAt >= asked; });
    Plan plan = planErasure(std::move(old), ledger);
    for (Planned& planned : plan) {
      const SessionFacts& session = planned.session;
      if (!isTaken(planned)) continue;
      if (settings.retentionMinDays > 0 && session.lastSeenAt >= allowed) {
        planned.sparedFor = "retention_min_days is " + std::to_string(settings.retentionMinDays);
      } else if (!call.has("--include-undelivered") && awaitsDelivery(settings, session)) {
        planned.sparedFor = "undelivered";
      }
    }
    return plan;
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
  return {"prune", "Erase sessions by age",
          withConsent({{"--older-than", Takes::RequiredValue,
                        "Last active before this age, such as 180d, or this date", "AGE"},
                       tenantOption(),
                       {"--include-undelivered", Takes::Nothing, "Also what a target has not acknowledged"},
                       {"--reason", Takes::Value, "Why, for the ledger", "TEXT"}}),
          prune};
}

}  // namespace tacet
