#include "ops/query/timeline.h"

#include "ops/query/record_text.h"
#include "ops/query/remote/remote_store.h"
#include "ops/query/remote/wire_types.h"
#include "store/error.h"

namespace tacet {
namespace {

/// As `readSession`, from the lines that a server sends.
std::optional<Session> fetchSession(const SessionFile& file,
                                    const std::function<void(const Record&)>& alsoVisit) {
  const auto lines =
      RemoteStore::current()->list<std::vector<std::string>>("log", "filter", Filter{.log = file.path});
  if (lines.empty()) return std::nullopt;
  SessionFold fold(file.id);
  Count lastSeq = 0;
  for (const std::string& line : lines) {
    const auto record = decodeRecord(line);
    fold.addUnread(record ? 0 : 1);
    if (!record) continue;
    fold.add(*record);
    alsoVisit(*record);
    lastSeq = record->seq;
  }
  Session session = fold.take();
  if (file.from) attribute(session, *file.from, lastSeq);
  return session;
}

}  // namespace

bool TimelineEntry::risky() const {
  if (const auto* call = std::get_if<const ToolCall*>(&what)) return isRisky(**call);
  const auto* record = std::get_if<Record>(&what);
  const auto* request = record != nullptr && risk ? record->as<EventObserved>() : nullptr;
  return request != nullptr ? isRisky(*request) : risk >= kRisky;
}

Timeline::Timeline(const SessionFile& file) {
  auto folded =
      (RemoteStore::current() != nullptr ? fetchSession : readSession)(file, [this](const Record& record) {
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
