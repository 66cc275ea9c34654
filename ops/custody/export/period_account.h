#pragma once

// What a manifest states on its signer's word: the scope, and what the ledgers and the policy say of it.

#include "ops/query/filter.h"
#include "store/proof/manifest.h"

namespace tacet {

/// Fills in the scope, people, erasures, holds and findings. It withholds what a report so narrowed would.
/// The manifest must have its parts and sessions.
void stateScope(Manifest& manifest, const Settings& settings, const Filter& filter);

}  // namespace tacet
