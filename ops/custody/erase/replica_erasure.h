#pragma once

// Erasure on a server. Its ledger names a log by an id that the machine chose, so the replica that is meant
// is marked first: another machine that claims the same id is left alone.

#include <span>

#include "config/settings.h"
#include "store/layout.h"
#include "store/ledger_records.h"

namespace tacet {

/// Does nothing until the server's ledger orders the log's erasure.
void markForErasure(const Layout& server, const Provenance& from, const Identifier& log);

/// Destroys the marked copies of these logs. From then on their records are acknowledged and dropped.
void eraseFromReplicas(const Settings& server, std::span<const ErasureFinished> logs);

/// For each target that may hold these logs, how a person deletes them there.
std::vector<std::string> downstreamDeletions(const Settings& settings, const std::vector<Identifier>& logs);

}  // namespace tacet
