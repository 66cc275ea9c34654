#pragma once

// The index's tables.

#include "ops/sql/sqlite.h"

namespace tacet {

/// Makes the tables, if the database has none.
void ensureSchema(const Database& database);
/// Tells apart the builds of an index. Another version's index counts as damaged.
std::int64_t generationOf(const Database& database);

}  // namespace tacet
