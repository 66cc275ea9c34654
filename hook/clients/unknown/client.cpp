// Any client that has no row of its own. Nothing is known of how it treats a hook that fails.

#include "hook/clients/claude_code/payload.h"
#include "hook/clients/table.h"

namespace tacet::unknown_client {
namespace {

bool isForeign(Json payload) {
  if (payload.firstOf({"timestamp", "sessionId"}).given()) return true;
  const auto event = payload["hook_event_name"].text();
  return !event.empty() && eventTypeNamed(event).kind == EventKind::Unknown;
}

/// Reads what has the default client's shape, and marks each event that may tell of more as `partlyRead`.
HookEvent readEvent(const Client& client, Json payload) {
  using enum EventKind;
  HookEvent event = claude_code::readEvent(client, payload);
  if (const auto session = payload["sessionId"].text(); !session.empty()) event.sessionId = session;
  if (event.kind == Ignored && event.wronglyTyped && !event.sessionId.empty()) {
    event = {.kind = Unknown,
             .name = event.name.empty() ? "unnamed" : event.name,
             .sessionId = event.sessionId,
             .runtime = event.runtime};
  }
  event.partlyRead = event.partlyRead || !event.calls.empty() || event.kind == Minor ||
                     (event.kind == Unknown && payload["timestamp"].given());
  for (CallReport& call : event.calls) {
    // Most clients report a command that failed as they do one that did not.
    if (call.outcome.status == CallStatus::Succeeded) call.outcome.status = CallStatus::Unknown;
  }
  return event;
}

}  // namespace
}  // namespace tacet::unknown_client

constinit const tacet::Client tacet::kUnknownClient{.runtime = Runtime::Unknown,
                                                    .title = "an unknown client",
                                                    .sent = unknown_client::isForeign,
                                                    .read = unknown_client::readEvent,
                                                    .failsClosed = true};
