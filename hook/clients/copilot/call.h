#pragma once

#include "hook/clients/client.h"

namespace tacet::copilot {

/// Adds the call of a tool event in either format, under the name that the client's transcript gives its
/// tool.
void readCall(const Client& client, Json payload, HookEvent& event);

}  // namespace tacet::copilot
