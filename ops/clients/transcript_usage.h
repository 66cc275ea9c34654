#pragma once

// Usage straight from transcripts, with no store.

#include "ops/clients/discovery.h"
#include "ops/query/usage.h"

namespace tacet {

/// Reads the sessions on all cores. A project is named by its folder.
UsageCaveats tallyTranscripts(const Discovery& found, const Period& period, UsageTally& tally);

}  // namespace tacet
