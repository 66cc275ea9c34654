#pragma once

#include "store/layout.h"
#include "store/proof/verdict.h"

namespace tacet {

/// Checks every log, and holds the sessions against every seal and the ledger against its checkpoint. It uses
/// every core, takes no lock and needs no key, and writes that go on meanwhile raise no alarm.
Verdict verifyStore(const Layout& layout, const Trust& trust = {});

}  // namespace tacet
