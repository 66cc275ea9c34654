#pragma once

// A machine's side of ops/team/orders.h. The hook never comes here.

#include "spool/send/target_connection.h"
#include "store/store.h"

namespace tacet {

struct OrdersTaken {
  /// Why the server's holds are not known, if they are not.
  std::optional<Answer> failure;
  bool recorded = false;  ///< The ledger has grown, by records that are not queued yet.
  Count erased = 0;       ///< Sessions.
};

enum class Taking : std::uint8_t { Holds, Everything };

/// Asks the server, places and lifts its holds, and then erases what it orders and no hold keeps. It does
/// nothing unless the ingest server is tacet's and its witness key is set, and asks nothing while delivery is
/// paused. It takes the signer's lock only if there is something to do. Throws if that cannot be done.
OrdersTaken takeOrders(const Settings& settings, const std::function<const Store&()>& store, Taking taking,
                       std::chrono::milliseconds limit = std::chrono::milliseconds::max());

}  // namespace tacet
