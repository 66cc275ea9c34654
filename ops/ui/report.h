#pragma once

// The page for an auditor. It leaves the machine, so it names no file, branch or folder.

#include "ops/query/missing_evidence.h"
#include "ops/ui/view/html.h"
#include "store/proof/verdict.h"
#include "store/session_records.h"
namespace tacet {

struct Report {
  Html page;
  Count sessions = 0;
  Verdict verdict;  ///< On the whole store.
  MissingEvidence missing;
};

/// Throws a usage error for a period that has not begun.
Report makeReport(const Settings& settings, const Filter& filter);

}  // namespace tacet
