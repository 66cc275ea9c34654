#include "hook/clients/opencode/call.h"

#include <algorithm>
#include <cctype>

#include "hook/clients/event_reading.h"

namespace tacet::opencode {
namespace {

/// A fork and a compaction publish old parts again.
constexpr Count kLatestReportMs = 10'000;

/// As they are spelled in their tools' names.
std::vector<std::string> serverNames(Json listed) {
  std::vector<std::string> names;
  for (const Json server : listed.items()) {
    std::ranges::replace_if(
        names.emplace_back(server.text()),
        [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-'; }, '_');
  }
  return names;
}

/// Nothing but the plugin's list of servers tells an MCP tool from a custom one with an underscore.
CallReport* addToolCall(const Client& client, Json payload, Json names, Json input, HookEvent& event) {
  CallReport* call = addCall(client, event, textMember(names["callID"], event),
                             textMember(names["tool"], event), input, input["workdir"].text());
  const Json listed = payload["mcp_servers"];
  if (call == nullptr || call->traits.builtIn || !listed.isArray()) return call;
  const auto servers = serverNames(listed);
  call->capability = mcpToolIn(call->tool, '_', servers);
  if (std::ranges::count(servers, call->capability->server) == 0 && !payload["output"]["content"].isArray())
    call->capability.reset();
  call->traits = {call->capability ? Category::Mcp : Category::Other};
  return call;
}

/// `result` is a part's state, or what `tool.execute.after` has as its output.
void readCompletion(Json result, CallReport& call) {
  const Json metadata = result["metadata"];
  call.output = hashIfGiven(result.firstOf({"output", "content"}));
  call.saysCreated = metadata["exists"].boolean() == false;
  if (call.traits.category == Category::Shell) {
    // It is null for a command that ran out of time or was interrupted, and the client's last lines say
    // which.
    const bool interrupted = result["output"].text().ends_with("User aborted the command\n</shell_metadata>");
    if (metadata["exit"].present() && !interrupted) call.outcome.status = CallStatus::Failed;
    if (const auto exitCode = metadata["exit"].integer()) call.outcome = outcomeOfExitCode(*exitCode);
  } else if (call.tool == "invalid") {
    call.outcome.status = CallStatus::Refused;
  } else if (call.traits.category == Category::Agent && metadata["background"].boolean() == true) {
    call.outcome.taskId = metadata["sessionId"].text();
  } else if (result.isObject()) {
    call.outcome.status = result["isError"].boolean() == true ? CallStatus::Failed : CallStatus::Succeeded;
  }
}

void readError(Json error, CallReport& call) {
  const auto text = error.text();
  const bool refused = text.starts_with("The user has specified a rule which prevents you from using ") ||
                       text.starts_with("The user rejected permission to use ") ||
                       text.starts_with("The " + call.tool + " tool was called with invalid arguments");
  call.output = hashIfGiven(error);
  if (refused) {
    // The error of a server or of a custom tool is passed on as it is, so it can have the client's words.
    if (call.traits.builtIn && call.traits.category != Category::Mcp)
      call.outcome.status = CallStatus::Refused;
  } else if (text != "Tool execution aborted") {
    call.outcome = failureWith(text, call.traits.category);
  }
  // A call that was cut off while the model wrote it has had no request.
  call.nameInDoubt = true;
}

}  // namespace

void readHookedCall(const Client& client, Json payload, HookEvent& event) {
  const bool ended = event.kind != EventKind::ToolRequest;
  CallReport* call =
      addToolCall(client, payload, payload["input"], payload[ended ? "input" : "output"]["args"], event);
  if (call != nullptr && ended) readCompletion(payload["output"], *call);
}

void readEndedState(Json state, CallReport& call) {
  state["status"].text() == "error" ? readError(state["error"], call) : readCompletion(state, call);
  const auto start = state["time"]["start"].integer();
  const auto end = state["time"]["end"].integer();
  if (start && end >= start) call.outcome.durationMs = end.value_or(0) - *start;
}

void readCallPart(const Client& client, Json payload, HookEvent& event) {
  const Json properties = payload["event"]["properties"];
  const Json part = properties["part"];
  const Json state = part["state"];
  const auto status = state["status"].text();
  const auto end = state["time"]["end"].integer();
  const bool old =
      state["time"]["compacted"].given() || (end && properties["time"].integer() > *end + kLatestReportMs);
  if (part["type"].text() != "tool" || (status != "completed" && status != "error") || old) {
    event.kind = EventKind::Ignored;
    return;
  }
  CallReport* call = addToolCall(client, payload, part, state["input"], event);
  if (call == nullptr) return;
  if (status == "error") event.kind = EventKind::ToolFailure;
  readEndedState(state, *call);
}

}  // namespace tacet::opencode
