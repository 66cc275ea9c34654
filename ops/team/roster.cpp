#include "ops/team/roster.h"

#include <algorithm>

#include "config/text.h"
#include "ops/team/ingest_keys.h"
#include "store/error.h"
#include "store/file.h"
#include "store/json.h"

namespace tacet {
namespace {

std::vector<RosterRow> storedRosterRows(const Layout& server) {
  const std::string path = Roster::pathIn(server);
  auto text = readFile(path);
  if (!text) return {};
  const auto damaged = [&] {
    return Error(path + " is damaged; remove it, and run `tacet serve roster import` again",
                 Error::Failure::Damage);
  };
  const auto document = JsonDocument::tryParse(std::move(*text));
  if (!document || !document->root().isArray()) throw damaged();
  std::vector<RosterRow> rows;
  for (const Json row : document->root().items()) {
    const auto access = enumNamed<RosterAccess>(row["access"].text());
    const auto tenant = Identifier::parse(row["tenantId"].text());
    const auto actor = Identifier::parse(row["actor"].text());
    if (!access || (row["email"].text().empty() && !(actor && tenant)) ||
        (!tenant && row["tenantId"].given()))
      throw damaged();
    rows.push_back({std::string(row["email"].text()), std::string(row["name"].text()),
                    std::string(row["team"].text()), *access, actor, tenant});
  }
  return rows;
}

void placeInTenants(std::vector<RosterRow>& rows, const std::vector<IngestKey>& keys) {
  std::set<Identifier> all;
  std::map<Identifier, std::set<Identifier>> ofActor;
  for (const IngestKey& key : keys) {
    all.insert(key.tenant);
    if (key.actor) ofActor[*key.actor].insert(key.tenant);
  }
  std::set<std::pair<std::string, Identifier>> imported;
  for (RosterRow& row : rows) {
    if (!row.tenant) continue;
    row.tenants = {*row.tenant};
    imported.emplace(row.email, *row.tenant);
  }
  for (RosterRow& row : rows) {
    if (row.tenant) continue;
    for (const Identifier& actor : row.actorIds)
      row.tenants.insert(ofActor[actor].begin(), ofActor[actor].end());
    if (all.size() == 1) row.tenants = all;
    std::erase_if(row.tenants, [&](const Identifier& one) { return imported.contains({row.email, one}); });
  }
}

}  // namespace

bool RosterRow::isInTeam(std::string_view wanted) const {
  return !team.empty() && lowercased(team) == lowercased(trimmed(wanted));
}

bool RosterRow::isAmong(const std::set<Identifier>& actors) const {
  return std::ranges::any_of(actorIds, [&](const Identifier& id) { return actors.contains(id); });
}

void RosterRow::writeMembers(JsonWriter& out) const {
  out.field("email", email).field("name", name).field("team", team).field("access", access);
  out.field("actor", actor).field("tenantId", tenant);
}

Roster::Roster(std::vector<RosterRow> rows) {
  for (RosterRow& row : rows) (row.email.empty() ? erased_ : rows_).push_back(std::move(row));
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    for (const Identifier& actor : rows_[i].actorIds) rowsOfActor_.emplace(actor, i);
  }
  std::erase_if(erased_, [this](const RosterRow& row) {
    return row.actor && byActor(*row.actor, row.tenant) != nullptr;
  });
}

std::vector<const RosterRow*> Roster::withErased() const {
  std::vector<const RosterRow*> all;
  all.reserve(rows_.size() + erased_.size());
  for (const RosterRow& row : rows_) all.push_back(&row);
  for (const RosterRow& row : erased_) all.push_back(&row);
  return all;
}

Roster Roster::load(const Layout& server, const std::vector<LinkKey>& keys) {
  std::vector<RosterRow> rows = storedRosterRows(server);
  if (rows.empty()) return {};
  for (RosterRow& row : rows) {
    if (row.actor) row.actorIds.insert(*row.actor);
    if (row.email.empty()) continue;
    for (const LinkKey& key : keys) row.actorIds.insert(key.actor(row.email));
  }
  placeInTenants(rows, IngestKeys(server).all());
  return Roster(std::move(rows));
}

void Roster::amend(const Layout& server, const std::function<void(std::vector<RosterRow>&)>& change) {
  const File only = openLocked(server.root() + "/server/roster.lock", std::chrono::seconds(5));
  std::vector<RosterRow> rows = storedRosterRows(server);
  change(rows);
  JsonWriter out;
  out.objects(rows, [&](const RosterRow& row) { row.writeMembers(out); });
  replaceFile(pathIn(server), out.text() + "\n", Durability::Synced);
}

Roster Roster::keeping(const std::function<bool(const RosterRow&)>& wanted) const {
  std::vector<RosterRow> kept;
  std::ranges::copy_if(rows_, std::back_inserter(kept), wanted);
  std::ranges::copy_if(erased_, std::back_inserter(kept), wanted);
  return Roster(std::move(kept));
}

Roster Roster::ofTenant(const Identifier& tenant) const {
  Roster part = keeping([&](const RosterRow& row) { return row.tenants.contains(tenant); });
  for (RosterRow& row : part.rows_) row.tenants = {tenant};
  return part;
}

const RosterRow* Roster::byActor(const Identifier& actor, const std::optional<Identifier>& tenant) const {
  const RosterRow* unplaced = nullptr;
  const auto [first, last] = rowsOfActor_.equal_range(actor);
  for (auto at = first; at != last; ++at) {
    const RosterRow& row = rows_[at->second];
    if (!tenant || row.tenants.contains(*tenant)) return &row;
    if (row.tenants.empty()) unplaced = &row;
  }
  return unplaced;
}

std::vector<const RosterRow*> Roster::byEmail(std::string_view email) const {
  const std::string wanted = lowercased(trimmed(email));
  std::vector<const RosterRow*> found;
  for (const RosterRow& row : rows_) {
    if (row.email == wanted) found.push_back(&row);
  }
  return found;
}

std::set<Identifier> Roster::actorsOfTeam(std::string_view team) const {
  std::set<Identifier> actors;
  for (const RosterRow* row : withErased()) {
    if (row->isInTeam(team)) actors.insert(row->actorIds.begin(), row->actorIds.end());
  }
  return actors;
}

}  // namespace tacet
