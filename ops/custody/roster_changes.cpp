#include "ops/custody/roster_changes.h"

#include <algorithm>
#include <limits>

#include "ops/team/ingest_keys.h"
#include "ops/team/orders.h"
#include "ops/text/errors.h"
#include "store/keys.h"

namespace tacet {
namespace {

Roster rosterOfServer(const Settings& server) {
  const Layout layout(server.dir);
  return Roster::load(layout, knownLinkKeys(layout, server));
}

/// A row that was imported for no tenant in particular stays for its person's other tenants.
std::vector<RosterRow> rosterWithout(const Roster& roster, const std::optional<Identifier>& tenant,
                                     const std::function<bool(const RosterRow&)>& unwanted) {
  std::vector<RosterRow> kept;
  for (const RosterRow& row : roster.rows()) {
    if (!unwanted(row)) {
      kept.push_back(row);
      continue;
    }
    for (const Identifier& other : row.tenants) {
      if (tenant && other != tenant) kept.emplace_back(row).tenant = other;
    }
  }
  return kept;
}

bool awaitsErasureOnAMachine(const Layout& server, const RosterRow& erased) {
  const ServerState state(server, ServerState::Reading::Cached);
  return std::ranges::any_of(state.machinesWithFolders(), [&](const Machine& machine) {
    return machine.tenant == erased.tenant && machine.actor == erased.actor &&
           !openOrdersOf(machine, state.facts().orders, std::numeric_limits<Count>::max()).erasures.empty();
  });
}

}  // namespace

std::int64_t replaceRoster(const Settings& server, const std::optional<Identifier>& tenant,
                           std::vector<RosterRow> people) {
  const Layout layout(server.dir);
  std::set<std::string> addresses;
  for (RosterRow& person : people) {
    person.tenant = tenant;
    addresses.insert(person.email);
  }
  std::set<std::string> removed;
  Roster::amend(layout, [&](std::vector<RosterRow>& rows) {
    std::set<Identifier> tenants;
    for (const RosterRow& row : rows) {
      if (row.tenant) tenants.insert(*row.tenant);
    }
    if (!tenant && !tenants.empty() && !people.empty()) {
      for (const IngestKey& key : IngestKeys(layout).all()) tenants.insert(key.tenant);
      if (tenants.size() > 1) throw usageError("this roster is kept tenant by tenant; give --tenant");
    }
    const Roster before = rosterOfServer(server);
    rows = rosterWithout(before, tenant, [&](const RosterRow& row) {
      const bool listed = addresses.contains(row.email);
      const bool replaced = !tenant || row.tenants.contains(*tenant) || (row.tenants.empty() && listed);
      if (replaced && !listed) removed.insert(row.email);
      return replaced;
    });
    std::ranges::copy_if(before.erased(), std::back_inserter(rows), [&](const RosterRow& row) {
      return !row.mayBeOf(tenant) || (!people.empty() && awaitsErasureOnAMachine(layout, row));
    });
    std::ranges::move(people, std::back_inserter(rows));
  });
  return std::ssize(removed);
}

void removeFromRoster(const Settings& server, const std::optional<Identifier>& tenant,
                      const std::set<Identifier>& actors) {
  const Layout layout(server.dir);
  Roster::amend(layout, [&](std::vector<RosterRow>& rows) {
    const Roster before = rosterOfServer(server);
    rows = rosterWithout(before, tenant,
                         [&](const RosterRow& row) { return row.mayBeOf(tenant) && row.isAmong(actors); });
    std::ranges::copy(before.erased(), std::back_inserter(rows));
    for (const IngestKey& key : IngestKeys(layout).all()) {
      const RosterRow* row = key.actor ? before.byActor(*key.actor, key.tenant) : nullptr;
      if (row != nullptr && !row->team.empty() && row->isAmong(actors) && (!tenant || key.tenant == tenant))
        rows.push_back({.team = row->team, .actor = key.actor, .tenant = key.tenant});
    }
  });
}

}  // namespace tacet
