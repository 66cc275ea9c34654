#pragma once

// Whether the evidence is complete, judged by the transcripts on this machine.

#include <optional>
#include <string>
#include <vector>

#include "store/store.h"

namespace tacet {

enum class AuditStatus : std::uint8_t {
  Complete,  ///< Hooks recorded all that the transcript holds.
  Repaired,  ///< Some or all of it had to be taken from the transcript.
  Erased,
  Unverifiable,  ///< There is evidence, and no transcript that can be read.
  NeverRecorded,
};
constexpr auto namesOf(AuditStatus /*tag*/) {
  return nameList("complete", "repaired", "erased", "unverifiable", "never recorded");
}

struct AuditedSession {
  Identifier id;
  std::optional<Runtime> runtime;
  AuditStatus status{};
  Timestamp lastSeenAt;
  Count recovered = 0;  ///< Calls and prompts that no hook saw.
  Count badLines = 0;   ///< Of its transcript. They were not compared.
};

struct AuditReport {
  std::vector<AuditedSession> sessions;  ///< Oldest first.
  std::vector<std::string> warnings;
  std::vector<std::string> problems;
  AuditCompleted heartbeat;  ///< As it went into the ledger.

  bool ok() const { return heartbeat.neverRecorded == 0 && problems.empty(); }

  Count count(AuditStatus status) const;
};

/// Judges the sessions that were active from `since` on. It reads their transcripts whole, and repairs the
/// logs that exist. It opens none. Then it writes the heartbeat, and seals.
AuditReport auditSessions(const Store& store, std::optional<Timestamp> since);

}  // namespace tacet
