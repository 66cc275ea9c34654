#pragma once

// `tacet coverage --format markdown`, and the words that it shares with the table.

#include "ops/cli/terminal.h"
#include "ops/query/coverage/check.h"
#include "ops/query/people.h"

namespace tacet {

Cell contentCell(Covered status);
/// `bd873af1ac65..80a156147bc7: 3 files changed`
std::string rangeHeading(const Coverage& coverage);
/// How many of the added lines agents wrote, in whole sentences.
std::string agentsShare(const Coverage& coverage);
/// What a check that passed has shown.
std::string passedSentence(const Coverage& coverage, const CoverageCheck& check);

enum class SummaryOf : std::uint8_t { Coverage, Check };

/// In GitHub's Markdown. Users' text is only ever in code spans, where it cannot format, link or mention.
void printSummary(const Coverage& coverage, const CoverageCheck& check, const People& people, SummaryOf kind);

}  // namespace tacet
