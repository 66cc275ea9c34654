#include "spool/send/drain.h"

#include <algorithm>

#include "spool/send/backfill.h"
#include "spool/send/courier.h"
#include "store/error.h"

namespace tacet {
namespace {

using Clock = std::chrono::steady_clock;

/// No encoding is more than this many times the size of its log lines.
constexpr std::int64_t kWireGrowth = 5;

class Epoch {
 public:
  Epoch(const Queue& queue, const TargetSettings& target, const DrainPlan& plan)
      : queue_(queue), courier_(target), plan_(plan), budget_(plan.budget) {}

  void sendQueued() {
    for (const Entry& entry : queue_.entries()) {
      if (entry.state != QueueState::Quarantine && mayGoOn()) offer(entry);
    }
  }

  void sendUnqueued(const Layout& layout) {
    if (report_.stoppedBy) return;
    Backfill backfill(layout, queue_);
    while (!backfill.finished() && mayGoOn()) {
      const BatchLimits usual;
      const auto entry = backfill.next({std::min(usual.records, budget_.records - spent().records),
                                        std::min(usual.bytes, (budget_.bytes - spent().bytes) / kWireGrowth)});
      if (!entry) return;
      const std::size_t oversized = report_.oversized.size();
      offer(*entry);
      // Not even one record fits, so going on would only fill the queue.
      if (report_.oversized.size() > oversized) report_.stoppedBy = DrainStop::MaxBytes;
    }
  }

  DrainReport finish() {
    report_.attempted.elapsedMs = elapsedMs();
    return std::move(report_);
  }

 private:
  const Spending& spent() const { return report_.attempted; }

  std::int64_t elapsedMs() const {
    return std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - started_).count();
  }

  std::optional<DrainStop> exhausted() const {
    if (!plan_.despitePause && queue_.circuit()) return DrainStop::Pause;
    if (spent().batches >= budget_.batches) return DrainStop::MaxBatches;
    if (spent().records >= budget_.records) return DrainStop::MaxRecords;
    if (spent().bytes >= budget_.bytes) return DrainStop::MaxBytes;
    if (elapsedMs() >= budget_.elapsedMs) return DrainStop::MaxElapsed;
    return std::nullopt;
  }

  bool mayGoOn() {
    if (!report_.stoppedBy) report_.stoppedBy = exhausted();
    return !report_.stoppedBy;
  }

  bool affordable(const Entry& entry, std::int64_t bytes) {
    if (entry.records > budget_.records || bytes > budget_.bytes) {
      report_.oversized.push_back({entry.id, entry.records, bytes});
      return false;
    }
    if (spent().bytes + bytes > budget_.bytes) report_.stoppedBy = DrainStop::MaxBytes;
    if (spent().records + entry.records > budget_.records) report_.stoppedBy = DrainStop::MaxRecords;
    return !report_.stoppedBy;
  }

  void offer(const Entry& entry) {
    const auto text = queue_.read(entry);
    if (!text) {
      if (pathExists(queue_.pathOf(entry))) ++report_.corruptBatches;
      if (!plan_.dryRun) queue_.claim(entry);
      return;
    }
    const HttpRequest request = courier_.encode(*text, Delivery::Replay);
    if (!affordable(entry, std::ssize(request.body))) return;
    const auto claim = plan_.dryRun ? std::nullopt : queue_.claim(entry);
    if (!claim && !plan_.dryRun) return;

    report_.attempted = {spent().batches + 1, spent().records + entry.records,
                         spent().bytes + std::ssize(request.body), elapsedMs()};
    if (claim) send(*claim, request);
    if (plan_.onProgress) plan_.onProgress(report_);
  }

  void send(const Claim& claim, const HttpRequest& request) {
    const Answer answer = courier_.send(request, std::chrono::milliseconds(budget_.elapsedMs - elapsedMs()));
    // Running out of the operator's time is not the target's failure, and starts no backoff.
    if (!answer.status && elapsedMs() + 1 >= budget_.elapsedMs) {
      report_.stoppedBy = DrainStop::MaxElapsed;
      return;
    }
    queue_.conclude({&claim, 1}, answer);
    if (answer.disposition == Disposition::Delivered) {
      ++report_.deliveredBatches;
      report_.deliveredRecords += claim.entry.records;
      if (queue_.full()) queue_.tidy();
      return;
    }
    report_.lastCause = answer.cause();
    if (answer.disposition == Disposition::Reject) ++report_.rejectedBatches;
    if (answer.disposition == Disposition::Retry) report_.stoppedBy = DrainStop::Retry;
    if (answer.disposition == Disposition::Pause) report_.stoppedBy = DrainStop::Pause;
  }

  const Queue& queue_;
  Courier courier_;
  const DrainPlan& plan_;
  const Spending budget_;
  const Clock::time_point started_ = Clock::now();
  DrainReport report_;
};

}  // namespace

DrainReport drain(const Layout& layout, const TargetSettings& target, const DrainPlan& plan) {
  if (!pathExists(layout.root())) return {};
  const Queue queue(layout, target);
  std::optional<File> only;
  if (!plan.dryRun) {
    only = File::openToAppend(queue.folder() + "/drain.lock");
    if (!only->tryLock()) throw Error("another drain is running; try again when it has ended");
    queue.tidy();
  }
  if (!plan.despitePause && queue.circuit()) return {.stoppedBy = DrainStop::Pause};

  Epoch epoch(queue, target, plan);
  epoch.sendQueued();
  if (plan.backfill && !plan.dryRun) epoch.sendUnqueued(layout);
  return epoch.finish();
}

}  // namespace tacet
