#pragma once

// What only a server's ledger holds. The rules of store/session_records.h apply.

#include "store/session_records.h"
#include "store/timestamp.h"

namespace tacet {

enum class ServerAct : std::uint8_t {
  KeyAdded,
  KeyRevoked,
  TenantPaused,
  TenantResumed,
  MachineAdmitted,
  MachineRetired
};
constexpr auto namesOf(ServerAct /*tag*/) {
  return nameList("key_added", "key_revoked", "tenant_paused", "tenant_resumed", "machine_admitted",
                  "machine_retired");
}

/// The server's operator decided who may write, or one of those keys brought a new machine.
struct ServerOperated {
  static constexpr std::string_view kAction = "ledger.server.operated";
  ServerAct act{};
  Identifier actorId;
  std::optional<Identifier> keyId;
  std::optional<Identifier> machineId;
  std::optional<Reason> reason;
  Identifier tenantId;

  static void members(auto& r, auto& each) {
    each("act", r.act)("actorId", r.actorId)("keyId", r.keyId)("machineId", r.machineId)("reason", r.reason);
    each("tenantId", r.tenantId);
  }
};

/// What a key may do. Its file only repeats this.
struct KeyDescribed {
  static constexpr std::string_view kAction = "ledger.key.described";
  bool ephemeral = false;
  Identifier keyId;
  std::optional<Count> quota;
  std::optional<Identifier> subjectId;  ///< The person whose sessions it delivers, or reads.
  Identifier tenantId;
  // Only a read key has these.
  std::optional<bool> read;
  std::optional<Timestamp> expiresAt;
  std::optional<Digest> team;
  std::vector<Identifier> otherSpellings;  ///< Of `subjectId`, under the server's other link keys.

  static void members(auto& r, auto& each) {
    each("ephemeral", r.ephemeral)("expiresAt", r.expiresAt)("keyId", r.keyId);
    each("otherSpellings", r.otherSpellings)("quota", r.quota)("read", r.read)("subjectId", r.subjectId);
    each("team", r.team)("tenantId", r.tenantId);
  }
};

/// Whose a machine is, and which key writes to it from here on. Its `machine.json` only repeats this.
struct MachineDescribed {
  static constexpr std::string_view kAction = "ledger.machine.described";
  bool ephemeral = false;
  bool hosted = false;
  Identifier keyId;
  Identifier machineId;
  std::optional<Identifier> subjectId;
  Identifier tenantId;

  static void members(auto& r, auto& each) {
    each("ephemeral", r.ephemeral)("hosted", r.hosted)("keyId", r.keyId)("machineId", r.machineId);
    each("subjectId", r.subjectId)("tenantId", r.tenantId);
  }
};

/// The server has vouched for the first `size` records of the machine's ledger, and so must hold them.
struct MachineCosigned {
  static constexpr std::string_view kAction = "ledger.machine.cosigned";
  Identifier machineId;
  Hash root;
  Count size = 0;
  Identifier tenantId;

  static void members(auto& r, auto& each) {
    each("machineId", r.machineId)("root", r.root)("size", r.size)("tenantId", r.tenantId);
  }
};

/// The first time that a machine sent this `kind` of thing, which an honest, continuous store cannot.
struct MachineFlagged {
  static constexpr std::string_view kAction = "ledger.machine.flagged";
  Identifier kind;
  Identifier logId;
  Identifier machineId;
  Count recordSeq = 0;
  Identifier tenantId;

  static void members(auto& r, auto& each) {
    each("kind", r.kind)("logId", r.logId)("machineId", r.machineId)("recordSeq", r.recordSeq);
    each("tenantId", r.tenantId);
  }
};

/// The operator wants this log erased on its machine too.
struct ErasureOrdered {
  static constexpr std::string_view kAction = "ledger.erasure.ordered";
  Identifier actorId;
  Identifier logId;
  Identifier machineId;
  std::optional<Reason> reason;
  Identifier sessionId;
  Identifier tenantId;

  static void members(auto& r, auto& each) {
    each("actorId", r.actorId)("logId", r.logId)("machineId", r.machineId)("reason", r.reason);
    each("sessionId", r.sessionId)("tenantId", r.tenantId);
  }
};

/// A machine showed a head that this server signed and that its ledger lacks: the server was put back.
struct RestoreNoticed {
  static constexpr std::string_view kAction = "ledger.restore.noticed";
  Count generation = 0;  ///< That of the last `RestoreAcknowledged` before the head, or 0.
  Hash head;             ///< The leaf hash of the record `length`.
  Count length = 0;
  Timestamp signedAt;

  static void members(auto& r, auto& each) {
    each("generation", r.generation)("head", r.head)("length", r.length)("signedAt", r.signedAt);
  }
};

/// An operator has dealt with what a restore undid. That answers every head of a lower `generation`.
struct RestoreAcknowledged {
  static constexpr std::string_view kAction = "ledger.restore.acknowledged";
  Identifier actorId;
  Count generation = 0;
  Reason reason;

  static void members(auto& r, auto& each) {
    each("actorId", r.actorId)("generation", r.generation)("reason", r.reason);
  }
};

}  // namespace tacet
