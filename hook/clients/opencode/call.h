#pragma once

#include "hook/clients/client.h"

namespace tacet::opencode {

/// Adds the call of `tool.execute.before` or `tool.execute.after`.
void readHookedCall(const Client& client, Json payload, HookEvent& event);

/// Adds the call of `message.part.updated`, the only event of one that fails. The event becomes `Ignored`
/// unless the part is of a call that has just ended.
void readCallPart(const Client& client, Json payload, HookEvent& event);

/// Gives a described call what its part's `state` says, once that is `completed` or `error`.
void readEndedState(Json state, CallReport& call);

}  // namespace tacet::opencode
