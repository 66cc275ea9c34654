#include "ops/custody/audit.h"

#include "config/version.h"
#include "ops/cli/terminal.h"
#include "ops/clients/registration.h"
#include "ops/transcript/commands.h"
#include "store/json_writer.h"

namespace tacet {
namespace {

AuditCompleted heartbeatOf(const AuditReport& report, std::optional<Timestamp> since) {
  AuditCompleted heartbeat{.complete = report.count(Standing::Complete),
                           .erased = report.count(Standing::Erased),
                           .neverRecorded = report.count(Standing::NeverRecorded),
                           .repaired = report.count(Standing::Repaired),
                           .since = since,
                           .unverifiable = report.count(Standing::Unverifiable),
                           .version = Identifier::of(version())};
  for (const Runtime runtime : {Runtime::ClaudeCode, Runtime::Codex}) {
    if (processVariable("HOME") && hooksRegistered(runtime)) heartbeat.hooksRegistered.push_back(runtime);
  }
  return heartbeat;
}

void printAsJson(const AuditReport& report, const AuditCompleted& heartbeat) {
  JsonWriter out;
  out.object([&] {
    out.field("ok", heartbeat.neverRecorded == 0 && report.problems.empty());
    out.field("complete", heartbeat.complete)
        .field("repaired", heartbeat.repaired)
        .field("erased", heartbeat.erased);
    out.field("unverifiable", heartbeat.unverifiable).field("neverRecorded", heartbeat.neverRecorded);
    out.field("hooksRegistered", heartbeat.hooksRegistered);
    out.key("sessions").objects(report.sessions, [&out](const AuditedSession& session) {
      out.field("sessionId", session.id).field("runtime", session.runtime).field("status", session.standing);
      out.field("lastSeenAt", session.lastSeenAt).field("recovered", session.recovered);
      out.field("badLines", session.badLines);
    });
  });
  printJson(out.text());
}

std::string noteOn(const AuditedSession& session) {
  if (session.standing == Standing::Unverifiable) return "no transcript";
  std::string note;
  if (session.recovered > 0)
    note = counted(session.recovered, "call or prompt", "calls or prompts") + " recovered";
  if (session.badLines > 0)
    note += (note.empty() ? "" : "; ") + counted(session.badLines, "bad line") + " not compared";
  return note;
}

void printForPeople(const AuditReport& report, const AuditCompleted& heartbeat) {
  constexpr std::array kTones{Tone::Good, Tone::Caution, Tone::Faint, Tone::Caution, Tone::Bad};
  Table table({"SESSION", "LAST SEEN (UTC)", "RUNTIME", "STATUS"});
  for (const AuditedSession& session : report.sessions) {
    table.add({abbreviated(session.id.text()),
               formatTime(session.lastSeenAt),
               session.runtime ? nameOf(*session.runtime) : "n/a",
               {std::string(nameOf(session.standing)), kTones.at(static_cast<std::size_t>(session.standing))},
               noteOn(session)});
  }
  if (!report.sessions.empty()) table.print();
  std::string summary = counted(std::ssize(report.sessions), "session");
  const char* separator = ": ";
  for (const std::string_view name : kNames<Standing>) {
    const Count count = report.count(enumNamed<Standing>(name).value_or(Standing{}));
    if (count > 0)
      summary += std::exchange(separator, ", ") + std::to_string(count) + " " + std::string(name);
  }
  printLine(summary + ".");
  if (heartbeat.hooksRegistered.empty())
    printLine("The hook is not registered; run `tacet doctor`.", Tone::Caution);
  if (heartbeat.neverRecorded > 0) printLine("`tacet import` takes in what was never recorded.");
}

int audit(const Invocation& call) {
  const auto since = call.moment("--since");
  const Store& store = call.store();
  AuditReport report = auditSessions(store, since.value_or(Timestamp{}));
  const AuditCompleted heartbeat = heartbeatOf(report, since);
  store.openLedger().append(heartbeat, Timestamp::now());
  settleAppended(store, report.problems);
  call.json() ? printAsJson(report, heartbeat) : printForPeople(report, heartbeat);
  return reportTroubles(report.warnings, report.problems) == 0 && heartbeat.neverRecorded == 0 ? 0 : 1;
}

}  // namespace

Command auditCommand() {
  return {"audit",
          "Compare the evidence with the transcripts, and find sessions that were never recorded",
          {{"--since", Option::Takes::Value,
            "Only sessions active from this date, or for this long, such as 7d", "DATE"},
           jsonOption()},
          audit};
}

}  // namespace tacet
