#pragma once

// A machine holds its server to what it acknowledged, and witnesses it: see ops/team/holdings.h and
// ops/team/server_head.h.

#include "ops/team/holdings.h"
#include "spool/send/target_connection.h"
#include "store/proof/verdict.h"

namespace tacet {

struct ServerComparison {
  /// Set if the server gave no answer, and so nothing can be said of it.
  std::optional<Answer> failure;
  LogRanges lacking;  ///< Acknowledged, and neither held there nor erased on either side.
  bool lacksCosignature = false;
  bool damaged = false;  ///< Its copy of some log has a broken link.
  bool restored = false;
  bool unconfirmed = false;
  bool cosignedMore = false;  ///< Than this store's ledger has, so it is the store that was put back.
  std::string head;           ///< Empty unless it is one to keep.

  bool lostSomething() const { return !lacking.empty() || lacksCosignature; }
  /// For a person: "12 records that it acknowledged".
  std::string describeLoss() const;
};

enum class Comparing : std::uint8_t { Heads, Everything };

/// Shows the server the head that was kept, and changes nothing on this machine. Nothing if there is no
/// server to ask: none is set up, it is not tacet's or is of release 0.1.0, or it has acknowledged nothing
/// yet.
std::optional<ServerComparison> compareWithServer(
    const Settings& settings, TargetConnection& connection, Comparing extent,
    std::chrono::milliseconds limit = std::chrono::milliseconds::max());

/// Whether the server has ever given one, which release 0.1.0 does not.
bool hasHeadOfServer(const Layout& layout);

/// For a verdict. Throws if the server does not answer.
std::vector<Problem> problemsOfServer(const Settings& settings);

/// Keeps the new head, and has what the server lost count as undelivered. That sends nothing. The loss stays
/// noted at `serverLossPath` until a flush has made it good. The caller holds the send job's lock.
void takeInComparison(const Layout& layout, const Queue& queue, const ServerComparison& found);

}  // namespace tacet
