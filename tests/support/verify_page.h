#pragma once

// verify.html in real Chromium.

#include "config/settings.h"
#include "store/file.h"
#include "tests/support/sandbox.h"

namespace tacet::test {

/// What keeps it from running here, or nothing.
inline std::string verifyPageObstacle() {
  if (!pathExists("/usr/bin/chromium")) return "Chromium is not installed; run scripts/deps all";
  if (pathExists(sourcePath("tests/peers/node_modules/playwright-core"))) return {};
  return "playwright-core is not installed; run scripts/deps test";
}

/// tests/peers/verify-page.js says what it prints.
inline Strings verifyPageCommand(const Strings& keysAndFiles) {
  Strings command{"node", sourcePath("tests/peers/verify-page.js"), "/usr/bin/chromium",
                  programPath("../share/tacet/verify.html")};
  if (const auto folder = processVariable("TACET_TEST_SCREENSHOTS"))
    command.insert(command.begin(), {"env", "TACET_TEST_SCREENSHOTS=" + *folder});
  command.insert(command.end(), keysAndFiles.begin(), keysAndFiles.end());
  return command;
}

}  // namespace tacet::test
