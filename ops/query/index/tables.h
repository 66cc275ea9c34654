#pragma once

// Keeps `cache/index.sqlite` in step with the logs.

#include <functional>
#include <memory>
#include <set>
#include <unordered_map>

#include "ops/query/index/log_changes.h"
#include "ops/sql/sqlite.h"
#include "store/layout.h"

namespace tacet {

struct Scope;

/// Every machine is indexed, but only those of the scope under which it caught up can be read.
class IndexTables {
 public:
  /// In memory if the store is absent, read-only or another user's, and once the file has proved unusable.
  IndexTables(Layout layout, Look look);

  /// Removes every trace of these sessions from the store's index, if it has one.
  static void forget(const Layout& layout, const std::set<Identifier>& sessions);

  void catchUp();
  /// Catches up from every log.
  void lookAtEveryLog();
  bool sawEveryLog() const { return sawEveryLog_; }
  /// How often that has found a change.
  Count corrections() const { return corrections_; }
  /// Runs `query` on one state of the index. It is run again if the index had to be repaired or corrected.
  void read(const std::function<void()>& query);

  const Layout& layout() const { return layout_; }
  const Database& database() const { return database_; }
  /// By `logs.id`, inside `read`. It looks at the log, if catching up did not. Null for one that is outside
  /// the scope, or that another process has indexed since every log was looked at.
  const SessionFile* file(std::int64_t log);
  const std::vector<LedgerSource>& ledgers() const { return ledgers_; }
  bool isScoped() const { return scope_ != nullptr; }
  // Inside `read`, a log's number as a reader is told it, and back. Within a scope it does not count other
  // machines' logs.
  std::int64_t placeOf(std::int64_t log);
  std::int64_t logAt(std::int64_t place);
  /// The value of `logs.path`, which stays the same when the store is moved.
  std::string keyOf(const std::string& path) const { return path.substr(layout_.root().size()); }

 private:
  void withRepair(const std::function<void()>& work);
  void listLedgers();
  /// Returns whether any log had changed.
  bool foldChangedLogs(Look look);
  void write(const LogChanges& changes);
  void narrowToScope();
  const std::vector<std::int64_t>& logsInScope();
  /// Null if it is outside the scope.
  const LedgerSource* storeOf(std::string_view key) const;

  Layout layout_;
  Look look_;
  Database database_;
  std::optional<Statement> logById_;        ///< Only while `read` runs.
  std::optional<std::int64_t> generation_;  ///< Tells apart the builds of an index, which number logs anew.
  std::vector<LedgerSource> ledgers_;       ///< By `store`.
  std::unordered_map<std::int64_t, SessionFile> files_;  ///< By `logs.id`, those that have been looked at.
  bool sawEveryLog_ = false;
  bool contradicted_ = false;  ///< A log has changed, and no journal says so.
  Count corrections_ = 0;
  std::shared_ptr<const Scope> scope_;
  std::optional<std::vector<std::int64_t>> logsInScope_;  ///< Rising.
  bool narrowed_ = false;                                 ///< The database may have views.
};

}  // namespace tacet
