#pragma once

// What broke a team's policy. The policy is applied when the question is asked, so it also covers the past.

#include "hook/policy.h"
#include "ops/query/missing_evidence.h"

namespace tacet {

/// The policy's key.
enum class PolicyRule : std::uint8_t {
  AllowedMcpServers,
  AllowedModels,
  AllowedClients,
  ForbiddenModes,
  Review
};
constexpr auto namesOf(PolicyRule /*tag*/) {
  return nameList("allowed_mcp_servers", "allowed_models", "allowed_clients", "forbidden_modes", "review");
}

/// One for each rule, subject and session.
struct PolicyFinding {
  Identifier id;  ///< The same for as long as the log lasts, under any policy.
  PolicyRule rule{};
  Identifier subject;
  SessionFile session;
  Identifier actorId;
  Count seq = 0;  ///< Where it first happened: a call's SEQ, or else a record's.
  Timestamp at;
  Count count = 0;
  std::optional<Record> review;  ///< The latest `FindingReviewed`, if that covers all `count` times.
};

struct PolicyFindings {
  std::vector<PolicyFinding> findings;  ///< Oldest first.
  MissingEvidence missing;
};

PolicyFindings findingsUnder(const Policy& policy, Index& index, const Filter& filter,
                             const std::vector<LinkKey>& keys);

}  // namespace tacet
