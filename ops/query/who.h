#pragma once

#include <string>
#include <vector>

#include "ops/query/index/index.h"
#include "store/digests.h"

namespace tacet {

struct WhoChanged {
  std::vector<Attribution> changes;  ///< Oldest first.
  /// Sessions that changed files under a link key that is not at hand, and may or may not have changed this
  /// one.
  std::vector<Identifier> unsearchable;
};

/// `path` is as the user typed it, and need not exist any more.
WhoChanged whoChanged(Index& index, const std::vector<LinkKey>& keys, const std::string& path);

}  // namespace tacet
