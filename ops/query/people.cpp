#include "ops/query/people.h"

#include "config/joining.h"
#include "config/text.h"
#include "ops/query/remote/remote_store.h"
#include "ops/query/remote/wire_types.h"
#include "ops/query/scope.h"
#include "ops/text/errors.h"
#include "ops/text/wording.h"
#include "store/file.h"
#include "store/keys.h"

namespace tacet {

People::People(Roster roster) : roster_(std::move(roster)) {
  std::map<std::string, std::string_view> firstOfName;
  std::map<Identifier, std::string_view> firstOfId;
  for (const RosterRow& row : roster_.rows()) {
    const auto first = firstOfName.try_emplace(lowercased(row.label()), row.email).first;
    if (first->second != row.email) sharedNames_.insert(first->first);
    if (row.actor && firstOfId.try_emplace(*row.actor, row.email).first->second != row.email)
      sharedIds_.insert(*row.actor);
  }
}

People People::of(const Settings& settings, const std::optional<Identifier>& tenant) {
  if (RemoteStore* server = RemoteStore::current())
    return People(Roster(server->list<std::vector<RosterRow>>("people", "tenant", tenant)));
  const Layout layout(settings.dir);
  if (!pathExists(Roster::pathIn(layout))) return {};
  Roster roster = rosterInScope(layout, knownLinkKeys(layout, settings));
  return People(tenant ? roster.ofTenant(*tenant) : std::move(roster));
}

const RosterRow* People::find(const Identifier& actor, const std::optional<Identifier>& tenant) const {
  return !tenant && sharedIds_.contains(actor) ? nullptr : roster_.byActor(actor, tenant);
}

std::optional<std::string> People::name(const Identifier& actor,
                                        const std::optional<Identifier>& tenant) const {
  const RosterRow* row = find(actor, tenant);
  if (row == nullptr) return std::nullopt;
  return sharedNames_.contains(lowercased(row->name)) ? row->name + " <" + row->email + ">" : row->label();
}

std::string People::label(const Identifier& actor, const std::optional<Identifier>& tenant) const {
  return name(actor, tenant).value_or(abbreviated(actor.text()));
}

std::vector<const RosterRow*> People::called(std::string_view text) const {
  std::vector<const RosterRow*> rows = roster_.byEmail(text);
  const std::string wanted = lowercased(trimmed(text));
  // A name that looks like an address never stands for that address.
  if (contains(wanted, "@") || wanted.empty()) return rows;
  std::set<std::string> addresses;
  for (const RosterRow& row : roster_.rows()) {
    if (lowercased(row.name) != wanted) continue;
    rows.push_back(&row);
    addresses.insert(row.email);
  }
  if (addresses.size() > 1)
    throw usageError("several people have that name; give one of " + joined(addresses));
  return rows;
}

std::vector<const RosterRow*> People::inTeam(std::string_view team) const {
  constexpr std::size_t kMostNamed = 20;
  std::vector<const RosterRow*> rows;
  std::set<std::string> teams;
  for (const RosterRow* row : roster_.withErased()) {
    if (row->isInTeam(team)) rows.push_back(row);
    if (!row->team.empty()) teams.insert(row->team);
  }
  if (!rows.empty()) return rows;
  if (teams.empty()) throw usageError("--team needs a roster with teams; see `tacet serve roster import`");
  throw usageError("--team must be one of" + (teams.size() > kMostNamed
                                                  ? " those that `tacet serve roster list` shows"
                                                  : ": " + joined(teams)));
}

}  // namespace tacet
