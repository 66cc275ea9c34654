#pragma once

// What a check of the set-up found.

#include <string>
#include <vector>

#include "store/enum_names.h"
#include "store/proof/verdict.h"

namespace tacet {

enum class Health : std::uint8_t {
  Ok,
  Warning,  ///< Worth a look.
  Problem,  ///< Evidence is being lost or exposed, or something must be mended.
};
constexpr auto namesOf(Health /*tag*/) {
  return nameList("ok", "warning", "problem");
}

struct Finding {
  std::string check;
  Health health;
  std::string message;
  std::string remedy;
};
using Findings = std::vector<Finding>;

}  // namespace tacet
