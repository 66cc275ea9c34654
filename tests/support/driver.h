#pragma once

// Runs a real client through tests/driver, whose README describes the scenarios and the manifest.

#include <cstdint>
#include <string>

#include "tests/support/sandbox.h"

namespace tacet::test {

enum class Client : std::uint8_t { Claude, Codex, Gemini, Copilot, OpenCode };
/// The driver's.
constexpr auto namesOf(Client /*tag*/) {
  return nameList("claude", "codex", "gemini", "copilot", "opencode");
}

/// Use as `REQUIRE_OR_SKIP(driverObstacle().empty(), driverObstacle())` before `drive`.
class DriverSandbox : public Sandbox {
 protected:
  /// Why the driver cannot run here, or "" if it can.
  std::string driverObstacle() const;

  /// The driver's built-in scenarios.
  Strings scenarios(Client client) const;

  /// Runs one scenario, and returns the manifest. `options` are more of the driver's, such as `--settings
  /// FILE` or `--hook COMMAND`. The client and its hooks get the sandbox's `TACET_*` variables. Afterwards
  /// `project`, `home` and `session` are the client's, so `tacet()` sees what its user would. Throws if the
  /// scenario did not complete.
  JsonDocument drive(Client client, const std::string& scenario, const Strings& options);

 private:
  int drives_ = 0;
};

}  // namespace tacet::test
