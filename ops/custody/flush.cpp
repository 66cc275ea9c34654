#include "ops/custody/flush.h"

#include "ops/query/delivery_status.h"
#include "spool/send/drain.h"
#include "store/clock.h"
#include "store/jobs.h"

namespace tacet {
namespace {

using std::chrono::milliseconds;

class Flush {
 public:
  Flush(const Store& store, std::chrono::seconds timeout)
      : store_(store), deadline_(timeSource().steadyNow() + timeout) {}

  FlushReport run() {
    const Job seal(store_.layout(), JobName::Seal);
    if (auto lock = seal.claim(left())) {
      seal.request();
      seal.serve(std::move(lock), [this] { settleSessions(store_, report_); });
      // The drain takes these from the log.
      store_.takeAppended();
    } else {
      report_.problems.emplace_back("another `tacet settle` did not end in time");
    }
    const auto onlySender = Job(store_.layout(), JobName::Send).claim(left());
    for (const TargetSettings* target : store_.settings().configuredTargets()) {
      if (target->active && onlySender) deliver(*target);
      const DeliveryStatus status(store_.settings(), *target);
      for (const auto& concern : status.concerns)
        report_.problems.push_back(target->name + ": " + concern.message);
      if (const auto& last = status.lastOutcome;
          last && last->disposition == Disposition::Retry && status.queue.total().batches > 0)
        report_.problems.push_back(target->name + ": the target could not take a batch (" + last->cause +
                                   ")");
      if (status.concerns.empty() && status.queue.total().batches > 0)
        report_.problems.push_back(target->name + ": batches are still queued");
    }
    if (store_.settings().ingest.active && report_.cosigning.state == Cosigning::Waiting) {
      report_.problems.push_back("no cosignature was obtained" +
                                 (report_.cosigning.cause.empty() ? "" : ": " + report_.cosigning.cause));
    }
    return report_;
  }

 private:
  milliseconds left() const {
    return std::max(milliseconds(),
                    std::chrono::duration_cast<milliseconds>(deadline_ - timeSource().steadyNow()));
  }

  /// A throwaway machine has no later, so a passing failure is tried again for as long as there is time.
  void deliver(const TargetSettings& target) {
    const Queue queue(store_.layout(), target);
    DrainPlan plan{.budget = kLargestBudget, .backfill = true};
    for (bool again = true; again && left().count() > 0;) {
      plan.budget.elapsedMs = left().count();
      const DrainReport done = drain(store_.layout(), target, plan);
      report_.delivered += done.deliveredRecords;
      plan.budget = {plan.budget.batches - done.attempted.batches,
                     plan.budget.records - done.attempted.records, plan.budget.bytes - done.attempted.bytes};
      if (done.stoppedBy == DrainStop::MaxBatches || done.stoppedBy == DrainStop::MaxRecords ||
          done.stoppedBy == DrainStop::MaxBytes) {
        report_.problems.push_back(target.name +
                                   ": one flush sends no more than the largest drain; run it again");
      }
      again = done.stoppedBy == DrainStop::Retry;
      if (!done.stoppedBy && &target == &store_.settings().ingest) {
        TargetConnection connection(store_.layout(), target);
        report_.cosigning = fetchCosignature(store_.settings(), queue, connection, left());
        again = report_.cosigning.state == Cosigning::Waiting && !queue.circuit() &&
                queue.entries().empty() && report_.problems.empty();
      }
      const auto last = queue.lastOutcome();
      const milliseconds pause(last && last->retryAt ? last->retryAt->ms - Timestamp::now().ms : 1000);
      again = again && pause < left();
      if (again) timeSource().sleep(pause);
    }
  }

  const Store& store_;
  const std::chrono::steady_clock::time_point deadline_;
  FlushReport report_;
};

}  // namespace

FlushReport flushStore(const Store& store, std::chrono::seconds timeout) {
  return Flush(store, timeout).run();
}

}  // namespace tacet
