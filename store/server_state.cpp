#include "store/server_state.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>

#include "config/text.h"
#include "store/error.h"

namespace tacet {
namespace {

constexpr std::array kServersActions{
    MachineCosigned::kAction,     ServerOperated::kAction,    KeyDescribed::kAction,
    MachineDescribed::kAction,    MachineFlagged::kAction,    RestoreNoticed::kAction,
    RestoreAcknowledged::kAction, ErasureFinished::kAction,   InvitationMade::kAction,
    InvitationUsed::kAction,      InvitationRevoked::kAction, LinkKeyAdopted::kAction,
    LinkKeyHanded::kAction,       HoldPlaced::kAction,        HoldReleased::kAction,
    ErasureOrdered::kAction};
/// More than any of their lines.
constexpr std::size_t kServersLineBytes = 2048;

}  // namespace

std::optional<Timestamp> ListedKey::revokedAt() const {
  return revokedByAct || !description || description->ephemeral ? revokedByAct : machineRetiredAt;
}

bool ListedMachine::unconfirmed() const {
  return !cosignedSinceRestore && !retiredAt && description && !description->ephemeral &&
         !description->hosted;
}

bool ListedMachine::flagged(std::string_view kind) const {
  return std::ranges::any_of(flags, [kind](const Flag& flag) { return flag.what.kind.text() == kind; });
}

bool ServerOrders::add(const Record& record) {
  if (const auto* placed = record.as<HoldPlaced>()) {
    holds[placed->holdId] = *placed;
  } else if (const auto* lifted = record.as<HoldReleased>()) {
    holds.erase(lifted->holdId);
    released.insert(lifted->holdId);
  } else if (const auto* order = record.as<ErasureOrdered>()) {
    erasures[{order->tenantId, order->machineId}].push_back(*order);
  } else {
    return false;
  }
  return true;
}

ServerState::ServerState(Layout server, Reading reading) : layout_(std::move(server)) {
  if (reading == Reading::Cached) resumeFromCache();
  catchUp();
}

std::shared_ptr<const ServerState> ServerState::shared(const Layout& server) {
  static std::mutex keeping;
  static std::shared_ptr<ServerState> kept;
  const std::lock_guard lock(keeping);
  // It is put back only if reading does not fail half way.
  std::shared_ptr<ServerState> state = std::move(kept);
  if (!state || state->layout_.root() != server.root())
    return kept = std::make_shared<ServerState>(server, Reading::Cached);
  if (state.use_count() > 1) {
    const auto ledger = isReadable(server.ledger()) ? File::openToRead(server.ledger()) : std::nullopt;
    if (ledger && ledger->size() == state->end_ && state->stillEndsAsRead(*ledger)) return kept = state;
    state = std::make_shared<ServerState>(*state);
  }
  std::atomic_thread_fence(std::memory_order_acquire);  // After its last reader has let go.
  state->catchUp();
  return kept = state;
}

void ServerState::resumeFromCache() {
  if (!isReadable(cachePath()) || !isReadable(layout_.ledger())) return;
  const std::string text = readFile(cachePath()).value_or("");
  std::string_view rest = text;
  const auto sum = Hash::parse(takeUntil(rest, '\n'));
  const auto ledger = File::openToRead(layout_.ledger());
  if (!ledger || sum != sha256(rest)) return;
  end_ = parseInteger(takeUntil(rest, '\n')).value_or(0);
  lastLength_ = parseInteger(takeUntil(rest, '\n')).value_or(0);
  lastLeaf_ = Hash::parse(takeUntil(rest, '\n')).value_or(Hash());
  if (!stillEndsAsRead(*ledger)) return forget();
  for (const std::string_view number : split(rest, '\n')) {
    const std::int64_t offset = parseInteger(number).value_or(0);
    const std::string bytes = ledger->read(offset, kServersLineBytes);
    read(std::string_view(bytes).substr(0, bytes.find('\n')), offset);
  }
}

void ServerState::saveCache() const {
  std::set<std::int64_t> offsets(lasting_.begin(), lasting_.end());
  for (const auto& [name, offset] : lastCosigned_) offsets.insert(offset);
  std::string text =
      std::to_string(end_) + "\n" + std::to_string(lastLength_) + "\n" + lastLeaf_.text() + "\n";
  for (const std::int64_t offset : offsets) text += std::to_string(offset) + "\n";
  replaceFile(cachePath(), sha256(text).text() + "\n" + text, Durability::Unsynced);
}

void ServerState::forget() {
  facts_ = {};
  end_ = 0;
  lasting_.clear();
  lastCosigned_.clear();
}

bool ServerState::stillEndsAsRead(const File& ledger) const {
  return lastLength_ >= 0 && end_ > lastLength_ && end_ <= ledger.size() &&
         leafHash(ledger.read(end_ - lastLength_ - 1, static_cast<std::size_t>(lastLength_))) == lastLeaf_;
}

void ServerState::catchUp() {
  const auto ledger = isReadable(layout_.ledger()) ? File::openToRead(layout_.ledger()) : std::nullopt;
  if (!ledger || !stillEndsAsRead(*ledger)) forget();
  if (!ledger || ledger->size() == end_) return;
  const LineReader lines(*ledger);
  std::int64_t offset = end_;
  lines.forwards(
      [&](std::string_view line) {
        read(line, offset);
        offset += std::ssize(line) + 1;
        lastLength_ = std::ssize(line);
        if (offset == lines.end()) lastLeaf_ = leafHash(line);
        return true;
      },
      end_);
  end_ = lines.end();
}

ListedMachine& ServerState::listed(const Identifier& tenant, const Identifier& id) {
  return facts_.machines.try_emplace({tenant, id}, ListedMachine{tenant, id}).first->second;
}

void ServerState::read(std::string_view line, std::int64_t offset) {
  const auto claims = [line](std::string_view action) { return hasAction(line, action); };
  const auto record = std::ranges::any_of(kServersActions, claims) ? decodeRecord(line) : std::nullopt;
  if (!record || facts_.orders.add(*record)) return;
  if (const auto* erased = record->as<ErasureFinished>()) {
    facts_.erasedLogs.insert(erased->logId);
    return;
  }
  if (const auto* cosigned = record->as<MachineCosigned>()) return add(*cosigned, offset);
  lasting_.push_back(offset);
  addJoining(*record);
  if (const auto* act = record->as<ServerOperated>()) add(*act, record->at);
  if (const auto* machine = record->as<MachineDescribed>()) add(*machine);
  if (const auto* key = record->as<KeyDescribed>()) {
    facts_.keys.try_emplace(key->keyId, ListedKey{.addedAt = record->at}).first->second.description = *key;
    facts_.migrated = true;
  }
  if (const auto* flag = record->as<MachineFlagged>())
    listed(flag->tenantId, flag->machineId).flags.push_back({*flag, record->at});
  if (facts_.restores.empty() &&
      (record->as<RestoreNoticed>() != nullptr || record->as<RestoreAcknowledged>() != nullptr)) {
    for (auto& [name, machine] : facts_.machines) machine.cosignedSinceRestore = false;
  }
  if (const auto* noticed = record->as<RestoreNoticed>()) facts_.restores.push_back(*noticed);
  if (const auto* acknowledged = record->as<RestoreAcknowledged>()) {
    facts_.restores.clear();
    facts_.generation = acknowledged->generation;
  }
}

void ServerState::addJoining(const Record& record) {
  if (const auto* made = record.as<InvitationMade>()) {
    facts_.invitations[made->invitationId].made = *made;
    facts_.migrated = true;
  }
  if (const auto* ended = record.as<InvitationRevoked>())
    facts_.invitations[ended->invitationId].revoked = true;
  if (const auto* adopted = record.as<LinkKeyAdopted>()) facts_.linkKeys.push_back(adopted->linkKeyId);
  const auto keyNamed = [&](const Identifier& id) -> ListedKey& {
    return facts_.keys.try_emplace(id, ListedKey{.addedAt = record.at}).first->second;
  };
  if (const auto* used = record.as<InvitationUsed>()) {
    facts_.invitations[used->invitationId].keys.insert(used->keyId);
    keyNamed(used->keyId).invitation = used->invitationId;
  }
  if (const auto* handed = record.as<LinkKeyHanded>()) {
    ListedKey& key = keyNamed(handed->keyId);
    key.linkKey = handed->linkKeyId;
    key.linkKeyAt = record.at;
  }
}

bool ServerState::awaitsConfirmationOf(const Machine& one) const {
  const ListedMachine* known = machine(one.tenant, one.id);
  return known != nullptr && known->unconfirmed();
}

void ServerState::add(const MachineCosigned& cosigned, std::int64_t offset) {
  ListedMachine& machine = listed(cosigned.tenantId, cosigned.machineId);
  std::int64_t& last = lastCosigned_[{machine.tenant, machine.id}];
  // It falls only when an operator gives up what a folder has lost.
  if (const auto& before = machine.cosigned;
      before && machine.lastRetirement && cosigned.size <= before->size && cosigned.root != before->root) {
    machine.givenUp.push_back({before->size, *machine.lastRetirement});
    lasting_.insert(lasting_.end(), {last, offset});
  }
  std::vector<Count>& sizes = machine.cosignedSizes;
  sizes.erase(std::ranges::lower_bound(sizes, cosigned.size), sizes.end());
  sizes.push_back(cosigned.size);
  machine.cosigned = cosigned;
  machine.cosignedSinceRestore = true;
  last = offset;
}

void ServerState::add(const ServerOperated& act, Timestamp at) {
  if (act.act == ServerAct::TenantPaused) facts_.paused.insert(act.tenantId);
  if (act.act == ServerAct::TenantResumed) facts_.paused.erase(act.tenantId);
  if (!act.keyId) return;
  ListedKey& key = facts_.keys.try_emplace(*act.keyId, ListedKey{.addedAt = at}).first->second;
  if (act.act == ServerAct::KeyRevoked && !key.revokedByAct) key.revokedByAct = at;
  if (!act.machineId) return;
  ListedMachine& machine = listed(act.tenantId, *act.machineId);
  if (!machine.description) machine.keyId = *act.keyId;
  if (act.act != ServerAct::MachineRetired) return;
  if (!machine.retiredAt) machine.retiredAt = at;
  machine.lastRetirement = {act, at};
  if (!key.machineRetiredAt) key.machineRetiredAt = at;
}

void ServerState::add(const MachineDescribed& description) {
  ListedMachine& machine = listed(description.tenantId, description.machineId);
  machine.description = description;
  machine.keyId = description.keyId;
  if (!description.hosted) facts_.keys[description.keyId].machine = description.machineId;
  facts_.migrated = true;
}

const ListedKey* ServerState::key(const Identifier& id) const {
  const auto found = facts_.keys.find(id);
  return found == facts_.keys.end() ? nullptr : &found->second;
}

const ListedMachine* ServerState::machine(const Identifier& tenant, const Identifier& id) const {
  const auto found = facts_.machines.find({tenant, id});
  return found == facts_.machines.end() ? nullptr : &found->second;
}

std::optional<Machine> ServerState::described(const Identifier& tenant, const Identifier& id) const {
  const ListedMachine* found = machine(tenant, id);
  if (found == nullptr || !found->description) return std::nullopt;
  const MachineDescribed& said = *found->description;
  return Machine{Machine::layoutIn(layout_, tenant, id),
                 tenant,
                 id,
                 said.keyId,
                 said.subjectId,
                 said.ephemeral,
                 said.hosted,
                 found->retiredAt};
}

std::vector<Machine> ServerState::machinesWithFolders() const {
  std::vector<Machine> machines;
  const auto take = [&](const Identifier& tenant, const Identifier& id) {
    auto one = described(tenant, id);
    if (!one) one = Machine::load(layout_, tenant, id);
    if (!one) return;
    if (const ListedMachine* known = machine(tenant, id)) one->retiredAt = known->retiredAt;
    machines.push_back(std::move(*one));
  };
  for (const std::string& tenantName : listFolder(layout_.machines())) {
    const auto tenant = Identifier::parse(tenantName);
    if (!tenant) continue;
    for (const std::string& name : listFolder(layout_.machines() + "/" + tenantName)) {
      if (const auto id = Identifier::parse(name)) take(*tenant, *id);
    }
  }
  return machines;
}

}  // namespace tacet
