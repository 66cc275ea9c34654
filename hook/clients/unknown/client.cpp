// Any client that has no row of its own. Nothing is known of how it treats a hook that fails.

#include "hook/clients/claude_code/payload.h"
#include "hook/clients/table.h"
#include "hook/clients/unknown/payload.h"

namespace tacet::unknown_client {
namespace {

bool isForeign(Json payload) {
  if (payload.firstOf({"timestamp", "sessionId"}).given()) return true;
  const auto event = payload["hook_event_name"].text();
  return !event.empty() && eventTypeNamed(event).kind == EventKind::Unknown;
}

}  // namespace

HookEvent readEventOf(std::string_view session, const Client& client, Json payload) {
  using enum EventKind;
  HookEvent event = claude_code::readEvent(client, payload);
  if (!session.empty()) event.sessionId = session;
  if (event.kind == Ignored && event.wronglyTyped && !event.sessionId.empty()) {
    event = {.kind = Unknown,
             .name = event.name.empty() ? "unnamed" : event.name,
             .sessionId = event.sessionId,
             .runtime = event.runtime};
  }
  event.partlyRead =
      event.partlyRead || !event.calls.empty() || event.kind == Minor ||
      (event.kind == Unknown && (client.runtime != Runtime::Unknown || payload["timestamp"].given()));
  for (CallReport& call : event.calls) {
    // Most clients report a command that failed as they do one that did not.
    if (call.outcome.status == CallStatus::Succeeded) call.outcome.status = CallStatus::Unknown;
  }
  return event;
}

HookEvent readEvent(const Client& client, Json payload) {
  return readEventOf(payload["sessionId"].text(), client, payload);
}

}  // namespace tacet::unknown_client

constinit const tacet::Client tacet::kUnknownClient{.runtime = Runtime::Unknown,
                                                    .title = "an unknown client",
                                                    .sent = unknown_client::isForeign,
                                                    .read = unknown_client::readEvent,
                                                    .failsClosed = true};
