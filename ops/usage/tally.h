#pragma once

// Adds up token usage across sessions, the same way whether it comes from the store or from transcripts, and
// in whatever order.

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "store/session.h"

namespace tacet {

/// One session's readings. A response may be among them more than once.
struct SessionUsage {
  struct Response {
    std::string id;
    std::string model;
    Timestamp at;
    UsageCounts counts;
    std::optional<Count> depth;
    std::optional<Count> microUsd;
    bool inherited = false;
  };
  /// The client's running total for one model, which a fork carries on.
  struct Cost {
    std::string model;
    Timestamp at;
    Timestamp since;
    Count microUsd = 0;
  };
  struct Compaction {
    Timestamp at;
    std::optional<Count> peakDepth;
  };

  std::string sessionId;
  std::string project;
  std::vector<Response> responses;
  std::vector<Cost> costs;
  std::vector<Compaction> compactions;
};

SessionUsage usageOf(const Session& session);

enum class UsageGrouping : std::uint8_t { Day, Session, Model, Project };
constexpr auto namesOf(UsageGrouping /*tag*/) {
  return nameList("day", "session", "model", "project");
}

struct UsageRow {
  std::string key;  ///< Empty if the model or project is not known.
  Timestamp firstAt;
  Count responses = 0;
  UsageCounts counts;              ///< What is billed: the sum over responses.
  std::optional<Count> peakDepth;  ///< The deepest context of any one response.
  std::optional<Count> microUsd;   ///< Only as far as the client reported it.
};

struct UsageReport {
  struct Compaction {
    std::string sessionId;
    Timestamp at;
    std::optional<Count> peakDepth;
  };

  UsageRow total;
  std::vector<UsageRow> rows;  ///< Days and sessions oldest first; models and projects largest first.
  std::vector<Compaction> compactions;
};

/// Counts a response once, at its largest reading, for the session that made it rather than a fork's copy.
class UsageTally {
 public:
  void add(SessionUsage session);
  UsageReport report(UsageGrouping grouping, Timestamp since = {}) const;

 private:
  struct Counted {
    SessionUsage::Response response;
    std::size_t session = 0;
  };
  struct Spent {
    const SessionUsage* session;
    const SessionUsage::Cost* cost;
    Count microUsd;
  };

  std::vector<Spent> spending() const;

  std::vector<SessionUsage> sessions_;  ///< Without their responses.
  std::vector<Timestamp> starts_;
  std::unordered_map<std::string, Counted> responses_;
};

}  // namespace tacet
