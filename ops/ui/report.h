#pragma once

// The page for an auditor. It leaves the machine, so it names no file, branch or folder.

#include "ops/ui/view/sections.h"

namespace tacet {

struct Report {
  Html page;
  Count sessions = 0;
  Verdict verdict;
  /// Sessions that the filter may have missed, for want of their link key.
  std::vector<Identifier> unsearchable;  ///< On the whole store.
};

Report makeReport(const Settings& settings, const Filter& filter);

}  // namespace tacet
