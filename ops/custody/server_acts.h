#pragma once

// What a server's operator does to keys, tenants and machines. Each act goes into the server's ledger.

#include "ops/team/ingest_keys.h"
#include "store/machine.h"
#include "store/store.h"

namespace tacet {

/// Fills in the key's id and hash, and returns its secret, which is kept nowhere.
std::string addIngestKey(const Store& server, IngestKey& key);

// These do nothing to what is revoked or retired already.
void revokeIngestKey(const Store& server, IngestKey& key, const std::optional<Reason>& reason);
/// Also revokes its key, unless that admits many stores.
void retireMachine(const Store& server, Machine& machine, const std::optional<Reason>& reason);

/// `act` pauses or resumes.
void steerTenant(const Store& server, const Identifier& tenant, ServerAct act,
                 const std::optional<Reason>& reason);

}  // namespace tacet
