#pragma once

#include "ops/cli/command.h"

namespace tacet {

Command sessionsCommand();
Command showCommand();
Command whoCommand();
Command verifyCommand();

}  // namespace tacet
