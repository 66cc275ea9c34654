#pragma once

// Who may write to a server. It is all in small files that are read at each request, so the operator's
// commands take effect at once, with no restart.

#include <vector>

#include "store/json_writer.h"
#include "store/layout.h"
#include "store/session_records.h"

namespace tacet {

struct IngestKey {
  Identifier id;
  Hash hash;  ///< Of the whole key, which has 256 random bits and so needs no slow hash.
  Identifier tenant;
  std::optional<Identifier> actor;
  bool ephemeral = false;
  std::optional<Count> quota;  ///< New records in a calendar month.
  Timestamp createdAt;
  std::optional<Timestamp> revokedAt;
  std::optional<Identifier> linkKeyId;  ///< Of the link key that digested `actor`, if that is a digest.

  /// Fills in the id, the hash and the time, and returns the secret.
  std::string mint();
  /// All but the hash and the link key's id.
  void writeMembers(JsonWriter& out) const;
};

class IngestKeys {
 public:
  explicit IngestKeys(const Layout& server) : folder_(server.root() + "/server") {}

  /// Revoked ones too.
  std::optional<IngestKey> authenticate(std::string_view secret) const;
  std::optional<IngestKey> key(const Identifier& id) const;
  /// Oldest first.
  std::vector<IngestKey> all() const;
  void save(const IngestKey& key) const;

  /// What the key's records may name: its own tenant, and the default one unless that has a key here. A log
  /// that was begun before its machine joined names the default, and cannot be changed.
  std::vector<Identifier> tenantsFor(const IngestKey& key) const;

  bool paused(const Identifier& tenant) const;
  void pause(const Identifier& tenant) const;
  void resume(const Identifier& tenant) const;

  /// The one machine that a key which is not ephemeral writes to.
  std::optional<Identifier> machineOf(const IngestKey& key) const;
  void bind(const IngestKey& key, const Identifier& machine) const;

  /// This month's. Kept only for a key with a quota.
  Count recordsWritten(const IngestKey& key) const;
  void countRecords(const IngestKey& key, Count records) const;

 private:
  std::string defaultTenantsKeys() const { return folder_ + "/local"; }
  std::string pathOf(const IngestKey& key, std::string_view suffix) const;

  std::string folder_;
};

}  // namespace tacet
