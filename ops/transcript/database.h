#pragma once

#include <functional>
#include <string>

#include "ops/sql/sqlite.h"
#include "ops/transcript/node.h"

namespace tacet {

/// Another program's SQLite database, read while that program may be writing it. Failures throw `Error`.
class ForeignDatabase {
 public:
  static bool isOne(const std::string& path);
  explicit ForeignDatabase(const std::string& path);

  /// Gives each row as a JSON object, so that a column that this version lacks is an absent member.
  /// `parameter` is bound to `?` if the query has one.
  void forEachRow(const char* query, const std::string& parameter,
                  const std::function<void(Node)>& visit) const;

 private:
  Database database_;
};

}  // namespace tacet
