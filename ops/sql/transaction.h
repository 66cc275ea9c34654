#pragma once

#include "ops/sql/sqlite.h"

namespace tacet {

/// Rolled back unless it is committed.
class Transaction {
 public:
  Transaction(const Database& database, const char* begin) : database_(database) { database.execute(begin); }
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() { database_.rollBack(); }

  void commit() const { database_.execute("COMMIT"); }

 private:
  const Database& database_;
};

}  // namespace tacet
