#pragma once

// `tacet spool`, and what its subcommands share.

#include "ops/cli/command.h"
#include "spool/queue.h"
#include "store/json_writer.h"
#include "store/spool_records.h"

namespace tacet {

Command spoolCommand();

Command spoolStatusCommand();
std::vector<Command> spoolSteeringCommands();
std::vector<Command> spoolReplayCommands();

/// The options, then `--target` and `--json`.
std::vector<Option> spoolOptions(std::vector<Option> options = {});

enum class TargetScope : std::uint8_t {
  SetUp,
  /// Also those that have a queue, since the hooks may have settings that this shell lacks.
  Queued,
};

/// The one that `--target` names; else all within reach; else the ingest target.
std::vector<const TargetSettings*> chosenTargets(const Invocation& call, TargetScope reach);

/// What a command did for one target, in both forms.
struct TargetReport {
  JsonWriter members;
  std::vector<std::string> lines;
};

/// Runs `act` for each chosen target and prints the reports. Returns the highest status. In JSON the first
/// target's members are at the top, and the rest are in `otherTargets`.
int forEachTarget(const Invocation& call, TargetScope reach,
                  const std::function<int(const TargetSettings&, const Queue&, TargetReport&)>& act);

/// Does the act and ledgers it. The caller queues that record, without starting the sender.
void ledgerAct(const Invocation& call, const TargetSettings& target, SpoolOperated record,
               const std::function<void()>& act);

}  // namespace tacet
