#pragma once

#include <string>

#include "store/log.h"

namespace tacet {

/// Brings `<folder>/<run id>.jsonl` up to date with the log, whose lock orders the trace too. The trace is
/// not synced: whatever a crash took from it is derived again here.
void updateTrace(const LogWriter& log, const Identifier& session, const std::string& folder,
                 const std::string& specName);

}  // namespace tacet
