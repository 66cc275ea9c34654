#pragma once

// Which key a request bears, and which machine that key writes to. Both come from the server's ledger.

#include <mutex>
#include <unordered_map>
#include <variant>

#include "ops/http/server.h"
#include "ops/team/ingest_keys.h"
#include "ops/team/server_ledger.h"

namespace tacet {

/// Safe to call on many threads. It never waits for one machine's lock while it holds what others need.
class Admission {
 public:
  using Admitted = std::variant<Machine, WebReply>;

  explicit Admission(ServerLedger& ledger) : ledger_(ledger), keys_(ledger.store().layout()) {}

  // Revoked ones too, but none that the ledger does not list. The first gives only an ingest key.
  std::optional<IngestKey> keyOf(const WebRequest& request) const;
  std::optional<IngestKey> readKeyOf(const WebRequest& request) const;

  // The rest are for a request whose key has just been found, and go by the ledger as it was then.
  bool paused(const Identifier& tenant) const;
  /// A new machine has its folder and is in the ledger on return. `store` is the one that the request names.
  Admitted machineFor(const IngestKey& key, std::optional<Identifier> store) const;
  /// The one in which the server keeps another recorder's events.
  Admitted hostedMachineFor(const IngestKey& key) const;
  /// The key's own machine, or else that store if it is the same person's. It admits nothing.
  std::optional<Machine> knownMachine(const IngestKey& key, const std::optional<Identifier>& store) const;

 private:
  struct KeyFile {
    IngestKey key;
    std::optional<FileVersion> version;
  };

  /// As `IngestKeys` does it, but a file is read again only when it has changed.
  std::optional<IngestKey> authenticate(std::string_view secret) const;
  std::optional<Identifier> boundTo(const IngestKey& key) const;
  Admitted admit(const IngestKey& key, const Identifier& id, bool hosted) const;

  ServerLedger& ledger_;
  const IngestKeys keys_;
  mutable std::mutex remembering_;
  mutable std::unordered_map<std::string, KeyFile> remembered_;  ///< By the hash of a secret that was right.
};

WebReply otherStoreRefusal();

}  // namespace tacet
