#pragma once

#include "ops/server/ticker.h"
#include "spool/queue.h"

namespace tacet {

/// Sends a server's alerts to its webhook. Unlike evidence they are bounded where they are raised, so it
/// sends their backlog too, a few a second. It obeys a pause and a backoff.
class AlertSender {
 public:
  explicit AlertSender(const Settings& settings);

  /// Queues the alerts that `enter` puts into the ledger, which no backfill can find meanwhile. What cannot
  /// be queued now is taken from the ledger later.
  void add(const std::function<std::deque<LogSlice>()>& enter);

 private:
  void refill();
  void send();

  const Layout layout_;
  const TargetSettings& target_;
  const Queue queue_;
  std::mutex queueing_;
  bool unqueued_ = true;              ///< The ledger may have alerts that the queue lacks.
  std::optional<Count> leftInQueue_;  ///< By the last refill, if that ran out of room.
  Ticker ticker_;
};

}  // namespace tacet
