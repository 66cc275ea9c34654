#include "config/text.h"
#include "hook/clients/claude_code/payload.h"
#include "hook/clients/table.h"
#include "store/file.h"

namespace tacet::claude_code {
namespace {

using enum EventKind;

constexpr auto kEventTypes = std::to_array<EventType>({
    {"SessionStart", SessionStart, kHookTimeout},
    {"SessionEnd", SessionEnd, kHookTimeout},
    {"UserPromptSubmit", Prompt, kHookTimeout, "prompt"},
    {"UserPromptExpansion", PromptExpansion, kHookTimeout, "prompt", "expansion_type", "command_name"},
    {"PreToolUse", ToolRequest, kHookTimeout},
    {"PostToolUse", ToolResult, kHookTimeout},
    {"PostToolUseFailure", ToolFailure, kHookTimeout},
    {"PostToolBatch", ToolBatch, kHookTimeout},
    {"PermissionRequest", Minor, kHookTimeout, "tool_input", "", "tool_name"},
    {"PermissionDenied", ToolDenied, kHookTimeout, "reason", "", "tool_name"},
    {"PreSkillShellCommand", Minor, kHookTimeout, "tool_input", "", "command_name"},
    {"Stop", Stop, kHookTimeout, "last_assistant_message"},
    {"StopFailure", StopFailure, kHookTimeout, "last_assistant_message", "error"},
    {"Interrupt", Interrupt, kHookTimeout, "", "reason"},
    {"SubagentStart", SubagentStart, kHookTimeout, "", "", "agent_type"},
    {"SubagentStop", SubagentStop, kHookTimeout, "last_assistant_message", "", "agent_type"},
    {"Notification", Minor, kHookTimeout, "message", "notification_type"},
    {"PreCompact", Minor, kHookTimeout, "custom_instructions", "trigger"},
    {"PostCompact", Minor, kHookTimeout, "compact_summary", "trigger"},
    {"ConfigChange", Minor, kHookTimeout, "file_path", "source"},
    {"TaskCreated", Minor, kHookTimeout, "task_subject"},
    {"TaskCompleted", Minor, kHookTimeout, "task_subject"},
    {"TeammateIdle", Minor, kHookTimeout, "teammate_name"},
    {"Elicitation", Minor, kHookTimeout, "message", "", "mcp_server_name"},
    {"ElicitationResult", Minor, kHookTimeout, "content", "action", "mcp_server_name"},
    {"PostModelSwitch", Minor, kHookTimeout, "", "", "to_model"},
    {"CwdChanged", CwdChanged, kHookTimeout, "new_cwd"},
    {"DirectoryAdded", Minor, kHookTimeout, "directory"},
    {"InstructionsLoaded", Preamble, 0, "file_path"},
    {"Setup", Preamble, 0, "", "trigger"},
    {"PreModelSwitch", Minor},
    {"FileChanged", Minor, 0, "file_path", "event"},
    // A hook on either of these replaces the client's own handling of worktrees.
    {"WorktreeCreate", Preamble},
    {"WorktreeRemove", Minor},
    {"MessageDisplay", Ignored},
});

NamedCapability skillOf(Json input) {
  // Older clients pass the whole command line, whose arguments are content.
  auto line = trimmed(input.firstOf({"skill", "name", "command"}).text());
  if (line.starts_with('/')) line.remove_prefix(1);
  return {CapabilityKind::Skill, std::string(input["command"].given() ? takeUntil(line, ' ') : line)};
}

NamedCapability subagentOf(Json input) {
  const auto type = trimmed(input.firstOf({"subagent_type", "subagentType"}).text());
  const auto name = input["name"].text();
  // An agent with a name can be a teammate, which starts whatever its type, and with none.
  const bool builtIn = type == "general-purpose" || type == "Explore" || type == "Plan";
  return {.kind = CapabilityKind::Agent,
          .name = std::string(type.empty() ? name : type),
          .agentName = std::string(name),
          .unchecked = !name.empty() && !builtIn};
}

/// Its transcript is `projects/<project>/<session>.jsonl`.
bool namesItsTranscript(Json payload) {
  const auto path = payload["transcript_path"].text();
  return path.ends_with("/" + std::string(payload["session_id"].text()) + ".jsonl") &&
         parentOf(parentOf(path)).ends_with("/projects");
}

using enum Category;
constexpr auto kTools = std::to_array<BuiltInTool>({
    {"Bash", Shell},
    {"PowerShell", Shell},
    {"Monitor", Shell},
    {"BashOutput", Task},
    {"KillShell", Task},
    {"Read", File},
    {"NotebookRead", File},
    {"Edit", File, "file_path"},
    {"MultiEdit", File, "file_path"},
    {"Write", File, "file_path"},
    {"NotebookEdit", File, "notebook_path"},
    {"Glob", Search},
    {"Grep", Search},
    {"LS", Search},
    {"LSP", Search},
    {"ToolSearch", Search},
    {"WebFetch", Web},
    {"WebSearch", Web},
    {.name = "Agent", .category = Agent, .capability = subagentOf},
    {.name = "Task", .category = Agent, .capability = subagentOf},
    {"SendMessage", Agent},
    {.name = "Skill", .category = Skill, .capability = skillOf},
    {.name = "SlashCommand", .category = Skill, .capability = skillOf},
    {"ListMcpResourcesTool", Mcp},
    {"ReadMcpResourceTool", Mcp},
    {"TodoWrite", Task},
    {"TaskCreate", Task},
    {"TaskGet", Task},
    {"TaskList", Task},
    {"TaskOutput", Task},
    {"TaskStop", Task},
    {"TaskUpdate", Task},
    {"AskUserQuestion", Interaction},
    {"EnterPlanMode", Interaction},
    {"ExitPlanMode", Interaction},
    {"EnterWorktree", Other},
    {"ExitWorktree", Other},
});

}  // namespace
}  // namespace tacet::claude_code

constinit const tacet::Client tacet::kClaudeCode{.runtime = Runtime::ClaudeCode,
                                                 .title = "Claude Code",
                                                 .folderName = ".claude",
                                                 .folderVariable = "CLAUDE_CONFIG_DIR",
                                                 .projectVariable = "CLAUDE_PROJECT_DIR",
                                                 .variablesFile = "settings.json",
                                                 .events = claude_code::kEventTypes,
                                                 .tools = claude_code::kTools,
                                                 .sent = claude_code::namesItsTranscript,
                                                 .read = claude_code::readEvent};
