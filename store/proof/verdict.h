#pragma once

// What a check of a store or a file can find.

#include <optional>
#include <string_view>
#include <vector>

#include "store/ledger_records.h"
#include "store/proof/note.h"

namespace tacet {

enum class Fault : std::uint8_t {
  Malformed,
  Resaved,
  Edited,
  Removed,
  Reordered,
  Foreign,
  Unreadable,
  Truncated,
  Rechained,
  MissingSession,
  UnknownSession,
  ErasedButPresent,
  MissingMachine,
  MissingLedger,
  LedgerShortened,
  LedgerRewritten,
  InvalidSeal,
  InvalidErasure,
  InvalidSigner,
  MissingSignature,
  BadSignature,
  ForeignSignature,
  NotExtended,
  NotABundle,
  BadProof,
  Incomplete,
  ManifestMismatch,
  WrongOpening,
  WrongText,
  // With these three, what is there is sound.
  NotArrived,
  NotWitnessed,
  BelowLevel,
  // So it is with these, which are about a server.
  ServerRestored,
  ServerCopyDamaged,
  WitnessKeyLost,
  SigningKeyLost,
  ServerLacksRecords,
  // And not with those that follow.
  MachineRolledBack,
  NotAsLedgered,
};
constexpr auto namesOf(Fault /*tag*/) {
  return nameList("malformed", "resaved", "edited", "removed", "reordered", "foreign", "unreadable",
                  "truncated", "rechained", "missing_session", "unknown_session", "erased_but_present",
                  "missing_machine", "missing_ledger", "ledger_shortened", "ledger_rewritten", "invalid_seal",
                  "invalid_erasure", "invalid_signer", "missing_signature", "bad_signature",
                  "foreign_signature", "not_extended", "not_a_bundle", "bad_proof", "incomplete",
                  "manifest_mismatch", "wrong_opening", "wrong_text", "not_arrived", "not_witnessed",
                  "below_level", "server_restored", "server_copy_damaged", "witness_key_lost",
                  "signing_key_lost", "server_lacks_records", "machine_rolled_back", "not_as_ledgered");
}

// What it means, for a person.
std::string_view explain(Fault fault);
std::string_view explain(Refusal refusal);
std::string_view remedyFor(Refusal refusal);

struct Problem {
  std::optional<Identifier> session;  ///< Nothing for the ledger, or a file as a whole.
  std::optional<Count> seq;
  Fault fault{};
  std::optional<Identifier> machine;  ///< On a server.
  bool cutShort = false;              ///< The list leaves out what follows it in the same log or bundle.
};

/// Appends it, or marks the list as cut short if that already ends in 20 problems of the same log.
void listProblem(std::vector<Problem>& problems, Problem problem);

/// How much a verdict proves. docs/reference/threat-model.md says what each level catches.
enum class Level : std::uint8_t { None, Chained, Sealed, Witnessed };
constexpr auto namesOf(Level /*tag*/) {
  return nameList("none", "chained", "sealed", "witnessed");
}

/// A ledger record, and where it stands.
template <class T>
struct Ledgered : T {
  Count seq = 0;
  Timestamp at;
};

/// What the checker knows from elsewhere.
struct Trust {
  std::optional<VerifierKey> signer;  ///< The checkpoint's signer, or one whose rotations lead to it.
  std::optional<Checkpoint> kept;     ///< The ledger must extend it.
  std::optional<VerifierKey> witness;
};

struct Verdict {
  Count sessions = 0;
  Count records = 0;  ///< In sessions' logs.
  Count unsealedRecords = 0;
  Count unwitnessedRecords = 0;
  Count ledgerRecords = 0;
  Count unrecognisedRecords = 0;  ///< From a later version: their links were checked, their shape was not.
  Count tornLogs = 0;             ///< Ending in half a line, which is a write in progress or a crash.
  Count unfinishedErasures = 0;
  std::optional<Checkpoint> checkpoint;  ///< Only if it holds.
  std::optional<VerifierKey> signer;     ///< Of that checkpoint.
  bool authenticated = false;            ///< A pinned key vouches for the signature.
  std::optional<Timestamp> witnessedAt;  ///< When the trusted witness cosigned, by its own clock.
  std::vector<Ledgered<SessionErased>> erasures;
  std::vector<Ledgered<SealRefused>> refusals;
  std::vector<Ledgered<SignerAdopted>> resets;
  std::vector<Problem> problems;

  bool ok() const { return problems.empty(); }
  /// Whether there may be more problems than are listed.
  bool cutShort() const;
  /// The weakest that any record has.
  Level level() const;
  /// Takes in the verdict on another machine's evidence.
  void absorb(const Verdict& other);
  void report(const std::vector<Problem>& more) { problems.insert(problems.end(), more.begin(), more.end()); }
};

}  // namespace tacet
