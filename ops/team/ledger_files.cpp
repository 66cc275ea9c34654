#include "ops/team/ledger_files.h"

#include "ops/team/ingest_keys.h"
#include "ops/team/replica.h"
#include "store/error.h"
#include "store/proof/ledger_audit.h"

namespace tacet {
namespace {

constexpr std::chrono::seconds kFilesLockWait{10};

std::string filesLockOf(const Layout& server) {
  return server.root() + "/server/files.lock";
}

/// Nothing for a file that is damaged, too.
template <class Load>
auto unlessDamaged(const Load& load) -> decltype(load()) {
  try {
    return load();
  } catch (const Error& error) {
    if (error.failure() != Error::Failure::Damage) throw;
    return std::nullopt;
  }
}

bool fileAgrees(const Machine& machine, const Layout& server) {
  const auto facts = [](const Machine& one) {
    return std::tuple(one.keyId, one.actor, one.ephemeral, one.hosted, one.retiredAt.has_value());
  };
  const auto file = unlessDamaged([&] { return Machine::load(server, machine.tenant, machine.id); });
  return file && facts(*file) == facts(machine);
}

/// The key as its file should have it, if that differs. A key without a file lets nobody in.
std::optional<IngestKey> corrected(const ServerState& state, const Identifier& id) {
  const auto facts = [](const IngestKey& key) {
    return std::tuple(key.tenant, key.actor, key.ephemeral, key.quota, key.revokedAt.has_value(), key.read,
                      key.expiresAt);
  };
  const auto file = unlessDamaged([&] { return IngestKeys(state.layout()).key(id); });
  if (!file) return std::nullopt;
  IngestKey key = file->asLedgered(state);
  return facts(key) == facts(*file) ? std::nullopt : std::optional(std::move(key));
}

/// The key, if its file shows a revocation that the ledger lacks.
std::optional<IngestKey> revokedOnlyInFile(const ServerState& state, const Identifier& id) {
  const ListedKey* listed = state.key(id);
  if (listed == nullptr || !listed->description || listed->revokedAt()) return std::nullopt;
  const auto file = unlessDamaged([&] { return IngestKeys(state.layout()).key(id); });
  return file && file->revokedAt ? std::optional(file->asLedgered(state)) : std::nullopt;
}

std::vector<Identifier> tenantsPausedOtherwise(const ServerState& state) {
  std::vector<Identifier> tenants;
  std::ranges::set_symmetric_difference(IngestKeys(state.layout()).pausedTenants(), state.facts().paused,
                                        std::back_inserter(tenants));
  return tenants;
}

std::vector<AlteredFile> differences(const ServerState& state) {
  std::vector<AlteredFile> altered;
  if (!state.facts().migrated) return altered;
  for (const Machine& machine : state.machinesWithFolders()) {
    // A folder is made before it is listed, and takes evidence only afterwards.
    const bool stray = state.machine(machine.tenant, machine.id) == nullptr &&
                       (pathExists(machine.layout.ledger()) || pathExists(machine.layout.sessions()));
    if (stray || !fileAgrees(machine, state.layout())) altered.push_back({machine.tenant, machine.id});
  }
  for (const auto& [id, listed] : state.facts().keys) {
    auto key = corrected(state, id);
    if (!key) key = revokedOnlyInFile(state, id);
    if (key) altered.push_back({key->tenant, std::nullopt, id});
  }
  for (const Identifier& tenant : tenantsPausedOtherwise(state)) altered.push_back({tenant});
  return altered;
}

void rewrite(const ServerState& state, const AlteredFile& file) {
  const IngestKeys keys(state.layout());
  if (const auto key = file.key ? corrected(state, *file.key) : std::nullopt) keys.save(*key);
  const auto machine = file.machine ? state.described(file.tenant, *file.machine) : std::nullopt;
  if (machine && !fileAgrees(*machine, state.layout())) machine->save();
  if (file.key || file.machine) return;
  state.facts().paused.contains(file.tenant) ? keys.pause(file.tenant) : keys.resume(file.tenant);
}

/// Release 0.1.0 changed a file first, and could be stopped before it wrote the record. A
/// ledger may also have been put back without the files.
ServerOperated foundInFiles(ServerAct act, const Identifier& tenant,
                            const std::optional<Identifier>& key = {},
                            const std::optional<Identifier>& machine = {}) {
  return {.act = act,
          .actorId = Identifier::of("unknown"),
          .keyId = key,
          .machineId = machine,
          .reason = Reason::parse("found in the server's files, and entered afterwards"),
          .tenantId = tenant};
}

void migrateKeys(const ServerState& state, std::vector<Body>& records) {
  const IngestKeys keys(state.layout());
  for (const Identifier& id : keys.ids()) {
    if (state.facts().migrated && state.key(id) == nullptr) continue;
    ListedKey listed = state.key(id) != nullptr ? *state.key(id) : ListedKey();
    const auto key = listed.description ? std::nullopt : unlessDamaged([&] { return keys.key(id); });
    // Only the ledger said how little a read key may see.
    if (!key || key->read) continue;
    listed.description = key->description();
    // Before the description, so that a write that is cut short never lets the key in again.
    if (key->revokedAt && !listed.revokedAt())
      records.emplace_back(foundInFiles(ServerAct::KeyRevoked, key->tenant, id));
    records.emplace_back(*listed.description);
  }
}

void migrateMachine(const ServerState& state, const Identifier& tenant, const Identifier& id,
                    std::vector<Body>& records) {
  auto machine = unlessDamaged([&] { return Machine::load(state.layout(), tenant, id); });
  if (!machine) return;
  // A machine never passes to another person's key.
  if (const auto key = unlessDamaged([&] { return IngestKeys(state.layout()).key(machine->keyId); }))
    machine->actor = key->asLedgered(state).actor;
  if (heldCheckpoint(*machine)) records.emplace_back(cosignedInFolder(*machine));
  std::ranges::move(flagRecords(*machine, state), std::back_inserter(records));
  records.emplace_back(descriptionOf(*machine));
}

}  // namespace

File lockLedgerFiles(const Layout& server) {
  return openLocked(filesLockOf(server), kFilesLockWait);
}

std::vector<AlteredFile> alteredFiles(ServerState& state) {
  if (differences(state).empty()) return {};
  const auto lock = File::openToLock(filesLockOf(state.layout()));
  if (lock) lock->tryLock(kFilesLockWait);
  state.catchUp();
  return differences(state);
}

void rewriteFiles(const ServerState& state) {
  for (const auto& [name, listed] : state.facts().machines) {
    if (pathExists(Machine::layoutIn(state.layout(), listed.tenant, listed.id).root()))
      rewrite(state, {listed.tenant, listed.id});
  }
  for (const auto& [id, listed] : state.facts().keys) rewrite(state, {.key = id});
  if (!state.facts().migrated) return;
  for (const Identifier& tenant : tenantsPausedOtherwise(state)) rewrite(state, {tenant});
}

void rewriteFiles(const ServerState& state, std::span<const Body> records) {
  for (const Body& record : records) {
    if (const auto* act = std::get_if<ServerOperated>(&record))
      rewrite(state, {act->tenantId, act->machineId, act->keyId});
    if (const auto* machine = std::get_if<MachineDescribed>(&record))
      rewrite(state, {machine->tenantId, machine->machineId});
  }
}

std::vector<Body> migrationRecords(const ServerState& state) {
  std::vector<Body> records;
  for (const Identifier& tenant : tenantsPausedOtherwise(state)) {
    if (!state.facts().paused.contains(tenant)) {
      records.emplace_back(foundInFiles(ServerAct::TenantPaused, tenant));
    } else if (!state.facts().migrated) {
      records.emplace_back(foundInFiles(ServerAct::TenantResumed, tenant));
    }
  }
  for (const auto& [id, listed] : state.facts().keys) {
    if (const auto key = revokedOnlyInFile(state, id))
      records.emplace_back(foundInFiles(ServerAct::KeyRevoked, key->tenant, id));
  }
  migrateKeys(state, records);
  for (const auto& entry : state.facts().machines) {
    const ListedMachine& listed = entry.second;
    const auto file = unlessDamaged([&] { return Machine::load(state.layout(), listed.tenant, listed.id); });
    if (file && file->retiredAt && !listed.retiredAt)
      records.emplace_back(foundInFiles(ServerAct::MachineRetired, listed.tenant, listed.keyId, listed.id));
    if (!listed.description) migrateMachine(state, listed.tenant, listed.id, records);
  }
  return records;
}

std::vector<Body> flagRecords(const Machine& machine, const ServerState& state) {
  const ListedMachine* listed = state.machine(machine.tenant, machine.id);
  // The other kinds pass.
  std::set wanted{IncidentKind::Conflict, IncidentKind::Fork, IncidentKind::ForeignSigner};
  std::vector<Body> records;
  for (const Incident& incident : incidentsOf(machine)) {
    const std::string_view kind = nameOf(incident.kind);
    if (wanted.erase(incident.kind) > 0 && (listed == nullptr || !listed->flagged(kind)))
      records.emplace_back(
          MachineFlagged{Identifier::of(kind), incident.log, machine.id, incident.seq, machine.tenant});
  }
  return records;
}

MachineDescribed descriptionOf(const Machine& machine) {
  return {machine.ephemeral, machine.hosted, machine.keyId, machine.id, machine.actor, machine.tenant};
}

std::optional<Checkpoint> heldCheckpoint(const Machine& machine) {
  return Checkpoint::parse(readCheckpoint(machine.layout).value_or(""));
}

MachineCosigned cosignedInFolder(const Machine& machine) {
  const auto held = heldCheckpoint(machine);
  const TreeHead tree = held ? held->tree : TreeHead{0, MerkleFrontier().root()};
  return {machine.id, tree.root, tree.size, machine.tenant};
}

bool isBehindLedger(const Machine& machine, const ServerState& state) {
  const ListedMachine* listed = state.machine(machine.tenant, machine.id);
  if (listed == nullptr || !listed->cosigned) return false;
  // The checkpoint is stored before it is ledgered, so it may be ahead.
  const MachineCosigned held = cosignedInFolder(machine);
  return held.size < listed->cosigned->size ||
         (held.size == listed->cosigned->size && held.root != listed->cosigned->root);
}

}  // namespace tacet
