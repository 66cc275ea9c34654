#pragma once

// The schema's types as data. What they return refers to the `RequestContext`, and must not outlive it.

#include <algorithm>

#include "ops/graphql/hook_list.h"
#include "ops/query/index/index.h"
#include "store/session_records.h"

namespace tacet::graphql {

/// What it costs to make an object with many fields.
inline constexpr Count kObjectCost = 5;

Data describeQuery(RequestContext& context);

/// Null for null.
Data describeSession(RequestContext& context, const ListedSession* session);
Data describeProject(RequestContext& context, const std::set<Digest>& repositories);
/// Those in which a session started, each by one of its names. The one that was active last comes first.
std::vector<Digest> knownRepositories(RequestContext& context);

Data describeHook(RequestContext& context, const ListedEvent& hook);
/// The fields `hooks`, `hooksPaged` and `errors`.
Data hooksField(RequestContext& context, const HookChoice& among);
Data describeConnection(RequestContext& context, const Data& arguments);
Data describeErrors(RequestContext& context, HookChoice among, const EventPage& page);

Data describeStats(RequestContext& context, const Data& given);
Data describeToolUsage(const Stats& stats);
Data describeTokens(const std::optional<UsageCounts>& counts);

/// The field `transcript`, of a subagent or with no `agentId` of the main thread.
Data transcriptField(RequestContext& context, const SessionFile& file, const std::string& agentId = {});
Data describeInput(const std::string& tool, const std::string& json);

Data describeFindings(RequestContext& context, const Data& arguments);
Data describeInventory(RequestContext& context, const Data& arguments);

Data describeSearch(RequestContext& context, const Data& arguments);

/// A map's entries as `{name, count}`, largest first.
Data describeCounts(const auto& counts, std::string_view name) {
  std::vector<std::pair<Data, Count>> ranked(counts.begin(), counts.end());
  std::ranges::stable_sort(ranked, std::greater(), &std::pair<Data, Count>::second);
  return listOf(ranked, [name](const auto& each) {
    return object({{name, each.first}, {"count", each.second}});
  });
}

}  // namespace tacet::graphql
