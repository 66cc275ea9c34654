#include "store/clock.h"

#include <atomic>
#include <thread>

namespace tacet {
namespace {

constinit std::atomic<TimeSource*> replacedTimeSource = nullptr;

}  // namespace

Timestamp TimeSource::now() const {
  return {std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now())
              .time_since_epoch()
              .count()};
}

std::chrono::steady_clock::time_point TimeSource::steadyNow() const {
  return std::chrono::steady_clock::now();
}

void TimeSource::sleep(std::chrono::microseconds span) {
  std::this_thread::sleep_for(span);
}

TimeSource& timeSource() {
  // Never destroyed, so that a library's user may record while the program exits.
  static auto* const system = new TimeSource;
  TimeSource* const replaced = replacedTimeSource;
  return replaced != nullptr ? *replaced : *system;
}

void useTimeSource(TimeSource* source) {
  replacedTimeSource = source;
}

}  // namespace tacet
