#pragma once

// Which of a log's calls a tool event belongs to. A second delivery of one event counts once, and a second
// event with the same id counts again, under the id that store/call_ids.h gives it.

#include <span>

#include "hook/mapping.h"

namespace tacet {

struct CallMatch {
  Identifier id;
  bool recorded = false;                 ///< The log has this event already.
  std::optional<ToolRequested> request;  ///< For an outcome, the request that awaits it.
};

/// `id` is the client's, as a record would spell it. `pending` is what this event has added so far.
CallMatch matchCall(const HookEvent& event, const CallReport& call, const Identifier& id,
                    const MappingContext& context, std::span<const Body> pending);

}  // namespace tacet
