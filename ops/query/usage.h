#pragma once

// Adds up token usage across sessions, the same way whether it comes from the store or from transcripts, and
// in whatever order.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "ops/query/filter.h"
#include "ops/query/people.h"
#include "ops/query/prices.h"
#include "ops/text/time_zone.h"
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
  std::string name;     ///< From the roster, as `team` is.
  std::string team;
  bool asked = true;  ///< If not, it is there only to claim its responses from those who copied them.
};

std::vector<SessionUsage::Cost> costsOf(const Session& session);

/// Of the sessions that share a history with nothing to mark the copies, the least owns it.
struct Seniority {
  Timestamp firstResponseAt;
  Timestamp startedAt;
  Timestamp lastResponseAt;
  std::string sessionId;

  auto operator<=>(const Seniority&) const = default;
};

enum class UsageGrouping : std::uint8_t { Day, Session, Model, Project, Actor, Team };
constexpr auto namesOf(UsageGrouping /*tag*/) {
  return nameList("day", "session", "model", "project", "actor", "team");
}

struct UsageRow {
  std::string key;  ///< Empty if the model, project or team is not known.
  Timestamp firstAt;
  Count responses = 0;
  UsageCounts counts;                       ///< What is billed: the sum over responses.
  std::optional<Count> peakDepth;           ///< The deepest context of any one response.
  std::optional<Count> microUsd;            ///< Only as far as the client reported it.
  std::optional<double> estimatedMicroUsd;  ///< For the other responses, as far as their models have prices.
  std::string name;  ///< Of the person, if all its sessions are of one who is on the roster.

  /// What was reported and what was estimated, in millionths of a dollar.
  std::optional<Count> cost() const;
};

struct UsageQuestion {
  UsageGrouping grouping = UsageGrouping::Day;
  Period period;
  const TimeZone& zone;
  const PriceList* prices = nullptr;  ///< Null for no estimates.

  bool covers(Timestamp at) const { return at >= period.since && (!period.until || at < *period.until); }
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
  Count sessionsWithoutCost = 0;         ///< They have tokens in the total, and nothing in its reported cost.
  std::set<std::string> unpricedModels;  ///< Of responses that are in neither cost. Empty stands for unknown.
};

/// `$1,234.50`, or `n/a`.
std::string dollars(std::optional<Count> microUsd);
/// An estimate, or a sum with one in it, begins with `~`.
std::string costText(const UsageRow& row);
/// Sentences on what the cost is made of, and what it leaves out.
std::vector<std::string> costNotes(const UsageReport& report, bool estimating);

/// Counts a response once, at its largest reading, for the session that made it rather than a fork's copy.
class UsageTally {
 public:
  void add(SessionUsage session);
  UsageReport report(const UsageQuestion& question) const;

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
  std::vector<UsageReport::Compaction> compactionsIn(const UsageQuestion& question) const;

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

/// Of `filter` it heeds the period, the people and the tenant.
/// A project that is in `latestNames` counts under the name that it has there.
UsageCaveats tallyStore(const Layout& layout, const Filter& filter, const People& people, UsageTally& tally,
                        const std::map<Digest, Digest>& latestNames = {});

}  // namespace tacet
