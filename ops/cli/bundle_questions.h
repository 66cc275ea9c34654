#pragma once

// `--bundle`: a question runs as it always does, on a temporary store that holds the verified records.

#include "ops/cli/command.h"

namespace tacet {

/// Gives it `--bundle`, `--key` and `--witness`, if a bundle can answer it.
void allowBundle(Command& command);

}  // namespace tacet
