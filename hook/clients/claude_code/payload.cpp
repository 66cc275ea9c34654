#include "hook/clients/claude_code/payload.h"

#include "hook/clients/event_reading.h"
#include "hook/shell_reach.h"

namespace tacet::claude_code {
namespace {

class EventReader {
 public:
  EventReader(const Client& client, Json payload) : client_(client), payload_(payload) {}

  HookEvent read() {
    event_.runtime = client_.runtime;
    event_.sessionId = text(payload_.firstOf({"session_id", "conversation_id"}));
    event_.name = text(payload_["hook_event_name"]);
    if (event_.sessionId.empty() || event_.name.empty()) {
      giveUp();
    } else {
      const EventType& type = client_.eventNamed(event_.name);
      event_.kind = type.kind;
      if (type.kind != EventKind::Unknown && type.kind != EventKind::Ignored) readKnown(type);
      event_.partlyRead = type.kind == EventKind::Unknown &&
                          payload_.firstOf({"tool_name", "tool_input", "tool_calls"}).given();
    }
    return std::move(event_);
  }

 private:
  std::string text(Json value) { return textMember(value, event_); }

  void giveUp() {
    event_.wronglyTyped = true;
    event_.kind = EventKind::Ignored;
  }

  void readKnown(const EventType& type) {
    const auto member = [this](std::string_view key) { return key.empty() ? Json() : payload_[key]; };
    event_.cwd = text(payload_["cwd"]);
    event_.agentId = text(payload_["agent_id"]);
    event_.model = payload_["model"].isObject() ? payload_["model"]["id"].text() : payload_["model"].text();
    event_.mode = wordOrOther<PermissionMode>(payload_["permission_mode"]);
    event_.message = hashIfGiven(member(type.messageKey));
    event_.detail = wordOrOther<Detail>(member(type.detailKey));
    event_.subject = text(member(type.nameKey));
    event_.stopHookActive = payload_["stop_hook_active"].boolean();
    event_.backgroundTasks = static_cast<Count>(payload_["background_tasks"].items().size());

    switch (type.kind) {
      case EventKind::SessionStart:
        event_.source = wordOrOther<StartSource>(payload_["source"]).value_or(StartSource::Other);
        event_.inventory = inventoryOf(payload_);
        break;
      case EventKind::SessionEnd:
        event_.endReason = wordOrOther<EndReason>(payload_["reason"]).value_or(EndReason::Other);
        break;
      case EventKind::Prompt:
        if (!payload_["prompt"].string()) return giveUp();
        event_.origin = wordOrOther<PromptOrigin>(payload_["source"]);
        event_.notifications = notificationsIn(payload_["prompt"].text());
        break;
      case EventKind::ToolBatch:
        if (!payload_["tool_calls"].isArray()) return giveUp();
        for (const Json call : payload_["tool_calls"].items()) readCall(call);
        break;
      case EventKind::ToolRequest:
      case EventKind::ToolResult:
      case EventKind::ToolFailure:
      case EventKind::ToolDenied:
        readCall(payload_);
        break;
      case EventKind::CwdChanged:
        event_.previousCwd = text(payload_["old_cwd"]);
        event_.cwd = text(payload_.firstOf({"new_cwd", "cwd"}));
        break;
      default:
        if (const std::string tool(payload_["tool_name"].text()); !tool.empty()) {
          event_.mentionedCall = client_.describeCall("", tool, payload_["tool_input"]);
          event_.risk = event_.mentionedCall->shell.risk;
          event_.asksPermission = event_.name == "PermissionRequest";
        }
    }
  }

  void readCall(Json source) {
    const Json input = source["tool_input"];
    CallReport call = client_.describeCall(text(source["tool_use_id"]), text(source["tool_name"]), input);
    // A batch also lists the calls that the client rejected for their input.
    const bool badInput = input.given() && !input.isObject() && event_.kind != EventKind::ToolBatch;
    if (call.tool.empty() || badInput) event_.wronglyTyped = true;
    if (call.tool.empty()) return;

    call.output = hashIfGiven(source.firstOf({"tool_response", "error"}));
    call.outcome = outcomeOf(source, call.traits.category);
    call.saysCreated = source["tool_response"]["type"].text() == "create";
    for (EditTarget& edit : call.edits)
      edit.amended = source["tool_response"]["userModified"].boolean() == true;
    if (call.traits.category == Category::Shell) call.reach = reachOf(input["command"].text());
    event_.calls.push_back(std::move(call));
  }

  Outcome outcomeOf(Json source, Category category) const {
    switch (event_.kind) {
      case EventKind::ToolResult:
        return outcomeOfResult(source, category);
      case EventKind::ToolFailure:
        return outcomeOfFailure(source, category);
      case EventKind::ToolBatch:
        return {.status = statusOfBatchResponse(source["tool_response"])};
      case EventKind::ToolDenied:
        return {.status = CallStatus::Refused};
      default:
        return {};
    }
  }

  const Client& client_;
  Json payload_;
  HookEvent event_;
};

}  // namespace

HookEvent readEvent(const Client& client, Json payload) {
  return EventReader(client, payload).read();
}

}  // namespace tacet::claude_code
