#pragma once

// Who may write to a server, and who may read from it. A key's hash is in its file alone. All else that these
// files say repeats the server's ledger, which decides, except in a folder of release 0.1.0 that is yet to be
// migrated.

#include <set>
#include <vector>

#include "store/json_writer.h"
#include "store/layout.h"
#include "store/server_state.h"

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
  // A read key writes nothing. It has at most one of `actor` and `team`.
  bool read = false;
  std::optional<Timestamp> expiresAt;
  std::optional<Digest> team;              ///< See `digestOfTeam`.
  std::vector<Identifier> otherSpellings;  ///< Of `actor`.

  /// Fills in the id, the hash and the time, and returns the secret.
  std::string mint();
  KeyDescribed description() const;
  /// Only the roster names teams. This is keyed by `hash`, so it outlasts every link key.
  Digest digestOfTeam(std::string_view name) const;
  /// With what the ledger says in the place of what its file does.
  IngestKey asLedgered(const ServerState& state) const;
  /// All but the hash and the link key's id.
  void writeMembers(JsonWriter& out) const;
};

/// Whether `tacet serve key add` could have made it, for a machine to deliver with.
bool isKeyOfTacet(std::string_view secret);

/// A read key as it is handed out. It carries the server's pin, if there is one, so that its holder needs
/// nothing else to trust a certificate that no authority has signed.
struct ReadKeyText {
  std::string secret;
  std::string pin;  ///< As `TargetSettings::pin`, or empty.

  static std::optional<ReadKeyText> parse(std::string_view text);
  std::string text() const;
};

class IngestKeys {
 public:
  explicit IngestKeys(const Layout& server) : server_(server), folder_(server.root() + "/server") {}

  // These three go by the files, and give revoked keys too.
  std::optional<IngestKey> authenticate(std::string_view secret) const;
  std::optional<IngestKey> key(const Identifier& id) const;
  std::vector<Identifier> ids() const;

  /// The ingest keys as the ledger has them, even if their files are gone. Oldest first.
  std::vector<IngestKey> all() const;
  std::vector<IngestKey> all(const ServerState& state) const;
  /// The same, and the read keys.
  std::vector<IngestKey> withReadKeys() const;
  void save(const IngestKey& key) const;
  std::string fileOf(const IngestKey& key) const;

  /// What the key's records may name: its own tenant, and the default one unless that has a key here. A log
  /// that was begun before its machine joined names the default, and cannot be changed.
  std::vector<Identifier> tenantsFor(const IngestKey& key) const;

  std::set<Identifier> pausedTenants() const;
  void pause(const Identifier& tenant) const;
  void resume(const Identifier& tenant) const;

  /// The one machine that a key which is not ephemeral writes to.
  std::optional<Identifier> machineOf(const IngestKey& key, const ServerState& state) const;

  /// This month's. Kept only for a key with a quota.
  Count recordsWritten(const IngestKey& key) const;
  void countRecords(const IngestKey& key, Count records) const;

 private:
  std::vector<IngestKey> ofBothKinds(const ServerState& state) const;
  std::string defaultTenantsKeys() const { return folder_ + "/local"; }
  std::string pathOf(const IngestKey& key, std::string_view suffix) const;

  Layout server_;
  std::string folder_;
};

}  // namespace tacet
