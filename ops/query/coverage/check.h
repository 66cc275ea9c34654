#pragma once

// Whether some commits may pass: every file has a known answer, the evidence behind it verifies, and no
// session involved has an open finding. Whatever could not be looked at is a failure too.

#include "ops/query/coverage/coverage.h"

namespace tacet {

enum class CheckCause : std::uint8_t {
  NoCommits,
  NarrowScope,
  ShallowClone,
  UnknownRepository,
  UnknownFile,
  EvidenceMissing,
  NotVerified,
  NotWitnessed,
  OpenFinding,
};
constexpr auto namesOf(CheckCause /*tag*/) {
  return nameList("no_commits", "narrow_scope", "shallow_clone", "unknown_repository", "unknown_file",
                  "evidence_missing", "not_verified", "not_witnessed", "open_finding");
}

struct CheckFailure {
  CheckCause cause{};
  std::string message;  ///< It may hold users' text.
  std::string remedy;   ///< It never does. Commands are in backticks.
  std::optional<std::string> path;
  std::optional<Identifier> session;
  std::optional<Identifier> finding;
};

struct CoverageCheck {
  std::vector<CheckedSession> sessions;
  MissingEvidence missing;  ///< From the files' answers and from those sessions.
  std::vector<CheckFailure> failures;

  bool ok() const { return failures.empty(); }
  /// The member `check`.
  void writeMember(JsonWriter& out) const;
};

/// `sessions` is what `checkSessions` says of `coverage.involved`.
CoverageCheck checkOf(const Coverage& coverage, std::vector<CheckedSession> sessions);

}  // namespace tacet
