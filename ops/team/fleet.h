#pragma once

// What is amiss with each machine that delivers to a server.

#include "config/settings.h"
#include "ops/team/ingest_keys.h"
#include "ops/team/orders.h"
#include "ops/team/replica.h"
#include "ops/team/replica_check.h"
#include "ops/team/roster.h"

namespace tacet {

/// A machine with no `flags` is in order.
struct MachineStatus {
  Machine machine;
  ReplicaFindings found;
  std::vector<Incident> incidents;
  std::optional<Timestamp> seen;
  Count gaps = 0;
  std::vector<std::string> flags;
  OpenOrders orders;

  Count witnessedSize() const {
    return !machine.hosted && found.verdict.checkpoint ? found.verdict.checkpoint->tree.size : 0;
  }
};

/// Which machines to look at, and how strictly.
struct FleetQuestion {
  std::optional<std::string> tenant;
  std::optional<std::set<Identifier>> actors;
  Timestamp since;         ///< Logs are read, and gaps counted, from this time on.
  Timestamp silentBefore;  ///< A machine that was last heard from earlier is silent.
  Timestamp busyAfter;     ///< A machine heard from later, or a key made later, may still be delivering.
  std::vector<RosterRow> people;  ///< Those who should each have a machine.
  /// By tenant and person, whether the asker may know of a machine or key. See `fleetInScope`.
  std::function<bool(const Identifier&, const std::optional<Identifier>&)> readable;

  /// The whole fleet, over the past week, with three days' silence allowed and no grace.
  static FleetQuestion usual(Timestamp now);
};

struct Fleet {
  std::vector<MachineStatus> machines;
  std::vector<IngestKey> unusedKeys;
  std::set<Fault> serverFaults;  ///< Of the server itself, on whose ledger the rest depends.
  /// No machine in service has a key that names them.
  std::vector<RosterRow> peopleWithoutMachine;

  bool ok() const;
  void writeMembers(JsonWriter& out) const;
};

/// Whether only its `machine.json` said so, and no operator has retired it since. That file may have been
/// edited.
bool isRetiredByUnknown(const ServerState& state, const Machine& machine);

/// Throws if the question names a tenant or a person that no key has.
Fleet inspectFleet(const Settings& server, const FleetQuestion& question);

}  // namespace tacet
