#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/terminal.h"
#include "ops/custody/closing.h"
#include "ops/query/index/index.h"
#include "ops/query/missing_evidence.h"
#include "ops/query/people.h"
#include "ops/query/session_lookup.h"

namespace tacet {
namespace {

std::vector<Option> doubtOptions(std::vector<Option> own) {
  std::ranges::move(filterOptions(FilterScope::Sessions), std::back_inserter(own));
  own.push_back({"--cause", Takes::Value, "One of: " + joined(kNames<MissingCause>), "CAUSE"});
  own.push_back(jsonOption());
  return own;
}

/// The session may be one that no filter finds any more.
std::set<Identifier> sessionsCalled(const Invocation& call, const std::string& name) {
  try {
    return {findSession(call.layout(), call.settings(), name).id};
  } catch (const SessionAbsent& absent) {
    std::set<Identifier> ids;
    for (const Doubt& doubt : absent.doubts) {
      if (!doubt.session) throw;
      ids.insert(*doubt.session);
    }
    return ids;
  }
}

MissingEvidence chosenDoubts(const Invocation& call) {
  const auto cause = call.choice<MissingCause>("--cause");
  const auto session = call.value("--session");
  Index index(usedStore(call.settings()));
  const std::set<Identifier> ids = session ? sessionsCalled(call, *session) : std::set<Identifier>();
  const Filter filter = filterFrom(call.without("--session"), call.settings());
  MissingEvidence missing = allThatIsMissing(index, filter, call.linkKeys());
  if (cause == MissingCause::BeforeReasons || call.has("DOUBT"))
    missing.merge(missingFromCalls(index, filter, call.linkKeys(), true));
  std::erase_if(missing.doubts, [&](const Doubt& doubt) {
    return (cause && doubt.cause != cause) || (session && (!doubt.session || !ids.contains(*doubt.session)));
  });
  return missing;
}

void writeDoubt(JsonWriter& out, const Doubt& doubt) {
  out.field("doubtId", doubt.id()).field("cause", doubt.cause).field("gap", doubt.gap);
  out.field("sessionId", doubt.session);
  out.field("machineId", doubt.from ? std::optional(doubt.from->machine) : std::nullopt);
  out.field("actorIds", doubt.scope.actors).field("records", doubt.records);
  out.field("since", doubt.scope.since).field("until", doubt.scope.until);
  out.field("message", MissingEvidence{{doubt}}.reasons().front()).key("closed");
  if (!doubt.closed) return out.value(nullptr);
  out.object([&] {
    out.field("actorId", doubt.closed->actorId).field("at", doubt.closed->at);
    out.field("reason", doubt.closed->reason);
  });
}

void printDoubts(const std::vector<Doubt>& doubts, const People& people) {
  const auto time = [](const std::optional<Timestamp>& at) { return at ? formatTime(*at) : "?"; };
  Table table({"DOUBT", "WHAT", "SESSION", "PERSON", "FROM (UTC)", "UNTIL (UTC)", "CLOSED"});
  for (const Doubt& doubt : doubts) {
    const auto& closed = doubt.closed;
    table.add({doubt.id().text(),
               {labelOf(doubt), closed ? Tone::Faint : Tone::Caution},
               doubt.session ? abbreviated(doubt.session->text()) : "-",
               doubt.scope.actors.size() == 1
                   ? people.label(*doubt.scope.actors.begin(), tenantOf(doubt.from))
                   : "?",
               time(doubt.scope.since),
               time(doubt.scope.until),
               closed ? closed->text() : "no"});
  }
  table.print();
}

int listMissing(const Invocation& call) {
  const MissingEvidence missing = chosenDoubts(call);
  if (call.json()) {
    printJsonObjects(missing.doubts, writeDoubt);
  } else if (missing.any()) {
    printDoubts(missing.doubts, call.people());
    if (missing.needsAnOperator())
      printLine("If it cannot be got back, record that: tacet missing close DOUBT --reason TEXT",
                Tone::Faint);
  } else {
    printLine("Nothing that the ledgers know of is missing.");
  }
  return missing.needsAnOperator() ? 1 : 0;
}

int closeMissing(const Invocation& call) {
  if (call.has("DOUBT") == call.has("--all"))
    throw usageError("either name doubts as `tacet missing` lists them, or give --all");
  const Reason reason = *call.reason("--reason");
  const MissingEvidence missing = chosenDoubts(call);
  const std::vector<Identifier> closed = closeDoubts(call.store(), missing, call.values("DOUBT"), reason);
  call.answer([&](JsonWriter& out) { out.field("closed", closed); },
              {"Closed " + counted(std::ssize(closed), "doubt") +
               ". Answers still say what is missing, and no longer fail for it."});
  return 0;
}

}  // namespace

Command missingCommand() {
  return {"missing",
          "List the evidence that answers should rest on and that is not there",
          doubtOptions({}),
          listMissing,
          {{"close", "Record that answers may go on without some of it",
            doubtOptions({{"DOUBT", Takes::Values,
                           "An id that `tacet missing` lists, or that `coverage --check` gives"},
                          {"--all", Takes::Nothing, "Every open doubt that the other options choose"},
                          {"--reason", Takes::RequiredValue, "Why, for the ledger", "TEXT"}}),
            closeMissing}}};
}

}  // namespace tacet
