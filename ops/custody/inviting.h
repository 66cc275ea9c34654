#pragma once

// An operator's acts on invitations and on the team's link key. The server keeps every link key that the team
// has had. Its own never changes, so a person whose id is a digest keeps that id through each rotation.

#include <set>

#include "ops/team/invitation.h"
#include "store/store.h"

namespace tacet {

/// Fills in its id and secret. The server's link key becomes the team's if the team has none.
void makeInvitation(const Store& server, Invitation& invitation, Count uses);

/// Keys that it has given stay in force.
void revokeInvitation(const Store& server, const std::string& id, const std::optional<Reason>& reason);

/// The secret that machines are to record under. Throws if the server has lost it.
std::string teamLinkKey(const Store& server);

struct Rotation {
  Identifier linkKeyId;
  std::vector<Identifier> revokedKeys;
  std::vector<Identifier> revokedInvitations;
  Count fetchingKeys = 0;  ///< In force, and given by an invitation.
  Count otherKeys = 0;     ///< In force. Their machines must be given the link key by hand.
};

/// In the same act it revokes the leavers' keys, and each open invitation, which a leaver may hold. A leaver
/// is every spelling of one person. Throws, with nothing done, if one of them never had a key or an
/// invitation.
Rotation rotateLinkKey(const Store& server, const std::vector<std::set<Identifier>>& leavers,
                       const std::optional<Reason>& reason);

}  // namespace tacet
