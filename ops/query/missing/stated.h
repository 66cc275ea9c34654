#pragma once

#include <vector>

#include "ops/query/missing/doubt.h"
#include "store/proof/manifest.h"

namespace tacet {

class Index;
struct Filter;

/// While it lives, the store that this thread asks is a copy of an export, which cannot show its losses by
/// itself. Each answer then lacks what the manifest says was missing.
class StatedDoubts {
 public:
  /// Null if the export has none.
  explicit StatedDoubts(const Manifest* manifest);
  StatedDoubts(const StatedDoubts&) = delete;
  StatedDoubts& operator=(const StatedDoubts&) = delete;
  ~StatedDoubts();

  static bool inForce();
  /// With the filter's `log`, those that name its session. Otherwise all.
  static std::vector<Doubt> about(Index& index, const Filter& filter);
};

}  // namespace tacet
