#include "ops/query/commands.h"
#include "ops/query/session_json.h"
#include "ops/query/session_lookup.h"
#include "ops/query/stats.h"
#include "ops/query/timeline.h"
#include "store/error.h"

namespace tacet {
namespace {

void printHeading(const Session& whole, LocalNames& names) {
  const SessionSummary session(whole);
  Table heading;
  heading.add({"Session", session.id.text()});
  heading.add({"Agent", std::string(session.runtime ? nameOf(*session.runtime) : "unknown") +
                            (session.model ? ", " + abbreviated(session.model->text()) : "")});
  heading.add({"Human", abbreviated(session.actorId.text())});
  if (const auto project = names.project(session.repository)) {
    const auto branch = names.branch(session.repository, session.branch);
    heading.add({"Project", *project + (branch ? ", on " + *branch : "")});
  }
  heading.add({"Time", formatTime(session.startedAt) + " UTC, for " +
                           formatDuration(session.lastSeenAt.ms - session.startedAt.ms) +
                           (session.ended ? "" : "; end not observed")});
  heading.add({"Work", counted(session.prompts, "prompt") + ", " + counted(session.toolCalls, "tool call") +
                           " (" + std::to_string(session.errors) + " failed or refused), " +
                           counted(session.filesChanged, "file") + " changed, " +
                           counted(session.gaps, "gap")});
  if (!whole.responses.empty()) heading.add({"Tokens", tokenText(whole.usage())});
  if (session.imported) heading.add({"Source", {"imported: no hook saw this session", Tone::Caution}});
  heading.print();
  printLine();
}

int showSession(const Invocation& call) {
  const SessionFile file =
      findSession(call.layout(), call.settings(), call.value("SESSION").value_or("last"));
  Timeline timeline;
  const auto session = readSession(file, [&](const Record& record) {
    if (!call.json()) timeline.add(record);
  });
  if (!session) throw Error("the log of " + file.id.text() + " holds no record; run `tacet verify`");

  if (call.json()) {
    JsonWriter out;
    out.object([&] { writeSession(out, *session); });
    printJson(out.text());
  } else {
    LocalNames names(call);
    printHeading(*session, names);
    timeline.print(*session, names);
  }
  if (session->missingRecords > 0)
    printError("incomplete: " + counted(session->missingRecords, "record has", "records have") +
               " not arrived");
  if (session->unreadRecords == 0) return session->missingRecords > 0 ? 1 : 0;
  printError(counted(session->unreadRecords, "record") +
             " left out, damaged or from a later version of tacet; run `tacet verify`");
  return 1;
}

}  // namespace

Command showCommand() {
  return {
      "show",
      "Show one session's timeline",
      {{"SESSION", Option::Takes::Value, "Its id, a unique prefix, or `last` (the default)"}, jsonOption()},
      showSession};
}

}  // namespace tacet
