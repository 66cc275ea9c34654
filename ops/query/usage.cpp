#include "ops/query/usage.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "config/joining.h"
#include "ops/query/session_lookup.h"
#include "ops/text/wording.h"

namespace tacet {
namespace {

std::string textOrEmpty(const auto& name) {
  return name ? std::string(name->text()) : "";
}

class Rows {
 public:
  Rows(const UsageQuestion& question, const std::vector<SessionUsage>& sessions)
      : grouping_(question.grouping), zone_(question.zone) {
    for (const SessionUsage& session : sessions) {
      if (session.asked && !session.team.empty()) tenantsOfTeam_[session.team].insert(session.tenant);
    }
  }

  UsageRow& rowFor(const SessionUsage& session, const std::string& model, Timestamp at) {
    const std::string key = keyOf(session, model, at);
    const auto [entry, isNew] = rows_.try_emplace(key, UsageRow{.key = key, .firstAt = at});
    UsageRow& row = entry->second;
    if (isNew && grouping_ == UsageGrouping::Actor) row.name = session.name;
    if (row.name != session.name) row.name.clear();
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
    if (grouping_ == UsageGrouping::Day) return zone_.dayOf(at);
    if (grouping_ == UsageGrouping::Model) return model;
    if (grouping_ == UsageGrouping::Actor) return session.actorId;
    if (grouping_ == UsageGrouping::Team) {
      const bool shared = !session.team.empty() && tenantsOfTeam_.at(session.team).size() > 1;
      return shared ? session.tenant + "/" + session.team : session.team;
    }
    return grouping_ == UsageGrouping::Session ? session.sessionId : session.project;
  }

  UsageGrouping grouping_;
  const TimeZone& zone_;
  std::map<std::string, std::set<std::string>> tenantsOfTeam_;
  std::map<std::string, UsageRow> rows_;
};

void addCost(UsageRow& row, std::optional<Count> microUsd) {
  if (microUsd) row.microUsd = row.microUsd.value_or(0) + *microUsd;
}

void addResponse(UsageRow& row, const SessionUsage::Response& response, std::optional<double> estimate) {
  ++row.responses;
  if (estimate) row.estimatedMicroUsd = row.estimatedMicroUsd.value_or(0) + *estimate;
  row.counts += response.counts;
  row.peakDepth = std::max(row.peakDepth, response.depth);
  addCost(row, response.microUsd);
}

/// A running total covers what was spent from its start until it was read.
bool hasReportedCost(const SessionUsage& session, const SessionUsage::Response& response) {
  return response.microUsd || std::ranges::any_of(session.costs, [&](const SessionUsage::Cost& cost) {
           return cost.since <= response.at && response.at <= cost.at;
         });
}

Timestamp timeOfReading(const auto& body, const Session& session) {
  return body.recovered ? body.recovered->at : session.lastSeenAt;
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
  usage.costs = costsOf(session);
  for (const ContextCompacted& compaction : session.compactions) {
    usage.compactions.push_back({timeOfReading(compaction, session), compaction.peakDepth});
  }
  return usage;
}

}  // namespace

std::vector<SessionUsage::Cost> costsOf(const Session& session) {
  std::vector<SessionUsage::Cost> costs;
  costs.reserve(session.costs.size());
  for (const CostReported& cost : session.costs)
    costs.push_back({textOrEmpty(cost.model), timeOfReading(cost, session), cost.since, cost.microUsd});
  return costs;
}

std::optional<Count> UsageRow::cost() const {
  if (!estimatedMicroUsd) return microUsd;
  return microUsd.value_or(0) + std::llround(std::min(*estimatedMicroUsd, 1e18));
}

std::string dollars(std::optional<Count> microUsd) {
  if (!microUsd) return "n/a";
  const Count cents = (*microUsd + 5000) / 10'000;
  return "$" + grouped(cents / 100) + "." + std::to_string(100 + cents % 100).substr(1);
}

std::string costText(const UsageRow& row) {
  return (row.estimatedMicroUsd ? "~" : "") + dollars(row.cost());
}

std::vector<std::string> costNotes(const UsageReport& report, bool estimating) {
  std::vector<std::string> notes;
  if (report.total.estimatedMicroUsd) {
    notes.push_back(
        "~ marks an estimate from the price list, for responses whose cost no client reported. Clients "
        "reported " +
        (report.total.microUsd ? dollars(report.total.microUsd) : "nothing") + ".");
  }
  if (!report.unpricedModels.empty()) {
    notes.push_back(
        "The cost leaves out models that have no price: " +
        joined(report.unpricedModels, ", ",
               [](const std::string& model) { return model.empty() ? std::string("unknown") : model; }) +
        ".");
  }
  if (!estimating && report.total.microUsd && report.sessionsWithoutCost > 0)
    notes.push_back("The cost leaves out " + counted(report.sessionsWithoutCost, "session") +
                    " that reported none.");
  return notes;
}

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
std::vector<UsageReport::Compaction> UsageTally::compactionsIn(const UsageQuestion& question) const {
  std::map<std::tuple<Timestamp, std::optional<Count>, std::string>, std::size_t> owners;
  for (std::size_t index = 0; index < sessions_.size(); ++index) {
    for (const auto& [at, peakDepth] : sessions_[index].compactions) {
      if (!question.covers(at)) continue;
      std::size_t& owner = owners.try_emplace({at, peakDepth, sessions_[index].tenant}, index).first->second;
      if (seniority_[index] < seniority_[owner]) owner = index;
    }
  }
  std::vector<UsageReport::Compaction> compactions;
  for (const auto& [key, owner] : owners) {
    if (!sessions_[owner].asked) continue;
    compactions.push_back({sessions_[owner].sessionId, std::get<0>(key), std::get<1>(key)});
  }
  return compactions;
}

UsageReport UsageTally::report(const UsageQuestion& question) const {
  UsageReport report;
  Rows rows(question, sessions_);
  std::set<const SessionUsage*> costless;
  for (const auto& entry : responses_) {
    const auto& [response, session] = entry.second;
    if (!sessions_[session].asked || !question.covers(response.at) || response.counts.total() == 0) continue;
    if (!response.microUsd && sessions_[session].costs.empty()) costless.insert(&sessions_[session]);
    std::optional<double> estimate;
    if (question.prices != nullptr && !hasReportedCost(sessions_[session], response)) {
      estimate = question.prices->microUsdOf(response.model, response.counts, response.depth);
      if (!estimate) report.unpricedModels.insert(response.model);
    }
    addResponse(report.total, response, estimate);
    addResponse(rows.rowFor(sessions_[session], response.model, response.at), response, estimate);
  }
  for (const auto& [session, cost, microUsd] : spending()) {
    if (!session->asked || !question.covers(cost->at) || microUsd == 0) continue;
    addCost(report.total, microUsd);
    addCost(rows.rowFor(*session, cost->model, cost->at), microUsd);
  }
  report.sessionsWithoutCost = std::ssize(costless);
  report.compactions = compactionsIn(question);
  report.rows = rows.sorted();
  return report;
}

UsageCaveats tallyStore(const Layout& layout, const Filter& filter, const People& people, UsageTally& tally,
                        const std::map<Digest, Digest>& latestNames) {
  UsageCaveats caveats;
  forEachSession(layout, [&](const Session& session) {
    SessionUsage usage = usageOf(session, latestNames);
    const bool asked = (!filter.tenant || filter.tenant == session.tenant) &&
                       (!filter.actors || filter.actors->contains(session.actorId));
    usage.asked = asked;
    const auto tenant = session.machine ? std::optional(session.tenant) : std::nullopt;
    usage.name = people.name(session.actorId, tenant).value_or("");
    if (const RosterRow* row = people.find(session.actorId, tenant)) usage.team = row->team;
    tally.add(std::move(usage));
    if (!asked || session.lastSeenAt < filter.since || (filter.until && session.startedAt >= *filter.until))
      return;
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
