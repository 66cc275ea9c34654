#pragma once

#include <map>

#include "store/layout.h"
#include "store/timestamp.h"

namespace tacet {

/// When each session was last erased. Nothing that it did up to then may be taken in again.
/// Each question first reads what the ledger has gained, so an erasure during a long import counts too.
class ErasureTimes {
 public:
  explicit ErasureTimes(const Layout& layout) : ledger_(layout.ledger()) {}

  const std::map<Identifier, Timestamp>& all();
  /// Zero if it never was.
  Timestamp timeOf(const Identifier& session);

 private:
  std::string ledger_;
  std::int64_t offset_ = 0;
  std::map<Identifier, Timestamp> times_;
};

}  // namespace tacet
