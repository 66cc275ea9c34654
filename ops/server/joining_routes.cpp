#include "ops/server/joining_routes.h"

#include <openssl/crypto.h>

#include "config/text.h"
#include "ops/team/shared_link_keys.h"
#include "ops/text/wording.h"
#include "store/json.h"
#include "store/keys.h"
#include "store/proof/base64.h"

namespace tacet {
namespace {

WebReply unknownInvitation() {
  return WebReply::refusal(401, "unknown_invitation", "this server did not make that invitation");
}

WebReply linkKeyIsGone() {
  return WebReply::refusal(503, "link_key_lost", "the server has lost a link key");
}

/// One machine's request for a key. The machine makes the key and sends its hash, so when an answer is lost
/// it can ask again, and nobody else can.
class Redemption {
 public:
  Redemption(const ServerState& state, const ListedInvitation& invitation, Json asked, IngestKey key)
      : state_(state), invitation_(invitation), asked_(asked), key_(std::move(key)) {}

  /// Adds to `records` what the ledger must hold before the reply is sent.
  WebReply decide(std::vector<Body>& records) {
    const InvitationMade& made = invitation_.made;
    const IngestKeys keys(state_.layout());
    const auto onFile = keys.key(key_.id);
    const ListedKey* listed = state_.key(key_.id);
    const bool again = invitation_.keys.contains(key_.id) && onFile && onFile->hash == key_.hash;
    if (const auto now = stateOf(invitation_, Timestamp::now()); !again && now != InvitationState::Open) {
      const std::string word(nameOf(now));
      return WebReply::refusal(410, "invitation_" + word, "this invitation is " + word);
    }
    if (!again && (listed != nullptr || (onFile && onFile->hash != key_.hash)))
      return WebReply::refusal(409, "key_taken", "another key has that id");
    if (again && listed->revokedAt()) return WebReply::refusal(403, "key_revoked", "this key was revoked");

    key_.tenant = made.tenantId;
    if (auto refusal = nameThePerson(again ? onFile->asLedgered(state_).actor : made.subjectId))
      return *refusal;
    if (auto refusal = refusalOfStore()) return *refusal;
    if (!again) {
      // A file that the ledger does not list lets nobody in.
      keys.save(key_);
      records = {InvitationUsed{made.invitationId, key_.id}, key_.description(),
                 ServerOperated{.act = ServerAct::KeyAdded,
                                .actorId = made.actorId,
                                .keyId = key_.id,
                                .tenantId = key_.tenant}};
    }
    return {200, jsonObject([this](JsonWriter& out) { out.field("actorId", key_.actor); })};
  }

 private:
  std::optional<WebReply> nameThePerson(const std::optional<Identifier>& settled) {
    key_.actor = Identifier::parse(asked_["actorId"].text());
    if (const auto name = Hash::parse(asked_["actorSha256"].text())) {
      const auto kept = keptLinkKeys(state_.layout());
      const auto naming = kept.find(invitation_.made.linkKeyId);
      if (naming == kept.end()) return linkKeyIsGone();
      key_.actor = Identifier(LinkKey(naming->second).digest(Linkable::Name, *name));
    }
    if (!key_.actor) key_.actor = settled;
    if (!key_.actor) return WebReply::refusal(400, "actor_needed", "this invitation names nobody");
    if (settled && key_.actor != settled)
      return WebReply::refusal(409, "other_person", "this is another person's");
    if (key_.actor->digested()) key_.linkKeyId = invitation_.made.linkKeyId;
    return std::nullopt;
  }

  /// What delivery would say, before a use is spent on it.
  std::optional<WebReply> refusalOfStore() const {
    const auto store = Identifier::parse(asked_["storeId"].text());
    const auto machine = store ? state_.described(key_.tenant, *store) : std::nullopt;
    if (machine && machine->retiredAt)
      return WebReply::refusal(403, "machine_retired", "this store was retired");
    if (machine && machine->actor != key_.actor)
      return WebReply::refusal(403, "store_taken", "this store belongs to another person");
    return std::nullopt;
  }

  const ServerState& state_;
  const ListedInvitation& invitation_;
  Json asked_;
  IngestKey key_;
};

WebReply redeem(ServerLedger& ledger, const Identifier& invitation, Json asked) {
  const std::string_view id = asked["keyId"].text();
  const auto hash = Hash::parse(asked["keySha256"].text());
  if (!hash || id.size() != 12 || id.find_first_not_of("0123456789abcdef") != std::string_view::npos)
    return WebReply::refusal(400, "malformed", "the body must give keyId and keySha256");
  WebReply reply = unknownInvitation();
  const bool added = ledger.amend([&](const ServerState& state) {
    std::vector<Body> records;
    if (const auto listed = state.facts().invitations.find(invitation);
        listed != state.facts().invitations.end()) {
      reply = Redemption(state, listed->second, asked,
                         {.id = Identifier::of(id), .hash = *hash, .createdAt = Timestamp::now()})
                  .decide(records);
    }
    return records;
  });
  if (added) ledger.signIfFree(ServerLedger::Signing::Now);
  return reply;
}

/// Every question searches under each kept key, so an ingest key may add only one.
std::optional<WebReply> keepOwnLinkKey(ServerLedger& ledger, const IngestKey& key,
                                       const std::string& secret) {
  if (secret.size() != 64 || secret.find_first_not_of("0123456789abcdef") != std::string::npos)
    return WebReply::refusal(400, "malformed", "own must be 32 bytes in hex");
  const Layout& layout = ledger.store().layout();
  const std::string note = sharedLinkKeysFolder(layout) + "/" + key.id.text();
  const std::string id = LinkKey(secret).id().text();
  bool another = false;
  ledger.amend([&](const ServerState& /*state*/) -> std::vector<Body> {
    another = readFile(note).value_or(id) != id;
    if (another) return {};
    replaceFile(note, id, Durability::Synced);
    keepLinkKey(layout, secret);
    return {};
  });
  if (another) return WebReply::refusal(409, "already_shared", "this key has shared another link key");
  return std::nullopt;
}

}  // namespace

bool isJoiningRoute(const WebRequest& request) {
  return request.method == "POST" && (request.path == kProofPath || request.path == kJoinPath);
}

std::optional<WebReply> screenJoining(const WebRequest& request) {
  // Anyone may ask, so nobody gets much of the room for bodies.
  const auto bytes = parseInteger(request.header("content-length"));
  if (bytes && std::cmp_less_equal(*bytes, 2 * kMaxInvitationBytes) &&
      request.header("transfer-encoding").empty())
    return std::nullopt;
  return WebReply::refusal(413, "body_too_large", "give a Content-Length of at most 8 KiB");
}

WebReply answerJoining(ServerLedger& ledger, const WebRequest& request) {
  const auto document = JsonDocument::tryParse(request.body);
  const Json asked = document ? document->root() : Json();
  const auto id = Identifier::parse(asked["invitationId"].text());
  if (!id) return WebReply::refusal(400, "malformed", "the body must be JSON with an invitationId");
  const auto held = Hash::parse(trimmed(readFile(invitationFile(ledger.store().layout(), *id)).value_or("")));
  if (!held) return unknownInvitation();
  if (request.path == kProofPath) {
    return {200, jsonObject([&](JsonWriter& out) {
              out.field("proof", proofOfInvitation(*held, asked["challenge"].text()));
            })};
  }
  const Hash shown = sha256(asked["invite"].text());
  if (CRYPTO_memcmp(shown.bytes.data(), held->bytes.data(), shown.bytes.size()) != 0)
    return unknownInvitation();
  return redeem(ledger, *id, asked);
}

WebReply handLinkKeys(ServerLedger& ledger, const IngestKey& key, const WebRequest& request) {
  const auto kept = keptLinkKeys(ledger.store().layout());
  WebReply reply;
  const auto decide = [&](const ServerState& state) -> std::vector<Body> {
    const ServerState::Facts& facts = state.facts();
    const ListedKey* listed = state.key(key.id);
    // The key was let in before its body came, and may have been revoked since.
    if (listed == nullptr || !listed->invitation || listed->revokedAt() || facts.linkKeys.empty()) {
      reply = WebReply::refusal(403, "not_invited",
                                "only a key in force that came by an invitation gets the link key");
      return {};
    }
    const Identifier& current = facts.linkKeys.back();
    if (!kept.contains(current)) {
      reply = linkKeyIsGone();
      return {};
    }
    std::set<Identifier> ids(facts.linkKeys.begin(), facts.linkKeys.end());
    ids.insert(facts.invitations.at(*listed->invitation).made.linkKeyId);
    std::erase_if(
        ids, [&](const Identifier& id) { return !kept.contains(id) || contains(request.body, id.text()); });
    reply = {200, jsonObject([&](JsonWriter& out) {
               out.field("current", current).key("keys");
               out.array(ids, [&](const Identifier& id) { out.value(toBase64(kept.at(id))); });
             })};
    if (listed->linkKey == current) return {};
    return {LinkKeyHanded{key.id, current}};
  };
  // Each machine asks after each turn, and seldom is there anything to write.
  if (!ledger.ask(decide).empty() && ledger.amend(decide))
    ledger.signIfFree(ServerLedger::Signing::OncePerSecond);
  const auto asked = reply.status == 200 ? JsonDocument::tryParse(request.body) : std::nullopt;
  if (!asked || !(*asked)["own"].given()) return reply;
  return keepOwnLinkKey(ledger, key, std::string((*asked)["own"].text())).value_or(reply);
}

}  // namespace tacet
