#pragma once

#include <vector>

#include "store/chain_check.h"
#include "store/layout.h"

namespace tacet {

/// How much a verdict proves. docs/threat-model.md says what each level catches.
enum class Level : std::uint8_t { None, Chained };
constexpr auto namesOf(Level /*tag*/) {
  return nameList("none", "chained");
}

struct Verdict {
  Level level = Level::None;  ///< The weakest that any record has.
  Count sessions = 0;
  Count records = 0;  ///< In sessions' logs.
  Count unsealedRecords = 0;
  Count ledgerRecords = 0;
  Count unrecognisedRecords = 0;  ///< From a later version: their links were checked, their shape was not.
  Count tornLogs = 0;             ///< Ending in half a line, which is a write in progress or a crash.
  std::vector<Problem> problems;

  bool ok() const { return problems.empty(); }
};

/// Checks every log and holds the sessions against the ledger. It takes no lock and needs no key, and writes
/// that go on meanwhile raise no alarm.
Verdict verifyStore(const Layout& layout);

}  // namespace tacet
