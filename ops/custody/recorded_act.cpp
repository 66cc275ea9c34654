#include "ops/custody/recorded_act.h"

#include <algorithm>

#include "config/text.h"
#include "spool/send/queue_summary.h"
#include "store/error.h"

namespace tacet {
namespace {

std::string pendingActPath(const Layout& layout) {
  return layout.root() + "/pending-act";
}

File lockActs(const Layout& layout) {
  return openLocked(layout.cache() + "/act.lock", std::chrono::seconds(30));
}

bool happened(const SpoolOperated& act, const Store& store) {
  const auto targets = store.settings().targets();
  const auto target = std::ranges::find(targets, act.target.text(), &TargetSettings::name);
  if (target == targets.end()) return false;
  const Queue queue(store.layout(), **target);
  const auto circuit = queue.circuit();
  if (act.act == SpoolAct::Pause) return circuit && circuit->code == Circuit::kOperatorCode;
  if (act.act == SpoolAct::Resume) return !circuit;
  if (act.act == SpoolAct::Resend) return summarizeQueue(store.layout(), queue).queueableRecords() > 0;
  return std::ranges::none_of(queue.entries(), [&](const Entry& entry) {
    return entry.state == QueueState::Quarantine &&
           (act.entryId ? entry.id == act.entryId->text() : queue.read(entry).has_value());
  });
}

bool happened(const Record& pending, const std::string& settingsFile, const Store& store) {
  if (const auto* act = pending.as<SpoolOperated>()) return happened(*act, store);
  const auto* hooks = pending.as<HooksChanged>();
  const auto text = isReadable(settingsFile) ? readFile(settingsFile) : std::nullopt;
  return hooks != nullptr && text && contains(*text, "tacet-hook") == hooks->registered;
}

/// The caller holds the lock.
void concludePendingAct(const Store& store) {
  const std::string path = pendingActPath(store.layout());
  const std::string text = readFile(path).value_or("");
  std::string_view rest = text;
  const auto pending = decodeRecord(takeUntil(rest, '\n'));
  if (pending && happened(*pending, std::string(rest), store)) {
    LogWriter ledger = store.openLogOfAct(pending->body);
    bool entered = false;
    const auto look = [&](const Record& record, std::string_view /*line*/) {
      entered = entered || (record.at == pending->at && record.body.index() == pending->body.index());
    };
    forEachRecord(ledger.lines(), look, pending->seq);
    if (!entered) ledger.append(pending->body, pending->at);
  }
  removeFile(path);
}

}  // namespace

void actAndRecord(const Store& store, const Body& record, const std::function<void()>& act,
                  const std::string& settingsFile) {
  const File lock = lockActs(store.layout());
  concludePendingAct(store);
  Record pending{.body = record};
  {
    const LogWriter ledger = store.openLogOfAct(record);
    pending.at = Timestamp::now();
    pending.log = pending.tenant = ledger.id();
    pending.seq = ledger.length() + 1;
  }
  const std::string path = pendingActPath(store.layout());
  replaceFile(path, encodeRecord(pending) + "\n" + settingsFile, Durability::Synced);
  try {
    act();
  } catch (const Error&) {
    concludePendingAct(store);
    throw;
  }
  try {
    store.openLogOfAct(record).append(record, pending.at);
  } catch (const Error& error) {
    throw Error(std::string("that is done, and `tacet settle` will enter it in the ledger: ") + error.what(),
                error.failure());
  }
  removeFile(path);
}

void recordInterruptedAct(const Store& store) {
  if (!pathExists(pendingActPath(store.layout()))) return;
  const File lock = lockActs(store.layout());
  concludePendingAct(store);
}

}  // namespace tacet
