#pragma once

// Erasure is three steps, each durable before the next: a signed `SessionErased`, the destruction, and an
// `ErasureFinished`. So a crash leaves either the evidence or the order to destroy it.

#include <span>

#include "ops/custody/erase/plan.h"
#include "store/proof/notary.h"

namespace tacet {

/// Carries out every erasure that the ledger orders and does not show as finished. Returns how many.
Count finishErasures(const Store& store, Notary& notary);

/// The middle step alone, which needs no ledger and can be repeated: each log's key, trace, cache, file and
/// spool copies. A later log of the same session is left alone, and so is what belongs to it.
void destroyLogs(const Layout& layout, const Settings& settings, std::span<const ErasureFinished> logs);

/// Whether a server also orders each session's machine to erase it.
enum class ErasureReach : std::uint8_t { ThisStore, MachinesToo };

/// Plans again under the signer's lock, since a hold may have been placed while the question stood, and takes
/// nothing that was not shown. Returns the plan as it came out.
ErasurePlan executeErasure(const Store& store, ErasureCause cause, const std::optional<Reason>& reason,
                           const ErasurePlan& shown, const std::function<ErasurePlan()>& makePlan,
                           ErasureReach reach = ErasureReach::ThisStore);

/// Where an erasure leaves copies, for a person.
std::vector<std::string> beyondReach(const Settings& settings, ErasureReach reach);

}  // namespace tacet
