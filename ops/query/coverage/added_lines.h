#pragma once

// Of the lines that some commits added to each file, which a session wrote.

#include "ops/query/coverage/coverage.h"

namespace tacet {

/// Fills in `lines` and `ranges` of each file, and corrects a status of `None` that its lines belie. `unseen`
/// says whether a file with that status could still have a session's lines.
void attributeAddedLines(Coverage& coverage, LineAttributor& attributor, const Git& git,
                         const std::function<bool(const DiffedFile&)>& unseen);

}  // namespace tacet
