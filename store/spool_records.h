#pragma once

// What the ledger says about delivery. The rules of store/session_records.h apply.

#include "store/session_records.h"

namespace tacet {

enum class SpoolAct : std::uint8_t { Pause, Resume, Requeue, Discard, Resend };
constexpr auto namesOf(SpoolAct /*tag*/) {
  return nameList("pause", "resume", "requeue", "discard", "resend");
}

/// An operator decided what a target is sent.
struct SpoolOperated {
  static constexpr std::string_view kAction = "ledger.spool.operated";
  SpoolAct act{};
  Identifier actorId;
  std::optional<Identifier> entryId;
  std::optional<Reason> reason;
  Identifier target;

  static void members(auto& r, auto& each) {
    each("act", r.act)("actorId", r.actorId)("entryId", r.entryId)("reason", r.reason)("target", r.target);
  }
};

}  // namespace tacet
