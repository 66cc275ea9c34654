#pragma once

// Each is defined in commands/, in the file of its name or of its nearest kin.

#include "ops/cli/command.h"

namespace tacet {

Command installCommand();
Command uninstallCommand();
Command doctorCommand();
Command sessionsCommand();
Command showCommand();
Command eventsCommand();
Command whoCommand();
Command coverageCommand();
Command statsCommand();
Command uiCommand();
Command reportCommand();
Command usageCommand();
Command auditCommand();
Command importCommand();
Command transcriptCommand();
Command verifyCommand();
Command checkpointCommand();
Command keyCommand();
Command exportCommand();
Command proveCommand();
Command eraseCommand();
Command pruneCommand();
Command holdCommand();
Command settleCommand();
Command spoolCommand();
Command flushCommand();
Command serveCommand();
Command fleetCommand();
Command mcpCommand();
Command queryCommand();
Command schemaCommand();
/// The subcommands of `serve` that say who may write.
std::vector<Command> serveKeyCommands();
/// Adds `completions` and `manual`, which describe the table as it is when they run. It must outlive them.
void addManualCommands(std::vector<Command>& table);

}  // namespace tacet
