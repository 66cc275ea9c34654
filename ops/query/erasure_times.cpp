#include "ops/query/erasure_times.h"

#include <algorithm>

#include "store/line_reader.h"
#include "store/record.h"

namespace tacet {

const std::map<Identifier, Timestamp>& ErasureTimes::all() {
  const auto note = [this](std::string_view line) {
    const auto record = hasAction(line, SessionErased::kAction) ? decodeRecord(line) : std::nullopt;
    if (const auto* erased = record ? record->as<SessionErased>() : nullptr) {
      Timestamp& time = times_[erased->sessionId];
      time = std::max(time, record->at);
    }
    return true;
  };
  if (const auto ledger = File::openToRead(ledger_)) offset_ = LineReader(*ledger).forwards(note, offset_);
  return times_;
}

Timestamp ErasureTimes::timeOf(const Identifier& session) {
  const auto found = all().find(session);
  return found == times_.end() ? Timestamp{} : found->second;
}

}  // namespace tacet
