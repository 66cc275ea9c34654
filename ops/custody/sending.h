#pragma once

#include <chrono>

#include "ops/custody/settle.h"
#include "store/jobs.h"

namespace tacet {

/// Serves the send job: each target's live batches, and then a cosignature if a witness is set up. With
/// `linger` it is the background sender, which waits for more.
void serveSending(const Settings& settings, std::optional<File> lock, std::chrono::milliseconds linger,
                  SettleReport& report);

/// Does what the background sender would for the records appended through `store`, and waits for it, since a
/// scheduler may kill whatever a command leaves running. Returns what a person should be told.
std::vector<std::string> sendAppended(const Store& store);

}  // namespace tacet
