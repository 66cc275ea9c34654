#pragma once

// What every runtime's transcript is reduced to. An event points into the line being read, so it is valid
// only during the call that it is given to.

#include <functional>
#include <optional>
#include <string_view>

#include "hook/outcome.h"
#include "hook/tools.h"
#include "ops/transcript/node.h"
#include "store/session.h"
#include "store/transcript_records.h"

namespace tacet {

enum class EntryKind : std::uint8_t {
  Metadata,  ///< Start-up context and other text from the harness. Kept, but not shown unless asked for.
  User,
  Assistant,
  Thinking,
  Notice,  ///< Background work reported back.
  ToolCall,
  ToolResult,
  Artifact,  ///< A reference to an image or a document, never its bytes.
  Compaction,
  Usage,
  Cost,
};
constexpr auto namesOf(EntryKind /*tag*/) {
  return nameList("metadata", "user", "assistant", "thinking", "notice", "call", "result", "artifact",
                  "compaction", "usage", "cost");
}

/// How a hook would have reported a call.
enum class HookView : std::uint8_t {
  SameId,
  OtherId,  ///< Under an id that the transcript does not give.
  NoId,     ///< With no id, so that the hook made one up.
  None,     ///< The client runs no hook for it, or need not have.
  Parts,    ///< It is a script, and hooks report the calls that it made.
};

struct TranscriptEvent {
  EntryKind kind{};
  Count line = 0;
  Timestamp at;
  /// A fork copied it from its parent, and so also everything before it.
  bool inherited = false;
  std::string_view id;      ///< Of the call or the response. No other response has it, but a copy does.
  std::string_view bareId;  ///< What the provider called the response, if `id` had to add to that.
  std::string_view text;
  std::string_view cwd;
  std::string_view model;
  std::string_view agentId;  ///< Of a subagent's event in a `Source::mixed`.

  /// Of `User`: a person's prompt to the model, rather than a local command or a subagent's brief.
  bool prompt = false;

  // A call, with the name and the JSON input that a hook would have been given.
  std::string_view tool;
  std::string_view input;
  HookView hookView = HookView::SameId;  ///< `None` on a result too, if only that shows it.
  bool nameUnproven = false;             ///< Only the model's own text names the tool, whatever the outcome.
  std::optional<NamedCapability> mcp;    ///< The server and its tool, if the transcript gives them apart.
  std::optional<PermissionMode> mode;    ///< As the transcript last gave it.

  // A result, which follows its call unless that call was never written.
  Outcome outcome;
  Node response;  ///< What a hook would have been given, where that is not `text`.
  bool created = false;

  std::optional<TaskNotification> told;  ///< Of a `Notice`, if the transcript gives it apart from the text.

  UsageCounts counts;
  std::optional<Count> depth;  ///< Of a response's context, or its peak before a compaction.
  std::optional<Count> microUsd;
  Timestamp costSince;

  /// What it says of background work.
  std::vector<TaskNotification> notifications() const {
    return told ? std::vector{*told} : notificationsIn(kind == EntryKind::Notice ? text : "");
  }
};

using EventSink = std::function<void(const TranscriptEvent&)>;

}  // namespace tacet
