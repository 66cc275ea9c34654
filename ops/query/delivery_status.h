#pragma once

#include "spool/send/queue_summary.h"

namespace tacet {

/// How delivery to one target stands. Reading it changes nothing.
struct DeliveryStatus {
  /// Something that only a person can mend.
  struct Concern {
    std::string code;
    std::string message;
    std::string remedy;
    bool lasting = false;  ///< The server refuses this store, so no drain will end it.
  };

  DeliveryStatus(const Settings& settings, const TargetSettings& target);

  QueueSummary queue;
  Count unqueuedRecords = 0;  ///< Zero if the target was never set up.
  bool full = false;
  std::optional<Circuit> circuit;
  std::optional<LastOutcome> lastOutcome;
  std::vector<Concern> concerns;

  void writeMembers(JsonWriter& out) const;
};

inline constexpr std::string_view kRolledBackCause =
    "the witness has cosigned a longer ledger, so this store was rolled back";

/// A sentence to follow a server's refusal that no retry can mend. Empty for any other.
std::string adviceOnRefusal(std::string_view cause);

/// Holds why the witness refused, until it next cosigns.
std::string witnessRefusalPath(const Layout& layout);

/// Holds what the ingest server was found to have lost, until a flush has sent it again.
std::string serverLossPath(const Layout& layout);

/// A queue counts though this process lacks its settings, which are often in the agent's environment alone.
std::vector<const TargetSettings*> targetsInUse(const Settings& settings);

}  // namespace tacet
