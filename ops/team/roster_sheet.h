#pragma once

// A roster as a spreadsheet or an HR system saves it.

#include "ops/team/roster.h"

namespace tacet {

inline constexpr std::size_t kMaxRosterBytes = 32 << 20;

struct RosterSheet {
  std::vector<RosterRow> people;      ///< Never empty, and each address once.
  std::vector<std::string> headings;  ///< Of the columns that were read.
  std::vector<std::string> warnings;
};

/// Throws a usage error that names the line, and what to do about it.
RosterSheet readRosterSheet(std::string bytes);

}  // namespace tacet
