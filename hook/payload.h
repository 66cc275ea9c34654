#pragma once

#include <optional>
#include <string>

#include "hook/event.h"
#include "hook/input.h"

namespace tacet {

/// What could be made of the hook's input. A faulty one can still hold a whole event, or at least a session
/// id.
struct Payload {
  HookEvent event;
  std::optional<Gap> gap;
  std::string problem;  ///< Set with `gap`, for a person. It never quotes the input.
};

Payload readPayload(Input input);

/// The same, where the hook's command line may have named the client.
Payload readPayload(Input input, std::optional<Runtime> sender);

}  // namespace tacet
