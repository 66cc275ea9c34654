#pragma once

// What a server's operator does to keys, tenants and machines. Each act is a record in the server's ledger,
// which takes effect by being there.

#include "ops/team/ingest_keys.h"
#include "ops/team/server_ledger.h"
#include "store/machine.h"
#include "store/store.h"

namespace tacet {

/// Nothing happens unless it can be signed.
void enact(const Store& server, const ServerLedger::Decision& decide);
/// Shutting someone out takes effect at once, even while the signer is busy or refuses.
void enactAtOnce(const Store& server, const ServerLedger::Decision& decide);

/// Fills in the key's id and hash, and returns its secret, which is kept nowhere.
std::string addIngestKey(const Store& server, IngestKey& key);
/// The same for a key of either kind that has been minted.
void addMintedKey(const Store& server, const IngestKey& key);

// These do nothing to what is revoked or retired already.
void revokeIngestKey(const Store& server, IngestKey& key, const std::optional<Reason>& reason);
/// Also revokes its key, unless that admits many stores. Returns whether that gave up evidence which its
/// folder has lost, as it does for a retired machine too.
bool retireMachine(const Store& server, Machine& machine, const std::optional<Reason>& reason);

/// `act` pauses or resumes.
void steerTenant(const Store& server, const Identifier& tenant, ServerAct act,
                 const std::optional<Reason>& reason);

/// Ends the flag of a restore, and keeps it from being raised for anything lost before now. Returns the
/// reports that it answers.
std::vector<RestoreNoticed> acknowledgeRestore(const Store& server, const Reason& reason);

}  // namespace tacet
