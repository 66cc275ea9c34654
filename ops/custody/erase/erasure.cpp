#include "ops/custody/erase/erasure.h"

#include <filesystem>
#include <set>

#include "hook/trace.h"
#include "ops/custody/disk_room.h"
#include "ops/custody/erase/replica_erasure.h"
#include "ops/custody/reconcile/settling.h"
#include "ops/query/index/tables.h"
#include "ops/team/orders.h"
#include "ops/text/wording.h"
#include "spool/purge.h"
#include "store/error.h"
#include "store/jobs.h"

namespace tacet {
namespace {

constexpr std::chrono::seconds kLockWait{30};
constexpr std::int64_t kLedgerBytesPerErasure = 1536;

/// Notes each folder, to be synced once at the end.
class Shredder {
 public:
  void remove(const std::string& path) {
    std::error_code failure;
    std::filesystem::remove_all(path, failure);
    if (failure) throw Error("cannot remove " + path + ": " + failure.message(), Error::Failure::Io);
    folders_.insert(parentOf(path));
  }

  void sync() const {
    for (const std::string& folder : folders_) {
      if (pathExists(folder)) syncFolder(folder);
    }
  }

 private:
  std::set<std::string> folders_;
};

/// A file in which no record can be read counts as the erased log.
bool holdsAnother(const File& file, const Identifier& log) {
  return logIdOf(LineReader(file)).value_or(log) != log;
}

void destroySession(const Layout& layout, const Settings& settings, const ErasureFinished& order,
                    Shredder& shredder) {
  // The lock keeps a hook from adding to the trace. The log goes last, so that what is left of the rest is
  // never taken for a resumed session's.
  const File log = openLocked(layout.sessionLog(order.sessionId), kLockWait);
  if (holdsAnother(log, order.logId)) return;
  const std::string trace = "/" + runIdOf(order.sessionId) + ".jsonl";
  Shredder rest;
  rest.remove(layout.sessionKey(order.sessionId));
  rest.remove(layout.runs() + trace);
  if (settings.traceDir.starts_with('/')) rest.remove(settings.traceDir + trace);
  rest.remove(layout.sessionCache(order.sessionId));
  rest.remove(watchPath(layout, order.sessionId));
  rest.sync();
  unmarkUnsettled(layout, order.sessionId);
  shredder.remove(log.path());
}

/// After a failure. A write that was cut short may have left some of its orders whole.
std::string whatStands(const Layout& layout) {
  const Count ordered = std::ssize(orderedErasures(auditLedger(layout)));
  if (ordered == 0) return ". No erasure is left unfinished; `tacet verify` lists those that were made";
  return ". The ledger orders the erasure of " + counted(ordered, "log") +
         ", which cannot be taken back and is not finished. Mend that, and run `tacet settle`";
}

/// Each as its tenant and its id.
std::set<std::pair<Identifier, Identifier>> machinesReached(const Layout& layout, ErasureReach reach) {
  std::set<std::pair<Identifier, Identifier>> reached;
  if (reach != ErasureReach::MachinesToo) return reached;
  for (const Machine& machine : listMachines(layout)) {
    if (!machine.hosted) reached.emplace(machine.tenant, machine.id);
  }
  return reached;
}

}  // namespace

void destroyLogs(const Layout& layout, const Settings& settings, std::span<const ErasureFinished> logs) {
  Shredder shredder;
  std::set<Identifier> ids;
  std::set<Identifier> sessions;
  for (const ErasureFinished& order : logs) {
    destroySession(layout, settings, order, shredder);
    ids.insert(order.logId);
    sessions.insert(order.sessionId);
  }
  // Logs may have been moved into subfolders.
  for (const SessionFile& session : layout.listSessions()) {
    const auto file = sessions.contains(session.id) ? File::openToRead(session.path) : std::nullopt;
    const auto log = file ? logIdOf(LineReader(*file)) : std::nullopt;
    if (log && ids.contains(*log)) shredder.remove(session.path);
  }
  shredder.sync();
  eraseFromReplicas(settings, logs);
  purgeSpool(layout, ids);
  IndexTables::forget(layout, sessions);
}

Count finishErasures(const Store& store, Notary& notary) {
  if (notary.unfinishedErasures().empty()) return 0;
  notary.sign();
  const std::vector<ErasureFinished> orders = notary.unfinishedErasures();
  destroyLogs(store.layout(), store.settings(), orders);
  notary.record(std::vector<Body>(orders.begin(), orders.end()));
  return std::ssize(orders);
}

ErasurePlan executeErasure(const Store& store, ErasureCause cause, const std::optional<Reason>& reason,
                           const ErasurePlan& shown, const std::function<ErasurePlan()>& makePlan,
                           ErasureReach reach) {
  std::map<std::string, std::set<Identifier>> agreed;
  for (const PlannedErasure& planned : shown) {
    if (planned.taken()) agreed[planned.session.file.path] = planned.logs;
  }
  // Recording an erasure takes room before the erasure frees any.
  const std::int64_t room = kWorkingRoomBytes + std::ssize(agreed) * kLedgerBytesPerErasure;
  if (!hasRoom(store.layout().root(), room)) {
    throw Error("the disk is too full to record the erasure, so nothing was erased. Free " +
                    grouped(room >> 10) + " KiB on it; " + store.layout().cache() +
                    "/index.sqlite is safe to delete",
                Error::Failure::Io);
  }
  Notary notary(store);
  ErasurePlan plan = makePlan();
  const Identifier actor = cause == ErasureCause::Order ? Identifier::of(kServerAsActor) : store.operatorId();
  const auto reached = machinesReached(store.layout(), reach);
  std::vector<Body> orders;
  for (PlannedErasure& planned : plan) {
    const Identifier& session = planned.session.file.id;
    if (planned.taken() && agreed[planned.session.file.path] != planned.logs)
      planned.sparedFor = "it changed meanwhile";
    if (!planned.taken()) continue;
    for (const Identifier& log : planned.logs) {
      const auto& from = planned.session.file.from;
      if (from && reached.contains({from->tenant, from->machine}))
        orders.emplace_back(ErasureOrdered{actor, log, from->machine, reason, session, from->tenant});
      if (planned.onlyOnMachine) continue;
      if (from) markForErasure(store.layout(), *from, log);
      SessionErased order{actor, cause, log, reason, session};
      if (const SessionFacts& facts = planned.session; facts.whole && facts.log == log) {
        order.activeFrom = facts.startedAt;
        order.activeUntil = facts.lastSeenAt;
      }
      orders.emplace_back(std::move(order));
    }
  }
  try {
    notary.record(orders);
    finishErasures(store, notary);
  } catch (const Error& error) {
    throw Error(error.what() + whatStands(store.layout()), error.failure());
  }
  return plan;
}

std::vector<std::string> beyondReach(const Settings& settings, ErasureReach reach) {
  std::vector<std::string> places{"backups and exports", "metadata that was delivered",
                                  "the client's own transcript",
                                  "the ledger's session ids, times and people's ids"};
  if (Layout(settings.dir).isServers()) {
    places.emplace_back(reach == ErasureReach::ThisStore
                            ? "each machine's own store"
                            : "a machine's own store, until it takes the order; `tacet fleet` shows that");
    places.emplace_back("the person of each ingest key and machine");
  }
  if (!settings.traceDir.empty() && !settings.traceDir.starts_with('/'))
    places.push_back("traces in each project's " + settings.traceDir);
  return places;
}

}  // namespace tacet
