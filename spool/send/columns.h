#pragma once

// A record's plain members by name, for the targets that index them. The exact line always travels beside
// them.

#include <string>
#include <variant>
#include <vector>

#include "spool/batch.h"

namespace tacet {

struct Column {
  std::string
      name;  ///< In snake case. A member of a member is `counts_input`, and a list's length `files_count`.
  std::variant<std::string, Count> value;
};

/// `action`, `tenant`, `log`, `seq` and what is known of `session`, `machine`, `actor`, `runtime` and
/// `environment`; then the members of `data`, but for its digests. On a server the tenant and the actor are
/// the key's. Otherwise the actor is whoever opened the log, or in a start whoever made it.
std::vector<Column> columnsOf(const BatchedRecord& batched);

}  // namespace tacet
