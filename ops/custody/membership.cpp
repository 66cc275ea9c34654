#include "ops/custody/membership.h"

#include <algorithm>
#include <filesystem>

#include "config/secret_file.h"
#include "config/text.h"
#include "ops/custody/cosigning.h"
#include "ops/custody/joined_settings.h"
#include "ops/team/ingest_keys.h"
#include "ops/text/errors.h"
#include "ops/text/wording.h"
#include "store/hex.h"
#include "store/json.h"
#include "store/keys.h"
#include "store/log.h"
#include "store/proof/base64.h"

namespace tacet {
namespace {

constexpr std::chrono::seconds kTeamFolderWait{5};
constexpr std::string_view kIngestKeyPrefix = "ingest-";

/// By the server's code, or the connection's failure. The server's own words are never shown.
constexpr std::pair<std::string_view, std::string_view> kJoinRefusals[]{
    {"pin", "the server there has another certificate than the invitation pins; ask for a new invitation"},
    {"tls",
     "no authority that this machine trusts vouches for the server there, and the invitation has no pin"},
    {"unknown_invitation", "the server there did not make this invitation, or the invitation was changed"},
    {"invitation_used", "this invitation has been used; ask for a new one"},
    {"invitation_expired", "this invitation has expired; ask for a new one"},
    {"invitation_revoked", "this invitation was revoked; ask for a new one"},
    {"key_revoked", "the key that this invitation gave was revoked; ask for a new invitation"},
    {"other_person",
     "this invitation, or the key that it gave this machine, is another person's than --actor names"},
    {"machine_retired", "the server has retired this store; move it aside, and join with a new one"},
    {"store_taken",
     "the server knows this store as another person's; move it aside, and join with a new one"},
    {"operator_pause", "the server's operator has paused this tenant; run the same command again later"},
    {"already_shared", "it has shared another one; ask for a new invitation"},
    {"link_key_lost", "the server has lost a link key; its operator must restore it, or rotate it"},
};

Json memberOfAnswer(const std::optional<JsonDocument>& answer, std::string_view name) {
  return answer ? (*answer)[name] : Json();
}

std::string whyRefused(const HttpResponse& response) {
  const auto answer = JsonDocument::tryParse(response.body);
  const std::string code =
      response.failure ? response.failure->text() : std::string(memberOfAnswer(answer, "code").text());
  for (const auto& [known, words] : kJoinRefusals) {
    if (code == known) return std::string(words);
  }
  if (response.failure)
    return "the server cannot be reached (" + code + "); run the same command again when it can";
  return "the answer (status " + std::to_string(response.status) +
         ") is not that of the server that made this invitation";
}

HttpResponse askInviter(TargetConnection& connection, const Invitation& invitation, std::string_view route,
                        const auto& writeMembers) {
  return connection.post(
      {invitation.url + std::string(route),
       {"Content-Type: application/json"},
       jsonObject([&](JsonWriter& out) { writeMembers(out.field("invitationId", invitation.id)); })});
}

/// Sends nothing secret. Returns what is wrong, unless whoever answers holds the invitation's hash.
std::optional<std::string> doubtAboutServer(TargetConnection& connection, const Invitation& invitation) {
  const std::string challenge = randomHex(16);
  const HttpResponse response = askInviter(connection, invitation, kProofPath,
                                           [&](JsonWriter& out) { out.field("challenge", challenge); });
  const auto answer = JsonDocument::tryParse(response.body);
  if (Hash::parse(memberOfAnswer(answer, "proof").text()) ==
      proofOfInvitation(sha256(invitation.text()), challenge))
    return std::nullopt;
  return whyRefused(response);
}

Identifier redeemFor(TargetConnection& connection, const Invitation& invitation, std::string_view key,
                     const std::optional<std::string>& person) {
  const HttpResponse response = askInviter(connection, invitation, kJoinPath, [&](JsonWriter& out) {
    out.field("invite", invitation.text())
        .field("keyId", split(key, '_').at(1))
        .field("keySha256", sha256(key));
    out.fieldIfSet("storeId", connection.store());
    if (!person) return;
    // No request holds an email address. The server finishes the digest that `LinkKey::actor` would make.
    Identifier::parse(*person)
        ? out.field("actorId", *person)
        : out.field("actorSha256", sha256(contains(*person, "@") ? lowercased(*person) : *person));
  });
  const auto answer = JsonDocument::tryParse(response.body);
  const auto actor =
      response.status == 200 ? Identifier::parse(memberOfAnswer(answer, "actorId").text()) : std::nullopt;
  if (!actor) throw Error("cannot join " + invitation.url + ": " + whyRefused(response));
  return *actor;
}

void shareOwnLinkKey(const Layout& layout, const Settings& delivering, TargetConnection& connection) {
  const auto secret = readKeyFile(layout.linkKey());
  if (!secret) return;
  const HttpResponse response = connection.post(requestToIngestServer(
      delivering, kLinkKeysPath, jsonObject([&](JsonWriter& out) { out.field("own", *secret); })));
  if (response.status != 200) throw Error("cannot share this machine's link key: " + whyRefused(response));
}

void refuseOtherTenants(const Layout& layout, const Identifier& tenant) {
  const std::string unset = Settings().tenantId;
  std::vector<std::string> logs{layout.ledger()};
  for (SessionFile& session : layout.listSessions()) logs.push_back(std::move(session.path));
  for (const std::string& path : logs) {
    const auto file = File::openToRead(path);
    if (!file) continue;
    forEachRecord(LineReader(*file), [&](const Record& record, std::string_view /*line*/) {
      if (record.tenant == tenant || record.tenant.text() == unset) return;
      throw Error(layout.root() + " holds evidence of the tenant " + record.tenant.text() + ", which " +
                  tenant.text() +
                  "'s server would reject; move that folder aside, and join with a new store");
    });
  }
}

}  // namespace

Membership::Membership(const Settings& settings)
    : settings_(settings),
      layout_(settings.dir),
      folder_(std::filesystem::absolute(layout_.keys() + "/team").lexically_normal()),
      configFile_(userConfigFile()) {}

std::string Membership::keyFileFor(const Invitation& invitation) const {
  return folder_ + "/" + std::string(kIngestKeyPrefix) + invitation.id.text() + ".key";
}

std::map<std::string, std::string> Membership::settingsFor(const Invitation& invitation) const {
  std::map<std::string, std::string> values = invitation.settings;
  values.insert({{"tenant_id", invitation.tenant.text()},
                 {"actor_id", ""},
                 {"ingest_url", invitation.url + "/api/ingest"},
                 {"ingest_pin", invitation.pin},
                 {"ingest_key", ""},
                 {"ingest_key_file", keyFileFor(invitation)},
                 {"link_key_file", linkKeyFile()},
                 {"witness_vkey", invitation.witness},
                 {"witness_url", ""}});
  return values;
}

bool Membership::inForce() const {
  const auto given = std::ranges::find(settings_.origins, "ingest_key_file", &SettingOrigin::key);
  return given != settings_.origins.end() && parentOf(given->value) == folder_;
}

bool Membership::begun() const {
  return pathExists(folder_) || (!configFile_.empty() && withoutJoinedSettings(configFile_).changed);
}

void Membership::checkCanJoin(const Invitation& invitation) const {
  if (configFile_.empty()) throw usageError("no folder for the settings: set HOME");
  // Each delivery would add to the ledger that is being delivered.
  if (pathExists(layout_.witnessKey()))
    throw Error(
        layout_.root() +
        " is a server's folder; run the server under an account of its own, or with another TACET_DIR");
  if (inForce() && settings_.witnessKey != invitation.witness)
    throw Error("this machine has joined another server; run `tacet leave` first");
  const auto values = settingsFor(invitation);
  withJoinedSettings(configFile_, values);
  for (const SettingOrigin& given : settings_.origins) {
    const auto ours = values.find(given.key);
    // The server goes by the key's person, whatever the machine calls them.
    if (given.origin == configFile_ || ours == values.end() || given.key == "actor_id" ||
        given.value == ours->second)
      continue;
    throw Error(given.key + " comes from " + given.origin +
                ", which would override the team's; remove it there, and join again");
  }
  refuseOtherTenants(layout_, invitation.tenant);
}

/// Durable before the server hears of it, so that a use of the invitation is never spent on a key that is
/// lost.
std::string Membership::ingestKeyFor(const Invitation& invitation) const {
  const File only = File::openFolder(folder_);
  only.lock(kTeamFolderWait);
  std::string key = readSecretFile(keyFileFor(invitation)).value_or("");
  if (isKeyOfTacet(key)) return key;
  key = IngestKey().mint();
  replaceFile(keyFileFor(invitation), key + "\n", Durability::Synced);
  return key;
}

Identifier Membership::join(const Invitation& invitation, const std::optional<std::string>& person,
                            OwnLinkKey own) const {
  auto values = settingsFor(invitation);
  Settings delivering = settings_;
  delivering.ingest.url = values.at("ingest_url");
  delivering.ingest.pin = invitation.pin;
  TargetConnection connection(layout_, delivering.ingest);
  if (const auto doubt = doubtAboutServer(connection, invitation))
    throw Error("cannot join " + invitation.url + ": " + *doubt + ". Nothing secret was sent");
  if (!invitation.pin.empty()) {
    // An authority's certificate is renewed often, and mostly with a new key, which a lasting pin would
    // refuse.
    TargetSettings unpinned = delivering.ingest;
    unpinned.pin.clear();
    TargetConnection byAuthority(layout_, unpinned);
    if (!doubtAboutServer(byAuthority, invitation)) values["ingest_pin"].clear();
  }

  delivering.ingest.key = ingestKeyFor(invitation);
  Identifier actor = redeemFor(connection, invitation, delivering.ingest.key, person);
  values["actor_id"] = actor.text();
  if (!settings_.sharedLinkKey.empty()) keepLinkKey(layout_, settings_.sharedLinkKey);
  if (const auto cause = fetchLinkKey(delivering, connection))
    throw Error("cannot get the team's link key: " + *cause);
  if (own == OwnLinkKey::Shared) shareOwnLinkKey(layout_, delivering, connection);
  if (const FileEdit edit = withJoinedSettings(configFile_, values); edit.changed) edit.save();
  const std::string prefix = folder_ + "/";
  for (const std::string& name : listFolder(folder_)) {
    if (name.starts_with(kIngestKeyPrefix) && prefix + name != keyFileFor(invitation))
      removeFile(prefix + name);
  }
  return actor;
}

std::optional<std::string> Membership::fetchLinkKey(const Settings& delivering, TargetConnection& connection,
                                                    std::chrono::milliseconds limit) const {
  auto kept = keptLinkKeys(layout_);
  std::set<Identifier> ids;
  for (const auto& [id, secret] : kept) ids.insert(id);
  const HttpResponse response =
      connection.post(requestToIngestServer(delivering, kLinkKeysPath,
                                            jsonObject([&](JsonWriter& out) { out.field("held", ids); })),
                      limit);
  const auto answer = response.status == 200 ? JsonDocument::tryParse(response.body) : std::nullopt;
  for (const Json item : memberOfAnswer(answer, "keys").items()) {
    const std::string secret = fromBase64(item.text()).value_or("");
    if (secret.size() < 24) continue;
    keepLinkKey(layout_, secret);
    kept[*ids.insert(LinkKey(secret).id()).first] = secret;
  }
  const auto current = Identifier::parse(memberOfAnswer(answer, "current").text());
  if (!current || !ids.contains(*current)) return whyRefused(response);
  if (readSecretFile(linkKeyFile()) == kept.at(*current)) return std::nullopt;
  const File only = File::openFolder(folder_);
  only.lock(kTeamFolderWait);
  replaceFile(linkKeyFile(), kept.at(*current), Durability::Synced);
  return std::nullopt;
}

void Membership::noteHook(Runtime client, const std::string& file) const {
  replaceFile(folder_ + "/hook-" + std::string(nameOf(client)), std::filesystem::absolute(file).string(),
              Durability::Synced);
}

std::optional<std::string> Membership::notedHook(Runtime client) const {
  return readFile(folder_ + "/hook-" + std::string(nameOf(client)));
}

void Membership::leave() const {
  if (const FileEdit edit = withoutJoinedSettings(configFile_); edit.changed) edit.save();
  const std::string prefix = folder_ + "/";
  for (const std::string& name : listFolder(folder_)) removeFile(prefix + name);
  std::filesystem::remove(folder_);
}

void followLinkKey(const Settings& settings, TargetConnection& connection, std::chrono::milliseconds limit) {
  if (const Membership membership(settings); membership.inForce())
    membership.fetchLinkKey(settings, connection, limit);
}

}  // namespace tacet
