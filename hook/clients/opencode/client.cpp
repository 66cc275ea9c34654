// OpenCode runs no command as a hook. A plugin can pass its events on, and a plugin that throws stops a call.

#include "hook/clients/table.h"
#include "hook/clients/unknown/payload.h"

namespace tacet::opencode {
namespace {

std::string_view sessionOf(Json payload) {
  const Json own = payload["input"]["sessionID"];
  return (own.given() ? own : payload["event"]["properties"]["sessionID"]).text();
}

HookEvent readEvent(const Client& client, Json payload) {
  return unknown_client::readEventOf(sessionOf(payload), client, payload);
}

}  // namespace
}  // namespace tacet::opencode

constinit const tacet::Client tacet::kOpenCode{
    .runtime = Runtime::OpenCode,
    .title = "OpenCode",
    .sent = [](Json payload) { return !opencode::sessionOf(payload).empty(); },
    .read = opencode::readEvent,
    .failsClosed = true,
    .hookVariable = "OPENCODE_PID"};
