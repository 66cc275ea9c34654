#pragma once

#include "ops/custody/cosigning.h"
#include "ops/custody/settle.h"

namespace tacet {

struct FlushReport : SettleReport {
  Count delivered = 0;  ///< Records.
  CosignOutcome cosigning{Cosigning::Waiting};
  std::optional<std::string> serverLoss;  ///< What the server was found to have lost, for a person.
  Count erasedOnOrder = 0;                ///< Sessions.
};

/// Seals, sends all that each target lacks, even what tacet's server has acknowledged and lost, and has the
/// checkpoint cosigned. Whatever is left undone is a problem.
FlushReport flushStore(const Store& store, std::chrono::seconds timeout);

}  // namespace tacet
