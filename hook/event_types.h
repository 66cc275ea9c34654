#pragma once

// What a hook event means, and whether `tacet install` registers it. Each client lists its own in clients/.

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

/// The default client's, which others copy.
std::span<const EventType> eventTypes();

/// Of kind `Unknown` if it is not among those.
const EventType& eventTypeNamed(std::string_view name);

}  // namespace tacet
