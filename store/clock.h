#pragma once

// Where tacet reads the time and waits. Only code that is linked in can replace the system's clocks: no
// setting or variable does, since these times go into signed evidence.

#include <chrono>

#include "store/timestamp.h"

namespace tacet {

/// The system's clocks, unless a test overrides them. Any thread may call it.
class TimeSource {
 public:
  virtual ~TimeSource() = default;

  /// What `Timestamp::now` gives.
  virtual Timestamp now() const;
  /// For deadlines: it never goes back.
  virtual std::chrono::steady_clock::time_point steadyNow() const;
  virtual void sleep(std::chrono::microseconds span);
};

/// The one in use.
TimeSource& timeSource();

/// Null stands for the system's. `source` must outlive its use.
void useTimeSource(TimeSource* source);

}  // namespace tacet
