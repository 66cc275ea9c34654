#include <algorithm>
#include <future>
#include <limits>

#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/terminal.h"
#include "ops/query/filter.h"
#include "ops/query/index/index.h"
#include "ops/query/local_names.h"
#include "ops/query/missing_evidence.h"
#include "ops/query/people.h"
#include "store/session_records.h"

namespace tacet {
namespace {

Cell warnIfAny(Count count) {
  return {std::to_string(count), count > 0 ? Tone::Caution : Tone::Plain};
}

std::vector<std::string> branchesOf(const std::vector<ListedSession>& sessions, LocalNames names) {
  std::vector<std::string> branches;
  branches.reserve(sessions.size());
  for (const auto& [file, session] : sessions)
    branches.push_back(names.branch(session.repository, session.branch).value_or(""));
  return branches;
}

void printSessions(const std::vector<ListedSession>& sessions, LocalNames names, const People& people) {
  // Naming a branch may wait for git, so the other columns are made meanwhile.
  auto naming = std::async(branchesOf, std::cref(sessions), std::move(names));
  std::vector<std::vector<Cell>> rows;
  rows.reserve(sessions.size());
  for (const auto& [file, session] : sessions) {
    rows.push_back({abbreviated(session.id.text()),
                    formatTime(session.startedAt),
                    session.runtime ? nameOf(*session.runtime) : "n/a",
                    people.label(session.actorId, tenantOf(file.from)),
                    session.toolCalls,
                    session.allErrors(),
                    session.filesChanged,
                    warnIfAny(session.gaps),
                    session.ended ? "yes" : "not seen",
                    {}});
  }
  std::vector<std::string> branches = naming.get();
  std::vector<std::string> headings{"SESSION", "STARTED (UTC)", "CLIENT", "PERSON", "CALLS",
                                    "ERRORS",  "FILES",         "GAPS",   "ENDED"};
  if (!std::ranges::all_of(branches, &std::string::empty)) headings.emplace_back("BRANCH");
  Table table(headings);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[i].back().text = std::move(branches[i]);
    table.add(std::move(rows[i]));
  }
  table.print();
}

int listSessions(const Invocation& call) {
  const auto limit = call.number("--limit", 1, std::numeric_limits<std::int32_t>::max());
  const Filter filter = filterFrom(call, call.settings(), FilterScope::Events);
  Index index(call.layout(), limit ? Look::AtChanges : Look::AtEveryLog);
  const std::vector<ListedSession> sessions = index.sessions(filter, limit);

  if (call.json()) {
    printJsonObjects(
        sessions, [](JsonWriter& out, const ListedSession& session) { writeSummary(out, session.summary); });
  } else if (sessions.empty()) {
    printNoMatch(call, index, "No session matches.");
  } else {
    printSessions(sessions, LocalNames(call.linkKeys(), ".", &index), call.people());
  }
  return reportMissing(missingFrom(index, filter, call.linkKeys()));
}

}  // namespace

Command sessionsCommand() {
  std::vector<Option> options = filterOptions(FilterScope::Events);
  options.push_back({"--limit", Takes::Value, "Only the newest N", "N"});
  options.push_back(jsonOption());
  return {"sessions", "List the recorded sessions, newest first", options, listSessions};
}

}  // namespace tacet
