#pragma once

#include "ops/cli/command.h"

namespace tacet {

/// From `since` up to, but not including, `until`. An end that is not set is open.
struct Period {
  std::optional<Timestamp> since;
  std::optional<Timestamp> until;
};

/// Reads `--since` and `--until`, where a date alone includes its whole day. Throws a usage error if the
/// period is empty.
Period periodFrom(const Invocation& call);

}  // namespace tacet
