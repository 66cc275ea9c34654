#pragma once

// What broke a team's policy. The policy is applied when the question is asked, so it also covers the past.

#include "hook/policy.h"
#include "ops/query/index/uses.h"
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
  CallEndings endings{};         ///< Of those times that were calls. A refused one counts as an attempt.
  std::optional<Count> reviewedCount;  ///< How many times the latest review covered.
  Count reviewSeq = 0;                 ///< That review's place in the ledger.
};

struct PolicyFindings {
  std::vector<PolicyFinding> findings;  ///< Oldest first.
  MissingEvidence missing;

  /// How many have no review.
  Count open() const;
};

/// A finding is of its whole session, and a period chooses those that it overlaps. The filter's `reason`,
/// `mode`, `model` and `mcpServer` choose subjects. Only the store's own reviews count, and not a machine's.
PolicyFindings findingsUnder(const Policy& policy, Index& index, const Filter& filter,
                             const std::vector<LinkKey>& keys);

/// `2 succeeded, 1 refused`, or nothing if it is not about calls.
std::string endingsOf(const PolicyFinding& finding);
/// Writes members, into an object that the caller has opened.
void writeFinding(JsonWriter& out, const PolicyFinding& finding);

}  // namespace tacet
