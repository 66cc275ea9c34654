#pragma once

// The calendar of a place, from the system's time zone database.

#include <cctz/time_zone.h>

#include <string>

#include "store/timestamp.h"

namespace tacet {

/// Any thread may make and use one.
class TimeZone {
 public:
  /// `UTC`, or a name such as `Europe/Berlin`. Throws a usage error if the system does not know it.
  explicit TimeZone(const std::string& name);

  /// `2026-12-25`
  std::string dayOf(Timestamp moment) const;
  /// When clocks here show what those in UTC show at `clock`.
  Timestamp whenClocksShow(Timestamp clock) const;

 private:
  cctz::time_zone zone_ = cctz::utc_time_zone();
};

}  // namespace tacet
