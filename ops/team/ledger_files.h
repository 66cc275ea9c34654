#pragma once

// A server's files of keys, pauses and machines repeat what its ledger says. This holds them against it, and
// writes them from it.

#include <span>

#include "store/proof/note.h"
#include "store/server_state.h"

namespace tacet {

/// Held while the ledger and these files change together. It comes after the signer's lock and a machine's,
/// and before the ledger's.
File lockLedgerFiles(const Layout& server);

/// A file that differs from the ledger. Without a machine, it is a key's or a pause's.
struct AlteredFile {
  Identifier tenant;
  std::optional<Identifier> machine;
  std::optional<Identifier> key;
};

/// Catches `state` up if it has to look twice, since an act may be under way.
std::vector<AlteredFile> alteredFiles(ServerState& state);

/// Writes every file that differs. The caller holds the lock.
void rewriteFiles(const ServerState& state);
/// Writes those that these records are about. The caller holds the lock.
void rewriteFiles(const ServerState& state, std::span<const Body> records);

/// The records for what only the files say: all that release 0.1.0 left in them, and at any time a
/// revocation, a pause or a retirement, so that losing the ledger's end lets nobody in again.
std::vector<Body> migrationRecords(const ServerState& state);

/// For the lasting kinds of incident that are in the machine's folder and not yet in the ledger.
std::vector<Body> flagRecords(const Machine& machine, const ServerState& state);

MachineDescribed descriptionOf(const Machine& machine);

/// The checkpoint in the machine's folder. Nothing if it is missing or damaged.
std::optional<Checkpoint> heldCheckpoint(const Machine& machine);
/// What the ledger should say once that checkpoint is there.
MachineCosigned cosignedInFolder(const Machine& machine);
/// Whether the machine's folder has lost a checkpoint that the ledger lists.
bool isBehindLedger(const Machine& machine, const ServerState& state);

}  // namespace tacet
