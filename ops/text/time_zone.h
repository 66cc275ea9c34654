#pragma once

// The calendar of a place, from the system's time zone database.

#include <mutex>
#include <string>

#include "store/timestamp.h"

namespace tacet {

/// The C library knows one zone at a time, so this makes a zone the process's own for as long as it lives.
/// Threads take turns, and none may make two.
class TimeZone {
 public:
  /// `UTC`, or a name such as `Europe/Berlin`. Throws a usage error if the system does not know it.
  explicit TimeZone(const std::string& name);
  TimeZone(const TimeZone&) = delete;
  TimeZone& operator=(const TimeZone&) = delete;
  ~TimeZone();

  /// `2026-12-25`
  std::string dayOf(Timestamp moment) const;
  /// When clocks here show what those in UTC show at `clock`.
  Timestamp whenClocksShow(Timestamp clock) const;

 private:
  bool utc_;
  std::unique_lock<std::mutex> turn_;
  std::string previous_;
};

}  // namespace tacet
