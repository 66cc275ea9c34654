#pragma once

// What the ledger holds besides `LogOpened` and `Gap`. The rules of store/session_records.h apply.

#include "store/session_records.h"

namespace tacet {

/// From here on, the absence of this log is a problem. A crash can repeat the record.
struct SessionListed {
  static constexpr std::string_view kAction = "ledger.session.opened";
  Identifier logId;
  Identifier sessionId;

  static void members(auto& r, auto& each) { each("logId", r.logId)("sessionId", r.sessionId); }
};

}  // namespace tacet
