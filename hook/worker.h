#pragma once

#include "spool/enqueue.h"
#include "store/jobs.h"

namespace tacet {

/// The worker is handed its job's lock under this number, so that no other hook starts a second one
/// meanwhile.
inline constexpr int kWorkerLockFd = 3;

/// Starts `tacet settle` from beside this program, detached, unless a worker is on the job already. The job
/// must have been requested. The worker has none of the hook's descriptors, and only the variables that it
/// needs.
void wakeWorker(const Layout& layout, JobName job);

/// Queues what has been appended through the store and wakes the sender if that is live, or leaves both to a
/// sender that is waiting. It never throws.
Enqueued deliverAppended(const Store& store, Origin origin);

}  // namespace tacet
