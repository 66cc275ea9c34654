#pragma once

#include <span>

#include "ops/clients/registration.h"

namespace tacet {

/// Registration, disabled or unapproved hooks, and secrets in these clients' settings. One of them must be
/// registered.
void checkClients(std::span<const Registration* const> clients, Findings& findings);

}  // namespace tacet
