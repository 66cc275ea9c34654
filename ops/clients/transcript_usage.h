#pragma once

// Usage straight from transcripts, with no store.

#include "ops/clients/discovery.h"
#include "ops/query/usage.h"

namespace tacet {

struct DirectReading {
  Count badLines = 0;
  Count withoutUsage = 0;             ///< Sessions with prompts and no token counts.
  std::vector<std::string> warnings;  ///< The rest of that file was read.
  std::vector<std::string> problems;  ///< That file was not.
};

/// Reads the sessions on all cores. A project is named by its folder.
DirectReading tallyTranscripts(const Discovery& found, Timestamp since, UsageTally& tally);

}  // namespace tacet
