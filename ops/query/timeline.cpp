#include "ops/query/timeline.h"

#include "ops/query/record_text.h"
#include "store/error.h"

namespace tacet {

bool TimelineEntry::risky() const {
  if (const auto* call = std::get_if<const ToolCall*>(&what)) return isRisky(**call);
  const auto* record = std::get_if<Record>(&what);
  const auto* request = record != nullptr && risk ? record->as<EventObserved>() : nullptr;
  return request != nullptr ? isRisky(*request) : risk >= kRisky;
}

Timeline::Timeline(const SessionFile& file) {
  auto folded = readSession(file, [this](const Record& record) {
    if (describeRecord(record).empty()) return;
    entries.push_back({{record.seq, record.occurredAt()}, record});
  });
  if (!folded)
    throw Error("the log of " + file.id.text() + " holds no record; run `tacet verify`",
                Error::Failure::Damage);
  session = std::move(*folded);
  for (TimelineEntry& entry : entries) {
    const auto asked = session.risksAskedFor.find(entry.position.seq);
    if (asked != session.risksAskedFor.end()) entry.risk = asked->second;
  }
  for (const ToolCall& call : session.toolCalls) entries.push_back({call.position, &call, call.risk});
  for (const ChangedFile& changed : session.fileChanges)
    entries.push_back({changed.position, &changed, changed.risk >= kRisky ? changed.risk : std::nullopt});
  for (const SessionGap& gap : session.gaps) entries.push_back({gap.position, &gap});
  // What was recovered is written down later than it happened.
  std::ranges::stable_sort(entries, {}, [byTime = !session.rules.empty()](const TimelineEntry& entry) {
    return std::pair(byTime ? entry.position.at.ms : 0, entry.position.seq);
  });
}

bool Timeline::withinOneDay() const {
  return session.startedAt.ms / kDayMs == session.lastSeenAt.ms / kDayMs;
}

}  // namespace tacet
