#include "ops/team/ingest_keys.h"

#include <openssl/crypto.h>

#include <filesystem>

#include "config/settings.h"
#include "config/text.h"
#include "store/digests.h"
#include "store/file.h"
#include "store/hex.h"
#include "store/json.h"
#include "store/proof/base64.h"

namespace tacet {
namespace {

constexpr std::string_view kPrefix = "tacet";
/// Release 0.1.0 knows no read keys, and with this prefix it does not take one for an ingest key.
constexpr std::string_view kReadPrefix = "tacet-read";
constexpr std::string_view kPinPrefix = "sha256//";
constexpr std::string_view kKeySuffix = ".json";

const Identifier& defaultTenant() {
  static const Identifier tenant = Identifier::of(Settings().tenantId);
  return tenant;
}

std::string thisMonth() {
  return Timestamp::now().text().substr(0, std::string_view("2026-12").size());
}

}  // namespace

std::string IngestKey::mint() {
  id = Identifier::of(randomHex(6));
  createdAt = Timestamp::now();
  std::string secret = std::string(read ? kReadPrefix : kPrefix) + "_" + id.text() + "_" + randomHex(32);
  hash = sha256(secret);
  return secret;
}

KeyDescribed IngestKey::description() const {
  return {ephemeral, id,   quota,         actor, tenant, read ? std::optional(true) : std::nullopt,
          expiresAt, team, otherSpellings};
}

Digest IngestKey::digestOfTeam(std::string_view name) const {
  return LinkKey(hash.text()).digest(Linkable::Name, lowercased(trimmed(name)));
}

IngestKey IngestKey::asLedgered(const ServerState& state) const {
  IngestKey key = *this;
  const ListedKey* listed = state.key(id);
  if (listed == nullptr) return key;
  // Only a ledger that was put back lacks a revocation that the file has.
  if (!revokedAt) key.revokedAt = listed->revokedAt();
  if (const auto& said = listed->description) {
    key.tenant = said->tenantId;
    key.actor = said->subjectId;
    key.ephemeral = said->ephemeral;
    key.quota = said->quota;
    key.read = said->read == true;
    key.expiresAt = said->expiresAt;
    key.team = said->team;
    key.otherSpellings = said->otherSpellings;
  }
  return key;
}

bool isKeyOfTacet(std::string_view secret) {
  return takeUntil(secret, '_') == kPrefix && !secret.empty();
}

std::optional<ReadKeyText> ReadKeyText::parse(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '_');
  if (parts.size() < 3 || parts.size() > 4 || parts[0] != kReadPrefix || !Identifier::parse(parts[1]) ||
      !Hash::parse(parts[2]))
    return std::nullopt;
  if (parts.size() == 3) return ReadKeyText{std::string(text)};
  const auto pin = Hash::parse(parts[3]);
  if (!pin) return std::nullopt;
  return ReadKeyText{std::string(text.substr(0, text.rfind('_'))),
                     std::string(kPinPrefix) + toBase64(pin->view())};
}

std::string ReadKeyText::text() const {
  const auto hash = fromBase64As<Hash>(pin.starts_with(kPinPrefix) ? pin.substr(kPinPrefix.size()) : "");
  return hash ? secret + "_" + hash->text() : secret;
}

void IngestKey::writeMembers(JsonWriter& out) const {
  out.field("id", id).field("tenantId", tenant).field("actorId", actor).field("ephemeral", ephemeral);
  out.field("quota", quota).field("createdAt", createdAt).field("revokedAt", revokedAt);
  if (read) out.field("read", true).field("expiresAt", expiresAt);
}

std::string IngestKeys::pathOf(const IngestKey& key, std::string_view suffix) const {
  return folder_ + "/keys/" + key.id.text() + std::string(suffix);
}

std::string IngestKeys::fileOf(const IngestKey& key) const {
  return pathOf(key, kKeySuffix);
}

std::optional<IngestKey> IngestKeys::authenticate(std::string_view secret) const {
  const auto readKey = ReadKeyText::parse(secret);
  const Hash hash = sha256(readKey ? readKey->secret : secret);
  if (takeUntil(secret, '_') != kPrefix && !readKey) return std::nullopt;
  const auto id = Identifier::parse(takeUntil(secret, '_'));
  auto found = id ? key(*id) : std::nullopt;
  if (!found || CRYPTO_memcmp(found->hash.bytes.data(), hash.bytes.data(), hash.bytes.size()) != 0)
    return std::nullopt;
  return found;
}

std::optional<IngestKey> IngestKeys::key(const Identifier& id) const {
  const std::string path = fileOf({id});
  auto text = readFile(path);
  if (!text) return std::nullopt;
  const auto document = JsonDocument::tryParse(std::move(*text));
  const Json root = document ? document->root() : Json();
  const auto hash = Hash::parse(root["sha256"].text());
  const auto tenant = Identifier::parse(root["tenantId"].text());
  const auto createdAt = Timestamp::parse(root["createdAt"].text());
  if (!hash || !tenant || !createdAt)
    throw Error(path + " is damaged; restore it, or remove it and add a new key", Error::Failure::Damage);
  return IngestKey{id,
                   *hash,
                   *tenant,
                   Identifier::parse(root["actorId"].text()),
                   root["ephemeral"].boolean() == true,
                   root["quota"].integer(),
                   *createdAt,
                   Timestamp::parse(root["revokedAt"].text()),
                   Identifier::parse(root["linkKeyId"].text()),
                   root["read"].boolean() == true,
                   Timestamp::parse(root["expiresAt"].text())};
}

std::vector<Identifier> IngestKeys::ids() const {
  std::vector<Identifier> found;
  for (const std::string& name : listFolder(folder_ + "/keys")) {
    auto id = name.ends_with(kKeySuffix) ? Identifier::parse(name.substr(0, name.find('.'))) : std::nullopt;
    if (id) found.push_back(std::move(*id));
  }
  return found;
}

std::vector<IngestKey> IngestKeys::all() const {
  if (!pathExists(folder_) && !server_.isServers()) return {};
  return all(*ServerState::shared(server_));
}

std::vector<IngestKey> IngestKeys::all(const ServerState& state) const {
  std::vector<IngestKey> keys = ofBothKinds(state);
  std::erase_if(keys, [](const IngestKey& key) { return key.read; });
  return keys;
}

std::vector<IngestKey> IngestKeys::withReadKeys() const {
  return ofBothKinds(*ServerState::shared(server_));
}

std::vector<IngestKey> IngestKeys::ofBothKinds(const ServerState& state) const {
  std::map<Identifier, IngestKey> byId;
  for (const auto& [id, listed] : state.facts().keys) {
    if (listed.description) byId[id] = {.id = id, .createdAt = listed.addedAt};
  }
  for (const Identifier& id : ids()) {
    if (auto found = key(id)) byId[id] = std::move(*found);
  }
  std::vector<IngestKey> all;
  all.reserve(byId.size());
  for (const auto& [id, found] : byId) all.push_back(found.asLedgered(state));
  std::ranges::stable_sort(all, {}, &IngestKey::createdAt);
  return all;
}

void IngestKeys::save(const IngestKey& key) const {
  JsonWriter out;
  out.object([&] {
    key.writeMembers(out);
    out.field("sha256", key.hash).fieldIfSet("linkKeyId", key.linkKeyId);
  });
  replaceFile(fileOf(key), out.text() + "\n", Durability::Synced);
  if (key.read || key.tenant != defaultTenant()) return;
  const std::string marker = defaultTenantsKeys() + "/" + key.id.text();
  if (!key.revokedAt) {
    replaceFile(marker, "", Durability::Synced);
  } else if (removeFile(marker)) {
    syncFolder(defaultTenantsKeys());
  }
}

std::vector<Identifier> IngestKeys::tenantsFor(const IngestKey& key) const {
  // That folder may have a name for each machine.
  if (key.tenant == defaultTenant() ||
      (pathExists(defaultTenantsKeys()) && !std::filesystem::is_empty(defaultTenantsKeys())))
    return {key.tenant};
  return {key.tenant, defaultTenant()};
}

std::set<Identifier> IngestKeys::pausedTenants() const {
  std::set<Identifier> tenants;
  for (const std::string& name : listFolder(folder_ + "/paused")) {
    if (auto tenant = name.ends_with(".tmp") ? std::nullopt : Identifier::parse(name))
      tenants.insert(std::move(*tenant));
  }
  return tenants;
}

void IngestKeys::pause(const Identifier& tenant) const {
  replaceFile(folder_ + "/paused/" + tenant.text(), "", Durability::Synced);
}

void IngestKeys::resume(const Identifier& tenant) const {
  if (removeFile(folder_ + "/paused/" + tenant.text())) syncFolder(folder_ + "/paused");
}

std::optional<Identifier> IngestKeys::machineOf(const IngestKey& key, const ServerState& state) const {
  if (const ListedKey* listed = state.key(key.id); listed != nullptr && listed->machine)
    return listed->machine;
  // Release 0.1.0 kept it here. The ledger lacks it for a key that its store had left behind by then.
  return Identifier::parse(trimmed(readFile(pathOf(key, ".machine")).value_or("")));
}

Count IngestKeys::recordsWritten(const IngestKey& key) const {
  return parseInteger(trimmed(readFile(pathOf(key, "." + thisMonth())).value_or(""))).value_or(0);
}

void IngestKeys::countRecords(const IngestKey& key, Count records) const {
  if (!key.quota || records == 0) return;
  const File only = openLocked(pathOf(key, ".lock"), std::chrono::seconds(5));
  replaceFile(pathOf(key, "." + thisMonth()), std::to_string(recordsWritten(key) + records) + "\n",
              Durability::Unsynced);
}

}  // namespace tacet
