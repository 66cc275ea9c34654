#pragma once

// Usage straight from transcripts, with no store.

#include "ops/transcript/sources.h"
#include "ops/usage/tally.h"

namespace tacet {

struct DirectReading {
  Count badLines = 0;
  std::vector<std::string> warnings;  ///< The rest of that file was read.
  std::vector<std::string> problems;  ///< That file was not.
};

/// Reads the sessions on all cores. A project is named by its folder.
DirectReading tallyTranscripts(const Discovery& found, UsageTally& tally);

}  // namespace tacet
