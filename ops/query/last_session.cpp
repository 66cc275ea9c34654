#include "ops/query/last_session.h"

#include <algorithm>
#include <set>

#include "config/joining.h"
#include "ops/query/index/index.h"
#include "ops/query/missing_evidence.h"
#include "ops/query/scope.h"
#include "ops/query/store_access.h"
#include "ops/team/arrival.h"
#include "ops/team/replica.h"
#include "store/error.h"

namespace tacet {
namespace {

std::optional<SessionFile> lastByItsOwnTime(Index& index,
                                            const std::optional<std::vector<SessionFile>>& among) {
  if (!among) return index.lastActive();
  const Timestamp now = Timestamp::now();
  std::optional<SessionFile> last;
  std::pair<bool, Timestamp> best;
  for (const auto& [file, session] : index.sessions()) {
    const std::pair rank(!isAhead(session.lastSeenAt, now), session.lastSeenAt);
    if (rank < best || std::ranges::count(*among, file.path, &SessionFile::path) == 0) continue;
    best = rank;
    last = file;
  }
  return last;
}

/// The session that the ledger opened or sealed last, if the clock was wrong then.
std::optional<SessionFile> misdatedInLedger(const Layout& layout, const SessionFile& rival) {
  const auto ledger = File::openToRead(layout.ledger());
  const auto log = File::openToRead(rival.path);
  const auto rivals = log ? lastRecord(LineReader(*log)) : std::nullopt;
  if (!ledger || !rivals) return std::nullopt;
  std::optional<Identifier> session;
  Timestamp at;
  LineReader(*ledger).backwards([&](std::string_view line) {
    const auto record = decodeRecord(line);
    if (!record) return true;
    at = record->at;
    if (const auto* listed = record->as<SessionListed>()) session = listed->sessionId;
    if (const auto* sealed = record->as<SessionSealed>()) session = sealed->sessionId;
    return !session;
  });
  const bool misdated = isAhead(at, Timestamp::now()) || at.ms < rivals->at.ms - kClockJumpMs;
  if (!session || !misdated || !pathExists(layout.sessionLog(*session))) return std::nullopt;
  return SessionFile{*session, layout.sessionLog(*session)};
}

/// The log that arrived last, if its machine's clock was wrong then.
std::optional<SessionFile> misdatedArrival(const Layout& layout,
                                           const std::optional<std::vector<SessionFile>>& among) {
  std::multimap<std::optional<Timestamp>, Machine, std::greater<>> machines;
  for (const Machine& machine : machinesInScope(layout)) machines.emplace(lastSeen(machine), machine);
  std::set<std::string> wanted;
  for (const SessionFile& file : among.value_or(std::vector<SessionFile>())) wanted.insert(file.path);
  const Machine* sender = nullptr;
  std::optional<SessionFile> last;
  std::optional<Timestamp> latest;
  for (const auto& [seen, machine] : machines) {
    // Nothing arrives much later than its machine was heard from.
    if (latest && (!seen || isAhead(*latest, *seen))) break;
    for (const SessionFile& file : machine.sessions()) {
      const auto arrived = among && !wanted.contains(file.path) ? std::nullopt : arrivalOf(file.path);
      if (arrived <= latest) continue;
      latest = arrived;
      last = file;
      sender = &machine;
    }
  }
  return sender != nullptr && last && Arrivals(*sender).correct(last->path) ? last : std::nullopt;
}

}  // namespace

SessionFile lastSession(Index& index, const std::optional<std::vector<SessionFile>>& among) {
  const Layout& layout = index.layout();
  const auto last = lastByItsOwnTime(index, among);
  if (!last) {
    const MissingEvidence missing = wasEverUsed(layout) ? missingFrom(index, {}, {}) : MissingEvidence();
    throw Error(missing.any() ? "no session is here: " + joined(missing.reasons(), "; ")
                              : "no session has been recorded; `tacet doctor` checks the set-up");
  }
  return (last->from ? misdatedArrival(layout, among) : misdatedInLedger(layout, *last)).value_or(*last);
}

}  // namespace tacet
