#pragma once

// A person's review of a file whose change no evidence can explain. It is kept as a closed doubt, whose id is
// a keyed digest of the file's name and both of its contents, so it lapses when the file changes again.

#include "ops/query/coverage/coverage.h"

namespace tacet {

/// Its last digits check the others, since no store can tell whether such a file exists.
bool isReviewId(std::string_view text);

/// Those of the ids that are closed.
std::set<Identifier> reviewedAmong(Index& index, const std::vector<std::string>& ids);

/// Gives each such file its `reviewId`, and closes those that were reviewed.
void applyReviews(Coverage& coverage, Index& index, const std::vector<LinkKey>& keys);

}  // namespace tacet
