#pragma once

// The one way from an actor's id to a person's name, and back. Every front goes through `People::of`.

#include "config/settings.h"
#include "ops/team/roster.h"

namespace tacet {

class People {
 public:
  People() = default;
  explicit People(Roster roster);
  /// Those whom the reader may know of, or only one tenant's. Nobody, where no roster was imported.
  static People of(const Settings& settings, const std::optional<Identifier>& tenant = {});

  const Roster& roster() const { return roster_; }

  /// Null if they are not on the roster, or if that id is several people's and no tenant tells which.
  const RosterRow* find(const Identifier& actor, const std::optional<Identifier>& tenant = {}) const;
  /// With the address too, if someone else has that name. It is users' text.
  std::optional<std::string> name(const Identifier& actor,
                                  const std::optional<Identifier>& tenant = {}) const;
  /// The name, or else the abbreviated id.
  std::string label(const Identifier& actor, const std::optional<Identifier>& tenant = {}) const;

  /// The rows of one person, by address or by name. Throws a usage error if several people have that name.
  std::vector<const RosterRow*> called(std::string_view text) const;
  /// Throws a usage error if there is no such team.
  std::vector<const RosterRow*> inTeam(std::string_view team) const;

 private:
  Roster roster_;
  std::set<std::string> sharedNames_;
  std::set<Identifier> sharedIds_;
};

inline std::optional<Identifier> tenantOf(const std::optional<Provenance>& from) {
  return from ? std::optional(from->tenant) : std::nullopt;
}

}  // namespace tacet
