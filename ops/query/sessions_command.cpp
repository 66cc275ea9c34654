#include <algorithm>

#include "ops/cli/terminal.h"
#include "ops/query/commands.h"
#include "ops/query/index/index.h"

namespace tacet {
namespace {

Cell warnIfAny(Count count) {
  return {std::to_string(count), count > 0 ? Tone::Caution : Tone::Plain};
}

int listSessions(const Invocation& call) {
  const Layout layout = call.layout();
  const Filter filter = filterFrom(call);
  Index index(layout);
  const std::vector<ListedSession> sessions = index.sessions(filter);

  if (call.json()) {
    JsonWriter out;
    out.objects(sessions, [&out](const ListedSession& session) { writeSummary(out, session.summary); });
    printJson(out.text());
  } else if (sessions.empty()) {
    printLine(index.lastActive()
                  ? "No session matches."
                  : "No sessions in " + layout.root() + " yet. `tacet install` starts recording.");
  } else {
    Table table(
        {"SESSION", "STARTED (UTC)", "RUNTIME", "ACTOR", "CALLS", "ERRORS", "FILES", "GAPS", "ENDED"});
    for (const auto& [file, session] : sessions) {
      table.add({abbreviated(session.id.text()), formatTime(session.startedAt),
                 session.runtime ? nameOf(*session.runtime) : "n/a", abbreviated(session.actorId.text()),
                 session.toolCalls, session.errors, session.filesChanged, warnIfAny(session.gaps),
                 session.ended ? "yes" : "not seen"});
    }
    table.print();
  }
  const auto damaged = [](const ListedSession& session) { return session.summary.unreadRecords > 0; };
  if (const auto unread = std::ranges::count_if(sessions, damaged); unread > 0) {
    printError(counted(unread, "session has", "sessions have") +
               " records that cannot be read; run `tacet verify`");
  }
  return 0;
}

}  // namespace

Command sessionsCommand() {
  std::vector<Option> options = filterOptions(FilterScope::Events);
  options.push_back(jsonOption());
  return {"sessions", "List the recorded sessions, newest first", options, listSessions};
}

}  // namespace tacet
