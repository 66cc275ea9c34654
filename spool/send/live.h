#pragma once

#include "spool/send/target_connection.h"

namespace tacet {

/// Tries the live batches once, merged into few requests. This is all the sending that a hook can cause: it
/// never touches backlog, and makes no connection while the queue is paused, full or backing off.
void sendLive(const Queue& queue, TargetConnection& connection);

/// Neither paused, full nor backing off.
bool maySend(const Queue& queue);

/// Whether the live batches are still too few and too young for a target that wants large requests.
bool stillGathering(const Queue& queue, const Protocol& protocol);

}  // namespace tacet
