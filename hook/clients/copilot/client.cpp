// Copilot CLI runs the hooks in a project's Claude Code settings, and denies a call if one of them fails.

#include "config/settings.h"
#include "hook/clients/table.h"
#include "hook/clients/unknown/payload.h"

namespace tacet::copilot {
namespace {

constexpr std::string_view kVariable = "COPILOT_CLI";

/// Some of its events have only their time, which others send too. The variable then decides.
bool hasItsMark(Json payload) {
  if (!payload["timestamp"].given()) return false;
  if (payload["sessionId"].given() && payload["timestamp"].number()) return true;
  return payload["source"].text() == "new" ||
         payload.firstOf({"initial_prompt", "parent_agent_id", "stop_reason"}).given() ||
         payload["tool_result"]["result_type"].given() || processVariable(std::string(kVariable));
}

HookEvent readEvent(const Client& client, Json payload) {
  // A subagent sends its own id as the session's. Its brief is no person's prompt, nor its stop the turn's.
  const auto parent = payload["parent_agent_id"].text();
  HookEvent event =
      unknown_client::readEventOf(parent.empty() ? payload["sessionId"].text() : parent, client, payload);
  if (!parent.empty() && (event.kind == EventKind::Prompt || event.kind == EventKind::Stop))
    event.kind = EventKind::Minor;
  return event;
}

}  // namespace
}  // namespace tacet::copilot

constinit const tacet::Client tacet::kCopilot{.runtime = Runtime::Copilot,
                                              .title = "Copilot CLI",
                                              .sent = copilot::hasItsMark,
                                              .read = copilot::readEvent,
                                              .failsClosed = true,
                                              .hookVariable = copilot::kVariable};
