#pragma once

// Keeps `cache/index.sqlite` in step with the logs.

#include <functional>
#include <memory>
#include <set>
#include <unordered_map>

#include "ops/query/index/ledger_rows.h"
#include "ops/sql/sqlite.h"
#include "store/layout.h"

namespace tacet {

struct Scope;

/// Every machine is indexed, but only those of the scope under which it caught up can be read.
class IndexTables {
 public:
  /// In memory if the store is absent, read-only or another user's, and once the file has proved unusable.
  explicit IndexTables(Layout layout);

  /// Removes every trace of these sessions from the store's index, if it has one.
  static void forget(const Layout& layout, const std::set<Identifier>& sessions);

  void catchUp();
  /// Runs `query` on one state of the index. It is run again if the index had to be repaired.
  void read(const std::function<void()>& query);

  const Layout& layout() const { return layout_; }
  const Database& database() const { return database_; }
  /// By `logs.id`. Null for a log that another process has indexed since `catchUp`.
  const SessionFile* file(std::int64_t log) const;
  const std::vector<LedgerSource>& ledgers() const { return ledgers_; }
  std::size_t fileCount() const { return files_.size(); }
  // A log's number as a reader is told it, and back. Within a scope it does not count other machines' logs.
  std::int64_t placeOf(std::int64_t log) const;
  std::int64_t logAt(std::int64_t place) const;
  /// The value of `logs.path`, which stays the same when the store is moved.
  std::string keyOf(const std::string& path) const { return path.substr(layout_.root().size()); }

 private:
  struct Changes {
    std::vector<const SessionFile*> stale;  ///< New, or changed.
    std::vector<std::int64_t> gone;
  };

  void withRepair(const std::function<void()>& work);
  void listStore();
  /// Lists `files_` afresh, and enters the unchanged ones in `fileByLog_`.
  Changes compareWithLogs();
  void foldChangedLogs();
  void narrowToScope();

  Layout layout_;
  Database database_;
  std::optional<std::int64_t> generation_;  ///< Tells apart the builds of an index, which number logs anew.
  std::vector<LedgerSource> ledgers_;
  std::vector<SessionFile> files_;
  std::unordered_map<std::int64_t, const SessionFile*> fileByLog_;
  std::shared_ptr<const Scope> scope_;
  std::vector<std::int64_t> logsInScope_;  ///< Rising.
  bool narrowed_ = false;                  ///< The database may have views.
};

}  // namespace tacet
