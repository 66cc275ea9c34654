#include <thread>

#include "ops/cli/commands.h"
#include "ops/cli/terminal.h"
#include "ops/custody/cosigning.h"
#include "ops/custody/settle.h"
#include "ops/query/delivery_status.h"
#include "spool/send/drain.h"
#include "store/error.h"
#include "store/jobs.h"

namespace tacet {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

class Flush {
 public:
  Flush(const Invocation& call, std::chrono::seconds timeout)
      : call_(call), deadline_(Clock::now() + timeout) {}

  void run() {
    const Job seal(call_.layout(), JobName::Seal);
    if (auto lock = seal.claim(left())) {
      seal.request();
      seal.serve(std::move(lock), [this] { settleSessions(call_.store(), report); });
      // The drain takes these from the log.
      call_.store().takeAppended();
    } else {
      report.problems.emplace_back("another `tacet settle` did not end in time");
    }
    const auto onlySender = Job(call_.layout(), JobName::Send).claim(left());
    for (const TargetSettings* target : call_.settings().configuredTargets()) {
      if (target->active && onlySender) deliver(*target);
      const DeliveryStatus status(call_.settings(), *target);
      for (const auto& concern : status.concerns)
        report.problems.push_back(target->name + ": " + concern.message);
      if (const auto& last = status.lastOutcome;
          last && last->disposition == Disposition::Retry && status.queue.total().batches > 0)
        report.problems.push_back(target->name + ": the target could not take a batch (" + last->cause + ")");
      if (status.concerns.empty() && status.queue.total().batches > 0)
        report.problems.push_back(target->name + ": batches are still queued");
    }
    if (call_.settings().ingest.active && cosigning.state == Cosigning::Waiting) {
      report.problems.push_back("no cosignature was obtained" +
                                (cosigning.cause.empty() ? "" : ": " + cosigning.cause));
    }
  }

  SettleReport report;
  Count delivered = 0;
  CosignOutcome cosigning{Cosigning::Waiting};

 private:
  milliseconds left() const {
    return std::max(milliseconds(), std::chrono::duration_cast<milliseconds>(deadline_ - Clock::now()));
  }

  /// A throwaway machine has no later, so a passing failure is tried again for as long as there is time.
  void deliver(const TargetSettings& target) {
    const Queue queue(call_.layout(), target);
    DrainPlan plan{.budget = kLargestBudget, .backfill = true};
    for (bool again = true; again && left().count() > 0;) {
      plan.budget.elapsedMs = left().count();
      const DrainReport done = drain(call_.layout(), target, plan);
      delivered += done.deliveredRecords;
      plan.budget = {plan.budget.batches - done.attempted.batches,
                     plan.budget.records - done.attempted.records, plan.budget.bytes - done.attempted.bytes};
      if (done.stoppedBy == DrainStop::MaxBatches || done.stoppedBy == DrainStop::MaxRecords ||
          done.stoppedBy == DrainStop::MaxBytes) {
        report.problems.push_back(target.name +
                                  ": one flush sends no more than the largest drain; run it again");
      }
      again = done.stoppedBy == DrainStop::Retry;
      if (!done.stoppedBy && &target == &call_.settings().ingest) {
        Courier courier(call_.layout(), target);
        cosigning = fetchCosignature(call_.settings(), queue, courier, left());
        again = cosigning.state == Cosigning::Waiting && !queue.circuit() && queue.entries().empty() &&
                report.problems.empty();
      }
      const auto last = queue.lastOutcome();
      const milliseconds pause(last && last->retryAt ? last->retryAt->ms - Timestamp::now().ms : 1000);
      again = again && pause < left();
      if (again) std::this_thread::sleep_for(pause);
    }
  }

  const Invocation& call_;
  const Clock::time_point deadline_;
};

int flush(const Invocation& call) {
  const std::chrono::seconds timeout(
      call.number("--timeout", 1, kLargestBudget.elapsedMs / 1000).value_or(60));
  if (call.settings().configuredTargets().empty()) {
    throw Error(
        "no delivery is set up, so the evidence cannot leave this machine; set TACET_INGEST_URL and "
        "TACET_INGEST_KEY",
        Error::Kind::Usage);
  }
  configuredWitness(call.settings());
  Flush done(call, timeout);
  done.run();
  const auto& problems = done.report.problems;
  const bool witnessed = done.cosigning.state == Cosigning::Done;
  if (call.json()) {
    JsonWriter out;
    out.object([&] {
      out.field("ok", problems.empty())
          .field("deliveredRecords", done.delivered)
          .field("witnessed", witnessed)
          .field("problems", problems);
    });
    printJson(out.text());
  } else {
    printLine("Delivered " + counted(done.delivered, "record") +
              (witnessed ? ", and the checkpoint is cosigned." : "."));
    for (const std::string& problem : problems) printError(problem);
  }
  return problems.empty() ? 0 : 1;
}

}  // namespace

Command flushCommand() {
  return {"flush",
          "Seal, deliver and witness everything now, as after an outage or at the end of a CI job",
          {{"--timeout", Option::Takes::Value, "In seconds; 60 by default, at most 600", "S"}, jsonOption()},
          flush};
}

}  // namespace tacet
