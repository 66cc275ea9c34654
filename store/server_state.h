#pragma once

// What a server's own ledger says of its keys, its machines and itself. The files that describe those are
// caches of it. Nothing is verified here.

#include <map>
#include <memory>
#include <set>

#include "store/line_reader.h"
#include "store/machine.h"
#include "store/record.h"

namespace tacet {

struct ListedKey {
  /// Release 0.1.0 wrote none. Until the folder is migrated, the key's file stands in.
  std::optional<KeyDescribed> description;
  Timestamp addedAt;
  std::optional<Timestamp> revokedByAct;
  std::optional<Timestamp> machineRetiredAt;
  std::optional<Identifier> machine;  ///< The last store that it was given.
  std::optional<Identifier> invitation;
  std::optional<Identifier> linkKey;  ///< The last that it was handed.
  Timestamp linkKeyAt;

  /// Retiring a machine revokes its key, unless that admits many stores.
  std::optional<Timestamp> revokedAt() const;
};

struct ListedInvitation {
  InvitationMade made;
  std::set<Identifier> keys;  ///< One for each use.
  bool revoked = false;
};

struct ListedMachine {
  struct Flag {
    MachineFlagged what;
    Timestamp at;
  };
  struct Retirement {
    ServerOperated act;
    Timestamp at;
  };
  /// Cosigned records that its folder lacked when it was retired.
  struct Loss {
    Count cosignedSize = 0;
    Retirement retirement;
  };

  Identifier tenant;
  Identifier id;
  Identifier keyId;
  /// Release 0.1.0 wrote none. Until the folder is migrated, `machine.json` stands in.
  std::optional<MachineDescribed> description;
  std::optional<Timestamp> retiredAt;
  std::optional<MachineCosigned> cosigned;  ///< The latest.
  std::vector<Count> cosignedSizes;         ///< Rising. Complete only if the whole ledger was read.
  std::vector<Flag> flags;
  bool cosignedSinceRestore = true;
  std::optional<Retirement> lastRetirement;
  std::vector<Loss> givenUp;

  /// Whether the server was put back, and this machine has yet to show by a cosignature that all it has
  /// sealed is here. One that cannot come back is not waited for.
  bool unconfirmed() const;
  bool flagged(std::string_view kind) const;
};

/// What a server asks of its machines.
struct ServerOrders {
  std::map<Identifier, HoldPlaced> holds;  ///< Those in place, by id.
  std::set<Identifier> released;
  /// By tenant and machine, oldest first.
  std::map<std::pair<Identifier, Identifier>, std::vector<ErasureOrdered>> erasures;

  /// False for a record that is none of these.
  bool add(const Record& record);
};

class ServerState {
 public:
  /// The ledger gains a record for each cosignature, so answers start from a cache that says which lines
  /// still matter. Verdicts and acts read it whole.
  enum class Reading : std::uint8_t { Cached, Whole };

  /// Empty if the ledger is missing or unreadable.
  ServerState(Layout server, Reading reading);
  /// As `Reading::Cached` gives it now. A process keeps the last one, so that asking again costs only what
  /// has been appended since. Safe to call on many threads.
  static std::shared_ptr<const ServerState> shared(const Layout& server);
  /// Reads what has been appended, or all again if the ledger was replaced.
  void catchUp();
  /// Leaves the cache for `Reading::Cached`. Its writers must exclude each other.
  void saveCache() const;

  const Layout& layout() const { return layout_; }
  /// Null unless it is listed.
  const ListedKey* key(const Identifier& id) const;
  const ListedMachine* machine(const Identifier& tenant, const Identifier& id) const;
  /// Nothing unless the ledger describes it. It may have no folder.
  std::optional<Machine> described(const Identifier& tenant, const Identifier& id) const;
  bool awaitsConfirmationOf(const Machine& one) const;
  /// As `listMachines`.
  std::vector<Machine> machinesWithFolders() const;

  struct Facts {
    std::map<Identifier, ListedKey> keys;
    std::map<std::pair<Identifier, Identifier>, ListedMachine> machines;  ///< By tenant and id.
    std::set<Identifier> paused;                                          ///< Tenants.
    std::set<Identifier> erasedLogs;       ///< Complete only if the whole ledger was read.
    std::vector<RestoreNoticed> restores;  ///< Those that no operator has acknowledged.
    Count generation = 0;                  ///< Of the last acknowledgement.
    bool migrated = false;                 ///< It describes a key or a machine.
    std::map<Identifier, ListedInvitation> invitations;
    std::vector<Identifier> linkKeys;  ///< The team's. The last is in use.
    ServerOrders orders;               ///< Complete only if the whole ledger was read.
  };
  const Facts& facts() const { return facts_; }

 private:
  void resumeFromCache();
  void forget();
  bool stillEndsAsRead(const File& ledger) const;
  void read(std::string_view line, std::int64_t offset);
  void add(const ServerOperated& act, Timestamp at);
  void add(const MachineCosigned& cosigned, std::int64_t offset);
  void add(const MachineDescribed& description);
  void addJoining(const Record& record);
  ListedMachine& listed(const Identifier& tenant, const Identifier& id);
  std::string cachePath() const { return layout_.cache() + "/server-state"; }

  Layout layout_;
  Facts facts_;
  std::int64_t end_ = 0;  ///< Just past the last line read.
  std::int64_t lastLength_ = 0;
  Hash lastLeaf_;
  // Where the lines that matter start.
  std::vector<std::int64_t> lasting_;
  std::map<std::pair<Identifier, Identifier>, std::int64_t> lastCosigned_;
};

}  // namespace tacet
