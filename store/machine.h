#pragma once

// A server's folder is a store of its own, with a replica of each machine's store in
// `machines/<tenant>/<id>`. A replica's logs hold the machine's exact lines in order, and lack the ranges
// that have not arrived.

#include <optional>
#include <vector>

#include "store/layout.h"
#include "store/timestamp.h"

namespace tacet {

struct Machine {
  Layout layout;
  Identifier tenant;
  Identifier id;
  Identifier keyId;                 ///< The ingest key that writes to it.
  std::optional<Identifier> actor;  ///< That key's, which overrides what the records claim.
  bool ephemeral = false;
  bool hosted = false;  ///< The server makes its chain, from another recorder's events.
  std::optional<Timestamp> retiredAt;

  static Layout layoutIn(const Layout& server, const Identifier& tenant, const Identifier& id);
  /// As its `machine.json` has it, which is only a cache of the server's ledger. Nothing if there is no such
  /// file. Throws if it is damaged.
  static std::optional<Machine> load(const Layout& server, const Identifier& tenant, const Identifier& id);
  /// Durably.
  void save() const;

  std::string name() const { return tenant.text() + "/" + id.text(); }
  Provenance provenance() const { return {tenant, id, actor}; }
  /// Its sessions' logs, attributed.
  std::vector<SessionFile> sessions() const;
};

/// Those that have a folder, as the server's ledger describes them. None unless the store is a server's.
std::vector<Machine> listMachines(const Layout& server);

/// The store's own sessions, then its machines'.
std::vector<SessionFile> listAllSessions(const Layout& layout);

}  // namespace tacet
