#pragma once

// What the ledger holds besides `LogOpened` and `Gap`. The rules of store/session_records.h apply.

#include <variant>

#include "store/joining_records.h"
#include "store/proof_records.h"
#include "store/server_records.h"
#include "store/session_records.h"
#include "store/spool_records.h"

namespace tacet {

/// From here on, the absence of this log is a problem. A crash can repeat the record.
struct SessionListed {
  static constexpr std::string_view kAction = "ledger.session.opened";
  Identifier logId;
  Identifier sessionId;

  static void members(auto& r, auto& each) { each("logId", r.logId)("sessionId", r.sessionId); }
};

/// `Order` is that of the team's server.
enum class ErasureCause : std::uint8_t { Request, Retention, Order };
constexpr auto namesOf(ErasureCause /*tag*/) {
  return nameList("request", "retention", "order");
}

/// Written before anything is destroyed. From here on the log must be gone, and nothing that the session did
/// before this record's time may be taken in again.
struct SessionErased {
  static constexpr std::string_view kAction = "ledger.session.erased";
  Identifier actorId;
  ErasureCause cause{};
  Identifier logId;
  std::optional<Reason> reason;
  Identifier sessionId;
  /// When the session ran, so that questions about other times are not put in doubt. Release 0.1.0 left them
  /// out, and so does the erasure of a log that was not whole.
  std::optional<Timestamp> activeFrom;
  std::optional<Timestamp> activeUntil;

  static void members(auto& r, auto& each) {
    each("activeFrom", r.activeFrom)("activeUntil", r.activeUntil)("actorId", r.actorId)("cause", r.cause);
    each("logId", r.logId)("reason", r.reason)("sessionId", r.sessionId);
  }
};

/// Everything that the `SessionErased` for this log calls for has been destroyed.
struct ErasureFinished {
  static constexpr std::string_view kAction = "ledger.erasure.finished";
  Identifier logId;
  Identifier sessionId;

  static void members(auto& r, auto& each) { each("logId", r.logId)("sessionId", r.sessionId); }
};

/// Until it is released, nothing that it covers may be erased: one session, one person's sessions, or with
/// neither given the whole store.
struct HoldPlaced {
  static constexpr std::string_view kAction = "ledger.hold.placed";
  Identifier actorId;
  Identifier holdId;
  Reason reason;
  std::optional<Identifier> sessionId;
  std::optional<Identifier> subjectId;
  std::optional<Identifier>
      serverId;  ///< Set if the hold is a server's, and so only that server's to release.

  static void members(auto& r, auto& each) {
    each("actorId", r.actorId)("holdId", r.holdId)("reason", r.reason)("serverId", r.serverId);
    each("sessionId", r.sessionId)("subjectId", r.subjectId);
  }
};

struct HoldReleased {
  static constexpr std::string_view kAction = "ledger.hold.released";
  Identifier actorId;
  Identifier holdId;
  Reason reason;
  std::optional<Identifier> serverId;  ///< Set if that server ordered it.

  static void members(auto& r, auto& each) {
    each("actorId", r.actorId)("holdId", r.holdId)("reason", r.reason)("serverId", r.serverId);
  }
};

/// The team's server ordered this log's erasure, and a hold keeps it for now.
struct ErasureDeferred {
  static constexpr std::string_view kAction = "ledger.erasure.deferred";
  Identifier holdId;
  Identifier logId;
  Identifier sessionId;

  static void members(auto& r, auto& each) {
    each("holdId", r.holdId)("logId", r.logId)("sessionId", r.sessionId);
  }
};

/// An operator has dealt with evidence that is missing. Answers still name it, and no longer fail for it.
struct DoubtClosed {
  static constexpr std::string_view kAction = "ledger.doubt.closed";
  Identifier actorId;
  Identifier doubtId;  ///< It stands for what was missing then, so a further loss is another doubt.
  std::optional<Identifier> machineId;
  Reason reason;
  std::optional<Identifier> sessionId;

  static void members(auto& r, auto& each) {
    each("actorId", r.actorId)("doubtId", r.doubtId)("machineId", r.machineId)("reason", r.reason);
    each("sessionId", r.sessionId);
  }
};

/// `tacet install` or `tacet uninstall` changed a client's settings.
struct HooksChanged {
  static constexpr std::string_view kAction = "ledger.hooks.changed";
  Identifier actorId;
  bool registered = false;
  Runtime runtime{};

  static void members(auto& r, auto& each) {
    each("actorId", r.actorId)("registered", r.registered)("runtime", r.runtime);
  }
};

/// Someone looked at what broke the policy in a session. What that session does later is not covered.
struct FindingReviewed {
  static constexpr std::string_view kAction = "ledger.finding.reviewed";
  Identifier actorId;
  Count count = 0;  ///< The finding's, at the time.
  Identifier findingId;
  std::optional<Identifier> machineId;
  Reason note;
  std::optional<Hash> policy;  ///< The SHA-256 of the policy file. Nothing if the default was in force.
  Identifier rule;
  Identifier sessionId;
  Identifier subject;

  static void members(auto& r, auto& each) {
    each("actorId", r.actorId)("count", r.count)("findingId", r.findingId)("machineId", r.machineId);
    each("note", r.note)("policy", r.policy)("rule", r.rule)("sessionId", r.sessionId)("subject", r.subject);
  }
};

enum class AlertKind : std::uint8_t { Finding, Flag, FlagCleared, Overflow };
constexpr auto namesOf(AlertKind /*tag*/) {
  return nameList("finding", "flag", "flag_cleared", "overflow");
}

/// A server noticed something that its webhook is told of.
struct AlertRaised {
  static constexpr std::string_view kAction = "ledger.alert.raised";
  std::optional<Identifier> actorId;  ///< Whose session or machine it is.
  std::optional<Count> count;
  std::optional<Identifier> findingId;
  AlertKind kind{};
  std::optional<Identifier> machineId;
  std::optional<Identifier> rule;
  std::optional<Identifier> sessionId;
  std::optional<Identifier> subject;  ///< A finding's, or the flag.
  std::optional<Identifier> tenantId;

  static void members(auto& r, auto& each) {
    each("actorId", r.actorId)("count", r.count)("findingId", r.findingId)("kind", r.kind);
    each("machineId", r.machineId)("rule", r.rule)("sessionId", r.sessionId)("subject", r.subject);
    each("tenantId", r.tenantId);
  }
};

template <class... Others>
using WithLedgerRecords =
    std::variant<Others..., SessionListed, SessionErased, HooksChanged, SpoolOperated, SessionSealed,
                 SealRefused, SignerAdopted, SignerRotated, ErasureFinished, HoldPlaced, HoldReleased,
                 ServerOperated, DoubtClosed, KeyDescribed, MachineDescribed, MachineCosigned, MachineFlagged,
                 RestoreNoticed, RestoreAcknowledged, FindingReviewed, AlertRaised, InvitationMade,
                 InvitationUsed, InvitationRevoked, LinkKeyAdopted, LinkKeyHanded, ErasureOrdered,
                 ErasureDeferred>;

}  // namespace tacet
