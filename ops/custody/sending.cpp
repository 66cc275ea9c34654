#include "ops/custody/sending.h"

#include <future>
#include <list>

#include "ops/custody/cosigning.h"
#include "ops/custody/membership.h"
#include "ops/custody/server_comparison.h"
#include "ops/custody/taking_orders.h"
#include "ops/query/delivery_status.h"
#include "ops/text/errors.h"
#include "spool/enqueue.h"
#include "spool/send/live.h"
#include "store/error.h"
#include "store/proof/ledger_audit.h"

namespace tacet {
namespace {

struct Lane {
  const TargetSettings& target;
  Queue queue;
  TargetConnection connection;
};

/// Otherwise the witness would only answer retry, after each hook of an outage.
bool worthAsking(const Layout& layout, const Queue& queue) {
  const auto checkpoint = Checkpoint::parse(readCheckpoint(layout).value_or(""));
  const auto ledger = checkpoint ? Identifier::parse(lastPartOf(checkpoint->origin)) : std::nullopt;
  return ledger && maySend(queue) &&
         queue.acknowledged().of(*ledger).missing({1, checkpoint->tree.size}).empty();
}

/// Only a server that has lost a cosignature is asked about every log. What it lacks waits for a flush.
void witnessTheServer(const Settings& settings, Lane& lane) {
  auto found = compareWithServer(settings, lane.connection, Comparing::Heads);
  if (found && found->lacksCosignature)
    found = compareWithServer(settings, lane.connection, Comparing::Everything);
  if (found) takeInComparison(Layout(settings.dir), lane.queue, *found);
}

/// Whether that gave the lane more to send. A server that does not answer is asked again the next time.
bool obeyTheServer(const Settings& settings) {
  std::optional<Store> store;
  const auto opened = [&]() -> const Store& { return store ? *store : store.emplace(settings); };
  return takeOrders(settings, opened, Taking::Everything).recorded &&
         enqueueAppended(*store, Origin::Capture).live;
}

void send(const Settings& settings, Lane& lane, bool background) {
  sendLive(lane.queue, lane.connection);
  if (&lane.target != &settings.ingest || (settings.witnessKey.empty() && settings.witnessUrl.empty()))
    return;
  if (background && !worthAsking(Layout(settings.dir), lane.queue)) return;
  CosignOutcome outcome = fetchCosignature(settings, lane.queue, lane.connection);
  if ((outcome.asked || !background) && maySend(lane.queue) && obeyTheServer(settings)) {
    sendLive(lane.queue, lane.connection);
    outcome = fetchCosignature(settings, lane.queue, lane.connection);
  }
  if (outcome.asked && maySend(lane.queue)) witnessTheServer(settings, lane);
  if (outcome.asked && maySend(lane.queue)) followLinkKey(settings, lane.connection);
  if (outcome.state == Cosigning::Refused)
    throw Error("the witness refused the checkpoint: " + outcome.cause + adviceOnRefusal(outcome.cause));
}

}  // namespace

void serveSending(const Settings& settings, std::optional<File> lock, std::chrono::milliseconds linger,
                  SettleReport& report) {
  const Layout layout(settings.dir);
  const Job job(layout, JobName::Send);
  const bool background = linger.count() > 0;
  std::list<Lane> lanes;
  for (const TargetSettings* target : settings.activeTargets())
    lanes.push_back({*target, Queue(layout, *target), TargetConnection(layout, *target)});

  const auto pass = [&] {
    // Side by side, so that one target's hang does not keep another's batches from being tried.
    std::vector<std::future<void>> running;
    for (Lane& lane : lanes) {
      if (background && stillGathering(lane.queue, lane.connection.protocol())) {
        job.request();
        continue;
      }
      running.push_back(std::async(running.empty() ? std::launch::deferred : std::launch::async,
                                   [&] { send(settings, lane, background); }));
    }
    for (auto& lane : running) {
      attempted(report.problems, [&] { lane.get(); });
    }
  };
  job.serve(std::move(lock), pass, linger);
}

std::vector<std::string> sendAppended(const Store& store) {
  const Enqueued queued = enqueueAppended(store, Origin::Operator);
  SettleReport report;
  report.problems = queued.warnings;
  if (queued.live && store.settings().background) {
    attempted(report.problems, [&] {
      // A sender that holds the lock was started by someone else, and takes the request.
      const Job job(store.layout(), JobName::Send);
      job.request();
      serveSending(store.settings(), job.claim(), {}, report);
    });
  }
  return report.problems;
}

}  // namespace tacet
