#pragma once

// What a manifest states. `members` lists a statement's JSON for the reader and the writer alike, and empty
// optionals are left out. See docs/reference/bundle.md.

#include <optional>

#include "store/session_records.h"
#include "store/sha256.h"

namespace tacet {

struct ManifestPart {
  Hash outline;  ///< Of the part's header and entries, which fix its records.
  Count sessions = 0;
  std::optional<Identifier> machine;
  /// When the manifest's signer, as a witness, cosigned its checkpoint.
  std::optional<Timestamp> cosignedAt;
  // Of the ingest key that delivered it.
  std::optional<Identifier> tenantId;
  std::optional<Identifier> actorId;

  static void members(auto& s, auto& each) {
    each("outline", s.outline)("sessions", s.sessions)("machineId", s.machine)("cosignedAt", s.cosignedAt);
    each("tenantId", s.tenantId)("actorId", s.actorId);
  }
};

/// Evidence that the exporter knew it lacked, for one cause.
struct ManifestLack {
  Identifier cause;
  bool closed = false;  ///< An operator had decided to go on without it.
  Count doubts = 0;
  Count records = 0;  ///< As far as they could be counted.
  // Where those are known, and cannot be of someone outside the scope.
  std::optional<Identifier> sessionId;
  std::optional<Identifier> machineId;

  static void members(auto& s, auto& each) {
    each("cause", s.cause)("closed", s.closed)("doubts", s.doubts)("records", s.records);
    each("sessionId", s.sessionId)("machineId", s.machineId);
  }
};

/// How the sessions were chosen. Only with this does a manifest list its sessions, gaps and commits.
struct ManifestScope {
  bool named = false;  ///< One by one. It then states no erasures, holds or findings.
  std::optional<Timestamp> since;
  std::optional<Timestamp> until;
  std::optional<Identifier> tenantId;
  std::optional<Identifier> party;  ///< `person` or `team`, whose ids are the `ManifestPerson`s.
  std::optional<Hash> policy;       ///< Of the file under which the findings were found.
  Count unplacedErasures = 0;       ///< Not listed, though they may have been of sessions in the scope.

  static void members(auto& s, auto& each) {
    each("named", s.named)("since", s.since)("until", s.until)("tenantId", s.tenantId)("party", s.party);
    each("policy", s.policy)("unplacedErasures", s.unplacedErasures);
  }
};

struct ManifestPerson {
  Identifier actorId;

  static void members(auto& s, auto& each) { each("actorId", s.actorId); }
};

struct ManifestSession {
  Identifier sessionId;
  Identifier logId;
  Count records = 0;
  Count unsealed = 0;  ///< Those that followed, and stayed behind.

  static void members(auto& s, auto& each) {
    each("sessionId", s.sessionId)("logId", s.logId)("records", s.records)("unsealed", s.unsealed);
  }
};

struct ManifestGap {
  Identifier sessionId;
  Count seq = 0;
  Identifier reason;

  bool operator==(const ManifestGap&) const = default;
  static void members(auto& s, auto& each) {
    each("sessionId", s.sessionId)("seq", s.seq)("reason", s.reason);
  }
};

struct ManifestCommit {
  Identifier sessionId;
  Count seq = 0;
  Identifier commit;

  bool operator==(const ManifestCommit&) const = default;
  static void members(auto& s, auto& each) {
    each("sessionId", s.sessionId)("seq", s.seq)("commit", s.commit);
  }
};

/// A session in the scope that the file does not hold.
struct ManifestOmission {
  Identifier sessionId;
  std::optional<Identifier> machineId;
  Identifier cause;

  static void members(auto& s, auto& each) {
    each("sessionId", s.sessionId)("machineId", s.machineId)("cause", s.cause);
  }
};

// In those that follow, `machineId` is set for an act in a machine's own ledger. `actorId` and `reason` are
// withheld where they could be about someone outside the scope.

struct ManifestErasure {
  Identifier sessionId;
  std::optional<Identifier> machineId;
  Timestamp at;
  Identifier cause;
  std::optional<Identifier> actorId;
  std::optional<Reason> reason;

  static void members(auto& s, auto& each) {
    each("sessionId", s.sessionId)("machineId", s.machineId)("at", s.at)("cause", s.cause);
    each("actorId", s.actorId)("reason", s.reason);
  }
};

struct ManifestHold {
  Identifier holdId;
  std::optional<Identifier> machineId;
  Timestamp at;
  std::optional<Identifier> sessionId;
  std::optional<Identifier> subjectId;
  std::optional<Identifier> actorId;
  std::optional<Reason> reason;
  std::optional<Timestamp> releasedAt;  ///< If that was within the period.

  static void members(auto& s, auto& each) {
    each("holdId", s.holdId)("machineId", s.machineId)("at", s.at)("sessionId", s.sessionId);
    each("subjectId", s.subjectId)("actorId", s.actorId)("reason", s.reason)("releasedAt", s.releasedAt);
  }
};

/// With its review, if that covers all `count` times.
struct ManifestFinding {
  Identifier findingId;
  Identifier rule;
  Identifier subject;
  Identifier sessionId;
  std::optional<Identifier> machineId;  ///< The session's.
  Count seq = 0;
  Timestamp at;
  Count count = 0;
  std::optional<Timestamp> reviewedAt;
  std::optional<Identifier> reviewedBy;
  std::optional<Reason> note;

  static void members(auto& s, auto& each) {
    each("findingId", s.findingId)("rule", s.rule)("subject", s.subject)("sessionId", s.sessionId);
    each("machineId", s.machineId)("seq", s.seq)("at", s.at)("count", s.count);
    each("reviewedAt", s.reviewedAt)("reviewedBy", s.reviewedBy)("note", s.note);
  }
};

}  // namespace tacet
