#pragma once

#include "ops/cli/command.h"

namespace tacet {

Command installCommand();
Command uninstallCommand();
Command doctorCommand();
Command sessionsCommand();
Command showCommand();
Command whoCommand();
Command statsCommand();
Command settleCommand();
Command flushCommand();

}  // namespace tacet
