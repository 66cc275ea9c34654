#include "ops/query/usage.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "ops/query/session_lookup.h"

namespace tacet {
namespace {

std::string textOrEmpty(const auto& name) {
  return name ? std::string(name->text()) : "";
}

class Rows {
 public:
  explicit Rows(UsageGrouping grouping) : grouping_(grouping) {}

  UsageRow& rowFor(const SessionUsage& session, const std::string& model, Timestamp at) {
    const std::string key = keyOf(session, model, at);
    UsageRow& row = rows_.try_emplace(key, UsageRow{.key = key, .firstAt = at}).first->second;
    row.firstAt = std::min(row.firstAt, at);
    return row;
  }

  std::vector<UsageRow> sorted() const {
    std::vector<UsageRow> rows;
    for (const auto& entry : rows_) rows.push_back(entry.second);
    const bool byTime = grouping_ == UsageGrouping::Day || grouping_ == UsageGrouping::Session;
    std::ranges::stable_sort(
        rows, {}, [byTime](const UsageRow& row) { return byTime ? row.firstAt.ms : -row.counts.total(); });
    return rows;
  }

 private:
  std::string keyOf(const SessionUsage& session, const std::string& model, Timestamp at) const {
    if (grouping_ == UsageGrouping::Day) return at.text().substr(0, 10);
    if (grouping_ == UsageGrouping::Model) return model;
    if (grouping_ == UsageGrouping::Actor) return session.actorId;
    return grouping_ == UsageGrouping::Session ? session.sessionId : session.project;
  }

  UsageGrouping grouping_;
  std::map<std::string, UsageRow> rows_;
};

void addCost(UsageRow& row, std::optional<Count> microUsd) {
  if (microUsd) row.microUsd = row.microUsd.value_or(0) + *microUsd;
}

void addResponse(UsageRow& row, const SessionUsage::Response& response) {
  ++row.responses;
  row.counts += response.counts;
  row.peakDepth = std::max(row.peakDepth, response.depth);
  addCost(row, response.microUsd);
}

SessionUsage usageOf(const Session& session, const std::map<Digest, Digest>& latestNames) {
  SessionUsage usage{.sessionId = session.id.text(), .actorId = session.actorId.text()};
  if (session.machine) usage.tenant = session.tenant.text();
  for (const auto& [position, reading] : session.responses) {
    if (usage.project.empty() && reading.project) {
      const auto latest = latestNames.find(*reading.project);
      usage.project = (latest == latestNames.end() ? *reading.project : latest->second).text();
    }
    usage.responses.push_back({reading.responseId.text(), textOrEmpty(reading.model), position.at,
                               reading.counts, reading.contextDepth, reading.costMicroUsd,
                               reading.inherited.value_or(false)});
  }
  const auto timeOf = [&session](const auto& body) {
    return body.recovered ? body.recovered->at : session.lastSeenAt;
  };
  for (const CostReported& cost : session.costs) {
    usage.costs.push_back({textOrEmpty(cost.model), timeOf(cost), cost.since, cost.microUsd});
  }
  for (const ContextCompacted& compaction : session.compactions) {
    usage.compactions.push_back({timeOf(compaction), compaction.peakDepth});
  }
  return usage;
}

}  // namespace

void UsageTally::add(SessionUsage session) {
  std::vector<SessionUsage::Response> responses = std::exchange(session.responses, {});
  const auto [first, last] = std::ranges::minmax_element(responses, {}, &SessionUsage::Response::at);
  seniority_.push_back({responses.empty() ? Timestamp{} : first->at, session.startedAt,
                        responses.empty() ? Timestamp{} : last->at, session.sessionId});
  sessions_.push_back(std::move(session));
  const auto claim = [this](const Counted& counted) {
    return std::tie(counted.response.inherited, seniority_[counted.session], counted.response.at);
  };
  for (SessionUsage::Response& response : responses) {
    std::string id = std::exchange(response.id, {});
    if (const std::string& tenant = sessions_.back().tenant; !tenant.empty()) id.append(" ").append(tenant);
    Counted other{std::move(response), sessions_.size() - 1};
    const auto [entry, isNew] = responses_.try_emplace(std::move(id), other);
    if (isNew) continue;
    Counted& kept = entry->second;
    if (claim(other) < claim(kept)) std::swap(kept, other);
    if (other.response.counts.total() <= kept.response.counts.total()) continue;
    other.response.at = kept.response.at;
    other.response.inherited = kept.response.inherited;
    kept.response = std::move(other.response);
  }
}

/// What each reading of a running total added. A fork's first reading follows on from its parent's last.
std::vector<UsageTally::Spent> UsageTally::spending() const {
  std::vector<Spent> readings;
  for (const SessionUsage& session : sessions_) {
    for (const SessionUsage::Cost& cost : session.costs) readings.push_back({&session, &cost, 0});
  }
  std::ranges::sort(readings, {}, [](const Spent& reading) {
    return std::tie(reading.cost->at, reading.cost->microUsd, reading.session->sessionId);
  });
  std::map<std::tuple<std::string, Timestamp, std::string>, std::map<std::string, std::vector<Count>>>
      families;
  for (Spent& reading : readings) {
    auto& family = families[{reading.session->tenant, reading.cost->since, reading.cost->model}];
    std::vector<Count>& own = family[reading.session->sessionId];
    Count before = own.empty() ? 0 : own.back();
    for (const auto& member : family) {
      const auto above = std::ranges::upper_bound(member.second, reading.cost->microUsd);
      if (own.empty() && above != member.second.begin()) before = std::max(before, *std::prev(above));
    }
    reading.microUsd = std::max<Count>(reading.cost->microUsd - before, 0);
    own.push_back(before + reading.microUsd);
  }
  return readings;
}

/// A copied history repeats a compaction with its time and depth unchanged.
std::vector<UsageReport::Compaction> UsageTally::compactionsSince(Timestamp since) const {
  std::map<std::tuple<Timestamp, std::optional<Count>, std::string>, std::size_t> owners;
  for (std::size_t index = 0; index < sessions_.size(); ++index) {
    for (const auto& [at, peakDepth] : sessions_[index].compactions) {
      if (at < since) continue;
      std::size_t& owner = owners.try_emplace({at, peakDepth, sessions_[index].tenant}, index).first->second;
      if (seniority_[index] < seniority_[owner]) owner = index;
    }
  }
  std::vector<UsageReport::Compaction> compactions;
  for (const auto& [key, owner] : owners) {
    compactions.push_back({sessions_[owner].sessionId, std::get<0>(key), std::get<1>(key)});
  }
  return compactions;
}

UsageReport UsageTally::report(UsageGrouping grouping, Timestamp since) const {
  UsageReport report;
  Rows rows(grouping);
  std::set<const SessionUsage*> costless;
  for (const auto& entry : responses_) {
    const auto& [response, session] = entry.second;
    if (response.at < since || response.counts.total() == 0) continue;
    if (!response.microUsd && sessions_[session].costs.empty()) costless.insert(&sessions_[session]);
    addResponse(report.total, response);
    addResponse(rows.rowFor(sessions_[session], response.model, response.at), response);
  }
  for (const auto& [session, cost, microUsd] : spending()) {
    if (cost->at < since || microUsd == 0) continue;
    addCost(report.total, microUsd);
    addCost(rows.rowFor(*session, cost->model, cost->at), microUsd);
  }
  report.sessionsWithoutCost = std::ssize(costless);
  report.compactions = compactionsSince(since);
  report.rows = rows.sorted();
  return report;
}

UsageCaveats tallyStore(const Layout& layout, Timestamp since, UsageTally& tally,
                        const std::map<Digest, Digest>& latestNames) {
  UsageCaveats caveats;
  forEachSession(layout, [&](const Session& session) {
    tally.add(usageOf(session, latestNames));
    if (session.lastSeenAt < since) return;
    if (session.responses.empty() && session.prompts > 0) ++caveats.withoutUsage;
    if (!session.responses.empty() && !session.ended && !session.imported) ++caveats.provisional;
    for (const auto& [position, gap] : session.gaps) {
      if (gap.reason == GapReason::TranscriptLineUnread) caveats.badLines += gap.count.value_or(1);
      if (gap.reason != GapReason::ForkUnresolved) continue;
      caveats.warnings.push_back(session.id.text() + " is an unresolved fork: its parent was not found");
    }
  });
  return caveats;
}

}  // namespace tacet
