#pragma once

// Verdicts as every front gives them.

#include "config/settings.h"
#include "store/json_writer.h"
#include "store/layout.h"
#include "store/proof/verdict.h"

namespace tacet {

/// As `tacet verify` without options gives it.
Verdict verdictOn(const Settings& settings);

/// For one session and the ledger that seals it. On a server, the level is its machine's, and the
/// server's own ledger must hold too.
Verdict verdictOn(const Settings& settings, const SessionFile& file);

/// For someone who named a witness: a verdict that no cosignature backs then fails.
void requireWitness(Verdict& verdict);
/// Whether all that is wrong is that machines have yet to deliver some records.
bool onlyAwaitsDelivery(const Verdict& verdict);

/// The members, without the braces.
void writeVerdict(JsonWriter& out, const Verdict& verdict);

}  // namespace tacet
