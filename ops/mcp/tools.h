#pragma once

// No tool writes evidence, reads a transcript or, without `--server`, uses the network. Paths and branches
// stay digests, since what a tool returns is sent to a model.

#include "ops/mcp/tool.h"
#include "ops/query/index/index.h"
#include "ops/query/missing_evidence.h"
#include "ops/query/remote/lookups.h"
#include "store/proof/verdict.h"

namespace tacet {

inline constexpr Count kLeastPageBytes = 4 << 10;
inline constexpr Count kMostPageBytes = 256 << 20;

std::vector<McpTool> ownTools();
/// The names, arguments and members of Veritio's MCP server.
std::vector<McpTool> veritioTools();

/// A server's side of a call through `tacet mcp --server`.
void lookUpTool(LookupCall& call);

/// The one that the argument `sessionId` names.
SessionFile sessionNamed(const McpCall& call);
/// The member `missing`, for that session. It comes before any list.
void writeMissing(JsonWriter& out, Page& page, const McpCall& call, const SessionFile& session);
/// `sessions` is newest first. Those that begin after the first page are left out of the later ones.
void writeSessionPage(JsonWriter& out, Page& page, const std::vector<ListedSession>& sessions,
                      const std::function<void(JsonWriter&, const ListedSession&)>& writeMembers);
/// On the whole store, under the arguments `key` and `witness` where they are given.
Verdict verdictOnStore(const McpCall& call);

}  // namespace tacet
