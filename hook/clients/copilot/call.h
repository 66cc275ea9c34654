#pragma once

#include "hook/clients/client.h"

namespace tacet::copilot {

/// Adds the call of a tool event in either format, under the name that the client's transcript gives its
/// tool.
void readCall(const Client& client, Json payload, HookEvent& event);

/// The name under which a tool is recorded. Under PascalCase event names, its tools go by Claude Code's
/// names, and two of them by one.
std::string nativeName(const std::string& tool, Json input = {});

}  // namespace tacet::copilot
