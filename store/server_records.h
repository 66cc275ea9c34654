#pragma once

// What only a server's ledger holds. The rules of store/session_records.h apply.

#include "store/session_records.h"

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

}  // namespace tacet
