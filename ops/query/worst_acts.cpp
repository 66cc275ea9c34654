#include "ops/query/worst_acts.h"

#include <algorithm>
#include <tuple>

#include "ops/query/timeline.h"

namespace tacet {

std::vector<ListedEvent> worstActs(Index& index, Filter filter, Count most) {
  filter.risky = true;
  const std::optional<Risk> least = filter.risk;
  std::vector<ListedEvent> acts;
  // Each pass also meets the acts of those before it, which are then all in `acts`.
  std::optional<Risk> taken;
  const auto take = [&](std::optional<Risk> risk) {
    filter.risk = risk;
    if (std::ssize(acts) == most) return;
    for (ListedEvent& act : index.events(filter, {.order = Order::NewestFirst, .limit = most})) {
      if (std::ssize(acts) < most && (!taken || act.risk < taken)) acts.push_back(std::move(act));
    }
    taken = risk;
  };
  for (const Risk risk : {Risk::Destructive, Risk::Delete, Risk::Permission, kRisky}) {
    if (risk > least) take(risk);
  }
  take(least);
  return acts;
}

bool isWorse(const ListedEvent& act, const ListedEvent& other) {
  const auto rank = [](const ListedEvent& event) {
    return std::tuple(event.risk >= kRisky ? event.risk : std::nullopt, event.cursor.at, event.cursor.log,
                      event.cursor.seq);
  };
  return rank(act) > rank(other);
}

Count countOf(Index& index, const Filter& filter) {
  Count all = 0;
  for (const auto& [action, count] : index.countEvents(filter)) all += count;
  return all;
}

}  // namespace tacet
