#pragma once

// The one table of hook events: what each means, and which ones `tacet install` registers.

#include <cstdint>
#include <span>
#include <string_view>

namespace tacet {

enum class EventKind : std::uint8_t {
  SessionStart,
  SessionEnd,
  Prompt,
  PromptExpansion,
  ToolRequest,
  ToolResult,
  ToolFailure,
  ToolBatch,
  ToolDenied,
  Stop,
  StopFailure,
  Interrupt,
  SubagentStart,
  SubagentStop,
  CwdChanged,
  Minor,
  Preamble,  ///< A minor event that can come before SessionStart.
  Unknown,
  Ignored,
};

struct EventType {
  std::string_view name;
  EventKind kind;
  /// The timeout that it is registered with. Zero: it is recorded if it comes, but not asked for.
  int timeoutSeconds = 0;
  // The payload's members that hold the event's private text, its qualifying word and its subject's name.
  std::string_view messageKey;
  std::string_view detailKey;
  std::string_view nameKey;
};

std::span<const EventType> eventTypes();

/// Of kind `Unknown` if the table does not have it.
const EventType& eventTypeNamed(std::string_view name);

}  // namespace tacet
