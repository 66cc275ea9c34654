#pragma once

// What an operator does to a server's roster. Each change is made whole, or not at all.

#include "config/settings.h"
#include "ops/team/roster.h"

namespace tacet {

/// Puts `people` in the place of that tenant's rows, or of all rows. Returns how many people that removed.
/// One of `Roster::erased` outlasts an import only while a machine has yet to erase.
/// Throws a usage error if, for want of a tenant, it would replace the lists of several with one.
std::int64_t replaceRoster(const Settings& server, const std::optional<Identifier>& tenant,
                           std::vector<RosterRow> people);

/// Removes the rows that have one of these ids, from one tenant or from all. See `Roster::erased`.
void removeFromRoster(const Settings& server, const std::optional<Identifier>& tenant,
                      const std::set<Identifier>& actors);

}  // namespace tacet
