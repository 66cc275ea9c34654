#pragma once

// Who the people of a server are. Its one file is the only place that holds their names and addresses. It is
// no evidence: nothing seals it, and each import replaces it.

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "store/digests.h"
#include "store/enum_names.h"
#include "store/json_writer.h"
#include "store/layout.h"

namespace tacet {

/// Whose evidence a person may read after signing in.
enum class RosterAccess : std::uint8_t { Self, Team, Tenant };
constexpr auto namesOf(RosterAccess /*tag*/) {
  return nameList("self", "team", "tenant");
}

struct RosterRow {
  std::string email;  ///< In lower case. Empty in one of `Roster::erased`.
  std::string name;   ///< May be empty, as `team` may.
  std::string team;
  RosterAccess access = RosterAccess::Self;
  std::optional<Identifier> actor;   ///< For someone who is recorded under an id that is not their address.
  std::optional<Identifier> tenant;  ///< That it was imported for.

  // `Roster::load` works these out.
  std::set<Identifier> actorIds;  ///< `actor`, and the address under each link key.
  /// `tenant` if it is set. Otherwise those whose ingest keys name the person or, failing that, the server's
  /// only tenant. It can be empty.
  std::set<Identifier> tenants;

  const std::string& label() const { return name.empty() ? email : name; }
  /// Whatever the case of its letters.
  bool isInTeam(std::string_view wanted) const;
  bool isAmong(const std::set<Identifier>& actors) const;
  /// False only if it belongs to other tenants alone.
  bool mayBeOf(const std::optional<Identifier>& asked) const {
    return !asked || tenants.empty() || tenants.contains(*asked);
  }
  /// All but what `Roster::load` works out.
  void writeMembers(JsonWriter& out) const;
};

/// Pointers that it gives last as long as it does.
class Roster {
 public:
  Roster() = default;
  explicit Roster(std::vector<RosterRow> rows);

  /// Empty if none was imported. `keys` are those of `knownLinkKeys`. Throws if the file is damaged.
  static Roster load(const Layout& server, const std::vector<LinkKey>& keys);
  static std::string pathIn(const Layout& server) { return server.root() + "/server/roster.json"; }

  /// Rewrites the file durably, with other writers kept out. `change` gets the rows as they are stored.
  static void amend(const Layout& server, const std::function<void(std::vector<RosterRow>&)>& change);

  const std::vector<RosterRow>& rows() const { return rows_; }
  /// What an erasure leaves of a row, so that its team still hears of it: `team`, `tenant`, and as `actor` an
  /// id that an ingest key has.
  const std::vector<RosterRow>& erased() const { return erased_; }
  /// Those of `rows` and of `erased`.
  std::vector<const RosterRow*> withErased() const;
  Roster keeping(const std::function<bool(const RosterRow&)>& wanted) const;
  /// All that a reader of that tenant may know of.
  Roster ofTenant(const Identifier& tenant) const;

  /// Null if there is none. With a tenant, never a row that belongs only to others.
  const RosterRow* byActor(const Identifier& actor, const std::optional<Identifier>& tenant = {}) const;
  /// In any case. One address has a row for each tenant that it was imported for.
  std::vector<const RosterRow*> byEmail(std::string_view email) const;
  /// Tenants may have teams of one name, so ask this of `ofTenant`.
  std::set<Identifier> actorsOfTeam(std::string_view team) const;

 private:
  std::vector<RosterRow> rows_;
  std::vector<RosterRow> erased_;
  std::multimap<Identifier, std::size_t> rowsOfActor_;
};

}  // namespace tacet
