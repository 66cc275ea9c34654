#include "ops/custody/sending.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <future>
#include <list>
#include <utility>

#include "ops/custody/cosigning.h"
#include "ops/custody/membership.h"
#include "ops/custody/server_comparison.h"
#include "ops/custody/taking_orders.h"
#include "ops/query/delivery_status.h"
#include "ops/text/errors.h"
#include "spool/enqueue.h"
#include "spool/inbox.h"
#include "spool/send/live.h"
#include "store/clock.h"
#include "store/error.h"
#include "store/platform.h"
#include "store/proof/ledger_audit.h"

namespace tacet {
namespace {

/// How long a sender looks out for more after a pass. It is one look of `Job::serve`.
constexpr std::chrono::milliseconds kSenderLinger{25};
/// Longer than a model takes to answer, or most calls to run.
constexpr std::chrono::minutes kSenderPatience{2};
/// A burst of hooks is sent in few requests, since each costs four syncs.
constexpr std::chrono::milliseconds kBetweenPasses{200};
/// How often a sender that waits checks that it is still wanted. No delivery depends on it.
constexpr std::chrono::milliseconds kSenderCheck{500};
/// A handshake for each record would cost a large team's server more than the records do. The server itself
/// ends an idle connection after 30 s.
constexpr std::chrono::seconds kConnectionKept{20};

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

/// The targets' connections, which last as long as this does.
class Lanes {
 public:
  Lanes(const Settings& settings, bool background) : settings_(settings), background_(background) {
    const Layout layout(settings.dir);
    for (const TargetSettings* target : settings.activeTargets())
      lanes_.push_back({*target, Queue(layout, *target), TargetConnection(layout, *target)});
  }

  void serve(std::optional<File> lock, SettleReport& report) {
    const Job job(Layout(settings_.dir), JobName::Send);
    job.serve(
        std::move(lock), [&] { pass(job, report); },
        background_ ? kSenderLinger : std::chrono::milliseconds());
  }

  bool failedSince(Timestamp start) const {
    return std::ranges::any_of(lanes_, [start](const Lane& lane) {
      const auto last = lane.queue.lastOutcome();
      return last && last->at >= start && last->disposition == Disposition::Retry;
    });
  }

 private:
  void pass(const Job& job, SettleReport& report) {
    // Side by side, so that one target's hang does not keep another's batches from being tried.
    std::vector<std::future<void>> running;
    for (Lane& lane : lanes_) {
      if (background_ && stillGathering(lane.queue, lane.connection.protocol())) {
        job.request();
        continue;
      }
      running.push_back(std::async(running.empty() ? std::launch::deferred : std::launch::async,
                                   [&] { send(settings_, lane, background_); }));
    }
    for (auto& lane : running) {
      attempted(report.problems, [&] { lane.get(); });
    }
  }

  const Settings& settings_;
  bool background_;
  std::list<Lane> lanes_;
};

/// Changes when the program is upgraded or removed.
std::pair<ino_t, std::int64_t> stampOfProgram(const std::string& path) {
  struct stat status {};
  ::stat(path.c_str(), &status);
  return {status.st_ino, modifiedNanoseconds(status)};
}

bool dependsOnFolder(const Settings& settings) {
  const auto isRelative = [](const std::string& path) { return !path.empty() && !path.starts_with('/'); };
  return isRelative(settings.dir) ||
         std::ranges::any_of(settings.activeTargets(), isRelative, &TargetSettings::caFile);
}

class BackgroundSender {
 public:
  BackgroundSender(const Settings& settings, std::optional<File> lock, SettleReport& report)
      : settings_(settings), report_(report), lock_(std::move(lock)) {}

  void run() {
    pass();
    if (inbox_) stay(*inbox_);
  }

 private:
  void stay(const InboxReader& inbox) {
    // Or the project's volume could not be unmounted for as long as this waits.
    if (!dependsOnFolder(settings_)) std::filesystem::current_path("/");
    bool replaced = false;
    // After a failure the next hook starts another sender, which may be in a better place: it reads the
    // certificates again, and has that hook's network.
    while (report_.problems.empty() && !failed_ && wanted(inbox)) {
      replaced = !inbox.startWaiting();
      if (replaced) break;
      lock_.reset();
      waitUntil(inbox, due_ ? nextPass_ : timeSource().steadyNow() + kSenderPatience);
      inbox.stopWaiting([this](const std::deque<LogSlice>& slices) { queue(slices); });
      if (!due_) break;
      if (timeSource().steadyNow() >= nextPass_) pass();
    }
    if (due_) pass();
    if (!replaced) inbox.remove();
  }

  bool wanted(const InboxReader& inbox) const {
    return inbox.exists() && stampOfProgram(program_) == stamp_ &&
           senderIdentity(loadSettings()) == senderIdentity(settings_);
  }

  /// Or until a hook has left a note, or this sender is no longer wanted.
  void waitUntil(const InboxReader& inbox, std::chrono::steady_clock::time_point deadline) {
    while (true) {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - timeSource().steadyNow());
      if (left.count() <= 0 || inbox.await(std::min(left, kSenderCheck)) || !wanted(inbox)) return;
      if (!due_ && timeSource().steadyNow() >= nextPass_ + kConnectionKept) lanes_.reset();
    }
  }

  void queue(const std::deque<LogSlice>& slices) {
    if (!pathExists(settings_.dir)) return;
    // With the job's lock, hooks that come meanwhile start no other sender.
    lock_ = job_.claim();
    std::ranges::move(enqueueSlices(settings_, slices, Origin::Capture).warnings,
                      std::back_inserter(report_.problems));
    due_ = true;
  }

  void pass() {
    if (!pathExists(settings_.dir)) return;
    if (std::exchange(due_, false)) job_.request();
    if (!lanes_) lanes_.emplace(settings_, true);
    lanes_->serve(lock_ ? std::exchange(lock_, std::nullopt) : job_.claim(), report_);
    failed_ = lanes_->failedSince(started_);
    nextPass_ = timeSource().steadyNow() + kBetweenPasses;
  }

  const Settings& settings_;
  SettleReport& report_;
  std::optional<File> lock_;
  const Job job_{Layout(settings_.dir), JobName::Send};
  const Timestamp started_ = Timestamp::now();
  const std::string program_ = executablePath();
  const std::pair<ino_t, std::int64_t> stamp_ = stampOfProgram(program_);
  const std::optional<InboxReader> inbox_ = InboxReader::open(settings_);
  std::optional<Lanes> lanes_;
  std::chrono::steady_clock::time_point nextPass_;
  bool due_ = false;  ///< Something has been queued since the last pass.
  bool failed_ = false;
};

}  // namespace

void serveSending(const Settings& settings, std::optional<File> lock, SettleReport& report) {
  awaitHandedOver(Layout(settings.dir));
  Lanes(settings, false).serve(std::move(lock), report);
}

void sendInBackground(const Settings& settings, std::optional<File> lock, SettleReport& report) {
  BackgroundSender(settings, std::move(lock), report).run();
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
      serveSending(store.settings(), job.claim(), report);
    });
  }
  return report.problems;
}

}  // namespace tacet
