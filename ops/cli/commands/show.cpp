#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/terminal.h"
#include "ops/query/index/index.h"
#include "ops/query/local_names.h"
#include "ops/query/missing_evidence.h"
#include "ops/query/people.h"
#include "ops/query/record_text.h"
#include "ops/query/session_json.h"
#include "ops/query/session_lookup.h"
#include "ops/query/stats.h"
#include "ops/query/timeline.h"

namespace tacet {
namespace {

void printHeading(const Session& whole, LocalNames& names, const std::string& person) {
  const SessionSummary session(whole);
  Table heading;
  heading.add({"Session", session.id.text()});
  heading.add({"Client", std::string(session.runtime ? nameOf(*session.runtime) : "unknown") +
                             (whole.clientVersion ? " " + abbreviated(whole.clientVersion->text()) : "") +
                             (session.model ? ", " + abbreviated(session.model->text()) : "")});
  heading.add({"Person", person});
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

std::string notesOn(const ToolCall& call) {
  std::string notes;
  const auto note = [&notes](std::string_view text) { notes.append(notes.empty() ? "" : ", ").append(text); };
  if (call.exitCode) note("exit " + std::to_string(*call.exitCode));
  for (const Program program : call.programs) note(nameOf(program));
  if (call.capability && call.category != Category::Mcp) note(abbreviated(call.capability->name.text()));
  if (call.background) note("background");
  if (call.agentId) note("in subagent " + abbreviated(call.agentId->text()));
  if (call.recoveredBy == RecoveredBy::Reconcile) note("from the transcript");
  for (const std::string& more :
       {describeReasons(call.reasons, call.labels), describeAllowance(call.mode, call.asked)}) {
    if (!more.empty()) notes.append(notes.empty() ? "" : "; ").append(more);
  }
  return notes;
}

std::vector<Cell> cellsOf(const ToolCall& call) {
  return {abbreviated(call.tool.text()),
          nameOf(call.category),
          {std::string(nameOf(call.status)), toneOf(call.status)},
          formatDuration(call.durationMs),
          riskCell(call.risk),
          notesOn(call)};
}

std::vector<Cell> cellsOf(const TimelineEntry& entry, LocalNames& names) {
  if (const auto* call = std::get_if<const ToolCall*>(&entry.what)) return cellsOf(**call);
  if (const auto* record = std::get_if<Record>(&entry.what)) return {{describeRecord(*record), Tone::Faint}};
  if (const auto* gap = std::get_if<const SessionGap*>(&entry.what))
    return {{"GAP " + describeGap((*gap)->gap), Tone::Caution}};
  const ChangedFile& file = *std::get<const ChangedFile*>(entry.what);
  return {
      {"  " + std::string(nameOf(file.change.action)) + " file " +
           names.fileLabel(file.repository, file.change.path) +
           (file.source == ChangeSource::Edit ? "" : " (" + std::string(describeSource(file.source)) + ")"),
       isOwnWork(file.source) ? Tone::Plain : Tone::Caution}};
}

void printTimeline(const Timeline& timeline, LocalNames names, const std::string& person) {
  printHeading(timeline.session, names, person);
  Table table({"SEQ", "TIME (UTC)", "TOOL", "CATEGORY", "STATUS", "DURATION", "RISK", "NOTES"});
  for (const TimelineEntry& entry : timeline.entries) {
    std::vector<Cell> row = cellsOf(entry, names);
    row.insert(row.begin(),
               {entry.position.seq, formatTime(entry.position.at).substr(timeline.withinOneDay() ? 11 : 0)});
    table.add(std::move(row));
  }
  table.print();
}

int showSession(const Invocation& call) {
  Index index(call.layout(), Look::AtChanges);
  const SessionFile file = findSession(index, call.settings(), call.value("SESSION").value_or("last"),
                                       partyFrom(call, call.settings()));
  const MissingEvidence missing = missingFrom(index, file);
  if (missing.any() && index.sessions({.log = file.path}).empty())
    throw Error(joined(missing.reasons(), "; "));
  const Timeline timeline(file);
  if (call.json()) {
    printJsonObject([&](JsonWriter& out) {
      writeSession(out, timeline.session);
      missing.writeMember(out);
    });
  } else {
    printTimeline(timeline, LocalNames(call.linkKeys(), ".", &index),
                  call.people().label(timeline.session.actorId, tenantOf(file.from)));
  }
  reportMissing(missing);
  return missing.lacksRecords() ? 1 : 0;
}

}  // namespace

Command showCommand() {
  return {"show", "Show one session's timeline",
          withPartyOptions(
              {{"SESSION", Takes::Value, "Its id, a unique prefix, or `last` (the default)"}, jsonOption()}),
          showSession};
}

}  // namespace tacet
