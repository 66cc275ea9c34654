#pragma once

// What a session's log holds. `kAction` is a record's `action`, and `members` lists its `data` for the reader
// and the writer alike, in RFC 8785 order. Empty optionals and lists are left out. A member added later must
// be one of those, so that older records still read.

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "store/line_runs.h"
#include "store/risk.h"
#include "store/timestamp.h"
#include "store/values.h"
#include "store/vocabulary.h"

namespace tacet {

using Count = std::int64_t;

/// Marks a record that no hook wrote. The record's own `at` is when it was written down.
struct Recovered {
  Timestamp at;  ///< When it happened, by its source's clock.
  RecoveredBy by{};
  Identifier rules;  ///< The version of the rules that read the source.

  static void members(auto& r, auto& each) { each("at", r.at)("by", r.by)("rules", r.rules); }
};

/// The first record of every log, the ledger included.
struct LogOpened {
  static constexpr std::string_view kAction = "evidence.log.opened";
  Identifier actorId;
  std::optional<Identifier> agentActorId;
  Criticality criticality{};
  Identifier environment;
  std::optional<Identifier> episodeId;
  Identifier linkKeyId;
  std::optional<Runtime> runtime;
  Identifier version;
  std::optional<Identifier> workspaceId;
  std::optional<bool> linkKeyShared;  ///< True if it came from `link_key_file`. Release 0.1.0 left it out.
  std::optional<Identifier> sessionKeyId;  ///< The same.

  static void members(auto& r, auto& each) {
    each("actorId", r.actorId)("agentActorId", r.agentActorId)("criticality", r.criticality);
    each("environment", r.environment)("episodeId", r.episodeId)("linkKeyId", r.linkKeyId);
    each("linkKeyShared", r.linkKeyShared)("runtime", r.runtime)("sessionKeyId", r.sessionKeyId);
    each("version", r.version)("workspaceId", r.workspaceId);
  }
};

/// Something that could not be observed. In the ledger when no session is known.
struct Gap {
  static constexpr std::string_view kAction = "evidence.gap.recorded";
  std::optional<Count> bytes;
  std::optional<Count> count;
  GapReason reason{};
  std::optional<Count> line;  ///< Of a transcript.
  std::optional<Recovered> recovered;
  std::optional<Identifier> keyId;  ///< Of the key that takes the place of a lost one.

  static void members(auto& r, auto& each) {
    each("bytes", r.bytes)("count", r.count)("keyId", r.keyId)("line", r.line)("reason", r.reason);
    each("recovered", r.recovered);
  }
};

struct SessionStarted {
  static constexpr std::string_view kAction = "agent.session.started";
  Identifier actorId;
  std::optional<Digest> branch;
  std::optional<Identifier> model;
  std::optional<Digest> repository;
  StartSource source{};
  std::optional<Recovered> recovered;

  static void members(auto& r, auto& each) {
    each("actorId", r.actorId)("branch", r.branch)("model", r.model)("recovered", r.recovered);
    each("repository", r.repository)("source", r.source);
  }
};

/// What a client says of itself apart from a session's start. Of each member, the latest holds.
struct ClientIdentified {
  static constexpr std::string_view kAction = "agent.client.identified";
  std::optional<Identifier> model;
  std::optional<Identifier> version;
  std::optional<Recovered> recovered;

  static void members(auto& r, auto& each) {
    each("model", r.model)("recovered", r.recovered)("version", r.version);
  }
};

struct SessionEnded {
  static constexpr std::string_view kAction = "agent.session.ended";
  EndReason reason{};

  static void members(auto& r, auto& each) { each("reason", r.reason); }
};

struct Capability {
  CapabilityKind kind{};
  Identifier name;
  std::optional<Identifier> server;

  bool operator==(const Capability&) const = default;
  static void members(auto& r, auto& each) { each("kind", r.kind)("name", r.name)("server", r.server); }
};

/// What the client said was available.
struct CapabilitiesListed {
  static constexpr std::string_view kAction = "agent.capabilities.listed";
  std::vector<Capability> capabilities;

  static void members(auto& r, auto& each) { each("capabilities", r.capabilities); }
};

struct PromptRecorded {
  static constexpr std::string_view kAction = "agent.prompt.recorded";
  std::optional<PermissionMode> mode;
  std::optional<PromptOrigin> origin;
  Digest prompt;
  std::optional<Recovered> recovered;

  static void members(auto& r, auto& each) {
    each("mode", r.mode)("origin", r.origin)("prompt", r.prompt)("recovered", r.recovered);
  }
};

/// A skill that the user typed as a slash command. One that the model calls is a tool call.
struct SkillTyped {
  static constexpr std::string_view kAction = "agent.skill.typed";
  Identifier name;

  static void members(auto& r, auto& each) { each("name", r.name); }
};

/// The file that an edit is about to change.
struct FileBefore {
  std::optional<Digest> content;
  Digest path;
  FileState state{};

  static void members(auto& r, auto& each) { each("content", r.content)("path", r.path)("state", r.state); }
};

struct ToolRequested {
  static constexpr std::string_view kAction = "agent.tool.requested";
  std::optional<Identifier> agentId;
  Category category{};
  std::optional<FileBefore> file;
  std::optional<Digest> input;
  std::optional<PermissionMode> mode;
  std::vector<Program> programs;
  std::optional<Risk> risk;
  Identifier tool;
  Identifier toolCallId;
  std::vector<FileBefore> files;        ///< In place of `file`, when a patch names several.
  std::optional<Identifier> agentName;  ///< What the model calls the agent that this starts. Always digested.
  std::vector<CallReason> reasons;
  std::vector<Identifier> labels;  ///< The team's own, for the sensitive paths and programs that it touches.
  /// Set where `risk` alone would count as risky and the call has no reason. Earlier records lack it.
  std::optional<bool> routine;

  static void members(auto& r, auto& each) {
    each("agentId", r.agentId)("agentName", r.agentName)("category", r.category)("file", r.file);
    each("files", r.files)("input", r.input)("labels", r.labels)("mode", r.mode)("programs", r.programs);
    each("reasons", r.reasons)("risk", r.risk)("routine", r.routine)("tool", r.tool);
    each("toolCallId", r.toolCallId);
  }
};

/// A call's outcome. It repeats what the request said, since either may be the only one seen.
struct ToolCalled {
  static constexpr std::string_view kAction = "agent.tool.called";
  std::optional<Identifier> agentId;
  std::optional<Capability> capability;
  Category category{};
  std::optional<Count> durationMs;
  std::optional<Count> exitCode;
  std::optional<Digest> input;
  std::optional<ConnectionLoss> lost;
  std::optional<Digest> output;
  std::vector<Program> programs;
  std::optional<Risk> risk;
  CallStatus status{};
  std::optional<Identifier> taskId;  ///< Set when the call went on in the background.
  Identifier tool;
  Identifier toolCallId;
  std::optional<Recovered> recovered;
  // As in `ToolRequested`.
  std::vector<CallReason> reasons;
  std::vector<Identifier> labels;
  std::optional<bool> routine;
  std::optional<PermissionMode> mode;  ///< Only if no request in the log has it.

  static void members(auto& r, auto& each) {
    each("agentId", r.agentId)("capability", r.capability)("category", r.category);
    each("durationMs", r.durationMs)("exitCode", r.exitCode)("input", r.input)("labels", r.labels);
    each("lost", r.lost)("mode", r.mode)("output", r.output)("programs", r.programs)("reasons", r.reasons);
    each("recovered", r.recovered)("risk", r.risk)("routine", r.routine)("status", r.status);
    each("taskId", r.taskId)("tool", r.tool)("toolCallId", r.toolCallId);
  }
};

/// Background work reported back. `toolCallId` is set if this log holds the call that started it.
struct TaskNotified {
  static constexpr std::string_view kAction = "agent.task.notified";
  std::optional<Count> exitCode;
  Digest message;
  CallStatus status{};
  std::optional<Identifier> toolCallId;
  std::optional<Recovered> recovered;

  static void members(auto& r, auto& each) {
    each("exitCode", r.exitCode)("message", r.message)("recovered", r.recovered)("status", r.status);
    each("toolCallId", r.toolCallId);
  }
};

struct TurnEnded {
  static constexpr std::string_view kAction = "agent.turn.ended";
  Count backgroundTasks = 0;
  std::optional<Detail> error;  ///< Set when an API error ended the turn.
  std::optional<Digest> message;
  std::optional<PermissionMode> mode;
  std::optional<Identifier> model;
  std::optional<bool> stopHookActive;

  static void members(auto& r, auto& each) {
    each("backgroundTasks", r.backgroundTasks)("error", r.error)("message", r.message)("mode", r.mode);
    each("model", r.model)("stopHookActive", r.stopHookActive);
  }
};

struct SubagentStarted {
  static constexpr std::string_view kAction = "agent.subagent.started";
  std::optional<Identifier> agentId;
  std::optional<Identifier> agentType;

  static void members(auto& r, auto& each) { each("agentId", r.agentId)("agentType", r.agentType); }
};

/// Without `agentType` it is the client's own helper, such as the one that compacts.
struct SubagentStopped {
  static constexpr std::string_view kAction = "agent.subagent.stopped";
  std::optional<Identifier> agentId;
  std::optional<Identifier> agentType;
  std::optional<Digest> message;
  std::optional<bool> stopHookActive;

  static void members(auto& r, auto& each) {
    each("agentId", r.agentId)("agentType", r.agentType)("message", r.message);
    each("stopHookActive", r.stopHookActive);
  }
};

/// Any other hook event. One that tacet does not know has its name alone.
struct EventObserved {
  static constexpr std::string_view kAction = "agent.event.observed";
  std::optional<Identifier> agentId;
  std::optional<Detail> detail;
  Identifier event;
  std::optional<Digest> message;
  std::optional<PermissionMode> mode;
  std::optional<Identifier> name;  ///< The tool, server or model that the event is about.
  std::optional<Risk> risk;
  // As in `ToolRequested`.
  std::vector<CallReason> reasons;
  std::vector<Identifier> labels;
  std::optional<bool> routine;
  std::optional<Identifier> toolCallId;  ///< Of the call that permission is asked for, where that is certain.

  static void members(auto& r, auto& each) {
    each("agentId", r.agentId)("detail", r.detail)("event", r.event)("labels", r.labels);
    each("message", r.message)("mode", r.mode)("name", r.name)("reasons", r.reasons)("risk", r.risk);
    each("routine", r.routine)("toolCallId", r.toolCallId);
  }
};

struct FileChange {
  FileAction action{};
  std::optional<Digest> after;
  std::optional<Digest> before;
  Digest path;

  static void members(auto& r, auto& each) {
    each("action", r.action)("after", r.after)("before", r.before)("path", r.path);
  }
};

struct FilesChanged {
  static constexpr std::string_view kAction = "change.files.changed";
  std::vector<FileChange> files;
  Identifier linkKeyId;
  std::optional<Digest> repository;  ///< Without it, the paths are absolute.
  Risk risk{};
  ChangeSource source{};
  std::optional<Identifier> toolCallId;
  std::optional<Digest> worktree;
  std::optional<Recovered> recovered;
  /// Set on a call's deletion, which is no reason by itself. Earlier records lack it.
  std::optional<bool> routine;

  static void members(auto& r, auto& each) {
    each("files", r.files)("linkKeyId", r.linkKeyId)("recovered", r.recovered)("repository", r.repository);
    each("risk", r.risk)("routine", r.routine)("source", r.source)("toolCallId", r.toolCallId);
    each("worktree", r.worktree);
  }
};

/// Follows the `FilesChanged` that has the change with this path and these contents. It is a record of its
/// own, so that a version which does not know it still reads the change.
struct LinesAdded {
  static constexpr std::string_view kAction = "change.lines.added";
  Digest after;
  std::optional<Digest> before;
  std::vector<Digest> movedFrom;  ///< The paths of other files, from which lines came that are not in `runs`.
  Digest path;
  LineRuns runs;

  static void members(auto& r, auto& each) {
    each("after", r.after)("before", r.before)("movedFrom", r.movedFrom)("path", r.path)("runs", r.runs);
  }
};

struct CommitCreated {
  static constexpr std::string_view kAction = "change.commit.created";
  CommitId commit;
  Digest repository;

  static void members(auto& r, auto& each) { each("commit", r.commit)("repository", r.repository); }
};

/// Ties a repository's present name to its first commit, which a new name does not change.
struct RepositoryIdentified {
  static constexpr std::string_view kAction = "change.repository.identified";
  Digest repository;
  Digest root;
  /// Sixteen unkeyed bits of the first commit: too few to name a repository, and enough for someone without
  /// the link key to rule one out.
  std::optional<Count> rootTag;

  static void members(auto& r, auto& each) {
    each("repository", r.repository)("root", r.root)("rootTag", r.rootTag);
  }
};

}  // namespace tacet
