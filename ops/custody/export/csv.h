#pragma once

// Records as rows for a spreadsheet. A line ends in CR, which its newline makes the CRLF of RFC 4180.

#include <optional>
#include <string>

#include "store/layout.h"
#include "store/session_records.h"

namespace tacet {

std::string csvHeading();

/// `actor` is the enforcing human at that record. `from` is given on a server.
std::string csvRow(std::string_view line, const Identifier& actor, const std::optional<Provenance>& from = {},
                   std::optional<Count> callSeq = {});

/// Quoted if need be, and after an apostrophe if a spreadsheet would run it or take it for a number or a
/// date.
std::string csvTextCell(std::string_view text);

}  // namespace tacet
