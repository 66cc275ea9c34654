#pragma once

#include "ops/cli/command.h"

namespace tacet {

Command installCommand();
Command uninstallCommand();
Command doctorCommand();
Command settleCommand();
Command flushCommand();

}  // namespace tacet
