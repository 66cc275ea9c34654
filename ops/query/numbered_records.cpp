#include "ops/query/numbered_records.h"

#include <algorithm>

#include "ops/text/errors.h"
#include "store/log.h"
#include "store/session.h"

namespace tacet {

NumberedRecords::NumberedRecords(const SessionFile& session, Count seq) : seq_(seq) {
  if (const auto file = File::openToRead(session.path)) {
    const LineReader log(*file);
    SessionFold fold(session.id);
    forEachRecord(log, [&fold](const Record& record, std::string_view /*line*/) { fold.add(record); });
    callSeq_ = fold.callSeqOf(seq);
    const auto keep = [&](const Record& record, std::string_view line) {
      if (record.seq == seq || (callSeq_ && fold.callSeqOf(record.seq) == callSeq_))
        lines_.push_back({record.seq, std::string(line)});
    };
    forEachRecord(log, keep, callSeq_.value_or(seq));
  }
  if (lines_.empty()) {
    throw usageError("session " + session.id.text() + " has no record " + std::to_string(seq) +
                     "; `tacet show` lists them");
  }
}

std::vector<NumberedRecords::Line> NumberedRecords::holding(PrivateField field) const {
  std::vector<Line> found;
  for (const Line& line : lines_) {
    if (std::ranges::count(privateFieldsOf(line.text), field) == 0) continue;
    if (line.seq == seq_ && seq_ != callSeq_) return {line};
    found.push_back(line);
  }
  return found;
}

}  // namespace tacet
