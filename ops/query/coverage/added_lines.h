#pragma once

// Of the lines that some commits added to each file, which a session wrote.

#include "ops/query/coverage/coverage.h"

namespace tacet {

/// Fills in `lines` and `ranges` of each file.
void attributeAddedLines(Coverage& coverage, LineAttributor& attributor, const Git& git);

}  // namespace tacet
