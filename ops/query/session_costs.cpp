#include "ops/query/session_costs.h"

#include <algorithm>

#include "store/error.h"

namespace tacet {
namespace {

void addUsageRow(UsageRow& sum, const UsageRow& row, Estimates estimates) {
  sum.firstAt = std::min(sum.firstAt, row.firstAt);
  sum.responses += row.responses;
  sum.counts += row.counts;
  sum.peakDepth = std::max(sum.peakDepth, row.peakDepth);
  if (row.microUsd) sum.microUsd = sum.microUsd.value_or(0) + *row.microUsd;
  if (row.estimatedMicroUsd && estimates == Estimates::Made)
    sum.estimatedMicroUsd = sum.estimatedMicroUsd.value_or(0) + *row.estimatedMicroUsd;
}

}  // namespace

Pricing::Pricing(const Settings& settings) {
  if (settings.pricesFile.empty()) return;
  try {
    list.emplace(settings.pricesFile);
    estimates = Estimates::Made;
  } catch (const Error&) {
    estimates = Estimates::ListUnusable;
  }
}

SessionCosts::SessionCosts(Index& index, const Pricing& pricing, const std::set<std::string>& logs,
                           const Filter& filter)
    : estimates(pricing.estimates) {
  UsageTally tally;
  for (auto& [path, usage] : index.usage(filter)) {
    // On a server, several logs may claim one id.
    usage.sessionId += " " + path;
    usage.asked = logs.contains(path);
    tally.add(std::move(usage));
  }
  const TimeZone utc("UTC");
  const auto addUp = [&](const PriceList* prices) {
    UsageReport daily = tally.report({UsageGrouping::Day, {filter.since, filter.until}, utc, prices});
    UsageReport each = tally.report({UsageGrouping::Session, {filter.since, filter.until}, utc, prices});
    for (UsageRow& row : each.rows) {
      const std::string key = std::move(row.key);
      row.key.clear();
      byLog[key.substr(key.find(' ') + 1)] = row;
    }
    total = daily.total;
    days = std::move(daily.rows);
    sessionsWithoutCost = daily.sessionsWithoutCost;
    unpricedModels = std::move(daily.unpricedModels);
  };
  try {
    addUp(pricing.list ? &*pricing.list : nullptr);
  } catch (const Error&) {
    addUp(nullptr);
    estimates = Estimates::ListUnusable;
  }
}

SessionCosts SessionCosts::sumOf(std::span<const SessionCosts* const> parts) {
  SessionCosts sum;
  for (const SessionCosts* part : parts) sum.estimates = std::max(sum.estimates, part->estimates);
  std::map<Count, UsageRow> byDay;
  for (const SessionCosts* part : parts) {
    addUsageRow(sum.total, part->total, sum.estimates);
    for (const UsageRow& day : part->days) {
      const auto [entry, isNew] = byDay.try_emplace(day.firstAt.ms / kDayMs);
      if (isNew) entry->second = {.key = day.key, .firstAt = day.firstAt};
      addUsageRow(entry->second, day, sum.estimates);
    }
    sum.sessionsWithoutCost += part->sessionsWithoutCost;
    if (sum.estimates == Estimates::Made)
      sum.unpricedModels.insert(part->unpricedModels.begin(), part->unpricedModels.end());
  }
  for (auto& [number, day] : byDay) sum.days.push_back(std::move(day));
  return sum;
}

std::vector<std::string> SessionCosts::notes() const {
  std::vector<std::string> sentences = costNotes(
      {.total = total, .sessionsWithoutCost = sessionsWithoutCost, .unpricedModels = unpricedModels},
      estimates == Estimates::Made);
  if (estimates == Estimates::ListUnusable)
    sentences.emplace_back("No cost is estimated, as the price list cannot be used. `tacet usage` says why.");
  return sentences;
}

}  // namespace tacet
