#pragma once

// A payload, read into typed fields. Private text is already reduced to a hash, and the names and paths that
// remain are checked or digested on their way into a record.

#include <optional>
#include <string>
#include <vector>

#include "hook/event_types.h"
#include "hook/outcome.h"
#include "hook/shell_risk.h"
#include "hook/tools.h"
#include "store/values.h"

namespace tacet {

/// Where a shell command says that it works. Paths are as it spells them, and may be patterns.
struct ShellReach {
  std::vector<std::string> starts;   ///< Where the client may run it, if not in the event's `cwd`.
  std::vector<std::string> folders;  ///< Those that it enters.
  std::vector<std::string> written;
  std::vector<std::string> removed;
  bool bringsIn = false;    ///< It has git put stored content into the worktree.
  bool incomplete = false;  ///< It also enters a folder that its text does not give.
  bool onlyReads = false;   ///< It runs nothing but programs that are known to change no file.
  /// It sends stored content or a diff from git to a file or a program.
  bool copiesOut = false;
  bool appliesPatch = false;
  /// Each source of a copy or a move, with its destination, which is among `written`.
  std::vector<std::pair<std::string, std::string>> transfers;
};

/// Whether a call of this kind can change files that its input does not name.
constexpr bool changesAnyFile(Category category) {
  return category == Category::Shell || category == Category::Mcp || category == Category::Other;
}

/// Why a reviewer would look at a call.
struct CallReview {
  std::vector<CallReason> reasons;  ///< In the vocabulary's order.
  std::vector<Identifier> labels;
};

struct CallReport {
  std::string id;  ///< Older clients give none.
  std::string tool;
  ToolTraits traits;
  std::optional<Hash> input;
  std::optional<Hash> output;
  ShellSignals shell;
  std::optional<NamedCapability> capability;
  Outcome outcome;
  std::vector<EditTarget> edits;
  bool saysCreated = false;  ///< The response says that the edited file is new.
  ShellReach reach;
  bool nameInDoubt = false;  ///< The event does not show that the tool exists.
  CallClues clues;
  /// Made from the clues when it is recorded. Without one its records count by their risk, as earlier ones
  /// do.
  std::optional<CallReview> review;
};

struct HookEvent {
  EventKind kind = EventKind::Ignored;
  std::string name;
  std::string sessionId;
  Runtime runtime{};
  /// A member had the wrong type. Whatever else could be read is here; if nothing could, `kind` is `Ignored`.
  bool wronglyTyped = false;

  std::string cwd;
  std::string previousCwd;
  std::string agentId;
  std::string model;
  std::optional<PermissionMode> mode;

  std::optional<Hash> message;
  std::optional<Detail> detail;
  std::string subject;
  std::optional<Risk> risk;

  StartSource source{};
  std::vector<NamedCapability> inventory;
  EndReason endReason{};
  std::optional<PromptOrigin> origin;
  std::vector<TaskNotification> notifications;
  std::vector<CallReport> calls;
  Count backgroundTasks = 0;
  std::optional<bool> stopHookActive;
  /// It may tell of work that is not in these fields, and a tool that it names may not exist.
  bool partlyRead = false;

  /// Equal for each delivery of one event, where the client can send it several ways. See hook/deliveries.h.
  std::optional<Hash> occurrence;
  /// The client may report this end or outcome again in other words.
  bool mayBeRestated = false;
  /// The client gives subagents sessions of their own, and `sessionId` may be one.
  bool inAnySession = false;
  /// It ends a turn without saying how many background tasks are still running.
  bool uncountedTasks = false;
  // What a start or a prompt says of the client.
  std::string clientVersion;
  std::string chosenModel;
  /// The call that a minor event tells of, as far as it says. That is no request or outcome.
  std::optional<CallReport> mentionedCall;
  bool asksPermission = false;
  std::vector<std::string> workspaceFolders;  ///< Where the client names several.
};

/// All that a call's name and input say of it.
CallReport describeCall(std::string id, std::string tool, Json input);

/// Never throws for what the payload holds.
HookEvent readEvent(Json payload);

/// The same, for a payload that is known to be from `sender`, if that is given and runs hooks.
HookEvent readEvent(Json payload, std::optional<Runtime> sender);

}  // namespace tacet
