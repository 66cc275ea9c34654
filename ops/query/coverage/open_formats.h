#pragma once

// The lines that some commits added, in other projects' formats. Neither ever says that a person wrote one.

#include "ops/query/coverage/coverage.h"
#include "ops/query/people.h"

namespace tacet {

/// One record of Agent Trace 0.1.0, as JSON.
std::string agentTraceOf(const Coverage& coverage);

/// The lines of git-ai's authorship log 3.0.0, for the last commit. Throws if a path cannot be spelled in it.
std::vector<std::string> gitAiNoteOf(const Coverage& coverage, const People& people);

}  // namespace tacet
