#pragma once

#include "ops/custody/settle.h"
#include "store/jobs.h"

namespace tacet {

/// Serves the send job: each target's live batches, and then a cosignature if a witness is set up.
void serveSending(const Settings& settings, std::optional<File> lock, SettleReport& report);

/// The same as a hook starts it. It then waits for what hooks hand it, without the job's lock, until none has
/// for two minutes, a target fails, or its inbox, its settings or its program change.
void sendInBackground(const Settings& settings, std::optional<File> lock, SettleReport& report);

/// Does what the background sender would for the records appended through `store`, and waits for it, since a
/// scheduler may kill whatever a command leaves running. Returns what a person should be told.
std::vector<std::string> sendAppended(const Store& store);

}  // namespace tacet
