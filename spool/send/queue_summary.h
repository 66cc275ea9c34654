#pragma once

// Where every record of the store stands with one target: delivered, queued, or neither. Nothing here writes.

#include <array>

#include "spool/queue.h"

namespace tacet {

/// Each log that is for this queue, whole: the ledgers, then the sessions by age. With `since`, from that
/// time on. For the webhook, each alert that is to be sent.
std::deque<LogSlice> storedRecords(const Layout& layout, const Queue& queue,
                                   std::optional<Timestamp> since = {});

struct QueueSummary {
  struct Share {
    Count batches = 0;
    std::int64_t bytes = 0;
  };

  std::array<Share, kNames<QueueState>.size()> shares;
  Count backlog = 0;  ///< Batches, pending or held, that only a drain will send.
  std::optional<Timestamp> oldest;
  std::deque<LogSlice> unqueued;
  Count damagedRecords = 0;  ///< Not delivered, and beyond a backfill: the log no longer has their lines.

  const Share& of(QueueState state) const { return shares.at(static_cast<std::size_t>(state)); }
  Share total() const;
  Count queueableRecords() const;
  Count unqueuedRecords() const { return queueableRecords() + damagedRecords; }
};

QueueSummary summarizeQueue(const Layout& layout, const Queue& queue, std::optional<Timestamp> since = {});

}  // namespace tacet
