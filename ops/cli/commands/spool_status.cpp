#include "ops/cli/commands/spool.h"
#include "ops/query/delivery_status.h"
#include "ops/text/wording.h"

namespace tacet {
namespace {

using enum QueueState;

std::vector<std::string> statusLines(const DeliveryStatus& status, const TargetSettings& target) {
  const auto share = [](QueueSummary::Share of) {
    return counted(of.batches, "batch", "batches") + ", " + counted(of.bytes, "byte");
  };
  std::string last = "none";
  if (const auto& outcome = status.lastOutcome) {
    last = std::string(nameOf(outcome->disposition)) + " (" + outcome->cause + ") at " +
           formatTime(outcome->at) + " UTC";
    if (outcome->backingOff(Timestamp::now()))
      last += "; backing off until " + formatTime(*outcome->retryAt) + " UTC";
  }
  const auto& oldest = status.queue.oldest;
  std::vector<std::string> lines{
      std::string("delivery     ") + (target.active       ? "on"
                                      : target.configured ? "off"
                                                          : "not set up"),
      "pending      " + share(status.queue.of(Pending)),
      "held         " + share(status.queue.of(Held)),
      "quarantined  " + share(status.queue.of(Quarantine)),
      "ceiling      " + share({target.hardBatches, target.hardBytes}),
      "oldest       " +
          (oldest ? formatDuration(std::max<Count>(0, Timestamp::now().ms - oldest->ms)) : "none"),
      "unqueued     " + counted(status.unqueuedRecords, "record"),
      "paused       " + (status.circuit ? "yes: " + status.circuit->code : "no"),
      "last answer  " + last};
  for (const auto& concern : status.concerns)
    lines.push_back("attention    " + concern.message + ". " + concern.remedy);
  return lines;
}

int showStatus(const Invocation& call) {
  if (call.has("--check")) usedStore(call.settings());
  return forEachTarget(call, TargetScope::SetUp,
                       [&](const TargetSettings& target, const Queue& /*queue*/, TargetReport& report) {
                         const DeliveryStatus status(call.settings(), target);
                         report.members.field("active", target.active);
                         status.writeMembers(report.members);
                         report.lines = statusLines(status, target);
                         return call.has("--check") && !status.concerns.empty() ? 1 : 0;
                       });
}

}  // namespace

Command spoolStatusCommand() {
  return {"status", "Say what is queued, and what is neither queued nor delivered",
          spoolOptions({{"--check", Takes::Nothing, "Exit 1 if something needs attention"}}), showStatus};
}

}  // namespace tacet
