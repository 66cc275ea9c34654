#include "spool/send/backfill.h"

#include "spool/send/queue_summary.h"

namespace tacet {

Backfill::Backfill(const Layout& layout, const Queue& queue, std::optional<Timestamp> since)
    : queue_(queue), slices_(summarizeQueue(layout, queue, since).unqueued) {}

std::optional<Entry> Backfill::next(BatchLimits limits) {
  // A writer may have died before its sync, and a target must never hold a record that a power cut takes
  // back. A slice that has an offset was begun by an earlier batch, and so is synced.
  Count records = 0;
  for (auto slice = slices_.begin(); slice != slices_.end() && records < limits.records; ++slice) {
    if (const auto file = slice->offset ? std::nullopt : File::openToRead(slice->path)) file->sync();
    records += slice->last - slice->first + 1;
  }
  return slices_.empty() ? std::nullopt : queue_.enqueue(slices_, Origin::Backfill, limits);
}

void forgetDeliveries(const Layout& layout, const Queue& queue, std::optional<Timestamp> since) {
  std::set<Identifier> forgotten;
  for (const LogSlice& slice : storedRecords(layout, queue, since)) {
    if (forgotten.insert(slice.log).second) queue.acknowledged().forgetFrom(slice.log, slice.first);
  }
}

}  // namespace tacet
