#pragma once

// A machine asks its server whether it still holds what it acknowledged. Both sides' messages, and the
// server's reading of its replica.

#include <set>

#include "spool/ranges.h"
#include "store/machine.h"

namespace tacet {

inline constexpr std::string_view kHoldingsPath = "/holdings";
/// The head of the server's ledger that the machine kept, in base64.
inline constexpr std::string_view kServerHeadHeader = "x-tacet-server-head";
/// In one question. It keeps the answer within what a machine reads.
inline constexpr std::size_t kMaxAskedLogs = 100;

std::string holdingsQuestion(const LogRanges& acknowledged);
/// Nothing if it is malformed, or names too many logs.
std::optional<LogRanges> readHoldingsQuestion(std::string body);

struct HoldingsAnswer {
  LogRanges lacking;
  Count cosignedSize = 0;  ///< Of the checkpoint that the server holds for this machine.
  bool restored = false;   ///< The server was put back, and no operator has acknowledged that.
  std::string head;
  bool unconfirmed = false;  ///< It wants to be asked for a cosignature, even for a checkpoint that has one.
  std::set<Identifier> damaged;  ///< Logs with a broken link, which sending them again would not mend.

  std::string text() const;
  static std::optional<HoldingsAnswer> parse(std::string body);
};

struct ReplicaShortfall {
  RangeSet lacking;  ///< Many holes are given as one range, which then spans records that are held.
  bool damaged = false;
};

/// What the replica lacks of `asked`, for which it reads the log whole and takes no lock.
ReplicaShortfall lackedBy(const Machine& machine, const Identifier& log, const RangeSet& asked);

}  // namespace tacet
