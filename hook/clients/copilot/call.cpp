#include "hook/clients/copilot/call.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "config/text.h"
#include "hook/clients/copilot/outcome.h"
#include "hook/clients/event_reading.h"
#include "store/file.h"

namespace tacet::copilot {
namespace {

constexpr std::uintmax_t kMostConfigBytes = 1 << 20;

std::vector<std::string> configuredServers(const Client& client, const std::string& cwd) {
  std::vector<std::string> servers{"github-mcp-server"};
  for (const std::string& path :
       {client.folder() + "/mcp-config.json", cwd + "/.mcp.json", cwd + "/.github/mcp.json"}) {
    // The size is an error for anything but a regular file, so a FIFO is never opened.
    std::error_code unusable;
    if (std::filesystem::file_size(path, unusable) > kMostConfigBytes || unusable) continue;
    try {
      const JsonDocument config(readFile(path).value_or(""));
      for (const auto& [name, server] : config["mcpServers"].members()) servers.emplace_back(name);
    } catch (const Error&) {
      continue;  // The tool is then recorded without its server.
    }
  }
  return servers;
}

void readOutcome(Json payload, Json input, CallReport& call, HookEvent& event) {
  const Json result = payload.firstOf({"tool_result", "toolResult"});
  const auto type = result.firstOf({"result_type", "resultType"}).text();
  const Json text = event.kind == EventKind::ToolFailure
                        ? payload["error"]
                        : result.firstOf({"text_result_for_llm", "textResultForLlm"});
  call.output = hashIfGiven(text);
  if (event.kind == EventKind::ToolFailure || type == "failure") {
    call.outcome = outcomeOfErrorText(text.text(), call.traits.category);
  } else if (type == "denied" || type == "rejected") {
    call.outcome.status = CallStatus::Refused;
  } else if (type == "success") {
    call.outcome = outcomeOfAnswer(text.text(), call.traits.category, input["mode"].text());
  }
  if (auto ended = endReportedBy(call.tool, input["shellId"].text(), text.text())) {
    event.message = call.output;
    event.notifications.push_back(std::move(*ended));
  }
}

/// The client tells hooks of any name that the model asks for, and does not mark an MCP tool.
void judgeName(const Client& client, std::string_view error, const std::string& cwd, CallReport& call) {
  constexpr std::string_view kServerError = "MCP server '";
  const bool answered = error.starts_with(kServerError);
  call.nameInDoubt = !answered && call.outcome.status != CallStatus::Succeeded;
  if (call.nameInDoubt) {
    call.traits = {};
    call.outcome.lost.reset();
  } else if (answered) {
    error.remove_prefix(kServerError.size());
    call.capability = mcpToolIn(call.tool, '-', std::array{std::string(takeUntil(error, '\''))});
  } else if (call.capability && call.capability->server.empty()) {
    call.capability = mcpToolIn(call.tool, '-', configuredServers(client, cwd));
  }
}

}  // namespace

std::string nativeName(const std::string& tool, Json input) {
  constexpr auto kNativeNames = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"Bash", "bash"},
      {"Read", "view"},
      {"Write", "create"},
      {"Edit", "edit"},
      {"Glob", "glob"},
      {"Grep", "grep"},
      {"rg", "grep"},
      {"Agent", "task"},
      {"WebFetch", "web_fetch"},
      {"WebSearch", "web_search"},
      {"AskUserQuestion", "ask_user"},
      {"TodoWrite", "update_todo"},
  });
  if (tool == "Edit" && (input.string() || input["input"].string())) return "apply_patch";
  if (tool == "Edit" && input["command"].given()) return "str_replace_editor";
  for (const auto& [borrowed, native] : kNativeNames) {
    if (tool == borrowed) return std::string(native);
  }
  return tool;
}

void readCall(const Client& client, Json payload, HookEvent& event) {
  Json input = payload.firstOf({"tool_input", "toolArgs"});
  // Older versions give the arguments as JSON text.
  const auto parsed =
      input.text().starts_with('{') ? JsonDocument::tryParse(std::string(input.text())) : std::nullopt;
  if (parsed) input = parsed->root();
  const std::string tool = nativeName(textMember(payload.firstOf({"tool_name", "toolName"}), event), input);
  CallReport* call = addCall(client, event, "", tool, input);
  if (call == nullptr) return;
  if (event.kind != EventKind::ToolRequest) readOutcome(payload, input, *call, event);
  if (!call->traits.builtIn) judgeName(client, payload["error"].text(), event.cwd, *call);
}

}  // namespace tacet::copilot
