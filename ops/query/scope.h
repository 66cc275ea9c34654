#pragma once

// Who may see what. A server puts each machine down to one tenant and person, so a scope is a set of
// machines. While a `ScopedReading` lives, everything in ops/query answers on that thread as if the server
// had no other machines. No front passes a scope on, so none can forget to. scripts/layers keeps the fronts
// and the rest of ops/query from listing machines by themselves.

#include <optional>
#include <set>
#include <vector>

#include "config/settings.h"
#include "ops/team/fleet.h"
#include "ops/team/roster.h"
#include "store/machine.h"
#include "store/proof/verdict.h"
#include "store/record.h"

namespace tacet {

struct Scope {
  Identifier tenant;
  /// Only the machines whose ingest keys name one of these. Nothing for all of the tenant's.
  std::optional<std::set<Identifier>> actors;

  /// What a read key may see today, by the roster as it is now.
  static Scope ofKey(const IngestKey& key, const Roster& roster);
  bool includes(const Identifier& itsTenant, const std::optional<Identifier>& itsActor) const;
  bool operator==(const Scope&) const = default;
};

/// For the thread that makes it. An `Index` keeps the scope under which it last caught up, on any thread.
class ScopedReading {
 public:
  explicit ScopedReading(Scope scope);
  ScopedReading(const ScopedReading&) = delete;
  ScopedReading& operator=(const ScopedReading&) = delete;
  ~ScopedReading();

 private:
  Scope scope_;
  const Scope* outer_;
};

/// Null for someone who reads the store's own files, and so all of it.
const Scope* currentScope();
/// Nothing stands for the server's own sessions, which no scope includes.
bool isInScope(const std::optional<Provenance>& from);

// What the store holds, as far as it is in the current scope.
std::vector<Machine> machinesInScope(const Layout& layout);
std::vector<SessionFile> sessionsInScope(const Layout& layout);
std::vector<IngestKey> ingestKeysInScope(const Layout& layout);
Roster rosterInScope(const Layout& layout, const std::vector<LinkKey>& keys);
Fleet fleetInScope(const Settings& settings, FleetQuestion question);
/// A fault of the server's own ledger concerns every scope, but is given without its place.
Verdict verdictInScope(const Layout& layout, const Trust& trust);

/// Which records of a server's own ledger concern the current scope. A kind that it does not know does not.
class ActsInScope {
 public:
  explicit ActsInScope(const Layout& server);

  /// Give it the ledger's records in order.
  bool concern(const Record& record);
  /// Whether the operator's reason for that act may be about someone outside the scope.
  static bool withholdsReasonOf(const Record& record);

 private:
  const Scope* scope_ = currentScope();
  std::set<Identifier> machines_;
  std::set<Identifier> people_;
  std::set<Identifier> keys_;
  std::set<Identifier> sessions_;
  std::set<Identifier> erasedLogs_;
  std::set<Identifier> holds_;
};

}  // namespace tacet
