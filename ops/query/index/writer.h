#pragma once

// Writes the index's rows of logs.

#include <functional>
#include <map>
#include <span>

#include "ops/sql/transaction.h"
#include "store/layout.h"

namespace tacet {

/// One transaction. A log is read inside it, so an erasure that follows sees every row made from that log.
class IndexWriter {
 public:
  /// With the log's `logs.id`, or nothing if it has gone.
  using Updated = std::function<void(const SessionFile& file, std::optional<std::int64_t> log)>;

  explicit IndexWriter(const Database& database);

  /// Brings the rows of these logs up to date, in order. One that has not changed costs a `stat`.
  void update(const Layout& layout, std::span<const SessionFile* const> files, const Updated& updated);
  void remove(std::int64_t log);
  /// A machine's folder that is put back may bring logs that the server's operator has erased.
  void dropErasedReplicas(const Layout& server);
  void commit() const;

 private:
  std::optional<std::int64_t> update(const SessionFile& file, const std::string& key);
  Statement& statement(const std::string& query);
  void clear(std::int64_t log);
  void insert(std::int64_t log, const SessionFile& file);

  const Database& database_;
  Transaction transaction_;
  std::map<std::string, Statement> prepared_;
  bool removed_ = false;
};

}  // namespace tacet
