#pragma once

#include "ops/query/missing_evidence.h"
#include "store/store.h"

namespace tacet {

/// Ledgers and signs the operator's decision on the open doubts with these ids, or without ids on all of
/// them. Returns those that it closed. Throws, with nothing closed, for an id that is not among them.
std::vector<Identifier> closeDoubts(const Store& store, const MissingEvidence& missing,
                                    const std::vector<std::string>& ids, const Reason& reason);

}  // namespace tacet
