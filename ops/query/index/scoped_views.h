#pragma once

// Narrows the index to some machines. Each table is hidden behind a temporary view of the same name, so a
// query needs to know nothing of it. A table's rows are placed by its column `log`, or else `store`. A table
// with neither shows no rows, unless it is listed in the source as belonging to no machine.

#include "ops/query/index/ledger_rows.h"

namespace tacet {

/// Nothing can be written until `dropScopedViews`.
void createScopedViews(const Database& database, const std::vector<LedgerSource>& ledgers);
void dropScopedViews(const Database& database);

}  // namespace tacet
