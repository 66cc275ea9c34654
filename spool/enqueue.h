#pragma once

#include <string>
#include <vector>

#include "spool/queue.h"
#include "store/store.h"

namespace tacet {

/// Why a target is not getting evidence, in a way that only a person can mend.
enum class Trouble : std::uint8_t { Paused, Full, Rejected };
constexpr auto namesOf(Trouble /*tag*/) {
  return nameList("paused", "full", "rejected");
}

struct Enqueued {
  bool live = false;  ///< The sender has work.
  std::vector<std::string> warnings;
  std::vector<std::pair<std::string, Trouble>> troubles;  ///< By target.
};

/// Queues for each target what has been appended through this store since the last call. One target's failure
/// is a warning: the records are in the log, and count as unqueued.
Enqueued enqueueAppended(const Store& store, Origin origin);
/// The same for these records.
Enqueued enqueueSlices(const Settings& settings, const std::deque<LogSlice>& slices, Origin origin);

/// Whether a target has one, or its state cannot be read.
bool anyTrouble(const Settings& settings);

}  // namespace tacet
