#pragma once

#include "ops/query/finding.h"

namespace tacet {

/// Registration, disabled or unapproved hooks, and secrets in the clients' settings.
void checkClients(Findings& findings);

}  // namespace tacet
