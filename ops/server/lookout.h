#pragma once

#include <memory>

#include "ops/team/server_ledger.h"

namespace tacet {

/// Looks for findings and fleet flags on a thread of its own, and with a webhook raises alerts for them. It
/// looks when something has changed and every five minutes, and rests long after a look that took long.
class Lookout {
 public:
  /// Throws if the policy file is wrong. Both arguments must outlive it.
  Lookout(const Settings& settings, ServerLedger& ledger);
  ~Lookout();

  /// Never waits.
  void noteArrival();
  /// From the last look, naming nobody. What no look has found out yet is left out.
  std::string metrics() const;

 private:
  class Work;
  std::unique_ptr<Work> work_;
};

}  // namespace tacet
