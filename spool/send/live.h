#pragma once

#include "spool/send/courier.h"

namespace tacet {

/// Tries the live batches once, merged into few requests. This is all the sending that a hook can cause: it never
/// touches backlog, and makes no connection while the queue is paused, full or backing off.
void sendLive(const Queue& queue, Courier& courier);

}  // namespace tacet
