#pragma once

// The ledger's records are in their true order, whatever times they bear. So it shows when the machine's own
// clock was wrong, and bounds when things really happened.

#include <map>
#include <optional>

#include "store/layout.h"
#include "store/timestamp.h"

namespace tacet {

/// Judges the times of a ledger's records, in order.
class LedgerClock {
 public:
  /// No record is really older than tacet.
  static constexpr Timestamp kEarliest{1'704'067'200'000};  // 2024-01-01

  /// Goes on from an earlier reading's `latest`.
  void resume(Timestamp latest);
  Timestamp latest() const { return latest_; }

  /// False if the time is in the future, or well before one that was accepted.
  bool accept(Timestamp at);

 private:
  Timestamp latest_ = kEarliest;
};

struct ClockHistory {
  /// For each session that was ever dated wrongly, a time by which it had really done all that it did.
  std::map<Identifier, Timestamp> redated;
  /// When a wrong time was last followed by a right one, or now if it has not been.
  std::optional<Timestamp> wrongUntil;

  struct Leap {
    Timestamp from;
    Timestamp to;
  };
  /// The last step of 30 days or more, up to now. Either the store lay idle, or the clock is ahead.
  std::optional<Leap> leap;
};

ClockHistory clockHistoryOf(const Layout& layout);

}  // namespace tacet
