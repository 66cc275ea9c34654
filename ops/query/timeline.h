#pragma once

#include <vector>

#include "ops/cli/terminal.h"
#include "store/session.h"

namespace tacet {

/// A session as rows for a person, in the order of its log.
class Timeline {
 public:
  /// Takes each record in turn. Calls, changes and gaps come from the fold instead, in `print`.
  void add(const Record& record);
  void print(const Session& session);

 private:
  struct Row {
    Position position;
    std::vector<Cell> cells;
  };

  void addFolded(const Session& session);

  std::vector<Row> rows_;
};

}  // namespace tacet
