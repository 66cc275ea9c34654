#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace tacet {

/// Does some work on a thread of its own: at once, and again a second after each time. A failure is printed,
/// unless it is the same as the time before.
class Ticker {
 public:
  explicit Ticker(std::function<void()> work);
  /// Waits for work that is under way.
  ~Ticker();

 private:
  void run();

  const std::function<void()> work_;
  std::mutex mutex_;
  std::condition_variable stop_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace tacet
