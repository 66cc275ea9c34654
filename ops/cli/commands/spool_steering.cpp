// The commands that move batches between states. None of them opens a connection.

#include "config/text.h"
#include "ops/cli/commands/spool.h"
#include "ops/cli/terminal.h"
#include "ops/text/diagnostics.h"
#include "spool/enqueue.h"
#include "store/error.h"
#include "store/store.h"

namespace tacet {
namespace {

int pauseDelivery(const Invocation& call) {
  const auto reason = call.reason("--reason");
  const auto targets = chosenTargets(call, TargetScope::Queued);
  for (const TargetSettings* target : targets) {
    ledgerAct(call, *target, {.act = SpoolAct::Pause, .reason = reason}, [&] {
      Queue(call.layout(), *target).pause({std::string(Circuit::kOperatorCode), Timestamp::now(), reason});
    });
  }
  // Every target stops before the first record of it is queued, which a running sender would otherwise send.
  enqueueAppended(call.store(), Origin::Operator);
  return forEachTarget(
      call, TargetScope::Queued,
      [&](const TargetSettings& /*target*/, const Queue& queue, TargetReport& report) {
        queue.circuit().value_or(Circuit()).write(report.members.key("circuit"));
        report.lines = {"Delivery is paused. Evidence is still recorded, and its copies are held."};
        return 0;
      });
}

int resumeDelivery(const Invocation& call) {
  const auto reason = call.reason("--acknowledge");
  return forEachTarget(
      call, TargetScope::Queued, [&](const TargetSettings& target, const Queue& queue, TargetReport& report) {
        const bool stopped = queue.circuit() || queue.full();
        if (stopped) {
          ledgerAct(call, target, {.act = SpoolAct::Resume, .reason = reason}, [&queue] { queue.resume(); });
          enqueueAppended(call.store(), Origin::Backfill);
        }
        report.members.field("resumed", stopped).field("queueFull", queue.full());
        report.lines = {
            !stopped ? "Delivery was not paused."
            : queue.full()
                ? "The pause has ended, but the queue is full: run `tacet spool drain --backfill`."
                : "Delivery is resumed. What was held is backlog: `tacet spool drain --backfill` sends it."};
        return 0;
      });
}

struct Quarantined {
  const TargetSettings* target;
  Queue queue;
  Entry entry;
};

std::vector<Quarantined> quarantined(const Invocation& call) {
  std::vector<Quarantined> found;
  for (const TargetSettings* target : chosenTargets(call, TargetScope::Queued)) {
    const Queue queue(call.layout(), *target);
    for (Entry& entry : queue.entries()) {
      if (entry.state == QueueState::Quarantine) found.push_back({target, queue, std::move(entry)});
    }
  }
  return found;
}

/// Several only if they are copies of one batch.
std::vector<Quarantined> named(const Invocation& call) {
  const std::string prefix(trimmed(call.value("ID").value_or("")));
  std::vector<Quarantined> found = quarantined(call);
  std::erase_if(found,
                [&](const Quarantined& one) { return prefix.empty() || !one.entry.id.starts_with(prefix); });
  if (found.empty()) throw Error("no quarantined batch has that id; `tacet spool quarantine` lists them");
  for (const Quarantined& one : found) {
    if (one.entry.id == found.front().entry.id && one.target == found.front().target) continue;
    throw usageError("several batches match; give more of the id, or --target");
  }
  return found;
}

void writeMembers(JsonWriter& out, const Quarantined& one) {
  out.field("id", one.entry.id).field("target", one.target->name).field("cause", one.entry.mark);
  out.field("madeAt", one.entry.made).field("records", one.entry.records).field("bytes", one.entry.bytes);
}

void print(const Invocation& call, const std::vector<Quarantined>& batches, const std::string& closing) {
  if (call.json()) {
    printJsonObjects(batches, [](JsonWriter& out, const Quarantined& one) { writeMembers(out, one); });
    return;
  }
  Table table({"ID", "TARGET", "MADE (UTC)", "RECORDS", "BYTES", "CAUSE"});
  for (const auto& [target, queue, entry] : batches) {
    table.add({entry.id, target->name, formatTime(entry.made), entry.records, entry.bytes, entry.mark});
  }
  if (!batches.empty()) table.print();
  if (batches.empty() || !closing.empty()) printLine(batches.empty() ? "Nothing is in quarantine." : closing);
}

int listQuarantined(const Invocation& call) {
  print(call, quarantined(call), "");
  return 0;
}

int showQuarantined(const Invocation& call) {
  const Quarantined one = named(call).front();
  const auto text = one.queue.read(one.entry);
  std::vector<std::string> lines;
  forEachBatched(text.value_or(""),
                 [&lines](const BatchedRecord& batched) { lines.emplace_back(batched.line); });
  if (call.json()) {
    printJsonObject([&](JsonWriter& out) {
      writeMembers(out, one);
      out.field("readable", text.has_value()).field("lines", lines);
    });
    return 0;
  }
  print(call, {one},
        text ? "" : "It is corrupt. Its records count as unqueued, and backfill queues them again.");
  for (const std::string& line : lines) printLine(line);
  return 0;
}

int requeue(const Invocation& call) {
  if (call.has("ID") == call.has("--all")) throw usageError("give either an id or --all");
  const auto reason = call.reason("--reason");
  std::vector<Quarantined> batches = call.has("--all") ? quarantined(call) : named(call);
  const auto corrupt =
      std::erase_if(batches, [](const Quarantined& one) { return !one.queue.read(one.entry); });
  if (!call.has("--all") && batches.empty()) {
    throw Error(
        "that batch is corrupt: discard it, and `tacet spool backfill` queues its records from the log");
  }
  for (const TargetSettings* target : chosenTargets(call, TargetScope::Queued)) {
    const auto first = std::ranges::find(batches, target, &Quarantined::target);
    if (first == batches.end()) continue;
    const auto id = call.has("--all") ? std::nullopt : Identifier::parse(first->entry.id);
    ledgerAct(call, *target, {.act = SpoolAct::Requeue, .entryId = id, .reason = reason}, [&] {
      for (const Quarantined& one : batches) {
        if (one.target == target) one.queue.requeue(one.entry);
      }
    });
    enqueueAppended(call.store(), Origin::Operator);
  }
  if (!batches.empty() || corrupt == 0 || call.json())
    print(call, batches, "Requeued as backlog: `tacet spool drain --backfill` sends it.");
  if (corrupt > 0)
    printError(counted(static_cast<Count>(corrupt), "corrupt batch", "corrupt batches") +
               " left in quarantine; see `tacet spool quarantine discard`");
  return corrupt > 0 ? 1 : 0;
}

int discard(const Invocation& call) {
  const auto reason = call.reason("--reason");
  const std::vector<Quarantined> batches = named(call);
  const Quarantined& first = batches.front();
  ledgerAct(call, *first.target,
            {.act = SpoolAct::Discard, .entryId = Identifier::parse(first.entry.id), .reason = reason},
            [&batches] {
              for (const Quarantined& one : batches) one.queue.discard(one.entry);
            });
  enqueueAppended(call.store(), Origin::Operator);
  print(call, batches, "Discarded. Its records are still in the log, and count as unqueued.");
  return 0;
}

}  // namespace

std::vector<Command> spoolSteeringCommands() {
  const Option reason{"--reason", Takes::RequiredValue, "Why, for the ledger", "TEXT"};
  const Option id{"ID", Takes::RequiredValue, "The batch's id, or the start of it"};
  return {
      {"pause", "Stop all sending; recording goes on", spoolOptions({reason}), pauseDelivery},
      {"resume", "End a pause; this sends nothing",
       spoolOptions(
           {{"--acknowledge", Takes::RequiredValue, "Why it is safe to send again, for the ledger", "TEXT"}}),
       resumeDelivery},
      {"quarantine",
       "List the batches that were rejected or are corrupt",
       spoolOptions(),
       listQuarantined,
       {{"show", "Print a batch's records", spoolOptions({id}), showQuarantined},
        {"requeue", "Make a batch backlog again",
         spoolOptions({{"ID", Takes::Value, id.help},
                       {"--all", Takes::Nothing, "Every batch"},
                       {reason.name, Takes::Value, reason.help, reason.placeholder}}),
         requeue},
        {"discard", "Delete a batch; the log keeps its records", spoolOptions({id, reason}), discard}}},
  };
}

}  // namespace tacet
