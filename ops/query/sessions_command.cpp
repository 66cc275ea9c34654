#include <algorithm>
#include <limits>

#include "ops/cli/terminal.h"
#include "ops/query/commands.h"
#include "ops/query/who.h"

namespace tacet {
namespace {

Cell warnIfAny(Count count) {
  return {std::to_string(count), count > 0 ? Tone::Caution : Tone::Plain};
}

void printSessions(const std::vector<ListedSession>& sessions, LocalNames names) {
  std::vector<std::string> headings{"SESSION", "STARTED (UTC)", "RUNTIME", "ACTOR", "CALLS",
                                    "ERRORS",  "FILES",         "GAPS",    "ENDED"};
  const auto branchOf = [&names](const ListedSession& session) {
    return names.branch(session.summary.repository, session.summary.branch).value_or("");
  };
  if (std::ranges::any_of(sessions, [&](const auto& session) { return !branchOf(session).empty(); }))
    headings.emplace_back("BRANCH");
  Table table(headings);
  for (const ListedSession& listed : sessions) {
    const SessionSummary& session = listed.summary;
    table.add({abbreviated(session.id.text()), formatTime(session.startedAt),
               session.runtime ? nameOf(*session.runtime) : "n/a", abbreviated(session.actorId.text()),
               session.toolCalls, session.errors, session.filesChanged, warnIfAny(session.gaps),
               session.ended ? "yes" : "not seen", branchOf(listed)});
  }
  table.print();
}

int listSessions(const Invocation& call) {
  const auto limit = call.number("--limit", 1, std::numeric_limits<std::int32_t>::max());
  const Filter filter = filterFrom(call);
  Index index(call.layout());
  std::vector<ListedSession> sessions = index.sessions(filter);
  if (limit && *limit < std::ssize(sessions)) sessions.resize(*limit);

  if (call.json()) {
    JsonWriter out;
    out.objects(sessions, [&out](const ListedSession& session) { writeSummary(out, session.summary); });
    printJson(out.text());
  } else if (sessions.empty()) {
    printNoMatch(call, index, "No session matches.");
  } else {
    printSessions(sessions, LocalNames(call));
  }
  return reportLeftOut(call, index, filter) ? 1 : 0;
}

}  // namespace

Command sessionsCommand() {
  std::vector<Option> options = filterOptions(FilterScope::Events);
  options.push_back({"--limit", Option::Takes::Value, "Only the newest N", "N"});
  options.push_back(jsonOption());
  return {"sessions", "List the recorded sessions, newest first", options, listSessions};
}

}  // namespace tacet
