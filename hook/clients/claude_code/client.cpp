#include "hook/event_types.h"

#include <algorithm>
#include <array>

namespace tacet {
namespace {

using enum EventKind;

// Above the hook's own worst case, which is the longest scan that can be set plus the wait for a lock.
constexpr int kTimeout = 30;

constexpr auto kEventTypes = std::to_array<EventType>({
    {"SessionStart", SessionStart, kTimeout},
    {"SessionEnd", SessionEnd, kTimeout},
    {"UserPromptSubmit", Prompt, kTimeout, "prompt"},
    {"UserPromptExpansion", PromptExpansion, kTimeout, "prompt", "expansion_type", "command_name"},
    {"PreToolUse", ToolRequest, kTimeout},
    {"PostToolUse", ToolResult, kTimeout},
    {"PostToolUseFailure", ToolFailure, kTimeout},
    {"PostToolBatch", ToolBatch, kTimeout},
    {"PermissionRequest", Minor, kTimeout, "tool_input", "", "tool_name"},
    {"PermissionDenied", ToolDenied, kTimeout, "reason", "", "tool_name"},
    {"PreSkillShellCommand", Minor, kTimeout, "tool_input", "", "command_name"},
    {"Stop", Stop, kTimeout, "last_assistant_message"},
    {"StopFailure", StopFailure, kTimeout, "last_assistant_message", "error"},
    {"Interrupt", Interrupt, kTimeout, "", "reason"},
    {"SubagentStart", SubagentStart, kTimeout, "", "", "agent_type"},
    {"SubagentStop", SubagentStop, kTimeout, "last_assistant_message", "", "agent_type"},
    {"Notification", Minor, kTimeout, "message", "notification_type"},
    {"PreCompact", Minor, kTimeout, "custom_instructions", "trigger"},
    {"PostCompact", Minor, kTimeout, "compact_summary", "trigger"},
    {"ConfigChange", Minor, kTimeout, "file_path", "source"},
    {"TaskCreated", Minor, kTimeout, "task_subject"},
    {"TaskCompleted", Minor, kTimeout, "task_subject"},
    {"TeammateIdle", Minor, kTimeout, "teammate_name"},
    {"Elicitation", Minor, kTimeout, "message", "", "mcp_server_name"},
    {"ElicitationResult", Minor, kTimeout, "content", "action", "mcp_server_name"},
    {"PostModelSwitch", Minor, kTimeout, "", "", "to_model"},
    {"CwdChanged", CwdChanged, kTimeout, "new_cwd"},
    {"DirectoryAdded", Minor, kTimeout, "directory"},
    {"InstructionsLoaded", Preamble, 0, "file_path"},
    {"Setup", Preamble, 0, "", "trigger"},
    {"PreModelSwitch", Minor},
    {"FileChanged", Minor, 0, "file_path", "event"},
    // A hook on either of these replaces the client's own handling of worktrees.
    {"WorktreeCreate", Preamble},
    {"WorktreeRemove", Minor},
    {"MessageDisplay", Ignored},
});

constexpr EventType kUnknown{"", Unknown};

}  // namespace

std::span<const EventType> eventTypes() {
  return kEventTypes;
}

const EventType& eventTypeNamed(std::string_view name) {
  const auto* found = std::ranges::find(kEventTypes, name, &EventType::name);
  return found == kEventTypes.end() ? kUnknown : *found;
}

}  // namespace tacet
