#pragma once

// The routes by which a machine joins, and keeps up with the team's link key.

#include "ops/http/server.h"
#include "ops/team/ingest_keys.h"
#include "ops/team/invitation.h"
#include "ops/team/server_ledger.h"

namespace tacet {

/// Those that a machine asks before it has a key.
bool isJoiningRoute(const WebRequest& request);
std::optional<WebReply> screenJoining(const WebRequest& request);
WebReply answerJoining(ServerLedger& ledger, const WebRequest& request);

/// The team's link keys, but for those whose ids the body lists. Only for a key that came by an invitation.
WebReply handLinkKeys(ServerLedger& ledger, const IngestKey& key, const WebRequest& request);

}  // namespace tacet
