#pragma once

// One session in the order of its work, and what counts as a risky act.

#include <variant>

#include "store/session.h"

namespace tacet {

/// An act that has no reasons to go by is risky from this class up: all but creating and updating files.
inline constexpr Risk kRisky = Risk::Config;

struct TimelineEntry {
  Position position;
  /// A record is here only if `describeRecord` has words for it. The others point into the session.
  std::variant<Record, const ToolCall*, const ChangedFile*, const SessionGap*> what;
  std::optional<Risk> risk;

  bool risky() const;
};

struct Timeline {
  /// Throws if the log holds no record.
  explicit Timeline(const SessionFile& file);
  Timeline(const Timeline&) = delete;

  /// Whether a time of day is enough to tell when each entry was.
  bool withinOneDay() const;

  Session session;
  std::vector<TimelineEntry> entries;
};

}  // namespace tacet
