#include "ops/custody/roster_changes.h"

#include <algorithm>

#include "ops/team/ingest_keys.h"
#include "ops/text/errors.h"
#include "store/keys.h"

namespace tacet {
namespace {

/// A row that was imported for no tenant in particular stays for its person's other tenants.
std::vector<RosterRow> rosterWithout(const Settings& server, const std::optional<Identifier>& tenant,
                                     const std::function<bool(const RosterRow&)>& unwanted) {
  const Layout layout(server.dir);
  const Roster roster = Roster::load(layout, knownLinkKeys(layout, server));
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
    rows = rosterWithout(server, tenant, [&](const RosterRow& row) {
      const bool listed = addresses.contains(row.email);
      const bool replaced = !tenant || row.tenants.contains(*tenant) || (row.tenants.empty() && listed);
      if (replaced && !listed) removed.insert(row.email);
      return replaced;
    });
    std::ranges::move(people, std::back_inserter(rows));
  });
  return std::ssize(removed);
}

void removeFromRoster(const Settings& server, const std::optional<Identifier>& tenant,
                      const std::set<Identifier>& actors) {
  Roster::amend(Layout(server.dir), [&](std::vector<RosterRow>& rows) {
    rows = rosterWithout(server, tenant,
                         [&](const RosterRow& row) { return row.mayBeOf(tenant) && row.isAmong(actors); });
  });
}

}  // namespace tacet
