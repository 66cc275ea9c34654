#include <algorithm>

#include "ops/cli/commands.h"
#include "ops/cli/terminal.h"
#include "ops/query/catalog.h"
#include "ops/query/session_json.h"

namespace tacet {
namespace {

Cell warnIfAny(Count count) {
  return {std::to_string(count), count > 0 ? Tone::Caution : Tone::Plain};
}

int listSessions(const Invocation& call) {
  const Layout layout = call.layout();
  std::vector<SessionSummary> sessions;
  forEachSession(layout, [&sessions](const Session& session) { sessions.emplace_back(session); });
  std::ranges::stable_sort(sessions, std::greater(), &SessionSummary::startedAt);

  if (call.json()) {
    JsonWriter out;
    out.objects(sessions, [&out](const SessionSummary& session) { writeSummary(out, session); });
    printJson(out.text());
  } else if (sessions.empty()) {
    printLine("No sessions in " + layout.root() + " yet. `tacet install` starts recording.");
  } else {
    Table table(
        {"SESSION", "STARTED (UTC)", "RUNTIME", "ACTOR", "CALLS", "ERRORS", "FILES", "GAPS", "ENDED"});
    for (const SessionSummary& session : sessions) {
      table.add({abbreviated(session.id.text()), formatTime(session.startedAt),
                 session.runtime ? nameOf(*session.runtime) : "n/a", abbreviated(session.actorId.text()),
                 session.toolCalls, session.errors, session.filesChanged, warnIfAny(session.gaps),
                 session.ended ? "yes" : "not seen"});
    }
    table.print();
  }
  if (const auto unread = std::ranges::count_if(sessions, &SessionSummary::unreadRecords); unread > 0) {
    printError(counted(unread, "session has", "sessions have") +
               " records that cannot be read; run `tacet verify`");
  }
  return 0;
}

}  // namespace

Command sessionsCommand() {
  return {"sessions", "List the recorded sessions, newest first", {jsonOption()}, listSessions};
}

}  // namespace tacet
