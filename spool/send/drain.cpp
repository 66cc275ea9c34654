#include "spool/send/drain.h"

#include <algorithm>

#include "spool/inbox.h"
#include "spool/send/backfill.h"
#include "spool/send/queue_summary.h"
#include "spool/send/target_connection.h"
#include "store/clock.h"
#include "store/error.h"

namespace tacet {
namespace {

/// No encoding is more than this many times the size of its log lines.
constexpr std::int64_t kWireGrowth = 8;
/// Fewer batches are quickly sent one by one.
constexpr Count kLongBacklog = 32;

class Drain {
 public:
  Drain(const Layout& layout, const Queue& queue, const TargetSettings& target, const DrainPlan& plan)
      : queue_(queue), connection_(layout, target), plan_(plan), budget_(plan.budget) {}

  void sendQueued() {
    std::vector<Entry> entries = queue_.entries();
    std::erase_if(entries, [](const Entry& entry) { return entry.state == QueueState::Quarantine; });
    const Merging merging = connection_.protocol().backlog;
    bool worthMerging = merging == Merging::WhileHealthy &&
                        std::min<Count>(std::ssize(entries), budget_.batches) >= kLongBacklog;
    Offered last = Offered::Over;
    for (std::span<const Entry> rest = entries; !rest.empty() && mayGoOn();) {
      const bool merges = merging == Merging::Always || (worthMerging && last == Offered::Delivered);
      const std::size_t count = merges ? mergeable(rest) : 1;
      last = offer(rest.first(count));
      if (last == Offered::RejectedTogether) {
        worthMerging = false;
      } else {
        rest = rest.subspan(count);
      }
    }
  }

  void sendUnqueued(const Layout& layout) {
    if (report_.stoppedBy) return;
    Backfill backfill(layout, queue_);
    while (!backfill.finished() && mayGoOn()) {
      const auto entry = backfill.next(room());
      if (!entry && !backfill.finished()) report_.stoppedBy = DrainStop::NoRoom;
      if (!entry) return;
      const std::size_t oversized = report_.oversized.size();
      offer({&*entry, 1});
      // Not even one record fits, so going on would only fill the queue.
      if (report_.oversized.size() > oversized) report_.stoppedBy = DrainStop::MaxBytes;
    }
  }

  /// What `sendUnqueued` would attempt once only the quarantine is left in the queue.
  void countUnqueued(const Layout& layout, const TargetSettings& target) {
    if (report_.stoppedBy) return;
    QueueSummary found = summarizeQueue(layout, queue_);
    const QueueSummary::Share staying = found.of(QueueState::Quarantine);
    const std::int64_t freeBytes =
        staying.batches < target.hardBatches ? target.hardBytes - staying.bytes : 0;
    while (!found.unqueued.empty() && mayGoOn()) {
      const Batch batch = cutBatch(found.unqueued, {room().records, std::min(room().bytes, freeBytes)});
      if (batch.records == 0) return;
      if (std::ssize(batch.text) > freeBytes) {
        report_.stoppedBy = DrainStop::NoRoom;
        return;
      }
      const auto bytes = std::ssize(connection_.encode(batch.text, Delivery::Replay).body);
      if (spent().bytes + bytes > budget_.bytes) {
        report_.stoppedBy = DrainStop::MaxBytes;
        return;
      }
      spend(1, batch.records, bytes);
    }
  }

  DrainReport finish() {
    report_.attempted.elapsedMs = elapsedMs();
    return std::move(report_);
  }

 private:
  /// A dry run counts as delivered. Batches that were rejected together are still queued, and have no
  /// verdict.
  enum class Offered : std::uint8_t { Delivered, RejectedTogether, Over };

  const Spending& spent() const { return report_.attempted; }

  void spend(Count batches, Count records, std::int64_t bytes) {
    report_.attempted = {spent().batches + batches, spent().records + records, spent().bytes + bytes,
                         elapsedMs()};
  }

  std::int64_t elapsedMs() const {
    return std::chrono::duration_cast<std::chrono::milliseconds>(timeSource().steadyNow() - started_).count();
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

  /// What is sure to fit one request and the budgets.
  BatchLimits room() const {
    const BatchLimits usual = connection_.protocol().request;
    return {std::min(usual.records, budget_.records - spent().records),
            std::min(usual.bytes, (budget_.bytes - spent().bytes) / kWireGrowth)};
  }

  std::size_t mergeable(std::span<const Entry> entries) const {
    const auto most = std::min(
        {entries.size(), kMaxMergedBatches, static_cast<std::size_t>(budget_.batches - spent().batches)});
    BatchLimits left = room();
    std::size_t count = 0;
    for (; count < most; ++count) {
      left = {left.records - entries[count].records, left.bytes - entries[count].bytes};
      if (left.records < 0 || left.bytes < 0) break;
    }
    return std::max<std::size_t>(count, 1);
  }

  bool affordable(const std::string& id, Count records, std::int64_t bytes) {
    if (records > budget_.records || bytes > budget_.bytes) {
      report_.oversized.push_back({id, records, bytes});
      return false;
    }
    if (spent().bytes + bytes > budget_.bytes) report_.stoppedBy = DrainStop::MaxBytes;
    if (spent().records + records > budget_.records) report_.stoppedBy = DrainStop::MaxRecords;
    return !report_.stoppedBy;
  }

  Offered offer(std::span<const Entry> entries) {
    std::vector<Entry> whole;
    Batch merged;
    for (const Entry& entry : entries) {
      if (const auto text = queue_.read(entry)) {
        whole.push_back(entry);
        merged.text += *text;
        merged.records += entry.records;
        continue;
      }
      if (pathExists(queue_.pathOf(entry))) ++report_.corruptBatches;
      if (!plan_.dryRun) queue_.claim(entry);
    }
    if (whole.empty()) return Offered::Over;
    const HttpRequest request = connection_.encode(merged.text, Delivery::Replay);
    if (!affordable(whole.front().id, merged.records, std::ssize(request.body))) return Offered::Over;

    std::vector<Claim> claims;
    std::vector<Entry> claimed;
    for (const Entry& entry : plan_.dryRun ? std::span<Entry>() : whole) {
      if (auto claim = queue_.claim(entry)) claimed.push_back(claims.emplace_back(std::move(*claim)).entry);
    }
    if (!plan_.dryRun && claims.size() < whole.size()) {
      // Another sender has some of them, or an erasure took them.
      claims.clear();
      return offer(claimed);
    }
    spend(std::ssize(whole), merged.records, std::ssize(request.body));
    if (plan_.dryRun) return Offered::Delivered;
    const Offered offered = send(claims, merged.records, request);
    if (plan_.onProgress) plan_.onProgress(report_);
    return offered;
  }

  Offered send(std::span<const Claim> claims, Count records, const HttpRequest& request) {
    const Answer answer = connection_.judge(
        connection_.post(request, std::chrono::milliseconds(budget_.elapsedMs - elapsedMs())));
    // Running out of the operator's time is not the target's failure, and starts no backoff.
    if (!answer.status && elapsedMs() + 1 >= budget_.elapsedMs) {
      report_.stoppedBy = DrainStop::MaxElapsed;
      return Offered::Over;
    }
    if (answer.disposition == Disposition::Reject && claims.size() > 1 &&
        connection_.protocol().backlog == Merging::WhileHealthy) {
      report_.lastCause = answer.cause();
      return Offered::RejectedTogether;
    }
    queue_.conclude(claims, answer);
    if (answer.disposition == Disposition::Delivered) {
      report_.deliveredBatches += std::ssize(claims);
      report_.deliveredRecords += records;
      if (queue_.full()) queue_.tidy();
      return Offered::Delivered;
    }
    report_.lastCause = answer.cause();
    if (answer.disposition == Disposition::Reject) {
      report_.rejectedBatches += std::ssize(claims);
      report_.lastRejection = report_.lastCause;
    }
    if (answer.disposition == Disposition::Retry) report_.stoppedBy = DrainStop::Retry;
    if (answer.disposition == Disposition::Pause) report_.stoppedBy = DrainStop::Pause;
    return Offered::Over;
  }

  const Queue& queue_;
  TargetConnection connection_;
  const DrainPlan& plan_;
  const Spending budget_;
  const std::chrono::steady_clock::time_point started_ = timeSource().steadyNow();
  DrainReport report_;
};

}  // namespace

DrainReport drain(const Layout& layout, const TargetSettings& target, const DrainPlan& plan) {
  if (!pathExists(layout.root())) return {};
  awaitHandedOver(layout);
  const Queue queue(layout, target);
  std::optional<File> only;
  if (!plan.dryRun) {
    only = File::openToAppend(queue.folder() + "/drain.lock");
    if (!only->tryLock())
      throw Error("another drain is running; try again when it has ended", Error::Failure::Io);
    queue.tidy();
  }
  if (!plan.despitePause && queue.circuit()) return {.stoppedBy = DrainStop::Pause};

  Drain run(layout, queue, target, plan);
  run.sendQueued();
  if (plan.backfill) plan.dryRun ? run.countUnqueued(layout, target) : run.sendUnqueued(layout);
  return run.finish();
}

}  // namespace tacet
