#pragma once

// Each is defined in commands/, in the file of its name or of its nearest kin.

#include "ops/cli/command.h"

namespace tacet {

Command installCommand();
Command uninstallCommand();
Command joinCommand();
Command leaveCommand();
Command doctorCommand();
Command sessionsCommand();
Command showCommand();
Command eventsCommand();
Command explainCommand();
Command findingsCommand();
Command inventoryCommand();
Command whoCommand();
Command blameCommand();
Command coverageCommand();
Command statsCommand();
Command uiCommand();
Command reportCommand();
Command usageCommand();
Command missingCommand();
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
Command completionsCommand();
Command manualCommand();
/// The subcommands of `serve` that say who may write.
std::vector<Command> serveKeyCommands();
std::vector<Command> serveInviteCommands();
std::vector<Command> serveBackupCommands();
Command serveRosterCommand();

/// Every command, group by group.
const std::vector<Command>& commandTable();
/// Whole command lines for a command such as `tacet spool`, and for those under it.
std::vector<std::string_view> examplesOf(const std::string& path);

}  // namespace tacet
