// Gemini CLI shows a hook's output to the user, and reads stderr as an answer when stdout is empty. It tells
// hooks only of calls whose tool exists, gives them no id, and does not mark a subagent's.

#include "config/text.h"
#include "hook/clients/event_reading.h"
#include "hook/clients/gemini/outcome.h"
#include "hook/clients/gemini/version.h"
#include "hook/clients/table.h"

namespace tacet::gemini {
namespace {

using enum EventKind;
constexpr auto kEventTypes = std::to_array<EventType>({
    {"SessionStart", SessionStart, kHookTimeout},
    {"SessionEnd", SessionEnd, kHookTimeout},
    {"BeforeAgent", Prompt, kHookTimeout, "prompt"},
    {"AfterAgent", Stop, kHookTimeout, "prompt_response"},
    {"BeforeTool", ToolRequest, kHookTimeout},
    {"AfterTool", ToolResult, kHookTimeout},
    {"Notification", Minor, kHookTimeout, "message", "notification_type"},
    {"PreCompress", Ignored},  // It comes before every request, whether or not anything is compressed.
    {"BeforeModel", Ignored},
    {"BeforeToolSelection", Ignored},
    {"AfterModel", Ignored},
});

NamedCapability subagentOf(Json input) {
  return {CapabilityKind::Agent, std::string(input["agent_name"].text())};
}

NamedCapability skillOf(Json input) {
  return {CapabilityKind::Skill, std::string(input["name"].text())};
}

using enum Category;
constexpr auto kTools = std::to_array<BuiltInTool>({
    {"run_shell_command", Shell},
    {"list_background_processes", Task},
    {"read_background_output", Task},
    {"read_file", File},
    {"read_many_files", File},
    {"write_file", File, "file_path"},
    {"replace", File, "file_path"},
    {"glob", Search},
    {"grep_search", Search},
    {"list_directory", Search},
    {"get_internal_docs", Search},
    {"web_fetch", Web},
    {"google_web_search", Web},
    {.name = "invoke_agent", .category = Agent, .capability = subagentOf},
    {"complete_task", Task},
    {.name = "activate_skill", .category = Skill, .capability = skillOf},
    {"list_mcp_resources", Mcp},
    {"read_mcp_resource", Mcp},
    {"write_todos", Task},
    {"update_topic", Task},
    {"ask_user", Interaction},
    {"enter_plan_mode", Interaction},
    {"exit_plan_mode", Interaction},
});

std::optional<NamedCapability> mcpToolNamed(std::string_view name) {
  constexpr std::string_view kPrefix = "mcp_";
  if (!name.starts_with(kPrefix)) return std::nullopt;
  return mcpToolIn(name.substr(kPrefix.size()), '_');
}

bool hasItsMark(Json payload) {
  const Json transcript = payload["transcript_path"];
  // The path is empty while the client cannot keep a transcript.
  return contains(transcript.text(), "/chats/session-") ||
         (transcript.string() == "" && payload["timestamp"].string());
}

void readCall(const Client& client, Json payload, HookEvent& event) {
  const Json input = payload["tool_input"];
  CallReport* call =
      addCall(client, event, "", textMember(payload["tool_name"], event), input, input["dir_path"].text());
  if (call == nullptr) return;
  if (const Json mcp = payload["mcp_context"]; !mcp["tool_name"].text().empty()) {
    call->traits = {Mcp};
    call->capability = {CapabilityKind::Mcp, std::string(mcp["tool_name"].text()),
                        std::string(mcp["server_name"].text())};
  }
  if (event.kind == ToolRequest) return;
  const Json response = payload["tool_response"];
  call->output = hashIfGiven(response["llmContent"]);
  if (response["error"].given()) {
    call->outcome = outcomeOfToolError(response["error"]["message"].text(), call->traits.category);
  } else if (response.isObject()) {
    call->outcome =
        outcomeOfAnswer(response["llmContent"].text(), response["returnDisplay"], call->traits.category);
  }
  call->saysCreated = response["returnDisplay"]["isNewFile"].boolean() == true;
  // The client looks for a file that a relative path does not lead to.
  const auto edited = response["returnDisplay"]["filePath"].text();
  if (call->edits.size() == 1 && !edited.empty()) call->edits.front().path = edited;
}

HookEvent readEvent(const Client& client, Json payload) {
  HookEvent event =
      beginEvent(client, payload["session_id"].text(), payload["hook_event_name"].text(), payload);
  if (!isKnown(event)) return event;
  event.cwd = textMember(payload["cwd"], event);
  event.source = wordOrOther<StartSource>(payload["source"]).value_or(StartSource::Other);
  // By a later start, the client may have updated its package.
  if (event.kind == SessionStart &&
      (event.source == StartSource::Startup || event.source == StartSource::Resume))
    event.clientVersion = runningVersion();
  event.endReason = wordOrOther<EndReason>(payload["reason"]).value_or(EndReason::Other);
  event.stopHookActive = payload["stop_hook_active"].boolean();
  event.mayBeRestated = event.kind == SessionEnd;
  event.uncountedTasks = event.kind == Stop;
  if (concernsACall(event)) readCall(client, payload, event);
  markOccurrence(event, payload["timestamp"].text());
  return event;
}

}  // namespace
}  // namespace tacet::gemini

constinit const tacet::Client tacet::kGemini{.runtime = Runtime::Gemini,
                                             .title = "Gemini CLI",
                                             .folderName = ".gemini",
                                             .folderVariable = "GEMINI_CLI_HOME",
                                             .events = gemini::kEventTypes,
                                             .tools = gemini::kTools,
                                             .sent = gemini::hasItsMark,
                                             .read = gemini::readEvent,
                                             .failsClosed = true,
                                             .hookVariable = "GEMINI_SESSION_ID",
                                             .folderInVariable = ".gemini",
                                             .mcpToolNamed = gemini::mcpToolNamed};
