#pragma once

// Adds up token usage across sessions, the same way whether it comes from the store or from transcripts, and
// in whatever order.

#include <map>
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
  std::string actorId;
  std::string tenant;   ///< Set on a server, where one tenant's ids say nothing about another's.
  Timestamp startedAt;  ///< Of its transcript. The store has marked its copies already.
};

/// Of the sessions that share a history with nothing to mark the copies, the least owns it.
struct Seniority {
  Timestamp firstResponseAt;
  Timestamp startedAt;
  Timestamp lastResponseAt;
  std::string sessionId;

  auto operator<=>(const Seniority&) const = default;
};

enum class UsageGrouping : std::uint8_t { Day, Session, Model, Project, Actor };
constexpr auto namesOf(UsageGrouping /*tag*/) {
  return nameList("day", "session", "model", "project", "actor");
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
  std::vector<UsageRow> rows;  ///< Days and sessions oldest first; the others largest first.
  std::vector<Compaction> compactions;
  Count sessionsWithoutCost = 0;  ///< They have tokens in the total, and nothing in its cost.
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
  std::vector<UsageReport::Compaction> compactionsSince(Timestamp since) const;

  std::vector<SessionUsage> sessions_;  ///< Without their responses.
  std::vector<Seniority> seniority_;
  std::unordered_map<std::string, Counted> responses_;
};

/// What the figures leave out.
struct UsageCaveats {
  Count provisional = 0;  ///< Sessions whose end was not observed, so that more may follow.
  Count badLines = 0;
  Count withoutUsage = 0;             ///< Sessions with prompts and no token counts.
  std::vector<std::string> warnings;  ///< The rest of that file was read.
  std::vector<std::string> problems;  ///< That file was not.
};

/// A project that is in `latestNames` counts under the name that it has there.
UsageCaveats tallyStore(const Layout& layout, Timestamp since, UsageTally& tally,
                        const std::map<Digest, Digest>& latestNames = {});

}  // namespace tacet
