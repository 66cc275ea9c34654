#include "ops/server/alert_sender.h"

#include <utility>

#include "ops/text/diagnostics.h"
#include "spool/send/backfill.h"
#include "spool/send/drain.h"
#include "store/error.h"

namespace tacet {
namespace {

constexpr Count kAlertsAtOnce = 5;

bool inQuarantine(const Entry& entry) {
  return entry.state == QueueState::Quarantine;
}

}  // namespace

AlertSender::AlertSender(const Settings& settings)
    : layout_(settings.dir),
      target_(settings.webhook),
      queue_(layout_, target_),
      ticker_([this] { send(); }) {}

void AlertSender::add(const std::function<std::deque<LogSlice>()>& enter) {
  const std::lock_guard lock(queueing_);
  // If it fails, it may have entered some all the same.
  const bool behind = std::exchange(unqueued_, true);
  std::deque<LogSlice> alerts = enter();
  unqueued_ = behind;
  try {
    // Behind those that are unqueued, they wait their turn.
    while (!unqueued_ && !alerts.empty() && queue_.enqueue(alerts, Origin::Capture)) {
    }
  } catch (const Error& error) {
    printError(error.what());
  }
  if (!alerts.empty()) unqueued_ = true;
}

void AlertSender::refill() {
  const std::lock_guard lock(queueing_);
  if (!unqueued_) return;
  // This reads the whole ledger, so once it has run out of room it waits for half of the queue to go.
  const std::vector<Entry> entries = queue_.entries();
  const bool idle = std::ranges::all_of(entries, inQuarantine);
  if (leftInQueue_ && std::ssize(entries) >= (idle ? *leftInQueue_ : (*leftInQueue_ + 1) / 2)) return;
  Backfill backfill(layout_, queue_);
  while (backfill.next()) {
  }
  unqueued_ = !backfill.finished();
  leftInQueue_ = unqueued_ ? std::optional<Count>(std::ssize(queue_.entries())) : std::nullopt;
}

void AlertSender::send() {
  refill();
  const auto last = queue_.lastOutcome();
  if (queue_.circuit() || (last && last->backingOff(Timestamp::now()))) return;
  if (std::ranges::all_of(queue_.entries(), inQuarantine)) return;
  DrainPlan plan;
  plan.budget.batches = kAlertsAtOnce;
  // Over one request's, so that a webhook that hangs is backed off from.
  plan.budget.elapsedMs = target_.timeoutMs + 1000;
  const DrainReport done = drain(layout_, target_, plan);
  if (!done.lastCause.empty() && (!last || last->cause != done.lastCause))
    printError("the webhook did not take an alert (" + done.lastCause + "); see `tacet spool status`");
}

}  // namespace tacet
