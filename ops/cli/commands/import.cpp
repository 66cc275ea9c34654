#include "ops/custody/import.h"

#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/terminal.h"
#include "store/json_writer.h"

namespace tacet {
namespace {

void print(const ImportReport& report, const Invocation& call) {
  if (call.json()) {
    printJsonObject([&](JsonWriter& out) {
      out.field("found", report.found).field("sessions", report.sessions).field("records", report.records);
      out.field("prompts", report.prompts)
          .field("toolCalls", report.calls)
          .field("responses", report.responses);
      out.field("badLines", report.badLines);
    });
  } else if (report.sessions == 0 && !report.problems.empty()) {
    printLine("Nothing was imported.");
  } else if (report.found == 0) {
    printLine(call.has("--project") ? "Found no session that ran in that folder."
                                    : "Found no transcripts. Name their folder: `tacet import PATH`.");
  } else if (report.sessions == 0) {
    printLine("Nothing new in " + counted(report.found, "session") + ".");
  } else {
    printLine("Imported " + std::to_string(report.sessions) + " of " + counted(report.found, "session") +
              ": " + counted(report.prompts, "prompt") + ", " + counted(report.calls, "tool call") +
              " and the usage of " + counted(report.responses, "response") + ".");
  }
}

int importPaths(const Invocation& call) {
  const ImportReport report = importHistory(call.settings(), call.values("PATH"), call.value("--project"),
                                            [&]() -> const Store& { return call.store(); });
  print(report, call);
  return reportTroubles(report.warnings, report.problems);
}

}  // namespace

Command importCommand() {
  return {"import",
          "Turn earlier transcripts, or a Veritio store, into evidence",
          {{"PATH", Takes::Values, "Files or folders; by default every client's own folder"},
           {"--project", Takes::Value, "Only the sessions that ran in this folder or below it", "DIR"},
           jsonOption()},
          importPaths};
}

}  // namespace tacet
