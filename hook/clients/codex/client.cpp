// Codex copies Claude Code's payloads, and calls its shell `Bash` in them.

#include "hook/clients/claude_code/payload.h"
#include "hook/clients/codex/work_folders.h"
#include "hook/clients/table.h"
#include "hook/patch.h"

namespace tacet::codex {
namespace {

/// For the events that keep Codex from exiting. Its default there is one second.
constexpr int kExitTimeout = 3;

using enum EventKind;
constexpr auto kEventTypes = std::to_array<EventType>({
    {"SessionStart", SessionStart, kHookTimeout},
    {"SessionEnd", SessionEnd, kExitTimeout},
    {"UserPromptSubmit", Prompt, kHookTimeout, "prompt"},
    {"PreToolUse", ToolRequest, kHookTimeout},
    {"PostToolUse", ToolResult, kHookTimeout},
    {"PermissionRequest", Minor, kHookTimeout, "tool_input", "", "tool_name"},
    {"Stop", Stop, kHookTimeout, "last_assistant_message"},
    {"Interrupt", Interrupt, kExitTimeout, "", "reason"},
    {"SubagentStart", SubagentStart, kHookTimeout, "", "", "agent_type"},
    {"SubagentStop", SubagentStop, kHookTimeout, "last_assistant_message", "", "agent_type"},
    {"PreCompact", Minor, kHookTimeout, "custom_instructions", "trigger"},
    {"PostCompact", Minor, kHookTimeout, "compact_summary", "trigger"},
});

std::vector<EditTarget> patchedFiles(Json input) {
  return patchTargets(input["command"].text());
}

using enum Category;
constexpr auto kTools = std::to_array<BuiltInTool>({
    {.name = "apply_patch", .category = File, .editTargets = patchedFiles},
    {"exec", Other},
    {"write_stdin", Task},
    {"wait", Task},
    {"update_plan", Task},
    {"view_image", File},
    {"tool_search", Search},
    {"spawn_agent", Agent},
    {"wait_agent", Agent},
    {"request_user_input", Interaction},
    {"request_user_input_async", Interaction},
    {"web_search", Web},
});

bool namesARollout(Json payload) {
  const Json path = payload["transcript_path"];
  // Codex names no rollout for a session that it does not keep.
  if (path.present() && !path.given()) return true;
  return path.text().substr(path.text().rfind('/') + 1).starts_with("rollout-");
}

HookEvent readEvent(const Client& client, Json payload) {
  HookEvent event = claude_code::readEvent(client, payload);
  // A request for permission can add the model's justification to the input.
  if (const Json command = payload["tool_input"]["command"];
      event.mentionedCall && event.mentionedCall->traits.category == Shell && command.string())
    event.mentionedCall->input = sha256(R"({"command":)" + command.canonical() + "}");
  for (CallReport& call : event.calls) {
    if (call.traits.category != Shell) continue;
    readWorkFolders(std::string(payload["transcript_path"].text()), call);
    // Codex reports a command that failed exactly as one that did not.
    if (event.kind == ToolResult) call.outcome = {};
  }
  return event;
}

}  // namespace
}  // namespace tacet::codex

constinit const tacet::Client tacet::kCodex{.runtime = Runtime::Codex,
                                            .title = "Codex",
                                            .folderName = ".codex",
                                            .folderVariable = "CODEX_HOME",
                                            .events = codex::kEventTypes,
                                            .tools = codex::kTools,
                                            .sent = codex::namesARollout,
                                            .read = codex::readEvent};
