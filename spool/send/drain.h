#pragma once

// The only way that backlog is sent: one pass, oldest first, within four budgets.

#include <functional>

#include "spool/queue.h"

namespace tacet {

/// A budget, or what has been spent of one. `bytes` are request bodies.
struct Spending {
  Count batches = 0;
  Count records = 0;
  std::int64_t bytes = 0;
  std::int64_t elapsedMs = 0;
};

inline constexpr Spending kDefaultBudget{250, 10'000, 25'000'000, 30'000};
inline constexpr Spending kLargestBudget{10'000, 1'000'000, 1'000'000'000, 600'000};

enum class DrainStop : std::uint8_t { MaxBatches, MaxRecords, MaxBytes, MaxElapsed, Retry, Pause, NoRoom };
constexpr auto namesOf(DrainStop /*tag*/) {
  return nameList("max-batches", "max-records", "max-bytes", "max-elapsed-ms", "retry", "pause", "no-room");
}

struct DrainReport {
  struct Oversized {
    std::string id;
    Count records;
    std::int64_t bytes;
  };

  Spending attempted;
  Count deliveredBatches = 0;
  Count deliveredRecords = 0;
  Count rejectedBatches = 0;
  Count corruptBatches = 0;
  std::optional<DrainStop> stoppedBy;
  std::string lastCause;             ///< Of the last answer that was no success.
  std::string lastRejection;         ///< The cause of the last rejection.
  std::vector<Oversized> oversized;  ///< Larger than the whole budget, and passed over.
};

struct DrainPlan {
  Spending budget = kDefaultBudget;
  bool backfill = false;
  bool dryRun = false;        ///< Counts what would be attempted, and changes nothing.
  bool despitePause = false;  ///< For a canary.
  std::function<void(const DrainReport&)> onProgress;
};

/// Throws if another drain of this queue is running.
DrainReport drain(const Layout& layout, const TargetSettings& target, const DrainPlan& plan);

}  // namespace tacet
