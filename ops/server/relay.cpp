#include "ops/server/relay.h"

#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "ops/text/diagnostics.h"
#include "spool/send/live.h"
#include "store/error.h"

namespace tacet {

/// A thread for each target, so that one that hangs delays no other.
class Relay::Lane {
 public:
  Lane(const Layout& layout, const TargetSettings& target)
      : queue_(layout, target), connection_(layout, target), thread_([this] { run(); }) {}

  ~Lane() {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    stop_.notify_all();
    thread_.join();
  }

  void add(std::span<const LogSlice> slices) {
    const std::lock_guard lock(mutex_);
    waiting_.insert(waiting_.end(), slices.begin(), slices.end());
  }

 private:
  void run() {
    for (bool last = false; !last;) {
      std::unique_lock lock(mutex_);
      last = stop_.wait_for(lock, std::chrono::seconds(1), [this] { return stopping_; });
      std::deque<LogSlice> slices = std::exchange(waiting_, {});
      lock.unlock();
      if (slices.empty()) continue;
      try {
        while (!slices.empty() && queue_.enqueue(slices, Origin::Capture, connection_.protocol().request)) {
        }
        sendLive(queue_, connection_);
      } catch (const Error& error) {
        printError(error.what());
      }
    }
  }

  const Queue queue_;
  TargetConnection connection_;
  std::mutex mutex_;
  std::condition_variable stop_;
  std::deque<LogSlice> waiting_;
  bool stopping_ = false;
  std::thread thread_;
};

Relay::Relay(const Settings& settings) {
  for (const TargetSettings* target : settings.activeTargets()) {
    if (target->takesMachines()) lanes_.push_back(std::make_unique<Lane>(Layout(settings.dir), *target));
  }
}

Relay::~Relay() = default;

void Relay::add(std::span<const LogSlice> slices) {
  for (const auto& lane : lanes_) lane->add(slices);
}

}  // namespace tacet
