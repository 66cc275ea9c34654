#pragma once

#include "hook/clients/client.h"

namespace tacet::unknown_client {

/// A `Client::read` for a client whose events tacet does not know. It reads what has the default client's
/// shape, takes no result for a success, and marks each event that may tell of more as `partlyRead`.
HookEvent readEvent(const Client& client, Json payload);

/// The same, where the session's id is not in the usual member. If it is empty, the usual one serves.
HookEvent readEventOf(std::string_view session, const Client& client, Json payload);

}  // namespace tacet::unknown_client
