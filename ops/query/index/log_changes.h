#pragma once

// Finds the logs that the index's rows do not match. In a large store it goes by each store's journal, and
// keeps that honest: it also looks at the logs that were active last and at a thousand others in turn, and
// looks at all of them if one has changed that no journal names.

#include <map>
#include <unordered_map>

#include "ops/query/index/ledger_rows.h"
#include "store/log_journal.h"

namespace tacet {

enum class Look : std::uint8_t {
  AtEveryLog,
  /// At about the same cost in a store of any size. See `Index::consistently` and `Index::recheck`.
  AtChanges,
};

struct LogChanges {
  std::vector<SessionFile> stale;  ///< New or changed, by path.
  std::vector<std::int64_t> gone;
  std::unordered_map<std::int64_t, SessionFile> current;  ///< By `logs.id`, others that were looked at.
  bool ofEveryLog = false;
  /// By store, those that have moved. Nothing for a store that is no longer followed.
  std::map<std::string, std::optional<JournalPlace>> places;

  bool any() const { return !stale.empty() || !gone.empty(); }
  /// In the transaction that brings the last of the logs up to date.
  void savePlaces(const Database& database) const;
};

/// Inside a transaction that had read before `stores` were listed, or a log that another process indexed
/// meanwhile would seem gone. Without a `look`, it looks at every log and writes nothing to the store.
LogChanges findLogChanges(const Database& database, const Layout& layout,
                          const std::vector<LedgerSource>& stores, std::optional<Look> look);

/// Whether its store's journal says that the log has changed since the index's rows were made.
bool changeIsJournaled(const Database& database, const LedgerSource& store, const std::string& path);

}  // namespace tacet
