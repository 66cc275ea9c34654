#include "spool/enqueue.h"

#include "store/error.h"

namespace tacet {
namespace {

void addTroubles(const Queue& queue, const std::string& target, Enqueued& result) {
  if (queue.circuit()) result.troubles.emplace_back(target, Trouble::Paused);
  if (queue.full()) result.troubles.emplace_back(target, Trouble::Full);
  if (const auto last = queue.lastOutcome(); last && last->disposition == Disposition::Reject) {
    result.troubles.emplace_back(target, Trouble::Rejected);
  }
}

void enqueueFor(const Queue& queue, const std::string& target, std::deque<LogSlice> slices, Origin origin,
                Enqueued& result) {
  std::optional<Entry> entry;
  // An operator's command gets one batch: a large import must not fill the queue that hooks depend on.
  do {
    entry = queue.enqueue(slices, origin);
    result.live = result.live || (entry && entry->mark == kLiveMark);
  } while (entry && !slices.empty() && origin == Origin::Capture);
  if (!slices.empty()) {
    result.warnings.push_back((entry ? "only the first records were queued for " + target
                                     : "the " + target + " queue is full, so no copy was queued") +
                              "; the evidence is in the local log, and "
                              "`tacet spool drain --backfill` delivers it");
  }
  addTroubles(queue, target, result);
}

}  // namespace

Enqueued enqueueAppended(const Store& store, Origin origin) {
  return enqueueSlices(store.settings(), store.takeAppended(), origin);
}

Enqueued enqueueSlices(const Settings& settings, const std::deque<LogSlice>& slices, Origin origin) {
  Enqueued result;
  if (slices.empty()) return result;
  for (const TargetSettings* target : settings.activeTargets()) {
    if (target->takesOnlyAlerts()) continue;
    try {
      enqueueFor(Queue(Layout(settings.dir), *target), target->name, slices, origin, result);
    } catch (const Error& error) {
      result.warnings.push_back("no copy was queued for " + target->name + ": " + error.what());
    }
  }
  return result;
}

bool anyTrouble(const Settings& settings) {
  Enqueued found;
  for (const TargetSettings* target : settings.activeTargets())
    attempted(found.warnings,
              [&] { addTroubles(Queue(Layout(settings.dir), *target), target->name, found); });
  return !found.troubles.empty() || !found.warnings.empty();
}

}  // namespace tacet
