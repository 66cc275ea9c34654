#include "ops/server/admission.h"

#include "config/text.h"
#include "ops/team/ledger_files.h"
#include "ops/team/replica.h"
#include "spool/send/protocol.h"

namespace tacet {
namespace {

constexpr std::string_view kUnnamedStore = "key-";

std::optional<Machine> machineIn(const ServerState& state, const Identifier& tenant, const Identifier& id) {
  auto machine = state.described(tenant, id);
  if (machine) return machine;
  machine = Machine::load(state.layout(), tenant, id);
  const ListedMachine* listed = state.machine(tenant, id);
  if (machine && listed != nullptr) machine->retiredAt = listed->retiredAt;
  return machine;
}

std::optional<WebReply> refusalOf(const IngestKey& key, const Machine& machine, const ServerState& state) {
  if (machine.retiredAt)
    return WebReply::refusal(403, "machine_retired", "this store was retired; start a new one", "pause");
  if (machine.keyId == key.id) return std::nullopt;
  // A store passes to the same person's next key. Without a person, only once the last key is revoked.
  const ListedKey* previous = state.key(machine.keyId);
  if (machine.actor == key.actor && (key.actor || previous == nullptr || previous->revokedAt()))
    return std::nullopt;
  return WebReply::refusal(403, "store_taken", "this store belongs to another key", "pause");
}

/// Whether the key was given another store since that was last looked at.
bool hasOtherStore(const IngestKey& key, const Identifier& id, const ServerState& state) {
  const ListedKey* listed = key.ephemeral ? nullptr : state.key(key.id);
  return listed != nullptr && listed->machine && listed->machine != id;
}

std::string_view bearerIn(const WebRequest& request) {
  std::string_view credentials = request.header("authorization");
  return lowercased(takeUntil(credentials, ' ')) == "bearer" ? trimmed(credentials) : "";
}

}  // namespace

WebReply otherStoreRefusal() {
  return WebReply::refusal(409, "other_store",
                           "this key belongs to another store; each store needs a key of its own", "pause");
}

std::optional<IngestKey> Admission::authenticate(std::string_view secret) const {
  const std::string hash(sha256(secret).view());
  std::optional<KeyFile> known;
  {
    const std::lock_guard lock(remembering_);
    if (const auto found = remembered_.find(hash); found != remembered_.end()) known = found->second;
  }
  // Before the file is read, so that a change meanwhile shows the next time.
  const auto version = known ? versionOfFile(keys_.fileOf(known->key)) : std::nullopt;
  if (known && version && version == known->version) return std::move(known->key);
  auto key = keys_.authenticate(secret);
  if (!key) return std::nullopt;
  const std::lock_guard lock(remembering_);
  remembered_.insert_or_assign(hash, KeyFile{*key, version});
  return key;
}

std::optional<IngestKey> Admission::keyOf(const WebRequest& request) const {
  const std::string_view secret = bearerIn(request);
  const auto key = isKeyOfTacet(secret) ? authenticate(secret) : std::nullopt;
  if (!key) return std::nullopt;
  return ledger_.ask([&key](const ServerState& state) {
    const bool stray = state.facts().migrated && state.key(key->id) == nullptr;
    return stray ? std::nullopt : std::optional(key->asLedgered(state));
  });
}

std::optional<IngestKey> Admission::readKeyOf(const WebRequest& request) const {
  const auto key = keys_.authenticate(bearerIn(request));
  if (!key) return std::nullopt;
  return ledger_.ask([&key](const ServerState& state) {
    // Only the ledger says how little it may see.
    const ListedKey* listed = state.key(key->id);
    const bool reads = listed != nullptr && listed->description && listed->description->read == true;
    return reads ? std::optional(key->asLedgered(state)) : std::nullopt;
  });
}

bool Admission::paused(const Identifier& tenant) const {
  return ledger_.askAgain(
      [&tenant](const ServerState& state) { return state.facts().paused.contains(tenant); });
}

std::optional<Identifier> Admission::boundTo(const IngestKey& key) const {
  if (key.ephemeral) return std::nullopt;
  return ledger_.askAgain([&](const ServerState& state) { return keys_.machineOf(key, state); });
}

std::optional<Machine> Admission::knownMachine(const IngestKey& key,
                                               const std::optional<Identifier>& store) const {
  auto id = boundTo(key);
  if (!id) id = store;
  if (!id) return std::nullopt;
  auto machine = ledger_.ask([&](const ServerState& state) { return machineIn(state, key.tenant, *id); });
  const bool own = machine && (machine->keyId == key.id || (key.actor && machine->actor == key.actor));
  return own ? machine : std::nullopt;
}

Admission::Admitted Admission::machineFor(const IngestKey& key, std::optional<Identifier> store) const {
  if (key.ephemeral && !store) {
    return WebReply::refusal(400, "store_unnamed",
                             "an ephemeral key needs the header " + std::string(kStoreHeader));
  }
  const auto bound = boundTo(key);
  if (!bound)
    return admit(key, store.value_or(Identifier::of(std::string(kUnnamedStore) + key.id.text())), false);
  if (!store || store == bound || bound->text().starts_with(kUnnamedStore)) return admit(key, *bound, false);
  if (const auto known = knownMachine(key, bound); known && pathExists(known->layout.root()))
    reportIncident(*known, {IncidentKind::OtherStore, *store});
  return otherStoreRefusal();
}

Admission::Admitted Admission::hostedMachineFor(const IngestKey& key) const {
  return admit(key, Identifier::of("veritio-" + key.id.text()), true);
}

Admission::Admitted Admission::admit(const IngestKey& key, const Identifier& id, bool hosted) const {
  const auto known =
      ledger_.askAgain([&](const ServerState& state) { return state.described(key.tenant, id); });
  if (known && known->keyId == key.id && !known->retiredAt && pathExists(known->layout.root())) return *known;

  std::optional<Admitted> admitted;
  const bool listed = ledger_.amend([&](const ServerState& state) -> std::vector<Body> {
    const Layout folder = Machine::layoutIn(state.layout(), key.tenant, id);
    Machine machine =
        machineIn(state, key.tenant, id)
            .value_or(Machine{folder, key.tenant, id, key.id, key.actor, key.ephemeral, hosted});
    auto refusal =
        !hosted && hasOtherStore(key, id, state) ? otherStoreRefusal() : refusalOf(key, machine, state);
    if (refusal) {
      admitted = std::move(*refusal);
      return {};
    }
    std::vector<Body> records;
    const bool rekeyed = std::exchange(machine.keyId, key.id) != key.id;
    const bool isNew = !pathExists(folder.root());
    if (rekeyed || !state.described(key.tenant, id)) records.emplace_back(descriptionOf(machine));
    if (isNew || state.machine(key.tenant, id) == nullptr) {
      records.emplace_back(ServerOperated{ServerAct::MachineAdmitted, ledger_.store().operatorId(), key.id,
                                          id, std::nullopt, key.tenant});
    }
    // The folder comes first, so that a crash never leaves a listed machine without one.
    if (isNew) machine.save();
    admitted = std::move(machine);
    return records;
  });
  if (listed) ledger_.signIfFree(ServerLedger::Signing::Now);
  return std::move(*admitted);
}

}  // namespace tacet
