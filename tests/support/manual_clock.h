#pragma once

#include <atomic>

#include "store/clock.h"

namespace tacet::test {

/// The process's clock while it lives. It starts at the real time, and moves only when someone sleeps, which
/// returns at once.
class ManualClock : public TimeSource {
 public:
  ManualClock() { useTimeSource(this); }
  ~ManualClock() override { useTimeSource(nullptr); }

  Timestamp now() const override { return {start_.ms + slept_ / 1000}; }
  std::chrono::steady_clock::time_point steadyNow() const override { return steadyStart_ + slept(); }
  void sleep(std::chrono::microseconds span) override { slept_ += std::max<std::int64_t>(span.count(), 0); }

  std::chrono::microseconds slept() const { return std::chrono::microseconds(slept_); }

 private:
  const Timestamp start_ = TimeSource::now();
  const std::chrono::steady_clock::time_point steadyStart_ = TimeSource::steadyNow();
  std::atomic<std::int64_t> slept_ = 0;
};

}  // namespace tacet::test
