#pragma once

#include "hook/mapping.h"

namespace tacet {

/// The part of `mapEvent` for one call of a tool event.
void mapCall(const HookEvent& event, const CallReport& call, const MappingContext& context,
             std::vector<Body>& records);

/// With each name kept if it is an identifier, and digested if not.
Capability checkedCapability(const NamedCapability& capability, const SessionKey& key);

}  // namespace tacet
