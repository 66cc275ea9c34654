#include "ops/custody/flush.h"

#include "ops/custody/membership.h"
#include "ops/custody/server_comparison.h"
#include "ops/custody/taking_orders.h"
#include "ops/query/delivery_status.h"
#include "spool/inbox.h"
#include "spool/send/drain.h"
#include "store/clock.h"
#include "store/error.h"
#include "store/jobs.h"
#include "store/proof/verdict.h"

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
    awaitHandedOver(store_.layout());
    dismissSenders(store_.layout());
    const auto onlySender = Job(store_.layout(), JobName::Send).claim(left());
    // The ingest target is first, so the others are also sent what its orders add to the ledger.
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
    if (server_ && server_->damaged) report_.problems.emplace_back(explain(Fault::ServerCopyDamaged));
    if (server_ && server_->restored) report_.problems.emplace_back(explain(Fault::ServerRestored));
    if (server_ && server_->failure)
      report_.problems.push_back("cannot tell whether the server still holds what it acknowledged (" +
                                 server_->failure->cause() + ")");
    if (ordersFailure_ && !(server_ && server_->failure))
      report_.problems.push_back("the server's orders could not be had (" + ordersFailure_->cause() + ")");
    return report_;
  }

 private:
  milliseconds left() const {
    return std::max(milliseconds(),
                    std::chrono::duration_cast<milliseconds>(deadline_ - timeSource().steadyNow()));
  }

  enum class Next : std::uint8_t { Stop, Retry, Resend };

  /// Whether that left records to send.
  bool obey() {
    if (report_.cosigning.state != Cosigning::Done || left().count() == 0) return false;
    OrdersTaken taken;
    attempted(report_.problems, [&] {
      taken = takeOrders(
          store_.settings(), [this]() -> const Store& { return store_; }, Taking::Everything, left());
    });
    store_.takeAppended();
    ordersFailure_ = taken.failure;
    report_.erasedOnOrder += taken.erased;
    return taken.recorded;
  }

  /// Once all is sent: has it cosigned, and makes sure that the server holds it.
  Next conclude(const Queue& queue) {
    const Settings& settings = store_.settings();
    TargetConnection connection(store_.layout(), settings.ingest);
    report_.cosigning = fetchCosignature(settings, queue, connection, left(),
                                         resent_ ? Asking::Again : Asking::UnlessCosigned);
    if (queue.circuit()) return Next::Stop;
    if (report_.cosigning.state != Cosigning::Waiting) followLinkKey(settings, connection, left());
    // With no time left, the last comparison stands.
    if (!server_ || left().count() > 0)
      server_ = compareWithServer(settings, connection, Comparing::Everything, left());
    if (server_) takeInComparison(store_.layout(), queue, *server_);
    if (server_ && server_->lostSomething()) {
      if (std::exchange(resent_, true)) return Next::Stop;
      report_.serverLoss = server_->describeLoss();
      return Next::Resend;
    }
    // Asked again, the witness confirms the checkpoint, or refuses it and flags the machine.
    if (server_ && (server_->unconfirmed || server_->cosignedMore) && !std::exchange(resent_, true))
      return Next::Resend;
    if (obey()) return Next::Resend;
    const bool unanswered = server_ && server_->failure;
    const bool waiting = report_.cosigning.state == Cosigning::Waiting;
    if (!queue.entries().empty()) return Next::Stop;
    if (!unanswered && !waiting) removeFile(serverLossPath(store_.layout()));
    const auto& failure = unanswered ? server_->failure : ordersFailure_;
    const bool passing = waiting || (failure && failure->disposition == Disposition::Retry);
    return passing && report_.problems.empty() ? Next::Retry : Next::Stop;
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
      Next next = done.stoppedBy == DrainStop::Retry ? Next::Retry : Next::Stop;
      if (!done.stoppedBy && &target == &store_.settings().ingest) next = conclude(queue);
      again = next != Next::Stop;
      if (next == Next::Resend) continue;
      const auto last = queue.lastOutcome();
      const milliseconds pause(last && last->retryAt ? last->retryAt->ms - Timestamp::now().ms : 1000);
      again = again && pause < left();
      if (again) timeSource().sleep(pause);
    }
  }

  const Store& store_;
  const std::chrono::steady_clock::time_point deadline_;
  FlushReport report_;
  std::optional<ServerComparison> server_;
  std::optional<Answer> ordersFailure_;
  bool resent_ = false;
};

}  // namespace

FlushReport flushStore(const Store& store, std::chrono::seconds timeout) {
  return Flush(store, timeout).run();
}

}  // namespace tacet
