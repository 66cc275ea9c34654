#pragma once

// What `tacet doctor` checks. No check writes anything.

#include <string>
#include <vector>

#include "config/settings.h"
#include "store/enum_names.h"
#include "store/layout.h"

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

/// Registration, disabled or unapproved hooks, and secrets in the clients' settings.
void checkClients(Findings& findings);
void checkSettings(const Settings& settings, Findings& findings);
void checkPermissions(const Layout& layout, Findings& findings);
/// The last capture, and the gaps of the past week.
void checkCapture(const Layout& layout, Findings& findings);
void checkDelivery(const Settings& settings, Findings& findings);
/// The checkpoint, the signing key, refused seals and unfinished erasures.
void checkSeals(const Layout& layout, Findings& findings);

}  // namespace tacet
