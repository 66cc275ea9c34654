#include "ops/custody/erase/replica_erasure.h"

#include <algorithm>
#include <set>

#include "ops/custody/erase/erasure.h"
#include "ops/team/replica.h"
#include "spool/queue.h"
#include "spool/send/protocol.h"
#include "store/machine.h"

namespace tacet {
namespace {

std::string marksOf(const Layout& replica) {
  return replica.root() + "/to-erase/";
}

/// Its own ledger is what keeps the events from being taken in again.
void eraseHosted(const Settings& server, const Machine& machine, const ErasureFinished& order) {
  const Store store(hostedSettings(server, machine));
  Notary notary(store);
  notary.record(SessionErased{Store(server).operatorId(), ErasureCause::Request, order.logId, std::nullopt,
                              order.sessionId});
  finishErasures(store, notary);
}

/// A machine chooses its logs' ids, so a deletion downstream must name the tenant too. The store's own logs
/// are under "".
std::map<std::string, std::set<Identifier>> byTenant(const Layout& server,
                                                     const std::vector<Identifier>& logs) {
  std::map<std::string, std::set<Identifier>> grouped;
  const std::set<Identifier> wanted(logs.begin(), logs.end());
  std::set<Identifier> own = wanted;
  for (const Machine& machine : logs.empty() ? std::vector<Machine>() : listMachines(server)) {
    for (const Identifier& log : erasedLogs(machine)) {
      if (!wanted.contains(log)) continue;
      grouped[machine.tenant.text()].insert(log);
      own.erase(log);
    }
  }
  if (!own.empty()) grouped[""] = std::move(own);
  return grouped;
}

}  // namespace

void markForErasure(const Layout& server, const Provenance& from, const Identifier& log) {
  replaceFile(marksOf(Machine::layoutIn(server, from.tenant, from.machine)) + log.text(), "",
              Durability::Synced);
}

void eraseFromReplicas(const Settings& server, std::span<const ErasureFinished> logs) {
  std::map<std::string, ErasureFinished> orders;
  for (const ErasureFinished& order : logs) orders[order.logId.text()] = order;
  for (const Machine& machine : listMachines(Layout(server.dir))) {
    for (const std::string& name : listFolder(marksOf(machine.layout))) {
      const auto order = orders.find(name);
      if (order == orders.end()) continue;
      const ReplicaWriter replica(machine);
      replica.erase(order->second.logId);
      if (machine.hosted) eraseHosted(server, machine, order->second);
      removeFile(marksOf(machine.layout) + name);
    }
  }
}

std::vector<std::string> downstreamDeletions(const Settings& settings, const std::vector<Identifier>& logs) {
  const Layout layout(settings.dir);
  std::vector<std::string> steps;
  for (const auto& [tenant, ids] : byTenant(layout, logs)) {
    for (const TargetSettings* target : settings.targets()) {
      if (!target->configured && !Queue(layout, *target).used()) continue;
      // A step that names no tenant is given once.
      std::string step = protocolOf(*target).deletionStep(*target, tenant, ids);
      if (std::ranges::find(steps, step) == steps.end()) steps.push_back(std::move(step));
    }
  }
  return steps;
}

}  // namespace tacet
