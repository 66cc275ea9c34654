#pragma once

// Writes the index's rows of logs.

#include <functional>
#include <map>
#include <span>

#include "ops/query/index/log_rows.h"
#include "ops/sql/transaction.h"
#include "store/layout.h"

namespace tacet {

/// One transaction. A log is read inside it, so an erasure that follows sees every row made from that log.
class IndexWriter {
 public:
  /// With the log's `logs.id`, or nothing if it has gone.
  using Updated = std::function<void(const SessionFile& file, std::optional<std::int64_t> log)>;

  explicit IndexWriter(const Database& database, FoldKeeping keeping = {});

  /// Brings the rows of these logs up to date, in order. One that has not changed costs a `stat`. It stops
  /// once it has read as much as one transaction should, and returns how many it has done.
  std::size_t update(const Layout& layout, std::span<const SessionFile* const> files, const Updated& updated);
  void remove(std::int64_t log);
  /// A machine's folder that is put back may bring logs that the server's operator has erased.
  void dropErasedReplicas(const Layout& server);
  void commit() const;

 private:
  struct Batch;

  /// Enters the log's stamp, and adds it to the batch.
  void plan(const SessionFile& file, const std::string& key, Batch& batch);
  void write(const Batch& batch);
  /// Returns the statements that make them again.
  std::string dropLargeIndexes();
  Statement& statement(const std::string& query);
  void clear(std::int64_t log);
  void unsettle(std::int64_t log);

  const Database& database_;
  FoldKeeping keeping_;
  Transaction transaction_;
  std::map<std::string, Statement> prepared_;
  bool removed_ = false;
};

}  // namespace tacet
