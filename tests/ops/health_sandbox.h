#pragma once

// What `doctor` and the heartbeat say of a client, on a machine whose /etc a test may write.

#include <gmock/gmock.h>

#include "store/file.h"
#include "tests/support/driver.h"

namespace tacet::test {

class HealthSandbox : public DriverSandbox {
 protected:
  /// With `etc` in the place of /etc, in a mount namespace of its own, once that folder exists.
  RunResult onMachine(Strings arguments) const {
    if (!pathExists(etc)) return tacet(arguments);
    arguments.insert(
        arguments.begin(),
        {"unshare", "-rm", "sh", "-c", R"(mount --bind "$0" /etc && exec "$@")", etc, programPath("tacet")});
    return run(arguments);
  }
  bool canReplaceEtc() const {
    return run({"unshare", "-rm", "mount", "--bind", project, "/etc"}).status == 0;
  }

  Strings found(std::string_view status) const {
    Strings messages;
    const JsonDocument report = onMachine({"doctor", "--json"}).json();
    for (const Json check : report["checks"].items()) {
      if (check["status"].text() == status) messages.emplace_back(check["message"].text());
    }
    return messages;
  }

  void expectRuns(const std::string& client) const {
    EXPECT_THAT(found("problem"), ::testing::IsEmpty());
    const JsonDocument audit = onMachine({"audit", "--json"}).json();
    EXPECT_EQ(audit["hooksRegistered"].canonical() + audit["hooksBlocked"].canonical(),
              "[\"" + client + "\"][]");
  }
  void expectBlocked(const std::string& client, const std::string& cause) const {
    EXPECT_THAT(found("problem"), ::testing::ElementsAre(::testing::HasSubstr(cause)));
    const JsonDocument audit = onMachine({"audit", "--json"}).json();
    EXPECT_EQ(audit["hooksRegistered"].canonical() + audit["hooksBlocked"].canonical(),
              "[][\"" + client + "\"]")
        << cause;
  }

  std::string etc = root + "/etc";
};

}  // namespace tacet::test
