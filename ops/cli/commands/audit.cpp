#include "ops/custody/audit.h"

#include "hook/clients/table.h"
#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/terminal.h"
#include "ops/clients/transcript_search.h"
#include "ops/custody/sending.h"
#include "ops/text/diagnostics.h"
#include "store/json_writer.h"

namespace tacet {
namespace {

void printAsJson(const AuditReport& report, const AuditCompleted& heartbeat) {
  printJsonObject([&](JsonWriter& out) {
    out.field("ok", report.ok());
    out.field("complete", heartbeat.complete)
        .field("repaired", heartbeat.repaired)
        .field("erased", heartbeat.erased);
    out.field("unverifiable", heartbeat.unverifiable).field("neverRecorded", heartbeat.neverRecorded);
    out.field("hooksRegistered", heartbeat.hooksRegistered).field("hooksBlocked", heartbeat.hooksBlocked);
    out.key("sessions").objects(report.sessions, [&out](const AuditedSession& session) {
      out.field("sessionId", session.id).field("runtime", session.runtime).field("status", session.status);
      out.field("lastSeenAt", session.lastSeenAt).field("recovered", session.recovered);
      out.field("badLines", session.badLines);
    });
  });
}

std::string noteOn(const AuditedSession& session) {
  if (session.status == AuditStatus::Unverifiable) return "no transcript";
  std::string note;
  if (session.recovered > 0)
    note = counted(session.recovered, "call or prompt", "calls or prompts") + " recovered";
  if (session.badLines > 0)
    note += (note.empty() ? "" : "; ") + counted(session.badLines, "bad line") + " not compared";
  return note;
}

void printForPeople(const AuditReport& report, const AuditCompleted& heartbeat) {
  constexpr std::array kTones{Tone::Good, Tone::Caution, Tone::Faint, Tone::Caution, Tone::Bad};
  Table table({"SESSION", "LAST SEEN (UTC)", "CLIENT", "STATUS"});
  for (const AuditedSession& session : report.sessions) {
    table.add({abbreviated(session.id.text()),
               formatTime(session.lastSeenAt),
               session.runtime ? nameOf(*session.runtime) : "n/a",
               {std::string(nameOf(session.status)), kTones.at(static_cast<std::size_t>(session.status))},
               noteOn(session)});
  }
  if (!report.sessions.empty()) table.print();
  std::string summary = counted(std::ssize(report.sessions), "session");
  const char* separator = ": ";
  for (const std::string_view name : kNames<AuditStatus>) {
    const Count count = report.count(enumNamed<AuditStatus>(name).value_or(AuditStatus{}));
    if (count > 0)
      summary += std::exchange(separator, ", ") + std::to_string(count) + " " + std::string(name);
  }
  printLine(summary + ".");
  for (const Runtime runtime : heartbeat.hooksBlocked)
    printLine(std::string(clientOf(runtime).title) + " would not run the hook; run `tacet doctor`.",
              Tone::Caution);
  if (heartbeat.hooksRegistered.empty() && heartbeat.hooksBlocked.empty())
    printLine("The hook is not registered; run `tacet doctor`.", Tone::Caution);
  if (heartbeat.neverRecorded > 0) printLine("`tacet import` takes in what was never recorded.");
}

int audit(const Invocation& call) {
  const auto since = call.moment("--since");
  // Where agents have run, the audit itself is the better answer: it lists what was never recorded.
  const bool hadStore = wasEverUsed(call.layout());
  if (!hadStore && discover(call.settings()).transcripts.empty()) usedStore(call.settings());
  const AuditReport report = auditSessions(call.store(), since);
  call.json() ? printAsJson(report, report.heartbeat) : printForPeople(report, report.heartbeat);
  reportTroubles(report.warnings, report.problems);
  std::ranges::for_each(sendAppended(call.store()), printError);
  if (!hadStore) printError("there was no store at " + call.layout().root() + ", so one was made");
  return report.ok() && hadStore ? 0 : 1;
}

}  // namespace

Command auditCommand() {
  return {
      "audit",
      "Compare the evidence with the transcripts, and find sessions that were never recorded",
      {{"--since", Takes::Value, "Only sessions active from this date, or for this long, such as 7d", "DATE"},
       jsonOption()},
      audit};
}

}  // namespace tacet
