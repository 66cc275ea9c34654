// Cursor runs the hooks in Claude Code's settings too, with its own payloads. Output that it cannot read
// blocks a call. All here follows its documentation, and has not been tried against the client.

#include "hook/clients/event_reading.h"
#include "hook/clients/table.h"

namespace tacet::cursor {
namespace {

/// Only this event names an MCP tool's server.
constexpr std::string_view kAnnouncement = "beforeMCPExecution";

using enum EventKind;
constexpr auto kEventTypes = std::to_array<EventType>({
    {"sessionStart", SessionStart, kHookTimeout},
    {"sessionEnd", SessionEnd, kHookTimeout},
    {"beforeSubmitPrompt", Prompt, kHookTimeout, "prompt"},
    {"preToolUse", ToolRequest, kHookTimeout},
    {"postToolUse", ToolResult, kHookTimeout},
    {"postToolUseFailure", ToolFailure, kHookTimeout},
    {"subagentStart", SubagentStart, kHookTimeout, "", "", "subagent_type"},
    {"subagentStop", SubagentStop, kHookTimeout, "summary", "", "subagent_type"},
    {"preCompact", Minor, kHookTimeout, "", "trigger"},
    {"stop", Stop, kHookTimeout},
    {kAnnouncement, Minor, kHookTimeout, "", "", "mcp_server_name"},
    // These repeat a call's own events, without its id.
    {"afterMCPExecution", Ignored},
    {"beforeShellExecution", Ignored},
    {"afterShellExecution", Ignored},
    {"beforeReadFile", Ignored},
    {"afterFileEdit", Ignored},
    // These are about no call of an agent.
    {"afterAgentResponse", Ignored},
    {"afterAgentThought", Ignored},
    {"beforeTabFileRead", Ignored},
    {"afterTabFileEdit", Ignored},
    {"workspaceOpen", Ignored},
});

template <FileAction Action>
std::vector<EditTarget> namedFile(Json input) {
  const auto path = input.firstOf({"file_path", "path"}).text();
  if (path.empty()) return {};
  return {{std::string(path), Action}};
}

NamedCapability subagentOf(Json input) {
  return {CapabilityKind::Agent, std::string(input["subagent_type"].text())};
}

using enum Category;
constexpr auto kTools = std::to_array<BuiltInTool>({
    {"Shell", Shell},
    {"Read", File},
    {.name = "Write", .category = File, .editTargets = namedFile<FileAction::Modified>},
    {.name = "Delete", .category = File, .editTargets = namedFile<FileAction::Deleted>},
    {"Grep", Search},
    {.name = "Task", .category = Agent, .capability = subagentOf},
});

std::optional<NamedCapability> mcpToolNamed(std::string_view name) {
  constexpr std::string_view kPrefix = "MCP:";
  if (!name.starts_with(kPrefix) || name == kPrefix) return std::nullopt;
  return NamedCapability{
      .kind = CapabilityKind::Mcp, .name = std::string(name.substr(kPrefix.size())), .serverAnnounced = true};
}

/// A command's own text is a member of the output, so it cannot set the exit code.
Outcome outcomeOfOutput(Json output, Category category) {
  const bool structured = output.string() && (category == Shell || category == Mcp);
  const auto parsed = structured ? JsonDocument::tryParse(std::string(output.text())) : std::nullopt;
  const Json result = parsed ? parsed->root() : output;
  if (category == Shell) {
    const auto exitCode = result["exitCode"].integer();
    return exitCode ? outcomeOfExitCode(*exitCode) : Outcome{};
  }
  return {.status = result["isError"].boolean() == true ? CallStatus::Failed : CallStatus::Succeeded};
}

/// Some events give an MCP tool's input as JSON text.
std::optional<Hash> hashOfInput(Json input) {
  const auto parsed = input.string() ? JsonDocument::tryParse(std::string(input.text())) : std::nullopt;
  return hashIfGiven(parsed ? parsed->root() : input);
}

void readCall(const Client& client, Json payload, HookEvent& event) {
  const Json input = payload["tool_input"];
  const auto folder = input.firstOf({"working_directory", "cwd"}).text();
  CallReport* call = addCall(client, event, textMember(payload["tool_use_id"], event),
                             textMember(payload["tool_name"], event), input,
                             folder.empty() ? payload["cwd"].text() : folder);
  if (call == nullptr) return;
  if (input.string()) call->input = hashOfInput(input);
  call->nameInDoubt = event.kind != ToolResult;
  if (event.kind == ToolRequest) return;
  call->output = hashIfGiven(payload.firstOf({"tool_output", "error_message"}));
  if (event.kind == ToolResult) {
    call->outcome = outcomeOfOutput(payload["tool_output"], call->traits.category);
  } else if (payload["failure_type"].text() == "permission_denied") {
    call->outcome.status = CallStatus::Refused;
  } else if (payload["is_interrupt"].boolean() != true) {
    call->outcome = failureWith(payload["error_message"].text(), call->traits.category);
  }
  if (const auto duration = payload["duration"].integer(); duration >= 0) call->outcome.durationMs = duration;
}

HookEvent readEvent(const Client& client, Json payload) {
  const auto name = payload["hook_event_name"].text();
  const Json parent = payload["parent_conversation_id"];
  const bool startsAgent = client.eventNamed(name).kind == SubagentStart;
  const Json session =
      startsAgent && !parent.text().empty() ? parent : payload.firstOf({"conversation_id", "session_id"});
  HookEvent event = beginEvent(client, session.text(), name, payload);
  event.inAnySession = true;
  if (!isKnown(event)) return event;
  // `cwd` is often missing, and otherwise one command's.
  const Json root = payload["workspace_roots"].at(0);
  event.cwd = textMember(root.given() ? root : payload["cwd"], event);
  for (const Json folder : payload["workspace_roots"].items())
    event.workspaceFolders.emplace_back(folder.text());
  if (startsAgent || event.kind == SubagentStop) event.agentId = textMember(payload["subagent_id"], event);
  event.source = StartSource::Startup;
  event.model = event.chosenModel = payload["model"].text();
  event.clientVersion = payload["cursor_version"].text();
  if (event.kind == Stop && payload["status"].text() == "error") event.kind = StopFailure;
  if (concernsACall(event)) {
    readCall(client, payload, event);
  } else if (name == kAnnouncement) {
    // It has no id, so a second delivery cannot be told from a second call's.
    event.message = announcementOf(payload["tool_name"].text(), hashOfInput(payload["tool_input"]));
  } else {
    markOccurrence(event, payload.contentHash().text());
  }
  return event;
}

}  // namespace
}  // namespace tacet::cursor

constinit const tacet::Client tacet::kCursor{
    .runtime = Runtime::Cursor,
    .title = "Cursor",
    .folderName = ".cursor",
    .events = cursor::kEventTypes,
    .tools = cursor::kTools,
    .sent =
        [](Json payload) {
          return payload.firstOf({"cursor_version", "workspace_roots"}).given();
        },
    .read = cursor::readEvent,
    .failsClosed = true,
    .hookVariable = "CURSOR_VERSION",
    .mcpToolNamed = cursor::mcpToolNamed,
    .startMayBeLate = true};
