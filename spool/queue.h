#pragma once

// One target's queue of copies. The log is the truth, so whatever is lost here is reported as unqueued and
// can be queued again. Moves are renames under one short lock, which is never held over a sync or a request.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "config/settings.h"
#include "spool/acknowledged.h"
#include "spool/entry.h"
#include "spool/target_state.h"
#include "store/layout.h"

namespace tacet {

/// Who queues a batch decides what happens when it does not fit.
enum class Origin : std::uint8_t {
  Capture,   ///< The queue is marked full.
  Operator,  ///< The records just count as unqueued.
  Backfill,  ///< The same, and the batch is backlog from the start.
};

/// An entry that a sender has marked as attempted. No other sender takes it while this lives.
struct Claim {
  Entry entry;
  std::string text;
  File lock;
};

class Queue {
 public:
  /// Creates nothing.
  Queue(const Layout& layout, const TargetSettings& target);

  const std::string& folder() const { return folder_; }
  bool takesMachines() const { return takesMachines_; }
  /// Each of its batches is one alert.
  bool takesOnlyAlerts() const { return takesOnlyAlerts_; }
  Acknowledged acknowledged() const { return Acknowledged(folder_ + "/acknowledged"); }
  std::string pathOf(const Entry& entry) const;

  /// Oldest first.
  std::vector<Entry> entries() const;
  /// Nothing if it is corrupt, unreadable or gone.
  std::optional<std::string> read(const Entry& entry) const;
  /// Whether a sender has it, or is done with it.
  bool inFlight(const Entry& entry) const;

  /// Whether anything was ever queued.
  bool used() const { return pathExists(folder_ + "/lock"); }
  std::optional<Circuit> circuit() const;
  bool full() const;
  std::optional<LastOutcome> lastOutcome() const;

  /// Queues the front of `slices` as one batch, unsynced, and shortens them. Nothing if no record was queued:
  /// the slices are then empty, or as they were if the batch did not fit.
  std::optional<Entry> enqueue(std::deque<LogSlice>& slices, Origin origin, BatchLimits limits = {}) const;

  /// Nothing if the entry is gone, another sender has it, or it is corrupt and was quarantined.
  std::optional<Claim> claim(const Entry& entry) const;
  /// The same, and nothing if the entry has become backlog since it was listed.
  std::optional<Claim> claimLive(const Entry& entry) const;
  /// Makes the claimed entries and their marks durable.
  void sync(std::span<const Claim> claims) const;
  /// Does with the entries what the answer to their request calls for.
  void conclude(std::span<const Claim> claims, const Answer& answer) const;

  /// Opens the circuit unless it is open, and holds the queue.
  void pause(const Circuit& cause) const;
  /// Closes the circuit. What was held becomes pending backlog.
  void resume() const;
  /// Completes a move that a crash cut short, and ends the full state if there is room again.
  void tidy() const;
  void requeue(const Entry& quarantined) const;
  void discard(const Entry& quarantined) const;
  /// Rewrites the entries without these logs' records. Durable on return.
  void purge(const std::set<Identifier>& logs) const;

 private:
  struct Load {
    Count batches = 0;
    std::int64_t bytes = 0;
  };

  File lock() const;
  std::vector<Entry> list(QueueState state) const;
  Load load() const;
  bool fits(Load load, std::int64_t bytes) const;
  std::optional<Claim> claimAt(std::initializer_list<Entry> places) const;
  bool move(const Entry& from, const Entry& to) const;
  void moveAll(QueueState from, QueueState to) const;
  void publish(const Entry& entry, std::string_view text) const;
  void clearFullIfRoom() const;
  void writeState(const std::string& name, const auto& state, Durability durability) const;

  std::string folder_;
  Load ceiling_;
  bool takesMachines_;
  bool takesOnlyAlerts_;
};

}  // namespace tacet
