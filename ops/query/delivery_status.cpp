#include "ops/query/delivery_status.h"

#include "ops/query/scope.h"
#include "ops/text/wording.h"

namespace tacet {
namespace {

using enum QueueState;

bool meansAnotherHistory(std::string_view cause) {
  const std::string_view code = cause.substr(cause.rfind(':') + 1);
  return code == "conflict" || code == "fork" || cause == kRolledBackCause;
}

DeliveryStatus::Concern quarantineConcern(Count batches, const TargetSettings& target, const Queue& files,
                                          const std::string& drain) {
  const std::string message = counted(batches, "batch", "batches") + " in quarantine";
  std::string advice;
  for (const Entry& entry : files.entries()) {
    if (entry.state != Quarantine) continue;
    if (meansAnotherHistory(entry.mark)) {
      return {"quarantined", message + adviceOnRefusal(entry.mark),
              "Sending them again cannot help; see docs/troubleshooting.md.", true};
    }
    if (advice.empty()) advice = adviceOnRefusal(entry.mark);
  }
  return {"quarantined", message + advice,
          "`tacet spool quarantine` lists the causes. Mend them, and run `tacet spool quarantine "
          "requeue --all --target " +
              target.name + "`." + (target.takesOnlyAlerts() ? "" : " " + drain)};
}

std::vector<DeliveryStatus::Concern> concernsOf(const DeliveryStatus& status, const TargetSettings& target,
                                                const Queue& files) {
  const std::string drain =
      (target.configured ? "Run" : "Give this shell the settings for " + target.name + ", and run") +
      " `tacet spool drain --backfill`.";
  std::vector<DeliveryStatus::Concern> concerns;
  if (const auto& circuit = status.circuit) {
    concerns.push_back({"paused",
                        "delivery is paused: " + circuit->code +
                            (circuit->reason ? ", " + circuit->reason->text() : "") +
                            adviceOnRefusal(circuit->code),
                        "Try `tacet spool canary`, then `tacet spool resume --acknowledge TEXT`.",
                        circuit->code == "other_store"});
  }
  if (status.full) concerns.push_back({"full", "the queue is full, and live sending has stopped", drain});
  if (const Count batches = status.queue.of(Quarantine).batches; batches > 0)
    concerns.push_back(quarantineConcern(batches, target, files, drain));
  if (const Count batches = status.queue.backlog; batches > 0) {
    concerns.push_back({"backlog", counted(batches, "batch", "batches") + " of backlog",
                        target.takesOnlyAlerts()
                            ? "A running server sends them by itself, unless delivery is paused."
                            : drain});
  }
  if (const Count records = status.queue.queueableRecords(); records > 0) {
    concerns.push_back({"unqueued", counted(records, "record") + " neither delivered nor queued", drain});
  }
  if (const Count records = status.queue.damagedRecords; records > 0) {
    concerns.push_back({"damaged", counted(records, "record") + " damaged in the log before delivery",
                        "`tacet verify` says where."});
  }
  return concerns;
}

}  // namespace

DeliveryStatus::DeliveryStatus(const Settings& settings, const TargetSettings& target) {
  const Layout layout(settings.dir);
  const Queue files(layout, target);
  if (target.configured || files.used()) queue = summarizeQueue(layout, files);
  unqueuedRecords = queue.unqueuedRecords();
  full = files.full();
  circuit = files.circuit();
  lastOutcome = files.lastOutcome();
  concerns = concernsOf(*this, target, files);
  if (const auto cause = &target == &settings.ingest ? readFile(witnessRefusalPath(layout)) : std::nullopt) {
    concerns.push_back({"witness",
                        "the witness refuses this store's checkpoint: " + *cause + adviceOnRefusal(*cause),
                        "Mend that (see docs/troubleshooting.md), and `tacet flush` asks again.", true});
  }
  if (const auto loss = &target == &settings.ingest ? readFile(serverLossPath(layout)) : std::nullopt)
    concerns.push_back({"lost", "the server has lost " + *loss, "Run `tacet flush`."});
  if (!target.configured && !target.url.empty()) {
    concerns.push_back({"setting", target.name + "_url has no effect here: only `tacet serve` sends alerts",
                        "Set it on the team's server instead."});
  }
  if (target.configured && !target.active) {
    concerns.push_back(
        {"setting", "delivery is off: " + settings.problemOf(target), "Correct that setting."});
  }
}

void DeliveryStatus::writeMembers(JsonWriter& out) const {
  out.field("pending", queue.of(Pending).batches).field("held", queue.of(Held).batches);
  out.field("quarantined", queue.of(Quarantine).batches).field("total", queue.total().batches);
  out.field("pendingBytes", queue.of(Pending).bytes).field("heldBytes", queue.of(Held).bytes);
  out.field("quarantinedBytes", queue.of(Quarantine).bytes).field("totalBytes", queue.total().bytes);
  out.field("backlog", queue.backlog).field("queueFull", full).field("unqueuedRecords", unqueuedRecords);
  out.field("damagedRecords", queue.damagedRecords).key("oldestAgeMs");
  queue.oldest ? out.value(std::max<Count>(0, Timestamp::now().ms - queue.oldest->ms)) : out.value(nullptr);
  out.key("circuit");
  circuit ? circuit->write(out) : out.value(nullptr);
  out.key("lastOutcome");
  lastOutcome ? lastOutcome->write(out) : out.value(nullptr);
  out.key("attention").array(concerns, [&out](const Concern& concern) { out.value(concern.code); });
}

std::string adviceOnRefusal(std::string_view cause) {
  const std::string_view code = cause.substr(cause.rfind(':') + 1);
  const std::string restart =
      "move this store aside, have the machine retired, and start a new store with a new key";
  if (code == "foreign_signer")
    return ". The server knows this store under another signer, as after `tacet key reset`: " + restart;
  if (code == "other_store") return ". Ask the server's operator for a key for this store";
  if (!meansAnotherHistory(cause)) return {};
  return ". The server holds another history of this store, which may have come from an image or a backup: " +
         restart + ", and leave it out of any image";
}

std::string witnessRefusalPath(const Layout& layout) {
  return layout.spool() + "/witness-refused";
}

std::string serverLossPath(const Layout& layout) {
  return layout.spool() + "/server-lost";
}

std::vector<const TargetSettings*> targetsInUse(const Settings& settings) {
  // A server's queues hold every tenant's records.
  if (currentScope() != nullptr) return {};
  auto targets = settings.targets();
  std::erase_if(targets, [&settings](const TargetSettings* target) {
    return !target->configured && !Queue(Layout(settings.dir), *target).used();
  });
  return targets;
}

}  // namespace tacet
