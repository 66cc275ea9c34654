#pragma once

// Which alerts a server raises. Its ledger is the only account of those that it has raised, so a restart
// repeats none, loses none and gains no new allowance.

#include <deque>
#include <map>
#include <set>

#include "store/log.h"

namespace tacet {

/// What holds now, each as the alert that would raise it.
struct Sightings {
  std::vector<AlertRaised> findings;  ///< Oldest first.
  std::vector<AlertRaised> flags;
  bool allFlags = false;  ///< Otherwise a flag that is not listed may hold all the same.
  /// For each finding that is open again, by its id: the `seq` of its last review.
  std::map<std::optional<Identifier>, Count> reviews{};
};

class AlertHistory {
 public:
  /// Reads nothing yet.
  explicit AlertHistory(Layout server) : layout_(std::move(server)) {}

  /// Reads what the ledger has gained, and returns the alerts in it that are to be sent.
  std::deque<LogSlice> catchUp();

  /// The records for what is new. Past the allowance, one `overflow` alert stands for the rest. If there has
  /// just been one, the rest are left for a later call.
  std::vector<Body> alertsFor(const Sightings& seen, Timestamp now) const;

 private:
  /// The tenant, the machine, and the finding's id or the flag.
  using Key = std::tuple<std::optional<Identifier>, std::optional<Identifier>, std::optional<Identifier>>;
  struct Sent {
    Timestamp at;
    AlertRaised alert;
  };

  static Key keyOf(const AlertRaised& alert);
  /// The most pressing first.
  std::vector<AlertRaised> newsIn(const Sightings& seen) const;

  Layout layout_;
  std::int64_t end_ = 0;
  std::map<Key, Count> findings_;     ///< The `seq` of the last alert for each.
  std::map<Key, AlertRaised> flags_;  ///< Raised and not cleared.
  std::deque<Sent> latest_;
};

}  // namespace tacet
