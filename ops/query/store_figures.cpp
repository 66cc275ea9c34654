#include "ops/query/store_figures.h"

#include <algorithm>
#include <utility>

#include "ops/query/scope.h"
#include "ops/query/worst_acts.h"

namespace tacet {
namespace {

void addTokens(std::optional<UsageCounts>& sum, const std::optional<UsageCounts>& more) {
  if (more) sum = sum.value_or(UsageCounts()) += *more;
}

/// All but the calls and durations, which are too many to add up after each change.
void addCounts(Stats& sum, const Stats& part) {
  sum.sessions += part.sessions;
  sum.turns += part.turns;
  sum.compactions += part.compactions;
  addTokens(sum.tokens, part.tokens);
  sum.peakContext = std::max(sum.peakContext, part.peakContext);
  sum.available.insert(part.available.begin(), part.available.end());
  sum.used.insert(part.used.begin(), part.used.end());
  sum.lost.insert(part.lost.begin(), part.lost.end());
}

/// The overview gives durations for each tool, and not for all calls.
CallStats withoutDurations(const CallStats& calls) {
  return {calls.calls, calls.errors, calls.unknown};
}

}  // namespace

std::optional<ActiveSpan> ActiveSpan::of(const std::vector<ListedSession>& sessions) {
  std::optional<ActiveSpan> span;
  for (const auto& [file, session] : sessions) {
    const ActiveSpan own{session.startedAt, std::max(session.startedAt, session.lastSeenAt)};
    span = span.value_or(own).widenedBy(own);
  }
  return span;
}

ActiveSpan ActiveSpan::widenedBy(const ActiveSpan& other) const {
  return {std::min(first, other.first), std::max(last, other.last)};
}

Figures Figures::of(Index& index, const Filter& filter, const std::vector<ListedSession>& sessions) {
  Filter risky = filter;
  risky.risky = true;
  Figures figures{.stats = index.stats(filter, Counting::WithinPeriod),
                  .apiErrors = index.countApiErrors(filter),
                  .riskyActs = countOf(index, risky),
                  .span = ActiveSpan::of(sessions)};
  figures.stats.calls = withoutDurations(figures.stats.calls);
  if (figures.riskyActs > 0) figures.worstActs = tacet::worstActs(index, filter, kWorstActs);
  return figures;
}

bool StoreFigures::answers(const Filter& filter) {
  return currentScope() == nullptr && !filter.since && !filter.until && !filter.choosesSessions() &&
         !filter.choosesCalls() && filter.actions.empty();
}

void StoreFigures::catchUp(Index& index, const Settings& settings) {
  const std::tuple basis(index.stamps().generation, settings.pricesFile,
                         stampOf(settings.pricesFile.c_str()));
  if (std::exchange(basis_, std::nullopt) != basis) {
    *this = StoreFigures(groupBytes_);
    pricing_.emplace(settings);
  }
  const LogGroups::Changes changes = groups_.catchUp(index);
  for (const LogGroups::Id group : changes.ended) drop(group);
  for (const LogGroups::Id group : changes.begun) add(index, group);
  if (!changes.ended.empty() || !changes.begun.empty()) addUp();
  basis_ = basis;
}

void StoreFigures::drop(LogGroups::Id group) {
  const Figures& figures = parts_.at(group).figures;
  Stats& sum = whole_.stats;
  for (const auto& [name, tool] : figures.stats.tools) {
    if ((sum.tools.at(name) -= tool).calls == 0) sum.tools.erase(name);
  }
  sum.calls -= figures.stats.calls;
  sum.turnLatency.remove(figures.stats.turnLatency);
  for (const auto& [path, usage] : figures.costs.byLog) usage_.erase(path);
  parts_.erase(group);
}

void StoreFigures::add(Index& index, LogGroups::Id group) {
  const Filter filter{.logGroup = groups_.logsOf(group)};
  const std::vector<ListedSession> sessions = index.sessions(filter);
  std::set<std::string> paths;
  for (const ListedSession& session : sessions) paths.insert(session.file.path);
  Figures& figures = parts_[group].figures = Figures::of(index, filter, sessions);
  // Another process has indexed a log that this one has yet to list.
  if (std::ssize(sessions) != figures.stats.sessions) groups_.endNextTime(group);
  figures.costs = SessionCosts(index, pricing_.value(), paths, filter);
  Stats& sum = whole_.stats;
  for (const auto& [name, tool] : figures.stats.tools) sum.tools[name] += tool;
  sum.calls += figures.stats.calls;
  sum.turnLatency.add(figures.stats.turnLatency);
  for (const auto& [path, usage] : figures.costs.byLog) usage_[path] = &usage;
}

void StoreFigures::addUp() {
  Figures sum{.stats = {.calls = std::move(whole_.stats.calls),
                        .tools = std::move(whole_.stats.tools),
                        .turnLatency = std::move(whole_.stats.turnLatency)}};
  std::vector<const SessionCosts*> costs;
  std::vector<const ListedEvent*> acts;
  for (const auto& [group, part] : parts_) {
    const Figures& figures = part.figures;
    addCounts(sum.stats, figures.stats);
    costs.push_back(&figures.costs);
    sum.apiErrors += figures.apiErrors;
    sum.riskyActs += figures.riskyActs;
    for (const ListedEvent& act : figures.worstActs) acts.push_back(&act);
    if (figures.span) sum.span = sum.span.value_or(*figures.span).widenedBy(*figures.span);
  }
  sum.costs = SessionCosts::sumOf(costs);
  const auto worst = acts.begin() + std::min<Count>(Figures::kWorstActs, std::ssize(acts));
  std::ranges::partial_sort(acts, worst, [](const auto* a, const auto* b) { return isWorse(*a, *b); });
  for (const ListedEvent* act : std::span(acts.begin(), worst)) sum.worstActs.push_back(*act);
  for (const auto& [name, tool] : sum.stats.tools) tool.durations.settle();
  whole_ = std::move(sum);
}

std::optional<UsageRow> StoreFigures::usageOf(const std::string& path) const {
  const auto found = usage_.find(path);
  if (found == usage_.end()) return std::nullopt;
  UsageRow row = *found->second;
  if (whole_.costs.estimates != Estimates::Made) row.estimatedMicroUsd.reset();
  return row;
}

std::map<Timestamp, ActivitySpan> StoreFigures::activity(Index& index, Count stretchMs) {
  std::map<Timestamp, ActivitySpan> all;
  for (auto& [group, part] : parts_) {
    if (part.stretchMs != stretchMs) {
      part.activity = index.activity({.logGroup = groups_.logsOf(group)}, stretchMs);
      part.stretchMs = stretchMs;
    }
    for (const auto& [start, more] : part.activity) {
      ActivitySpan& sum = all[start];
      sum.events += more.events;
      sum.calls += more.calls;
      sum.errors += more.errors;
      sum.apiErrors += more.apiErrors;
      addTokens(sum.tokens, more.tokens);
    }
  }
  return all;
}

}  // namespace tacet
