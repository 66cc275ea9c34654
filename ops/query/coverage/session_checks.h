#pragma once

// For the sessions behind some commits: does their evidence verify, and have they an open finding?

#include "ops/query/index/index.h"
#include "ops/query/policy_findings.h"
#include "store/proof/verdict.h"

namespace tacet {

class LookupCall;

struct InvolvedSession {
  Identifier id;
  std::optional<Identifier> machine;  ///< Without it, every session of that id.
  Count lastSeq = 1;                  ///< Of the records that the answer rests on.

  static void members(auto& r, auto& each) { each("id", r.id)("machine", r.machine)("lastSeq", r.lastSeq); }
};

struct OpenFinding {
  Identifier id;
  PolicyRule rule{};
  Identifier subject;
  Count count = 0;

  static void members(auto& r, auto& each) {
    each("id", r.id)("rule", r.rule)("subject", r.subject)("count", r.count);
  }
};

struct CheckedSession {
  ListedSession listed;
  std::set<Fault> faults;  ///< On a server, `NotWitnessed` unless its records are cosigned up to `lastSeq`.
  std::vector<OpenFinding> findings;
  MissingEvidence missing;  ///< What could hide a finding.

  static void members(auto& r, auto& each) {
    each("listed", r.listed)("faults", r.faults)("findings", r.findings)("doubts", r.missing.doubts);
  }
};

/// An item for each of their logs that is held. It reads those logs, and each one of their machines, whole.
std::vector<CheckedSession> checkSessions(const Settings& settings, Index& index,
                                          const std::vector<InvolvedSession>& sessions);

/// A server's side of that.
void lookUpCheckedSessions(LookupCall& call);

}  // namespace tacet
