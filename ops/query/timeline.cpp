#include "ops/query/timeline.h"

#include "ops/query/record_text.h"
#include "store/error.h"

namespace tacet {

Timeline::Timeline(const SessionFile& file) {
  auto folded = readSession(file, [this](const Record& record) {
    if (describeRecord(record).empty()) return;
    const auto* observed = record.as<EventObserved>();
    entries.push_back(
        {{record.seq, record.occurredAt()}, record, observed != nullptr ? observed->risk : std::nullopt});
  });
  if (!folded)
    throw Error("the log of " + file.id.text() + " holds no record; run `tacet verify`",
                Error::Failure::Damage);
  session = std::move(*folded);
  for (const ToolCall& call : session.toolCalls) entries.push_back({call.position, &call, call.risk});
  for (const ChangedFile& changed : session.fileChanges) {
    const bool deleted = changed.change.action == FileAction::Deleted && isOwnWork(changed.source);
    entries.push_back({changed.position, &changed, deleted ? std::optional(Risk::Delete) : std::nullopt});
  }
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
