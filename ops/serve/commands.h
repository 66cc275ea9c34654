#pragma once

#include "ops/cli/command.h"
#include "store/server_records.h"

namespace tacet {

Command serveCommand();
Command fleetCommand();

/// The subcommands of `serve` that say who may write.
std::vector<Command> accessCommands();

/// Writes the act into the server's ledger, under a checkpoint.
void ledgerAct(const Invocation& call, ServerOperated act);

}  // namespace tacet
