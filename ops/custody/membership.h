#pragma once

// A machine's side of joining a team. What it is given is in the store's `keys/team`, and the user's config
// file points there. Each step can be repeated, so running it all again mends a failure anywhere.

#include "ops/team/invitation.h"
#include "spool/send/target_connection.h"
#include "store/vocabulary.h"

namespace tacet {

/// The link key under which a store recorded before it joined. With it the team can search those sessions,
/// and so test guesses against them.
enum class OwnLinkKey : std::uint8_t { Withheld, Shared };

class Membership {
 public:
  /// The settings may have problems, as they do when a key file is lost.
  explicit Membership(const Settings& settings);

  /// Throws for whatever would defeat joining and can be seen from here. It writes and sends nothing.
  void checkCanJoin(const Invitation& invitation) const;
  /// Has the server prove itself, gets this machine's keys and writes its settings. Returns the person's id.
  Identifier join(const Invitation& invitation, const std::optional<std::string>& person,
                  OwnLinkKey own) const;

  /// Whether the settings deliver with a key that joining gave.
  bool inForce() const;
  /// Whether there is anything for `leave` to undo.
  bool begun() const;
  /// Takes the settings and the keys away. The link keys stay in the store, to search its evidence.
  void leave() const;

  /// Notes that joining is about to register the hook in this file, which had none.
  void noteHook(Runtime client, const std::string& file) const;
  std::optional<std::string> notedHook(Runtime client) const;

  /// Asks for the team's link key, and records under it from now on. Returns why not, if it could not.
  std::optional<std::string> fetchLinkKey(
      const Settings& delivering, TargetConnection& connection,
      std::chrono::milliseconds limit = std::chrono::milliseconds::max()) const;

 private:
  std::string keyFileFor(const Invitation& invitation) const;
  std::string linkKeyFile() const { return folder_ + "/link.key"; }
  std::map<std::string, std::string> settingsFor(const Invitation& invitation) const;
  std::string ingestKeyFor(const Invitation& invitation) const;

  const Settings& settings_;
  Layout layout_;
  std::string folder_;
  std::string configFile_;
};

/// After a rotation the server has a new one. A machine that cannot ask goes on under the old, and `fleet`
/// shows that.
void followLinkKey(const Settings& settings, TargetConnection& connection,
                   std::chrono::milliseconds limit = std::chrono::milliseconds::max());

}  // namespace tacet
