#pragma once

// An older rollout gives its tokens only as cumulative counters, and may alternate between several. Codex
// also repeats a reading under another rate limit, so a counter is known by its value before its limit's id.

#include <string>
#include <vector>

#include "store/transcript_records.h"

namespace tacet::codex {

class Counters {
 public:
  struct Reading {
    UsageCounts total;
    UsageCounts last;  ///< The latest response's, or zeros if the line does not say.
    std::string_view limitId;
  };

  /// Takes over from the one that gave this `memory()`.
  explicit Counters(std::string_view memory = {});

  /// The tokens that no earlier reading had. Nothing if it repeats one. With `carriedOver`, the first reading
  /// may include another thread's total.
  std::optional<UsageCounts> advance(const Reading& reading, bool carriedOver);
  /// How often a total did not follow on from the one before it. With a total, it names a reading.
  Count breaks() const { return breaks_; }
  /// Numbers and hashes, with no space.
  std::string memory() const;

 private:
  struct Counter {
    UsageCounts total;
    Count limit = 0;  ///< A hash of its id.
  };
  using Place = std::vector<Counter>::iterator;

  Place continuedBy(const Reading& reading, Count limit);

  std::vector<Counter> counters_;  ///< The one that was read last comes first.
  Count breaks_ = 0;
};

}  // namespace tacet::codex
