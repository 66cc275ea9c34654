#include "ops/query/ledger_clock.h"

#include <algorithm>
#include <set>
#include <utility>

#include "ops/team/arrival.h"
#include "store/log.h"

namespace tacet {
namespace {

/// Less would be every holiday.
constexpr std::int64_t kLeapMs = 30 * kDayMs;

const Identifier* sessionActiveIn(const Record& record) {
  if (const auto* listed = record.as<SessionListed>()) return &listed->sessionId;
  const auto* sealed = record.as<SessionSealed>();
  return sealed == nullptr ? nullptr : &sealed->sessionId;
}

}  // namespace

void LedgerClock::resume(Timestamp latest) {
  // That reading may have been made while the clock was ahead.
  if (!isAhead(latest, Timestamp::now())) latest_ = latest;
}

bool LedgerClock::accept(Timestamp at) {
  if (isAhead(at, Timestamp::now()) || isAhead(latest_, at)) return false;
  latest_ = std::max(latest_, at);
  return true;
}

ClockHistory clockHistoryOf(const Layout& layout) {
  ClockHistory history;
  LedgerClock clock;
  std::set<Identifier> undated;
  std::optional<Timestamp> before;
  bool wrong = false;
  const auto reach = [&](Timestamp at) {
    for (const Identifier& session : std::exchange(undated, {})) history.redated[session] = at;
    if (std::exchange(wrong, false)) history.wrongUntil = at;
    if (before && at.ms - before->ms >= kLeapMs) history.leap = {*before, at};
    before = at;
  };
  if (const auto ledger = File::openToRead(layout.ledger())) {
    forEachRecord(LineReader(*ledger), [&](const Record& record, std::string_view /*line*/) {
      const bool right = clock.accept(record.at);
      const Identifier* session = sessionActiveIn(record);
      if (session != nullptr && (!right || history.redated.contains(*session))) undated.insert(*session);
      if (right) reach(record.at);
      wrong = !right;
    });
  }
  reach(Timestamp::now());
  return history;
}

}  // namespace tacet
