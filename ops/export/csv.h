#pragma once

// Records as rows for a spreadsheet. A line ends in CR, which its newline makes the CRLF of RFC 4180.

#include <string>

#include "store/record.h"

namespace tacet {

std::string csvHeading();

/// `actor` is the enforcing human at that record.
std::string csvRow(std::string_view line, const Identifier& actor);

/// Quoted if need be, and after an apostrophe if a spreadsheet would run it or take it for a number or a
/// date.
std::string csvTextCell(std::string_view text);

}  // namespace tacet
