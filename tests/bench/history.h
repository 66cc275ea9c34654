#pragma once

// A year of varied work in the workbench's repository, written through the library.

#include "store/record.h"
#include "tests/bench/workbench.h"

namespace tacet::bench {

constexpr int kCallsInASession = 30;

std::string fileName(Count number);

/// Commits the 2,000 files that the sessions change, and then a change to 20 of them.
void commitFiles(const Workbench& bench);

enum class SessionLength : std::uint8_t {
  Usual,
  OneEdit,  ///< Eight records, and no key.
};

/// Adds listed sessions of 100 records each, by 50 people. Returns the last one's id.
Identifier addHistory(const Workbench& bench, int sessions, SessionLength length = SessionLength::Usual);

}  // namespace tacet::bench
