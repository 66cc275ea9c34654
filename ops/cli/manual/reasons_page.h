#pragma once

#include <string>
#include <string_view>

#include "store/risk.h"

namespace tacet {

/// A phrase that completes "The call ...".
std::string_view meaningOf(CallReason reason);

/// docs/reference/reasons.md, made from the rules' tables.
std::string reasonsPage();

}  // namespace tacet
