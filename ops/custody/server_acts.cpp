#include "ops/custody/server_acts.h"

#include "ops/team/replica.h"
#include "store/proof/notary.h"

namespace tacet {
namespace {

void enterInLedger(const Store& server, ServerOperated act) {
  act.actorId = server.actor();
  Notary(server).record(act);
}

}  // namespace

std::string addIngestKey(const Store& server, IngestKey& key) {
  std::string secret = key.mint();
  enterInLedger(server, {.act = ServerAct::KeyAdded, .keyId = key.id, .tenantId = key.tenant});
  IngestKeys(server.layout()).save(key);
  return secret;
}

void revokeIngestKey(const Store& server, IngestKey& key, const std::optional<Reason>& reason) {
  if (key.revokedAt) return;
  // Shutting a key out comes first: it must work even if the ledger cannot be signed.
  key.revokedAt = Timestamp::now();
  IngestKeys(server.layout()).save(key);
  enterInLedger(server,
                {.act = ServerAct::KeyRevoked, .keyId = key.id, .reason = reason, .tenantId = key.tenant});
}

void retireMachine(const Store& server, Machine& machine, const std::optional<Reason>& reason) {
  const IngestKeys keys(server.layout());
  if (machine.retiredAt) return;
  enterInLedger(server, {.act = ServerAct::MachineRetired,
                         .keyId = machine.keyId,
                         .machineId = machine.id,
                         .reason = reason,
                         .tenantId = machine.tenant});
  if (auto key = keys.key(machine.keyId); key && !key->ephemeral && !key->revokedAt) {
    key->revokedAt = Timestamp::now();
    keys.save(*key);
  }
  const ReplicaWriter lock(machine);
  machine.retiredAt = Timestamp::now();
  machine.save();
}

void steerTenant(const Store& server, const Identifier& tenant, ServerAct act,
                 const std::optional<Reason>& reason) {
  const IngestKeys keys(server.layout());
  act == ServerAct::TenantPaused ? keys.pause(tenant) : keys.resume(tenant);
  enterInLedger(server, {.act = act, .reason = reason, .tenantId = tenant});
}

}  // namespace tacet
