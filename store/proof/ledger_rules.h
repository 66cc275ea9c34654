#pragma once

// What one ledger record may say after the others. The signer, `verify` and a witness all go by this, and it
// touches no file.

#include <map>
#include <optional>
#include <vector>

#include "store/proof/chain_check.h"

namespace tacet {

/// What both keys of a rotation sign. `prev` is the rotation record's own, which ties it to the whole ledger
/// before it.
std::string rotationStatement(const VerifierKey& from, const PublicKey& to, const Hash& prev);

/// The keys since the last adoption, each of which handed over to the next.
class Signers {
 public:
  Signers() = default;
  explicit Signers(const VerifierKey& only) : keys_{only} {}

  /// False, with nothing changed, for a change of signer that breaks the rules. Other records are ignored.
  bool add(const Record& record);
  std::optional<VerifierKey> current() const;

  /// What is wrong with the checkpoint's signature, which must be the current key's and follow from `pinned`.
  std::optional<Fault> judge(const Checkpoint& checkpoint,
                             const std::optional<VerifierKey>& pinned = {}) const;

 private:
  std::vector<VerifierKey> keys_;
};

enum class Erasure : std::uint8_t { None, Begun, Finished };
constexpr auto namesOf(Erasure /*tag*/) {
  return nameList("none", "begun", "finished");
}

/// What the ledger says of one session's log.
struct LogState {
  Identifier session;
  LogHead sealed;  ///< Of length 0 until the first seal.
  Erasure erasure = Erasure::None;
  bool listed = false;
  bool refused = false;  ///< A seal was refused, and none has been made since.
};

struct LedgerRules {
  Signers signers;
  std::map<Identifier, LogState> logs;  ///< By log id.

  /// A record that breaks a rule changes nothing. That a seal is longer than the last is checked here; that
  /// its head follows from the last takes the log, and a `ChainCheck`.
  std::optional<Fault> add(const Record& record);
};

/// The log that a ledger record is about, if any.
std::optional<Identifier> subjectOf(const Record& record);

}  // namespace tacet
