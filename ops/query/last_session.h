#pragma once

#include <optional>
#include <vector>

#include "store/layout.h"

namespace tacet {

class Index;

/// The session that was active last. Where a clock was wrong, it goes by the ledger's order or, on a server,
/// by arrival. There, `among` may be one machine's. Throws if there is none.
SessionFile lastSession(Index& index, const std::optional<std::vector<SessionFile>>& among);

}  // namespace tacet
