#include "ops/query/timeline.h"

#include <algorithm>

#include "ops/query/record_text.h"

namespace tacet {
namespace {

std::string spelled(NamedEnum auto value) {
  return std::string(nameOf(value));
}

std::string named(const std::optional<Identifier>& name) {
  return name ? " " + abbreviated(name->text()) : "";
}

// A record's own line, or "" if it has none.
std::string sentence(const auto& /*body*/) {
  return {};
}
std::string sentence(const SessionStarted& body) {
  return "session started (" + spelled(body.source) + ")";
}
std::string sentence(const SessionEnded& body) {
  return "session ended (" + spelled(body.reason) + ")";
}
std::string sentence(const PromptRecorded& body) {
  return "prompt" + (body.mode ? " (" + spelled(*body.mode) + " mode)" : "");
}
std::string sentence(const SkillTyped& body) {
  return "skill typed:" + named(body.name);
}
std::string sentence(const TaskNotified& body) {
  return "background work reported: " + spelled(body.status);
}
std::string sentence(const TurnEnded& body) {
  if (body.error) return "turn ended by an API error (" + spelled(*body.error) + ")";
  return body.backgroundTasks == 0
             ? "turn ended"
             : "turn ended, " + counted(body.backgroundTasks, "task") + " still running";
}
std::string sentence(const SubagentStarted& body) {
  return "subagent started:" + named(body.agentType) + named(body.agentId);
}
std::string sentence(const SubagentStopped& body) {
  return "subagent stopped:" + named(body.agentType) + named(body.agentId);
}
std::string sentence(const EventObserved& body) {
  return abbreviated(body.event.text()) + named(body.name) +
         (body.detail ? " (" + spelled(*body.detail) + ")" : "");
}
std::string sentence(const CommitCreated& body) {
  return "commit " + body.commit.text().substr(0, 12);
}

std::string sentence(const ContextCompacted& body) {
  return "context compacted" + (body.peakDepth ? " at " + counted(*body.peakDepth, "token") : "");
}

std::string notesOn(const ToolCall& call) {
  std::string notes;
  const auto note = [&notes](std::string_view text) { notes.append(notes.empty() ? "" : ", ").append(text); };
  if (call.exitCode) note("exit " + std::to_string(*call.exitCode));
  for (const Program program : call.programs) note(nameOf(program));
  if (call.capability && call.category != Category::Mcp) note(abbreviated(call.capability->name.text()));
  if (call.background) note("background");
  if (call.agentId) note("in subagent" + named(call.agentId));
  if (call.recoveredBy == RecoveredBy::Reconcile) note("from the transcript");
  return notes;
}

std::vector<Cell> cellsOf(const ToolCall& call) {
  return {
      abbreviated(call.tool.text()),   spelled(call.category), {spelled(call.status), toneOf(call.status)},
      formatDuration(call.durationMs), riskCell(call.risk),    notesOn(call)};
}

}  // namespace

std::string describeRecord(const Record& record) {
  return std::visit([](const auto& body) { return sentence(body); }, record.body);
}

Tone toneOf(CallStatus status) {
  constexpr std::array kTones{Tone::Caution, Tone::Good, Tone::Bad, Tone::Bad};
  return kTones.at(static_cast<std::size_t>(status));
}

Cell riskCell(std::optional<Risk> risk) {
  return {risk ? spelled(*risk) : "", risk >= Risk::Permission ? Tone::Bad : Tone::Plain};
}

void Timeline::add(const Record& record) {
  std::string text = describeRecord(record);
  if (!text.empty()) rows_.push_back({{record.seq, record.occurredAt()}, {{std::move(text), Tone::Faint}}});
}

void Timeline::addFolded(const Session& session, LocalNames& names) {
  for (const ToolCall& call : session.toolCalls) rows_.push_back({call.position, cellsOf(call)});
  for (const ChangedFile& file : session.fileChanges) {
    rows_.push_back(
        {file.position,
         {"  " + spelled(file.change.action) + " file " + names.fileLabel(file.repository, file.change.path) +
          (file.source == ChangeSource::Scan ? " (found by the scan)" : "")}});
  }
  for (const SessionGap& gap : session.gaps) {
    rows_.push_back({gap.position, {{"GAP " + describeGap(gap.gap), Tone::Caution}}});
  }
}

void Timeline::print(const Session& session, LocalNames& names) {
  addFolded(session, names);
  std::ranges::stable_sort(rows_, {}, [](const Row& row) { return row.position.seq; });
  if (!session.rules.empty()) {
    std::ranges::stable_sort(rows_, {}, [](const Row& row) { return row.position.at; });
  }
  const bool oneDay =
      formatTime(session.startedAt).substr(0, 10) == formatTime(session.lastSeenAt).substr(0, 10);
  Table table({"SEQ", "TIME (UTC)", "TOOL", "CATEGORY", "STATUS", "DURATION", "RISK", "NOTES"});
  for (Row& row : rows_) {
    row.cells.insert(row.cells.begin(),
                     {row.position.seq, formatTime(row.position.at).substr(oneDay ? 11 : 0)});
    table.add(std::move(row.cells));
  }
  table.print();
}

}  // namespace tacet
