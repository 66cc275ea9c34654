#pragma once

// What a server's ledger holds of how machines join. The rules of store/session_records.h apply.

#include "store/session_records.h"
#include "store/timestamp.h"

namespace tacet {

/// Whoever shows its secret before `expiresAt` is given an ingest key, `uses` times at most.
struct InvitationMade {
  static constexpr std::string_view kAction = "ledger.invitation.made";
  Identifier actorId;
  Timestamp expiresAt;
  Identifier invitationId;
  Identifier linkKeyId;                 ///< Under which an email address becomes a person's id.
  std::optional<Identifier> subjectId;  ///< Without it, each machine says whose it is.
  Identifier tenantId;
  Count uses = 0;

  static void members(auto& r, auto& each) {
    each("actorId", r.actorId)("expiresAt", r.expiresAt)("invitationId", r.invitationId);
    each("linkKeyId", r.linkKeyId)("subjectId", r.subjectId)("tenantId", r.tenantId)("uses", r.uses);
  }
};

struct InvitationUsed {
  static constexpr std::string_view kAction = "ledger.invitation.used";
  Identifier invitationId;
  Identifier keyId;

  static void members(auto& r, auto& each) { each("invitationId", r.invitationId)("keyId", r.keyId); }
};

struct InvitationRevoked {
  static constexpr std::string_view kAction = "ledger.invitation.revoked";
  Identifier actorId;
  Identifier invitationId;
  std::optional<Reason> reason;

  static void members(auto& r, auto& each) {
    each("actorId", r.actorId)("invitationId", r.invitationId)("reason", r.reason);
  }
};

/// The team's machines record under this link key from here on.
struct LinkKeyAdopted {
  static constexpr std::string_view kAction = "ledger.linkkey.adopted";
  Identifier actorId;
  Identifier linkKeyId;
  std::optional<Reason> reason;

  static void members(auto& r, auto& each) {
    each("actorId", r.actorId)("linkKeyId", r.linkKeyId)("reason", r.reason);
  }
};

/// The holder of an ingest key was given the team's link key, and those before it.
struct LinkKeyHanded {
  static constexpr std::string_view kAction = "ledger.linkkey.handed";
  Identifier keyId;
  Identifier linkKeyId;

  static void members(auto& r, auto& each) { each("keyId", r.keyId)("linkKeyId", r.linkKeyId); }
};

}  // namespace tacet
