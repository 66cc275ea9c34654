#pragma once

// Writing to one machine's replica.

#include <span>

#include "config/settings.h"
#include "store/enum_names.h"
#include "store/log.h"
#include "store/machine.h"

namespace tacet {

class IntakeJournal;

struct ArrivedRecord {
  Identifier log;
  std::optional<Identifier> session;
  Count seq = 0;
  std::optional<Hash> prev;
  std::string line;
};

/// What a machine sent that an honest, continuous store cannot.
enum class IncidentKind : std::uint8_t { Conflict, OtherStore, Fork, Rollback, ForeignSigner };
constexpr auto namesOf(IncidentKind /*tag*/) {
  return nameList("conflict", "other_store", "fork", "rollback", "foreign_signer");
}

struct Incident {
  IncidentKind kind{};
  Identifier log;
  Count seq = 0;
  Timestamp at;  ///< When it was last reported.
};

/// Where a replica keeps a session's log. A session that was erased and resumed has two.
std::string replicaLogPath(const Layout& replica, const Identifier& log, const Identifier& session);

std::vector<Incident> incidentsOf(const Machine& machine);
std::optional<Timestamp> firstSeen(const Machine& machine);
std::optional<Timestamp> lastSeen(const Machine& machine);
/// Whether the server's operator has erased the log, so that its records are dropped.
bool erasedHere(const Machine& machine, const Identifier& log);
/// For a log that the server's ledger shows as erased: whether that was this machine's. The ledger does not
/// name the machine, and another may have a log of the same id. But a folder that was put back has lost its
/// marker, so without any marker it was.
bool erasureWasHere(const Layout& server, const Machine& machine, const Identifier& log);
std::vector<Identifier> erasedLogs(const Machine& machine);

/// Only the first hundred of each kind are kept. It does not need the machine's lock.
void reportIncident(const Machine& machine, const Incident& incident);

/// Holds the machine's lock for as long as it lives.
class ReplicaWriter {
 public:
  explicit ReplicaWriter(const Machine& machine, std::chrono::seconds wait = std::chrono::seconds(20));

  struct Stored {
    std::vector<LogSlice> added;
    Count repeated = 0;
    Count dropped = 0;
    std::optional<Incident> refusal;  ///< Nothing of that log was stored.
  };

  /// Durable on return, repeats too. A conflict is reported, and does not hold up the other logs.
  Stored store(std::vector<ArrivedRecord> records, IntakeJournal& journal) const;
  /// The same for one session's records from that journal, unless their log is gone. From `offset` on the log
  /// may be as a power cut left it. A conflict is not the machine's doing, and is not reported.
  Stored putBack(std::vector<ArrivedRecord> records, std::int64_t offset) const;

  void noteContact() const;
  void report(const Incident& incident) const { reportIncident(machine_, incident); }
  void withdraw(IncidentKind kind) const;
  /// From here on the log's records are dropped, and what is held of it is gone.
  void erase(const Identifier& log) const;

 private:
  /// Returns what kept it from storing anything.
  std::optional<Incident> storeLog(std::span<const ArrivedRecord> records, IntakeJournal* journal,
                                   Stored& stored) const;

  const Machine& machine_;
  File lock_;
};

/// The settings under which the server writes a hosted machine's store.
Settings hostedSettings(const Settings& server, const Machine& machine);

/// The store that holds the session's ledger: on a server, its machine's replica.
Layout storeOf(const Layout& layout, const SessionFile& session);

}  // namespace tacet
