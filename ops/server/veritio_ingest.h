#pragma once

// Veritio's hook sends bare events. The server digests them again, as `tacet import` does, into a store that
// it keeps and seals for that key.

#include "config/settings.h"
#include "ops/http/server.h"
#include "ops/team/replica.h"

namespace tacet {

/// The caller holds the machine's lock. Nothing is stored if it returns a refusal, or sets `stored.refusal`
/// to a conflict for the caller to report.
std::optional<WebReply> hostEvents(const Settings& server, const Machine& machine, std::string body,
                                   ReplicaWriter::Stored& stored);

}  // namespace tacet
