#pragma once

#include "hook/clients/client.h"

namespace tacet::claude_code {

/// A `Client::read` for Claude Code, and for the clients that copy the shape of its payloads.
HookEvent readEvent(const Client& client, Json payload);

/// What lies between the first `<tag>` and its end, trimmed. The client marks its own messages so.
std::string_view element(std::string_view text, const std::string& tag);

}  // namespace tacet::claude_code
