#pragma once

#include <optional>
#include <vector>

#include "store/layout.h"

namespace tacet {

/// The session that was active last. Where a clock was wrong, it goes by the ledger's order or, on a server,
/// by arrival. There, `among` may be one machine's. Throws if there is none.
SessionFile lastSession(const Layout& layout, const std::optional<std::vector<SessionFile>>& among);

}  // namespace tacet
