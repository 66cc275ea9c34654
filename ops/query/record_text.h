#pragma once

#include <string>

#include "store/session_records.h"

namespace tacet {

/// What was not observed, for a person.
std::string describeGap(const Gap& gap);

}  // namespace tacet
