#pragma once

// A record bears the time of its machine's clock, which may be years off. When it arrived is the server's own
// observation: the time at which the replica's file was last written, which every release's folders have.

#include <optional>
#include <string>

#include "store/machine.h"

namespace tacet {

/// A step in time that a wrong clock explains better than a pause or a backlog does.
inline constexpr std::int64_t kClockJumpMs = 300 * kDayMs;

/// Later than a wrong time zone explains.
inline bool isAhead(Timestamp time, Timestamp now) {
  return time.ms > now.ms + kDayMs;
}

/// Nothing if there is no such file. A copy that does not keep files' times makes it later, never earlier.
std::optional<Timestamp> arrivalOf(const std::string& path);

/// Compares one machine's times with the server's.
class Arrivals {
 public:
  explicit Arrivals(const Machine& machine);

  /// When the log's last record arrived, if `dated`, the time that it bears, cannot be right.
  std::optional<Timestamp> correct(const std::string& path, Timestamp dated) const;
  /// The same, reading that record.
  std::optional<Timestamp> correct(const std::string& path) const;

 private:
  std::optional<Timestamp> seen_;
};

}  // namespace tacet
