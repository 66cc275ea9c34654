#pragma once

// What the ledger holds besides `LogOpened` and `Gap`. The rules of store/session_records.h apply.

#include <variant>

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

enum class ErasureCause : std::uint8_t { Request, Retention };
constexpr auto namesOf(ErasureCause /*tag*/) {
  return nameList("request", "retention");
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

  static void members(auto& r, auto& each) {
    each("actorId", r.actorId)("cause", r.cause)("logId", r.logId)("reason", r.reason);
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

template <class... Others>
using WithLedgerRecords = std::variant<Others..., SessionListed, SessionErased, HooksChanged, SpoolOperated>;

}  // namespace tacet
