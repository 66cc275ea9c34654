#include "ops/custody/erase/replica_erasure.h"

#include <set>

#include "config/joining.h"
#include "ops/custody/erase/erasure.h"
#include "ops/team/replica.h"
#include "spool/queue.h"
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
  notary.record(SessionErased{Store(server).actor(), ErasureCause::Request, order.logId, std::nullopt,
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
  const auto reached = [&](const TargetSettings& target) {
    return !logs.empty() && (target.configured || Queue(Layout(settings.dir), target).used());
  };
  std::vector<std::string> steps;
  if (reached(settings.ingest))
    steps.emplace_back(
        "Ingest server: it is sent this erasure as a request, which its operator must carry out");
  // An identifier holds no quote, and so stays text in each of these.
  for (const auto& [tenant, ids] : byTenant(Layout(settings.dir), logs)) {
    const auto scope = [name = tenant](const char* before, const char* after) {
      return name.empty() ? "" : before + name + after;
    };
    if (reached(settings.clickhouse)) {
      steps.push_back("ClickHouse (the _shard table on each shard, if it is sharded): ALTER TABLE " +
                      settings.clickhouse.table + " DELETE WHERE log IN ('" +
                      joined(ids, "', '", &Identifier::text) + "')" + scope(" AND tenant = '", "'"));
    }
    if (reached(settings.loki)) {
      steps.push_back(R"(Loki: POST /loki/api/v1/delete with a start and the query {service_name="tacet")" +
                      scope(R"(, tenant=")", "\"") + R"(} | log=")" +
                      joined(ids, R"(" or log=")", &Identifier::text) + "\"");
    }
    if (reached(settings.otlp)) {
      steps.push_back("OTLP backend: delete the log records whose tacet.log is " +
                      joined(ids, " or ", &Identifier::text) + scope(", and whose tacet.tenant is ", ""));
    }
  }
  return steps;
}

}  // namespace tacet
