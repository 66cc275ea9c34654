#include "ops/custody/inviting.h"

#include <algorithm>

#include "ops/custody/server_acts.h"
#include "ops/text/errors.h"
#include "store/hex.h"
#include "store/keys.h"

namespace tacet {
namespace {

/// Adopts the server's link key if the team has none, or if its operator has since set one that is new.
std::vector<Body> adoptServersLinkKey(const Store& server, const ServerState& state) {
  const std::string& shared = server.settings().sharedLinkKey;
  keepLinkKey(server.layout(), shared.empty() ? ensureKeyFile(server.layout().linkKey()) : shared);
  const auto& adopted = state.facts().linkKeys;
  const Identifier id = server.linkKey().id();
  if (!adopted.empty() && (shared.empty() || std::ranges::count(adopted, id) > 0)) return {};
  return {LinkKeyAdopted{server.operatorId(), id}};
}

}  // namespace

void makeInvitation(const Store& server, Invitation& invitation, Count uses) {
  invitation.id = Identifier::of("i_" + randomHex(6));
  invitation.secret = randomHex(16);
  enact(server, [&](const ServerState& state) {
    std::vector<Body> records = adoptServersLinkKey(server, state);
    replaceFile(invitationFile(server.layout(), invitation.id), sha256(invitation.text()).text() + "\n",
                Durability::Synced);
    records.emplace_back(InvitationMade{server.operatorId(), invitation.expiresAt, invitation.id,
                                        server.linkKey().id(), invitation.actor, invitation.tenant, uses});
    return records;
  });
}

void revokeInvitation(const Store& server, const std::string& id, const std::optional<Reason>& reason) {
  enactAtOnce(server, [&](const ServerState& state) -> std::vector<Body> {
    const auto listed = state.facts().invitations.find(Identifier::parse(id).value_or(Identifier()));
    if (listed == state.facts().invitations.end())
      throw Error("no invitation has that id; `tacet serve invitations` lists them");
    if (listed->second.revoked) return {};
    return {InvitationRevoked{server.operatorId(), listed->first, reason}};
  });
}

std::string teamLinkKey(const Store& server) {
  enact(server, [&](const ServerState& state) { return adoptServersLinkKey(server, state); });
  const ServerState state(server.layout(), ServerState::Reading::Whole);
  const auto kept = keptLinkKeys(server.layout());
  const auto current = kept.find(state.facts().linkKeys.back());
  if (current == kept.end()) {
    throw Error("the team's link key is missing from " + server.layout().keys() +
                    "/link; restore it from a backup or a machine, or rotate it",
                Error::Failure::Damage);
  }
  return current->second;
}

Rotation rotateLinkKey(const Store& server, const std::vector<std::set<Identifier>>& leavers,
                       const std::optional<Reason>& reason) {
  const std::string secret = randomHex(32);
  Rotation done{LinkKey(secret).id()};
  enactAtOnce(server, [&](const ServerState& state) {
    std::vector<Body> records = adoptServersLinkKey(server, state);
    std::set<Identifier> known;
    const auto leaves = [&](const std::optional<Identifier>& person) {
      if (!person) return false;
      known.insert(*person);
      return std::ranges::any_of(leavers, [&](const auto& spellings) { return spellings.contains(*person); });
    };
    for (const IngestKey& key : IngestKeys(server.layout()).all(state)) {
      const bool leaving = leaves(key.actor);
      if (key.revokedAt) continue;
      if (leaving) {
        records.emplace_back(ServerOperated{ServerAct::KeyRevoked, server.operatorId(), key.id, std::nullopt,
                                            reason, key.tenant});
        done.revokedKeys.push_back(key.id);
      } else if (const ListedKey* listed = state.key(key.id)) {
        ++(listed->invitation ? done.fetchingKeys : done.otherKeys);
      }
    }
    // A read key is handed the link keys too.
    for (const auto& [id, listed] : state.facts().keys) {
      const auto& said = listed.description;
      if (!said || said->read != true || !leaves(said->subjectId) || listed.revokedAt()) continue;
      records.emplace_back(ServerOperated{ServerAct::KeyRevoked, server.operatorId(), id, std::nullopt,
                                          reason, said->tenantId});
      done.revokedKeys.push_back(id);
    }
    for (const auto& [id, invitation] : state.facts().invitations) {
      leaves(invitation.made.subjectId);
      if (stateOf(invitation, Timestamp::now()) != InvitationState::Open) continue;
      records.emplace_back(InvitationRevoked{server.operatorId(), id, reason});
      done.revokedInvitations.push_back(id);
    }
    const auto isKnown = [&known](const std::set<Identifier>& spellings) {
      return std::ranges::find_first_of(spellings, known) != spellings.end();
    };
    if (!std::ranges::all_of(leavers, isKnown))
      throw Error(
          "--without names someone who has no key, so nothing was done; `tacet serve key list` lists them");
    keepLinkKey(server.layout(), secret);
    // Last, so that a write that is cut short never leaves the new key within a leaver's reach.
    records.emplace_back(LinkKeyAdopted{server.operatorId(), done.linkKeyId, reason});
    return records;
  });
  return done;
}

}  // namespace tacet
