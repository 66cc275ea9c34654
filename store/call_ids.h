#pragma once

// A client's call id is a hint: behind a gateway or a local model, one id comes again and again. So a later
// call with an id that its session has used is known as `ID[N]`, where N is unique in the log.

#include <cstdint>

#include "store/values.h"

namespace tacet {

/// `id` itself if it has no room for a number.
Identifier laterCallId(const Identifier& id, std::int64_t number);

/// Without the number that `laterCallId` adds.
std::string_view firstCallId(const Identifier& id);

}  // namespace tacet
