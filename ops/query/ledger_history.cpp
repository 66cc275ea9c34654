#include "ops/query/ledger_history.h"

#include <limits>

#include "ops/query/scope.h"
#include "store/log.h"
#include "store/machine.h"
#include "store/proof/ledger_audit.h"

namespace tacet {

LedgerHistory::LedgerHistory(const Layout& layout, const Filter& filter,
                             const std::function<bool(const Provenance&)>& wanted) {
  read(layout, std::nullopt, filter);
  for (const Machine& machine : machinesInScope(layout)) {
    if (!wanted || wanted(machine.provenance())) read(machine.layout, machine.provenance(), filter);
  }
  keepErasuresOf(filter);
  for (HistoryEntry& entry : entries)
    entry.reasonWithheld = !entry.from && ActsInScope::withholdsReasonOf(entry.record);
  std::ranges::stable_sort(entries, {}, [](const HistoryEntry& entry) { return entry.record.at; });
}

LedgerHistory LedgerHistory::within(const Layout& layout, const Filter& filter) {
  LedgerHistory history(layout, filter);
  std::erase_if(history.entries, [](const HistoryEntry& entry) { return entry.bearing != Bearing::Within; });
  return history;
}

LedgerHistory LedgerHistory::ofStandingHolds(const Layout& layout) {
  LedgerHistory history(layout, {.since = Timestamp{std::numeric_limits<Count>::max()}});
  std::set<Identifier> own;
  for (HistoryEntry& entry : history.entries) {
    entry.bearing = Bearing::Within;
    if (const auto* hold = entry.record.as<HoldPlaced>(); hold != nullptr && !entry.from)
      own.insert(hold->holdId);
  }
  std::erase_if(history.entries, [&own](const HistoryEntry& entry) {
    const auto* hold = entry.record.as<HoldPlaced>();
    return hold == nullptr || (entry.from && hold->serverId && own.contains(hold->holdId));
  });
  return history;
}

void LedgerHistory::read(const Layout& layout, const std::optional<Provenance>& from, const Filter& filter) {
  const auto file = File::openToRead(layout.ledger());
  if (!file) return;
  StandingHolds holds;
  std::map<Runtime, Record> hooks;
  std::optional<ActsInScope> own;
  if (!from) own.emplace(layout);
  forEachRecord(LineReader(*file), [&](const Record& record, std::string_view /*line*/) {
    if (own && !own->concern(record)) return;
    if (record.as<AuditCompleted>() != nullptr) lastAudit = std::max(lastAudit, {record.at});
    if (record.as<MachineCosigned>() != nullptr) return;
    if (record.as<SessionListed>() != nullptr || record.as<SessionSealed>() != nullptr) {
      if (filter.until)
        ledgered_.try_emplace(*subjectOf(record), record.at, record.at).first->second.second = record.at;
      return;
    }
    if (filter.until && record.at >= filter.until) {
      if (record.as<SessionErased>() != nullptr) entries.push_back({record, from, Bearing::ErasedLater});
      return;
    }
    if (record.at >= filter.since) {
      if (record.as<Gap>() != nullptr) ++gaps;
      return entries.push_back({record, from});
    }
    followHolds(holds, record);
    if (const auto* changed = record.as<HooksChanged>()) hooks.insert_or_assign(changed->runtime, record);
  });
  for (const auto& [id, hold] : holds)
    entries.push_back(
        {{.at = hold.at, .body = HoldPlaced(hold), .seq = hold.seq}, from, Bearing::StillStood});
  std::erase_if(hooks,
                [](const auto& entry) { return entry.second.template as<HooksChanged>()->registered; });
  for (const auto& [runtime, record] : hooks) entries.push_back({record, from, Bearing::StillStood});
}

void LedgerHistory::keepErasuresOf(const Filter& period) {
  const auto overlaps = [&period](Timestamp first, Timestamp last) {
    return first < period.until && last >= period.since;
  };
  for (HistoryEntry& entry : entries) {
    if (entry.bearing != Bearing::ErasedLater) continue;
    const SessionErased& erased = *entry.record.as<SessionErased>();
    if (erased.activeFrom && erased.activeUntil) continue;
    const auto times = ledgered_.find(erased.logId);
    const bool inPeriod = times != ledgered_.end() && overlaps(times->second.first, times->second.second);
    entry.bearing = inPeriod ? Bearing::ProbablyErased : Bearing::Undated;
  }
  std::erase_if(entries, [&](const HistoryEntry& entry) {
    const auto* erased = entry.record.as<SessionErased>();
    return entry.bearing == Bearing::ErasedLater && !overlaps(*erased->activeFrom, *erased->activeUntil);
  });
}

}  // namespace tacet
