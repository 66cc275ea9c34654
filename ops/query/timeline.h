#pragma once

#include <vector>

#include "ops/cli/terminal.h"
#include "ops/query/local_names.h"
#include "store/session.h"

namespace tacet {

/// What a record says, in a few words. Empty for a call, a file change, a gap and bookkeeping.
std::string describeRecord(const Record& record);
Tone toneOf(CallStatus status);
Cell riskCell(std::optional<Risk> risk);

/// A session as rows for a person, in the order of its log.
class Timeline {
 public:
  /// Takes each record in turn. Calls, changes and gaps come from the fold instead, in `print`.
  void add(const Record& record);
  void print(const Session& session, LocalNames& names);

 private:
  struct Row {
    Position position;
    std::vector<Cell> cells;
  };

  void addFolded(const Session& session, LocalNames& names);

  std::vector<Row> rows_;
};

}  // namespace tacet
