#pragma once

#include <vector>

#include "ops/query/missing/doubt.h"
#include "store/proof/manifest.h"

namespace tacet {

/// While it lives, each answer on this thread about more than one session lacks what a manifest says was
/// missing. The store that is asked is then a copy of that export, which cannot show those losses by itself.
class StatedDoubts {
 public:
  explicit StatedDoubts(const Manifest& manifest);
  StatedDoubts(const StatedDoubts&) = delete;
  StatedDoubts& operator=(const StatedDoubts&) = delete;
  ~StatedDoubts();

  static const std::vector<Doubt>& current();
};

}  // namespace tacet
