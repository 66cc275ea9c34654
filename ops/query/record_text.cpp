#include "ops/query/record_text.h"

#include "config/joining.h"

namespace tacet {
namespace {

std::string_view meaningOf(GapReason reason) {
  switch (reason) {
    case GapReason::InputEmpty:
      return "a hook was given no input";
    case GapReason::InputNotJson:
      return "a hook's input was not JSON";
    case GapReason::InputWronglyTyped:
      return "a hook's input had a missing or wrongly typed member";
    case GapReason::InputTooLarge:
      return "a hook's input was past the size limit";
    case GapReason::InputTooDeep:
      return "a hook's input was nested past the depth limit";
    case GapReason::InputNotClosed:
      return "a hook's input was never closed";
    case GapReason::TornTail:
      return "a write was cut short by a crash or a full disk";
    case GapReason::StartNotSeen:
      return "recording began after the session's start";
    case GapReason::FileUnread:
      return "a changed file's content could not be read";
    case GapReason::InventoryTooLong:
      return "the client listed more capabilities than are kept";
    case GapReason::BaselineMissing:
      return "shell changes are unknown: the worktree had no baseline";
    case GapReason::ScanFailed:
      return "shell changes are unknown: git or the cache failed";
    case GapReason::ScanTimedOut:
      return "shell changes are unknown: the scan ran out of time";
    case GapReason::ScanTooManyFiles:
      return "more files changed than one scan records";
    case GapReason::TurnNotScanned:
      return "shell changes are unknown: a turn ended without a scan of its worktree";
    case GapReason::HistoryUnknown:
      return "commits are unknown: the reflog does not explain where HEAD is, or who moved it";
    case GapReason::NestedRepository:
      return "a submodule or inner repository changed, and was not scanned";
    case GapReason::WorkNotFollowed:
      return "shell changes are unknown: a command may have worked in a repository that was not scanned";
    case GapReason::MayBeOverwritten:
      return "another session wrote files that a command of this one may have changed first";
    case GapReason::SessionKeyLost:
      return "the session's key was lost and a new one made, so earlier text can be matched only with the "
             "old key";
    case GapReason::LinkKeyLost:
      return "the link key was lost and a new one made, so earlier changes can be found only with the old "
             "key";
    case GapReason::HookMissed:
      return "no hook saw some calls or prompts, which were taken from the transcript";
    case GapReason::TranscriptLineUnread:
      return "a line of the transcript could not be read";
    case GapReason::ForkUnresolved:
      return "this fork's parent was not found, so the history that it copied counts as its own";
    case GapReason::EventUnread:
      return "calls and prompts are unknown: the client sent events that tacet cannot fully read";
  }
  return {};
}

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
std::string sentence(const ClientIdentified& body) {
  return "client identified:" + named(body.version) + named(body.model);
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
std::string sentence(const LinesAdded& body) {
  Count lines = 0;
  for (const Fingerprints& run : body.runs.runs()) lines += std::ssize(run) - 2;
  return "fingerprints of " + counted(lines, "added line");
}
std::string sentence(const CommitCreated& body) {
  return "commit " + body.commit.text().substr(0, 12);
}

std::string sentence(const ContextCompacted& body) {
  return "context compacted" + (body.peakDepth ? " at " + counted(*body.peakDepth, "token") : "");
}

}  // namespace

std::string describeGap(const Gap& gap) {
  std::string text = std::string(nameOf(gap.reason)) + ": " + std::string(meaningOf(gap.reason));
  if (gap.count) text += " (" + std::to_string(*gap.count) + ")";
  if (gap.line) text += " (line " + std::to_string(*gap.line) + ")";
  if (gap.bytes) text += " (" + std::to_string(*gap.bytes) + " bytes)";
  return text;
}

std::string_view describeSource(ChangeSource source) {
  switch (source) {
    case ChangeSource::Edit:
      return "an edit";
    case ChangeSource::Scan:
      return "found by the scan";
    case ChangeSource::OutsideCalls:
      return "author unknown: no call was known to be running";
    case ChangeSource::Overlap:
      return "author unknown: another session was at work too";
    case ChangeSource::Untimed:
      return "author unknown: it cannot be tied to a call";
    case ChangeSource::Git:
      return "author unknown: git may have brought it in";
  }
  return {};
}

std::string describeRecord(const Record& record) {
  return std::visit([](const auto& body) { return sentence(body); }, record.body);
}

std::string describeReasons(const std::vector<CallReason>& reasons, const std::vector<Identifier>& labels) {
  return joined(reasons, ", ", [](CallReason reason) { return nameOf(reason); }) +
         (reasons.empty() || labels.empty() ? "" : ", ") + joined(labels, ", ", &Identifier::text);
}

std::string describeAllowance(std::optional<PermissionMode> mode, bool asked) {
  std::vector<std::string> parts;
  if (mode && mode != PermissionMode::Default) parts.push_back(spelled(*mode) + " mode");
  if (asked) parts.emplace_back("permission asked");
  return joined(parts);
}

Tone toneOf(CallStatus status) {
  constexpr std::array kTones{Tone::Caution, Tone::Good, Tone::Bad, Tone::Bad};
  return kTones.at(static_cast<std::size_t>(status));
}

}  // namespace tacet
