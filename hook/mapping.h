#pragma once

// Event to records. It reads no file and no clock: all that it needs is handed to it.

#include <optional>
#include <vector>

#include "hook/event.h"
#include "hook/history.h"
#include "hook/observations.h"

namespace tacet {

struct MappingContext {
  const SessionKey& sessionKey;
  const LinkKey& linkKey;
  Identifier actor;
  Timestamp at;  ///< The records must be written with this time: their private digests are bound to it.
  History history;
  Observations observed;
};

/// The records that the event adds to its session's log. None for a tool event that is there already.
std::vector<Body> mapEvent(const HookEvent& event, const MappingContext& context);

}  // namespace tacet
