#pragma once

// Figures over many sessions. config/examples/clickhouse/stats.sql works out the same ones.

#include <map>
#include <set>
#include <vector>

#include "store/json_writer.h"
#include "store/session.h"

namespace tacet {

/// For one thread, even to read.
class Durations {
 public:
  void add(Count ms) { count(ms, 1); }
  void add(const Durations& others);
  /// They must have been added.
  void remove(const Durations& others);
  /// The value at that share of the way through them in order. Nothing if none was measured.
  std::optional<Count> percentile(int share) const;
  /// Does now the sorting that `percentile` would, so that no copy has to.
  void settle() const;

 private:
  void count(Count ms, Count times);

  /// Each value and how often it came. The first `settled_` are in order, and distinct.
  mutable std::vector<std::pair<Count, Count>> counts_;
  mutable std::size_t settled_ = 0;
};

struct CallStats {
  Count calls = 0;
  Count errors = 0;  ///< Failed or refused.
  Count unknown = 0;
  Durations durations;

  void add(CallStatus status, std::optional<Count> durationMs);
  CallStats& operator+=(const CallStats& other);
  CallStats& operator-=(const CallStats& other);
  /// Among the calls whose outcome is known.
  std::optional<double> errorRate() const;
  void writeMembers(JsonWriter& out) const;
};

struct Stats {
  Count sessions = 0;
  Count turns = 0;  ///< Prompts.
  Count compactions = 0;
  CallStats calls;
  std::map<Identifier, CallStats> tools;
  Durations turnLatency;              ///< From a turn's first request for a tool to its final stop.
  std::optional<UsageCounts> tokens;  ///< A fork's copy of a response counts once.
  std::optional<Count> peakContext;
  std::set<std::string> available;
  std::set<std::string> used;
  std::set<std::string> lost;

  std::optional<double> callsPerTurn() const;
  /// Only a transcript tells, so it is nothing unless one was read.
  std::optional<Count> measuredCompactions() const;
  /// Most used first.
  std::vector<std::pair<Identifier, CallStats>> rankedTools() const;
  void writeMembers(JsonWriter& out) const;
};

/// The four counts, for people.
std::string tokenText(const UsageCounts& counts);

}  // namespace tacet
