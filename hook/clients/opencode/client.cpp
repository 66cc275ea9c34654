// OpenCode runs no command as a hook, so a plugin passes its events on. The envelope has `hook_event_name`,
// `cwd` and `mcp_servers`, with a handler's `input` and `output` or the bus's `event` as the client gave
// them.

#include <utility>

#include "config/text.h"
#include "hook/clients/event_reading.h"
#include "hook/clients/opencode/call.h"
#include "hook/clients/table.h"
#include "hook/patch.h"

namespace tacet::opencode {
namespace {

constexpr std::string_view kPartEvent = "message.part.updated";

using enum EventKind;
constexpr auto kEventTypes = std::to_array<EventType>({
    {"session.created", SessionStart, kHookTimeout},
    {"dispose", SessionEnd, kHookTimeout},
    {"chat.message", Prompt, kHookTimeout},
    {"tool.execute.before", ToolRequest, kHookTimeout},
    {"tool.execute.after", ToolResult, kHookTimeout},
    {kPartEvent, ToolResult, kHookTimeout},
    {"session.idle", Stop, kHookTimeout},
    {"session.error", StopFailure, kHookTimeout, "error"},
    {"permission.asked", Minor, kHookTimeout, "patterns", "", "permission"},
    {"session.compacted", Minor, kHookTimeout},
});

std::vector<EditTarget> patchedFiles(Json input) {
  return patchTargets(input["patchText"].text());
}

NamedCapability subagentOf(Json input) {
  return {CapabilityKind::Agent, std::string(input["subagent_type"].text())};
}

NamedCapability skillOf(Json input) {
  return {CapabilityKind::Skill, std::string(input["name"].text())};
}

using enum Category;
constexpr auto kTools = std::to_array<BuiltInTool>({
    {"bash", Shell},
    {"read", File},
    {"write", File, "filePath"},
    {"edit", File, "filePath"},
    {"multiedit", File, "filePath"},
    {.name = "apply_patch", .category = File, .editTargets = patchedFiles},
    {"glob", Search},
    {"grep", Search},
    {"list", Search},
    {"lsp", Search},
    {"webfetch", Web},
    {"websearch", Web},
    {"codesearch", Web},
    {.name = "task", .category = Agent, .capability = subagentOf},
    {.name = "skill", .category = Skill, .capability = skillOf},
    {"list_mcp_resources", Mcp},
    {"list_mcp_resource_templates", Mcp},
    {"read_mcp_resource", Mcp},
    {"todowrite", Task},
    {"todoread", Task},
    {"question", Interaction},
    {"plan_enter", Interaction},
    {"plan_exit", Interaction},
    {"invalid", Other},  // What the client makes of a call to a tool that does not exist.
});

/// Tools' own names have underscores far more often than servers' do.
std::optional<NamedCapability> mcpToolNamed(std::string_view name) {
  if (!contains(name, "_")) return std::nullopt;
  return mcpToolIn(name, '_', std::array{std::string(name.substr(0, name.find('_')))});
}

std::string_view sessionOf(Json payload) {
  const Json properties = payload["event"]["properties"];
  for (const Json id :
       {payload["input"]["sessionID"], properties["sessionID"], properties["part"]["sessionID"]}) {
    if (id.string()) return id.text();
  }
  return payload["hook_event_name"].text() == "session.created" ? properties["info"]["id"].text() : "";
}

bool hasItsMark(Json payload) {
  const Json name = payload["hook_event_name"];
  return !sessionOf(payload).empty() || name.text() == "dispose" ||
         (name.string() && name.string() == payload["event"]["type"].string());
}

/// A subagent has a session of its own, and only this event names its parent.
void readStart(Json info, HookEvent& event) {
  event.source = StartSource::Startup;
  if (const auto parent = info["parentID"].text(); !parent.empty()) {
    event.kind = SubagentStart;
    event.agentId = std::exchange(event.sessionId, std::string(parent));
    event.subject = info["agent"].text();
  } else {
    event.clientVersion = info["version"].text();
  }
}

void readPrompt(Json output, HookEvent& event) {
  event.chosenModel = output["message"]["model"]["modelID"].text();
  // The client adds parts of its own, such as the content of a file that the prompt names.
  for (const Json part : output["parts"].items()) {
    if (!event.message && part["type"].text() == "text" && part["synthetic"].boolean() != true)
      event.message = hashIfGiven(part["text"]);
  }
  if (!event.message) event.message = hashIfGiven(output["parts"]);
  if (!output["parts"].isArray()) event.wronglyTyped = true;
}

/// After any other error the turn may go on, and `session.idle` ends it.
void readSessionError(std::string_view name, HookEvent& event) {
  if (name == "ProviderAuthError") event.detail = enumNamed<Detail>("authentication_failed");
  if (name == "MessageOutputLengthError") event.detail = enumNamed<Detail>("max_output_tokens");
  if (!event.detail && name != "APIError") event.kind = Minor;
}

HookEvent readEvent(const Client& client, Json payload) {
  const auto name = payload["hook_event_name"].text();
  const auto session = sessionOf(payload);
  const Json bus = payload["event"];
  const EventKind kind = client.eventNamed(name).kind;
  // Most of the bus's events are about no work, and some errors and ends are no session's.
  if ((kind == Unknown && bus.isObject()) || (session.empty() && (kind == SessionEnd || kind == StopFailure)))
    return {.runtime = client.runtime};
  HookEvent event = beginEvent(client, session, name, bus["properties"]);
  event.inAnySession = true;
  if (!isKnown(event)) return event;
  event.cwd = textMember(payload["cwd"], event);
  event.mayBeRestated = kind == Stop || kind == SessionEnd || kind == ToolResult;
  if (kind == SessionStart) readStart(bus["properties"]["info"], event);
  if (kind == Prompt) readPrompt(payload["output"], event);
  if (kind == StopFailure) readSessionError(bus["properties"]["error"]["name"].text(), event);
  event.asksPermission = name == "permission.asked";
  if (event.asksPermission)
    event.mentionedCall = CallReport{.id = std::string(bus["properties"]["tool"]["callID"].text())};
  if (name == kPartEvent) {
    readCallPart(client, payload, event);
  } else if (concernsACall(event)) {
    readHookedCall(client, payload, event);
  } else {
    markOccurrence(event, kind == Prompt ? payload["output"]["message"]["id"].text() : bus["id"].text());
  }
  return event;
}

}  // namespace
}  // namespace tacet::opencode

constinit const tacet::Client tacet::kOpenCode{.runtime = Runtime::OpenCode,
                                               .title = "OpenCode",
                                               .folderName = ".config/opencode",
                                               .folderVariable = "XDG_CONFIG_HOME",
                                               .events = opencode::kEventTypes,
                                               .tools = opencode::kTools,
                                               .sent = opencode::hasItsMark,
                                               .read = opencode::readEvent,
                                               .failsClosed = true,
                                               .hookVariable = "OPENCODE_PID",
                                               .folderInVariable = "opencode",
                                               .mcpToolNamed = opencode::mcpToolNamed};
