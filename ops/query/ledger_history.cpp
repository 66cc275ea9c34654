#include "ops/query/ledger_history.h"

#include "store/log.h"
#include "store/machine.h"
#include "store/proof/ledger_audit.h"

namespace tacet {

LedgerHistory::LedgerHistory(const Layout& layout, const Filter& filter) {
  read(layout, std::nullopt, filter);
  for (const Machine& machine : listMachines(layout)) read(machine.layout, machine.provenance(), filter);
  std::ranges::stable_sort(entries, {}, [](const HistoryEntry& entry) { return entry.record.at; });
}

void LedgerHistory::read(const Layout& layout, const std::optional<Provenance>& from, const Filter& filter) {
  const auto file = File::openToRead(layout.ledger());
  if (!file) return;
  StandingHolds holds;
  std::map<Runtime, Record> hooks;
  forEachRecord(LineReader(*file), [&](const Record& record, std::string_view /*line*/) {
    if (record.as<AuditCompleted>() != nullptr) lastAudit = std::max(lastAudit, {record.at});
    if (record.as<SessionListed>() != nullptr || record.as<SessionSealed>() != nullptr ||
        (filter.until && record.at >= filter.until))
      return;
    if (record.at >= filter.since) {
      if (record.as<Gap>() != nullptr) ++gaps;
      return entries.push_back({record, from});
    }
    followHolds(holds, record);
    if (const auto* changed = record.as<HooksChanged>()) hooks.insert_or_assign(changed->runtime, record);
  });
  for (const auto& [id, hold] : holds)
    entries.push_back({{.at = hold.at, .body = HoldPlaced(hold), .seq = hold.seq}, from, true});
  for (const auto& [runtime, record] : hooks) {
    if (!record.as<HooksChanged>()->registered) entries.push_back({record, from, true});
  }
}

}  // namespace tacet
