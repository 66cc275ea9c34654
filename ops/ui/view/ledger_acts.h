#pragma once

// What the ledgers say that no session does, in words.

#include "ops/query/ledger_history.h"
#include "ops/ui/view/html.h"

namespace tacet {

enum class LedgerTopic : std::uint8_t { Capture, Erasures, Deliveries, Signing, Reviews };

struct LedgerAct {
  LedgerTopic topic{};
  Html what;
  std::optional<Identifier> actor;
  std::optional<Reason> reason;
  Timestamp at;
  std::optional<Identifier> machine;  ///< On a server, if it is from a machine's ledger.
  std::optional<Identifier> tenant;   ///< That machine's.
};

/// Oldest first: all of them, or those on one topic.
std::vector<LedgerAct> actsIn(const LedgerHistory& history, std::optional<LedgerTopic> topic = {});

}  // namespace tacet
