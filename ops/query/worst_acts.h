#pragma once

#include "ops/query/index/index.h"

namespace tacet {

/// The first `most` of the filter's risky acts: the most severe class first, and within it the newest.
std::vector<ListedEvent> worstActs(Index& index, Filter filter, Count most);
/// The order of `worstActs`.
bool isWorse(const ListedEvent& act, const ListedEvent& other);
/// The filter's events, of whatever action.
Count countOf(Index& index, const Filter& filter);

}  // namespace tacet
