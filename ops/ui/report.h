#pragma once

// The page for an auditor. It leaves the machine, so it names no file, branch or folder.

#include "ops/query/filter.h"
#include "ops/ui/view/html.h"
#include "store/proof/verdict.h"
#include "store/session_records.h"
namespace tacet {

struct Report {
  Html page;
  Count sessions = 0;
  Verdict verdict;  ///< On the whole store.
  /// Sessions that the filter may have missed, for want of their link key.
  std::vector<Identifier> unsearchable;
};

Report makeReport(const Settings& settings, const Filter& filter);

}  // namespace tacet
