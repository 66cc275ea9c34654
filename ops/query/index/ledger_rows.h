#pragma once

// What the index keeps of the ledgers: what each says that the logs should be, and where it is itself broken.
// A ledger that has only grown is read on from where it was left. Logs and sessions are kept by `keyOfName`,
// so that an erased one leaves no name in the index.

#include "ops/query/index/stamp.h"
#include "ops/query/missing/doubt.h"
#include "ops/sql/sqlite.h"
#include "store/file.h"
#include "store/layout.h"
#include "store/proof/note.h"
#include "store/record.h"

namespace tacet {

class Columns;

std::int64_t keyOfName(const Identifier& name);

/// The store's own ledger or a machine's, as it stood before the logs were looked at.
struct LedgerSource {
  LedgerSource(Layout own, std::optional<Provenance> machine, bool isHosted);

  Layout layout;
  std::string store;  ///< See `storeKeyOf`.
  std::optional<Provenance> from;
  bool delivered = false;  ///< Its records come over the network, in any order.
  Count signedSize = 0;    ///< Of its checkpoint, whose signature is for `verify` to check.
  std::string origin;
  Stamp stamp;
};

/// Empty for the store itself, and `tenant/machine` for a replica.
std::string storeKeyOf(const std::optional<Provenance>& from);

/// What one ledger says of one log.
struct LogClaim {
  std::int64_t log = 0;
  std::string store;
  std::int64_t session = 0;
  std::int64_t namedAt = 0;  ///< The offset of a record in that ledger which has the session's id.
  std::optional<Timestamp> listedAt;
  std::optional<Timestamp> sealedAt;  ///< Last.
  Count sealed = 0;
  std::string head;
  Count firstSealSeq = 0;
  Count lastSealSeq = 0;
  bool refused = false;  ///< The signer found it changed, and has not sealed it since.
  std::optional<ErasureCause> erasure;
  std::optional<Timestamp> erasedAt;
  std::optional<Timestamp> activeFrom;
  std::optional<Timestamp> activeUntil;
  bool misdated = false;  ///< It was listed or sealed at a time that `LedgerClock` does not accept.

  /// From `claims.*`.
  static LogClaim read(Columns& row);
  /// Nothing if the ledger has changed meanwhile.
  static std::optional<Identifier> sessionAt(const File& ledger, std::int64_t offset);
};

/// Records of a ledger that are absent or unsound, with the times of their neighbours.
struct LedgerFlaw {
  Count first = 0;
  Count last = 0;
  bool damaged = false;  ///< Otherwise they are just not there.
  std::optional<Timestamp> since;
  std::optional<Timestamp> until;
};

/// What a ledger itself says is not there: a gap, sessions that an audit missed, or what a restore undid.
struct LedgerNote {
  MissingCause cause{};
  Count seq = 0;  ///< Of the first record that said so.
  std::optional<GapReason> gap;
  Count sessions = 0;
  std::optional<Timestamp> since;
  std::optional<Timestamp> until;
  std::string closingLine;  ///< A restore's acknowledgement.
};

struct LedgerExtent {
  const LedgerSource* source = nullptr;  ///< Valid until the index catches up.
  std::optional<Identifier> id;
  Count lastSeq = 0;
  std::optional<Timestamp> lastAt;
  std::vector<LedgerFlaw> flaws;
  std::vector<LedgerNote> notes;
};

/// Whether any has changed since it was read.
bool ledgersAreStale(const Database& database, const std::vector<LedgerSource>& sources);
/// Inside a transaction, and after the logs, so that no claim is newer than the log that it is held against.
void updateLedgers(const Database& database, const std::vector<LedgerSource>& sources);

}  // namespace tacet
