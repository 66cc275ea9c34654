#pragma once

#include "config/settings.h"

namespace tacet {

/// `TACET_` and the key in capitals.
std::string variableFor(std::string_view key);

/// Checks each target's settings as a whole, and makes it active or adds the problem.
void decideDelivery(Settings& settings);

}  // namespace tacet
