#include "ops/custody/server_acts.h"

#include "ops/team/fleet.h"
#include "ops/team/ledger_files.h"
#include "ops/team/server_ledger.h"
#include "store/error.h"
#include "store/proof/notary.h"

namespace tacet {

void enact(const Store& server, const ServerLedger::Decision& decide) {
  Notary notary(server);
  notary.key();
  ServerLedger(server).amend(decide);
  notary.sign();
}

void enactAtOnce(const Store& server, const ServerLedger::Decision& decide) {
  ServerLedger(server).amend(decide);
  try {
    Notary(server).sign();
  } catch (const Error& error) {
    throw Error(std::string("that is done and is in the ledger, which could not be signed: ") + error.what(),
                error.failure());
  }
}

namespace {

/// An act that is repeated adds no record, but the first may have died before it wrote its files.
std::vector<Body> alreadyDone(const ServerState& state, std::span<const Body> records) {
  rewriteFiles(state, records);
  return {};
}

}  // namespace

std::string addIngestKey(const Store& server, IngestKey& key) {
  std::string secret = key.mint();
  addMintedKey(server, key);
  return secret;
}

void addMintedKey(const Store& server, const IngestKey& key) {
  Notary notary(server);
  notary.key();
  ServerLedger(server).amend([&](const ServerState& /*state*/) -> std::vector<Body> {
    return {key.description(), ServerOperated{.act = ServerAct::KeyAdded,
                                              .actorId = server.operatorId(),
                                              .keyId = key.id,
                                              .tenantId = key.tenant}};
  });
  IngestKeys(server.layout()).save(key);
  notary.sign();
}

void revokeIngestKey(const Store& server, IngestKey& key, const std::optional<Reason>& reason) {
  enactAtOnce(server, [&](const ServerState& state) -> std::vector<Body> {
    key = key.asLedgered(state);
    std::vector<Body> records{
        ServerOperated{ServerAct::KeyRevoked, server.operatorId(), key.id, std::nullopt, reason, key.tenant}};
    if (key.revokedAt) return alreadyDone(state, records);
    key.revokedAt = Timestamp::now();
    return records;
  });
}

bool retireMachine(const Store& server, Machine& machine, const std::optional<Reason>& reason) {
  bool givenUp = false;
  enact(server, [&](const ServerState& state) {
    const auto described = state.described(machine.tenant, machine.id);
    if (described) machine = *described;
    const bool gone = !pathExists(machine.layout.root());
    const bool behind = isBehindLedger(machine, state);
    givenUp = gone || behind;
    std::vector<Body> records;
    if (!described) records.emplace_back(descriptionOf(machine));
    records.emplace_back(ServerOperated{ServerAct::MachineRetired, server.operatorId(), machine.keyId,
                                        machine.id, reason, machine.tenant});
    if (described && machine.retiredAt && !givenUp && !isRetiredByUnknown(state, machine))
      return alreadyDone(state, records);
    if (behind) records.emplace_back(cosignedInFolder(machine));
    if (!machine.retiredAt) machine.retiredAt = Timestamp::now();
    return records;
  });
  return givenUp;
}

void steerTenant(const Store& server, const Identifier& tenant, ServerAct act,
                 const std::optional<Reason>& reason) {
  const auto decide = [&](const ServerState& /*state*/) -> std::vector<Body> {
    return {ServerOperated{.act = act, .actorId = server.operatorId(), .reason = reason, .tenantId = tenant}};
  };
  act == ServerAct::TenantPaused ? enactAtOnce(server, decide) : enact(server, decide);
}

std::vector<RestoreNoticed> acknowledgeRestore(const Store& server, const Reason& reason) {
  std::vector<RestoreNoticed> answered;
  enact(server, [&](const ServerState& state) -> std::vector<Body> {
    answered = state.facts().restores;
    // A restore may have undone earlier acknowledgements too.
    Count generation = state.facts().generation;
    for (const RestoreNoticed& noticed : answered) generation = std::max(generation, noticed.generation);
    return {RestoreAcknowledged{server.operatorId(), generation + 1, reason}};
  });
  return answered;
}

}  // namespace tacet
