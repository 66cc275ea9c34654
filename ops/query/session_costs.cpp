#include "ops/query/session_costs.h"

#include "store/error.h"

namespace tacet {

SessionCosts::SessionCosts(Index& index, const Settings& settings, const std::set<std::string>& logs,
                           const Filter& filter) {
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
    const UsageReport each =
        tally.report({UsageGrouping::Session, {filter.since, filter.until}, utc, prices});
    for (const UsageRow& row : each.rows) byLog[row.key.substr(row.key.find(' ') + 1)] = row;
    notes = costNotes(daily, prices != nullptr);
    total = daily.total;
    days = std::move(daily.rows);
  };
  try {
    std::optional<PriceList> prices;
    if (!settings.pricesFile.empty()) prices.emplace(settings.pricesFile);
    addUp(prices ? &*prices : nullptr);
  } catch (const Error&) {
    addUp(nullptr);
    notes.emplace_back("No cost is estimated, as the price list cannot be used. `tacet usage` says why.");
  }
}

}  // namespace tacet
