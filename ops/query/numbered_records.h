#pragma once

// What a SEQ stands for: one record, or all the records of a call.

#include <string>
#include <vector>

#include "store/layout.h"
#include "store/proof/opening.h"

namespace tacet {

class NumberedRecords {
 public:
  struct Line {
    Count seq = 0;
    std::string text;
  };

  /// Throws a usage error if the session has no such record.
  NumberedRecords(const SessionFile& session, Count seq);

  /// If the record is a call's request, outcome or notification.
  std::optional<Count> callSeq() const { return callSeq_; }
  /// Those with this field, in the log's order. The number of a call's later record stands for that record
  /// alone if it has the field, since another hook may have changed the input after the request.
  std::vector<Line> holding(PrivateField field) const;

 private:
  Count seq_;
  std::optional<Count> callSeq_;
  std::vector<Line> lines_;
};

}  // namespace tacet
