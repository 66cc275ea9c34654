#pragma once

// A verdict in words and in JSON, whatever was checked.

#include "store/proof/verdict.h"

namespace tacet {

/// The headline and the problems. `whole` is what a problem of no session is put down to.
void printOutcome(const Verdict& verdict, std::string_view whole);

/// Who signed, and whatever else bears on how far the verdict goes.
void printRemarks(const Verdict& verdict);

}  // namespace tacet
