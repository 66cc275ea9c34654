#pragma once

#include <map>
#include <set>

#include "ops/query/ledger_clock.h"
#include "store/layout.h"
#include "store/timestamp.h"

namespace tacet {

/// When each session was last erased. Nothing that it did up to then may be taken in again.
/// Each question first reads what the ledger has gained, so an erasure during a long import counts too.
/// If the erasure bears a wrong time, the ledger's next right one stands for it. If the session bore later
/// times than its erasure, so does its transcript, and those count.
class ErasureTimes {
 public:
  explicit ErasureTimes(const Layout& layout) : ledger_(layout.ledger()) {}

  const std::map<Identifier, Timestamp>& all();
  /// Zero if it never was.
  Timestamp timeOf(const Identifier& session);

 private:
  void note(std::string_view line);

  std::string ledger_;
  LedgerClock clock_;
  Timestamp latest_;  ///< Of any record, right or wrong.
  std::set<Identifier> undated_;
  std::int64_t offset_ = 0;
  std::map<Identifier, Timestamp> times_;
};

}  // namespace tacet
