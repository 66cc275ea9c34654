// Cursor runs the hooks in Claude Code's settings. Output that it cannot read blocks a call.

#include "hook/clients/table.h"
#include "hook/clients/unknown/payload.h"

constinit const tacet::Client tacet::kCursor{
    .runtime = Runtime::Cursor,
    .title = "Cursor",
    .sent = [](Json payload) { return payload["cursor_version"].given(); },
    .read = unknown_client::readEvent,
    .failsClosed = true,
    .hookVariable = "CURSOR_VERSION"};
