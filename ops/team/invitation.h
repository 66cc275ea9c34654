#pragma once

// What an operator hands to a developer, and how each side proves itself with it. The whole text is the
// secret, so no part can be changed. The server keeps only its hash.

#include <array>
#include <map>
#include <optional>
#include <string>

#include "store/layout.h"
#include "store/server_state.h"

namespace tacet {

inline constexpr std::string_view kProofPath = "/invitation";
inline constexpr std::string_view kJoinPath = "/join";
inline constexpr std::string_view kLinkKeysPath = "/link-keys";
inline constexpr std::size_t kMaxInvitationBytes = 4096;

/// A setting that an invitation may carry. A machine takes no other, so a server cannot turn on content.
struct TeamSetting {
  std::string_view key;
  std::string_view meaning;  ///< Told to whoever joins, before anything is sent.
};
inline constexpr std::array kTeamSettings{
    TeamSetting{"environment", "a label on each session"},
    TeamSetting{"workspace_id", "a label on each session"},
    TeamSetting{"retention_min_days", "`tacet prune` spares whatever is younger"},
    TeamSetting{
        "line_evidence",
        "whether changes carry fingerprints of their lines, with which the team can test a guess at a line"},
};

/// Throws a usage error unless `key` is one of those, and `value` is right for it.
const TeamSetting& checkedTeamSetting(const std::string& key, const std::string& value);

struct Invitation {
  Identifier id;
  std::string secret;
  std::string url;
  std::string pin;  ///< Empty: an authority must vouch for the server.
  std::string witness;
  Identifier tenant;
  std::optional<Identifier> actor;
  Timestamp expiresAt;
  std::map<std::string, std::string> settings;

  /// One word that needs no quoting.
  std::string text() const;
  /// Finds it in what a person pasted or saved, even wrapped over lines. Throws a usage error that never
  /// quotes it.
  static Invitation read(std::string_view given);
};

/// Throws a usage error unless secrets can safely be sent there.
void checkServerAddress(const std::string& url, const std::string& pin);

/// What only a holder of the invitation's hash can answer to `challenge`.
Hash proofOfInvitation(const Hash& invitation, std::string_view challenge);

/// The file on the server that holds that hash.
std::string invitationFile(const Layout& server, const Identifier& id);

enum class InvitationState : std::uint8_t { Open, Used, Expired, Revoked };
constexpr auto namesOf(InvitationState /*tag*/) {
  return nameList("open", "used", "expired", "revoked");
}
InvitationState stateOf(const ListedInvitation& invitation, Timestamp now);

}  // namespace tacet
