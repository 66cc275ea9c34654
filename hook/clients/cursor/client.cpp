// Cursor runs the hooks in Claude Code's settings.

#include "hook/clients/claude_code/payload.h"
#include "hook/clients/table.h"

constinit const tacet::Client tacet::kCursor{
    .runtime = Runtime::Cursor,
    .title = "Cursor",
    .sent = [](Json payload) { return payload["cursor_version"].given(); },
    .read = claude_code::readEvent};
