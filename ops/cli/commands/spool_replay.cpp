// The commands that queue or send backlog.

#include "config/delivery.h"
#include "ops/cli/commands/spool.h"
#include "ops/custody/erase/erasure.h"
#include "ops/custody/taking_orders.h"
#include "ops/query/delivery_status.h"
#include "ops/text/diagnostics.h"
#include "ops/text/wording.h"
#include "spool/enqueue.h"
#include "spool/send/backfill.h"
#include "spool/send/drain.h"

namespace tacet {
namespace {

/// A wrong setting stops the whole command before it sends anything.
void requireDelivery(const Invocation& call) {
  for (const TargetSettings* target : chosenTargets(call, TargetScope::SetUp)) {
    if (target->active) continue;
    throw usageError(target->configured
                         ? "delivery is off: " + call.settings().problemOf(*target)
                         : "delivery to " + target->name + " is not set up; see docs/reference/delivery.md");
  }
}

/// An erasure that a crash cut short has left a log behind, which must not be sent.
void finishErasuresFirst(const Invocation& call) {
  if (call.has("--dry-run") || !isReadable(call.layout().signingKey())) return;
  Notary notary(call.store());
  if (!notary.refuses()) finishErasures(call.store(), notary);
  enqueueAppended(call.store(), Origin::Operator);
}

std::string amount(Count batches, Count records) {
  return counted(records, "record") + " in " + counted(batches, "batch", "batches");
}

/// What to do about a retry's cause. Some do not pass by themselves.
std::string adviceFor(const std::string& cause, const TargetSettings& target) {
  const auto variable = [&target](const char* suffix) { return variableFor(target.name + suffix); };
  if (cause == "tls") return "Check its certificate; " + variable("_ca_file") + " names a private authority.";
  if (cause == "proxy") return "Check the proxy variables.";
  if (cause == "dns" || cause == "connect")
    return "Check the network and " + variable("_url") + ", and try again.";
  if (cause.ends_with(":web_page"))
    return "A web page answered: log in to the network, or correct " + variable("_url") + ".";
  return "Try again later.";
}

std::string describeStop(const DrainReport& done, const TargetSettings& target) {
  const DrainStop stop = done.stoppedBy.value();
  const std::string& cause = done.lastCause;
  if (stop == DrainStop::Retry)
    return "Stopped: the target could not take a batch (" + cause + "). " + adviceFor(cause, target);
  if (stop == DrainStop::NoRoom && !done.oversized.empty())
    return "Stopped: the queue has no room until a larger budget sends those batches.";
  if (stop == DrainStop::NoRoom) {
    return "Stopped: the queue has no room. Requeue or discard what is in quarantine, or raise "
           "TACET_SPOOL_HARD_BATCHES or TACET_SPOOL_HARD_BYTES.";
  }
  if (stop == DrainStop::Pause) {
    return "Stopped: delivery is paused. `tacet spool status` says why, and `tacet spool resume` ends the "
           "pause.";
  }
  return "Stopped by the budget --" + std::string(nameOf(stop)) +
         (done.attempted.batches > 0 ? ". Run it again to go on." : ". Raise it to go on.");
}

void noteDamage(const QueueSummary& queue, TargetReport& report) {
  report.members.field("damagedRecords", queue.damagedRecords);
  if (queue.damagedRecords == 0) return;
  report.lines.push_back("Damaged in the log, and so beyond delivery: " +
                         counted(queue.damagedRecords, "record") + ". `tacet verify` says where.");
}

void describe(const DrainReport& done, const DrainPlan& plan, TargetReport& report) {
  JsonWriter& out = report.members;
  out.field("dryRun", plan.dryRun).field("attemptedBatches", done.attempted.batches);
  out.field("attemptedRecords", done.attempted.records).field("attemptedBytes", done.attempted.bytes);
  out.field("deliveredBatches", done.deliveredBatches).field("deliveredRecords", done.deliveredRecords);
  out.field("rejectedBatches", done.rejectedBatches).field("corruptBatches", done.corruptBatches);
  out.field("elapsedMs", done.attempted.elapsedMs).field("stoppedBy", done.stoppedBy);
  out.field("cause", done.lastCause.empty() ? std::nullopt : std::optional(done.lastCause));
  out.key("oversized").objects(done.oversized, [&out](const DrainReport::Oversized& batch) {
    out.field("id", batch.id).field("records", batch.records).field("bytes", batch.bytes);
  });

  auto& lines = report.lines;
  lines.push_back(plan.dryRun ? "Would send " + amount(done.attempted.batches, done.attempted.records) +
                                    " (" + counted(done.attempted.bytes, "byte") + ")."
                              : "Delivered " + amount(done.deliveredBatches, done.deliveredRecords) + " in " +
                                    formatDuration(done.attempted.elapsedMs) + ".");
  if (done.rejectedBatches > 0) {
    lines.push_back(counted(done.rejectedBatches, "batch", "batches") + " rejected (" + done.lastRejection +
                    "); see `tacet spool quarantine`.");
  }
  if (done.corruptBatches > 0) {
    lines.push_back(counted(done.corruptBatches, "batch", "batches") +
                    " corrupt; --backfill sends the records again.");
  }
  for (const auto& [id, records, bytes] : done.oversized) {
    lines.push_back("Batch " + id + " is larger than the whole budget: it needs --max-records " +
                    std::to_string(records) + " and --max-bytes " + std::to_string(bytes) + ".");
  }
}

/// What this adds to the ledger is sent like any command's records.
void obeyAfterDrain(const Invocation& call, const DrainReport& done, TargetReport& report) {
  if (call.has("--dry-run") || done.stoppedBy == DrainStop::Retry || done.stoppedBy == DrainStop::Pause)
    return;
  const Count erased =
      takeOrders(
          call.settings(), [&call]() -> const Store& { return call.store(); }, Taking::Everything)
          .erased;
  if (erased > 0)
    report.lines.push_back("Erased " + counted(erased, "session") + " on the order of the team's server.");
}

int drainBacklog(const Invocation& call) {
  const auto budget = [&call](std::string_view name, std::int64_t Spending::*part) {
    return call.number(name, 1, kLargestBudget.*part).value_or(kDefaultBudget.*part);
  };
  DrainPlan plan{
      .budget = {budget("--max-batches", &Spending::batches), budget("--max-records", &Spending::records),
                 budget("--max-bytes", &Spending::bytes), budget("--max-elapsed-ms", &Spending::elapsedMs)},
      .backfill = call.has("--backfill"),
      .dryRun = call.has("--dry-run")};
  requireDelivery(call);
  finishErasuresFirst(call);
  return forEachTarget(
      call, TargetScope::SetUp,
      [&](const TargetSettings& target, const Queue& /*queue*/, TargetReport& report) {
        ProgressLine progress;
        plan.onProgress = [&progress](const DrainReport& now) {
          progress.show("Delivered " + amount(now.deliveredBatches, now.deliveredRecords));
        };
        const DrainReport done = drain(call.layout(), target, plan);
        describe(done, plan, report);
        if (done.stoppedBy) report.lines.push_back(describeStop(done, target));

        const DeliveryStatus after(call.settings(), target);
        report.members.field("backlog", after.queue.backlog).field("unqueuedRecords", after.unqueuedRecords);
        if (after.queue.backlog > 0)
          report.lines.push_back("Backlog: " + counted(after.queue.backlog, "batch", "batches") + ".");
        const Count queueable = after.queue.queueableRecords();
        if (queueable > 0) {
          report.lines.push_back("Not queued: " + counted(queueable, "record") +
                                 (plan.backfill ? "." : ". --backfill sends them."));
        }
        noteDamage(after.queue, report);
        const bool remains = after.queue.backlog > 0 || (plan.backfill && queueable > 0);
        if (!remains && !plan.dryRun && done.deliveredRecords > 0 && &target == &call.settings().ingest &&
            !call.settings().witnessKey.empty())
          report.lines.emplace_back(
              "A drain asks for no cosignature. `tacet flush` does, as does the next turn.");
        if (&target == &call.settings().ingest) obeyAfterDrain(call, done, report);
        return remains || done.rejectedBatches > 0 || done.stoppedBy == DrainStop::Pause ? 1 : 0;
      });
}

int sendCanary(const Invocation& call) {
  requireDelivery(call);
  finishErasuresFirst(call);
  DrainPlan plan{.budget = kLargestBudget, .backfill = true, .despitePause = true};
  plan.budget.batches = 1;
  return forEachTarget(
      call, TargetScope::SetUp, [&](const TargetSettings& target, const Queue& queue, TargetReport& report) {
        const DrainReport done = drain(call.layout(), target, plan);
        describe(done, plan, report);
        const bool refused = done.deliveredBatches < done.attempted.batches;
        const bool failed = refused || done.stoppedBy == DrainStop::NoRoom;
        if (done.attempted.batches == 0)
          report.lines = {"Nothing is waiting to be sent, so the target was not tried."};
        if (done.stoppedBy == DrainStop::NoRoom) report.lines = {describeStop(done, target)};
        if (refused) {
          report.lines = {"The target did not take the batch (" + done.lastCause + "). " +
                          (done.rejectedBatches > 0             ? "It is in quarantine."
                           : done.stoppedBy == DrainStop::Retry ? adviceFor(done.lastCause, target)
                                                                : "It asks for a pause.")};
        }
        if (queue.circuit()) report.lines.emplace_back("Delivery stays paused until `tacet spool resume`.");
        return failed ? 1 : 0;
      });
}

int backfillQueue(const Invocation& call) {
  const auto since = call.moment("--since");
  const auto reason = call.reason("--reason");
  if (reason && !call.has("--resend")) throw usageError("--reason goes with --resend");
  requireDelivery(call);
  finishErasuresFirst(call);
  const Layout layout = call.layout();
  return forEachTarget(
      call, TargetScope::SetUp, [&](const TargetSettings& target, const Queue& queue, TargetReport& report) {
        if (call.has("--resend")) {
          ledgerAct(call, target, {.act = SpoolAct::Resend, .reason = reason},
                    [&] { forgetDeliveries(layout, queue, since); });
          enqueueAppended(call.store(), Origin::Operator);
        }
        Count batches = 0;
        Count records = 0;
        ProgressLine progress;
        Backfill backfill(layout, queue, since);
        while (const auto entry = backfill.next()) {
          records += entry->records;
          progress.show("Queued " + amount(++batches, records));
        }
        const QueueSummary after = summarizeQueue(layout, queue, since);
        const Count left = after.queueableRecords();
        report.members.field("queuedBatches", batches)
            .field("queuedRecords", records)
            .field("unqueuedRecords", after.unqueuedRecords());
        report.lines = {"Queued " + amount(batches, records) +
                        (batches > 0 ? ": `tacet spool drain` sends them." : ".")};
        if (left > 0) {
          report.lines.push_back("Not queued: " + counted(left, "record") +
                                 ". `tacet spool drain --backfill` refills the queue as it goes.");
        }
        noteDamage(after, report);
        return left > 0 ? 1 : 0;
      });
}

Option budgetOption(const char* name, const char* unit, std::int64_t Spending::*part) {
  return {name, Takes::Value,
          std::string(unit) + ": " + std::to_string(kDefaultBudget.*part) + " by default, at most " +
              std::to_string(kLargestBudget.*part),
          "N"};
}

}  // namespace

std::vector<Command> spoolReplayCommands() {
  return {
      {"canary", "Send one batch, even while paused", spoolOptions(), sendCanary},
      {"drain", "Send the backlog, oldest first, within a budget",
       spoolOptions({budgetOption("--max-batches", "Batches", &Spending::batches),
                     budgetOption("--max-records", "Records", &Spending::records),
                     budgetOption("--max-bytes", "Bytes of request bodies", &Spending::bytes),
                     budgetOption("--max-elapsed-ms", "Time", &Spending::elapsedMs),
                     {"--backfill", Takes::Nothing, "Go on with the records that are not queued"},
                     {"--dry-run", Takes::Nothing, "Say what would be sent, and change nothing"}}),
       drainBacklog},
      {"backfill", "Queue the records that are neither delivered nor queued; this sends nothing",
       spoolOptions({{"--since", Takes::Value, "Only records from this time on", "DATE"},
                     {"--resend", Takes::Nothing, "Delivered records too, for a server that has lost them"},
                     {"--reason", Takes::Value, "Why they are sent again, for the ledger", "TEXT"}}),
       backfillQueue},
  };
}

}  // namespace tacet
