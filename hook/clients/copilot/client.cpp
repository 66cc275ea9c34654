// Copilot CLI runs the hooks in a project's Claude Code settings, and denies a call if one of them fails.
// A hook that is registered under a PascalCase name gets snake_case members. One under a camelCase name gets
// camelCase members and no event name, and so do some events under either.

#include <algorithm>

#include "config/settings.h"
#include "config/text.h"
#include "hook/clients/copilot/call.h"
#include "hook/clients/copilot/outcome.h"
#include "hook/clients/event_reading.h"
#include "hook/clients/table.h"
#include "hook/patch.h"

namespace tacet::copilot {
namespace {

constexpr std::string_view kVariable = "COPILOT_CLI";

using enum EventKind;
constexpr auto kEventTypes = std::to_array<EventType>({
    {"SessionStart", SessionStart, kHookTimeout},
    {"SessionEnd", SessionEnd, kHookTimeout},
    {"UserPromptSubmit", Prompt, kHookTimeout, "prompt"},
    {"PreToolUse", ToolRequest, kHookTimeout},
    {"PostToolUse", ToolResult, kHookTimeout},
    {"PostToolUseFailure", ToolFailure, kHookTimeout},
    {"Stop", Stop, kHookTimeout},
    {"SubagentStart", SubagentStart, kHookTimeout},
    {"SubagentStop", SubagentStop, kHookTimeout},
    {"Notification", Minor, kHookTimeout, "message", "notification_type"},
    {"ErrorOccurred", Minor, kHookTimeout, "error"},
    {"PreCompact", Minor, kHookTimeout, "", "trigger"},
    // It comes for most calls whether or not anyone is asked, so it says nothing.
    {"PermissionRequest", Ignored},
});

std::vector<EditTarget> patchedFiles(Json input) {
  return patchTargets(input.isObject() ? input["input"].text() : input.text());
}

std::vector<EditTarget> fileUnlessViewed(Json input) {
  if (input["command"].text() == "view" || input["path"].text().empty()) return {};
  return {{std::string(input["path"].text())}};
}

NamedCapability subagentOf(Json input) {
  return {CapabilityKind::Agent, std::string(input["agent_type"].text())};
}

NamedCapability skillOf(Json input) {
  return {CapabilityKind::Skill, std::string(input["skill"].text())};
}

using enum Category;
constexpr auto kTools = std::to_array<BuiltInTool>({
    {"bash", Shell},
    {"powershell", Shell},
    {"write_bash", Other},
    {"read_bash", Task},
    {"stop_bash", Task},
    {"list_bash", Task},
    {"view", File},
    {"create", File, "path"},
    {"edit", File, "path"},
    {.name = "apply_patch", .category = File, .editTargets = patchedFiles},
    {.name = "str_replace_editor", .category = File, .editTargets = fileUnlessViewed},
    {"glob", Search},
    {"grep", Search},
    {"rg", Search},
    {"fetch_copilot_cli_documentation", Search},
    {"session_store_sql", Search},
    {"web_fetch", Web},
    {"web_search", Web},
    {.name = "task", .category = Agent, .capability = subagentOf},
    {"write_agent", Agent},
    {"read_agent", Task},
    {"list_agents", Task},
    {.name = "skill", .category = Skill, .capability = skillOf},
    {"sql", Task},
    {"update_todo", Task},
    {"report_intent", Task},
    {"task_complete", Task},
    {"ask_user", Interaction},
    {"exit_plan_mode", Interaction},
});

std::optional<NamedCapability> mcpToolNamed(std::string_view name) {
  return contains(name, "-") ? std::optional(mcpToolIn(name, '-')) : std::nullopt;
}

std::string_view nameByShape(Json payload) {
  const auto has = [payload](std::initializer_list<std::string_view> keys) {
    return payload.firstOf(keys).given();
  };
  if (payload["hookName"].text() == "permissionRequest") return "PermissionRequest";
  if (has({"hookName"})) return "unnamed";
  if (has({"toolResult"})) return "PostToolUse";
  if (has({"toolName"})) return has({"error"}) ? "PostToolUseFailure" : "PreToolUse";
  if (has({"stopReason"})) return has({"agentName"}) ? "SubagentStop" : "Stop";
  if (has({"agentName"})) return "SubagentStart";
  if (has({"notification_type"})) return "Notification";
  if (has({"prompt"})) return "UserPromptSubmit";
  if (has({"source"})) return "SessionStart";
  if (has({"reason"})) return "SessionEnd";
  if (has({"trigger"})) return "PreCompact";
  return has({"error"}) ? "ErrorOccurred" : "unnamed";
}

/// Some of its snake_case events have only their time, and lack what Claude Code's would have.
bool hasItsMark(Json payload) {
  if (!payload["timestamp"].given()) return false;
  if (payload["sessionId"].given() && payload["timestamp"].number()) return true;
  if (payload["source"].text() == "new" || processVariable(std::string(kVariable)) ||
      payload.firstOf({"initial_prompt", "parent_agent_id", "stop_reason", "tool_result"}).given())
    return true;
  if (payload["transcript_path"].present())
    return payload["transcript_path"].text().ends_with("/events.jsonl");
  return std::ranges::count(kEventTypes, payload["hook_event_name"].text(), &EventType::name) > 0 &&
         !payload.firstOf({"sessionId", "tool_use_id", "tool_response"}).given() &&
         payload["source"].string().value_or("resume") == "resume";
}

std::string momentOf(Json timestamp) {
  const auto milliseconds = timestamp.integer();
  if (milliseconds) return std::to_string(*milliseconds);
  const auto parsed = Timestamp::parse(timestamp.text());
  return parsed ? std::to_string(parsed->ms) : std::string(timestamp.text());
}

void readSubagent(Json payload, HookEvent& event) {
  event.agentId = textMember(payload.firstOf({"agent_id", "agentId"}), event);
  event.inAnySession = true;
  if (event.kind == SubagentStart || event.kind == SubagentStop)
    event.subject =
        textMember(payload.firstOf({"agent_type", "agentType", "agent_name", "agentName"}), event);
  if (event.kind == SubagentStop)
    event.message = hashIfGiven(payload.firstOf({"last_assistant_message", "response"}));
  // Its brief is no person's prompt, and a SubagentStop follows its Stop.
  if (event.kind == Prompt) event.kind = Minor;
  if (event.kind == Stop) event.kind = Ignored;
}

HookEvent readEvent(const Client& client, Json payload) {
  // A subagent sends its own id as the session's.
  const Json parent = payload.firstOf({"parent_agent_id", "parentAgentId"});
  const Json session = parent.text().empty() ? payload.firstOf({"session_id", "sessionId"}) : parent;
  const Json name = payload["hook_event_name"];
  HookEvent event =
      beginEvent(client, session.text(), name.given() ? name.text() : nameByShape(payload), payload);
  if (!isKnown(event)) return event;
  event.cwd = textMember(payload["cwd"], event);
  event.source = payload["source"].text() == "new"
                     ? StartSource::Startup
                     : wordOrOther<StartSource>(payload["source"]).value_or(StartSource::Other);
  event.stopHookActive = payload["stop_hook_active"].boolean();
  if (!parent.text().empty() || event.kind == SubagentStart || event.kind == SubagentStop)
    readSubagent(payload, event);
  event.uncountedTasks = event.kind == Stop;
  // The client's own word to the model that background work has ended. A Notification says which.
  if (event.kind == Prompt && payload["prompt"].text().starts_with("<system_notification>"))
    event.notifications.emplace_back();
  if (auto ended = notificationIn(payload)) event.notifications.push_back(std::move(*ended));
  if (concernsACall(event)) readCall(client, payload, event);
  markOccurrence(event, momentOf(payload["timestamp"]));
  return event;
}

}  // namespace
}  // namespace tacet::copilot

constinit const tacet::Client tacet::kCopilot{.runtime = Runtime::Copilot,
                                              .title = "Copilot CLI",
                                              .folderName = ".copilot",
                                              .folderVariable = "COPILOT_HOME",
                                              .events = copilot::kEventTypes,
                                              .tools = copilot::kTools,
                                              .sent = copilot::hasItsMark,
                                              .read = copilot::readEvent,
                                              .failsClosed = true,
                                              .hookVariable = copilot::kVariable,
                                              .mcpToolNamed = copilot::mcpToolNamed,
                                              .startMayBeLate = true};
