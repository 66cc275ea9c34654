#pragma once

#include "spool/queue.h"

namespace tacet {

/// Queues again, from the logs, the records that were neither delivered nor queued when it was made.
class Backfill {
 public:
  Backfill(const Layout& layout, const Queue& queue, std::optional<Timestamp> since = {});

  /// One more batch of backlog. Nothing when no record is left, or there is no room.
  std::optional<Entry> next(BatchLimits limits = {});
  bool finished() const { return slices_.empty(); }

 private:
  const Queue& queue_;
  std::deque<LogSlice> slices_;
};

/// Has the records count as undelivered again, for a target that has lost them.
void forgetDeliveries(const Layout& layout, const Queue& queue, std::optional<Timestamp> since);

}  // namespace tacet
