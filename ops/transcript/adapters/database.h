#pragma once

#include <functional>
#include <memory>
#include <string>

#include "ops/transcript/node.h"

struct sqlite3;

namespace tacet {

/// Another program's SQLite database, read while that program may be writing it. Failures throw `Error`.
class ForeignDatabase {
 public:
  static bool isOne(const std::string& path);
  explicit ForeignDatabase(std::string path);

  /// Gives each row as a JSON object, so that a column that this version lacks is an absent member.
  /// `parameter` is bound to `?` if the query has one.
  void forEachRow(const char* query, const std::string& parameter,
                  const std::function<void(Node)>& visit) const;

 private:
  [[noreturn]] void fail() const;

  std::string path_;
  std::shared_ptr<sqlite3> handle_;
};

}  // namespace tacet
