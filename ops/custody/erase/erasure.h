#pragma once

// Erasure is three steps, each durable before the next: a signed `SessionErased`, the destruction, and an
// `ErasureFinished`. So a crash leaves either the evidence or the order to destroy it.

#include <span>

#include "store/proof/notary.h"

namespace tacet {

/// Carries out every erasure that the ledger orders and does not show as finished. Returns how many.
Count finishErasures(const Store& store, Notary& notary);

/// The middle step alone, which needs no ledger and can be repeated: each log's key, trace, cache, file and
/// spool copies. A later log of the same session is left alone, and so is what belongs to it.
void destroyLogs(const Layout& layout, const Settings& settings, std::span<const ErasureFinished> logs);

}  // namespace tacet
