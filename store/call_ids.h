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

/// Whether it looks like a count within one response, such as `Bash:0` or `call_1`, or is digested and so may
/// be one. Under any other id that has not been seen to repeat, an equal request is a second delivery.
bool isCounterId(const Identifier& id);

}  // namespace tacet
