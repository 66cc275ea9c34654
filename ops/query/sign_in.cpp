#include "ops/query/sign_in.h"

#include <algorithm>
#include <map>

#include "store/keys.h"

namespace tacet {
namespace {

bool hasOtherTenants(const Layout& server, const Identifier& tenant) {
  return std::ranges::any_of(ingestKeysInScope(server),
                             [&tenant](const IngestKey& key) { return key.tenant != tenant; });
}

SignedIn accessOfRow(const RosterRow& row, const Identifier& tenant, const Roster& roster) {
  const std::string start = "Signed in as " + row.label() + ". These pages show ";
  if (row.access == RosterAccess::Tenant) return {{tenant}, start + "the sessions of " + tenant.text() + "."};
  if (row.access == RosterAccess::Team && !row.team.empty()) {
    return {{tenant, roster.ofTenant(tenant).actorsOfTeam(row.team)},
            start + "only the sessions of the team " + row.team + "."};
  }
  return {{tenant, row.actorIds}, start + "only your own sessions."};
}

}  // namespace

std::variant<SignedIn, SignInRefused> signIn(const Settings& server, std::string_view email,
                                             const std::optional<Identifier>& tenant) {
  const Layout layout(server.dir);
  const Roster roster = rosterInScope(layout, knownLinkKeys(layout, server));
  const std::vector<const RosterRow*> rows = roster.byEmail(email);
  std::map<Identifier, const RosterRow*> rowOfTenant;
  for (const RosterRow* row : rows) {
    for (const Identifier& its : row->tenants) {
      if ((!tenant || its == *tenant) && (row->tenant || !rowOfTenant.contains(its))) rowOfTenant[its] = row;
    }
  }
  constexpr SignInRefused kUnplaced{"tenant_unknown",
                                    "your row on the roster names no tenant; ask the operator to run `tacet "
                                    "serve roster import` with --tenant"};
  if (rowOfTenant.empty()) {
    if (std::ranges::any_of(rows, [](const RosterRow* row) { return row->tenants.empty(); }))
      return kUnplaced;
    return SignInRefused{"not_on_roster", "your address is not on the roster; ask the operator to add it"};
  }
  if (rowOfTenant.size() > 1) {
    return SignInRefused{
        "several_tenants",
        "your address is in several tenants; ask the operator to run `tacet ui` with --tenant"};
  }
  const auto& [its, row] = *rowOfTenant.begin();
  // Such a row follows the person's machines, and whoever holds an open invitation can add one.
  if (!row->tenant && row->access != RosterAccess::Self && hasOtherTenants(layout, its)) return kUnplaced;
  return accessOfRow(*row, its, roster);
}

}  // namespace tacet
