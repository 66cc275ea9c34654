// Runs the example units' commands with the variables that systemd would give them. scripts/lint checks their
// syntax.

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <filesystem>
#include <fstream>

#include "config/text.h"
#include "tests/support/sandbox.h"

namespace tacet::test {
namespace {

class Units : public Sandbox {
 protected:
  /// A shell script that does what the unit does, within the sandbox and on loopback.
  std::string scriptOf(const std::string& unit) const {
    return shell("sed -En -e 's|%h|" + home + "|g; s|/var/lib/tacet|" + root + "/state|g; s|/etc/tacet|" +
                 project +
                 "|g; s|0.0.0.0:4983|127.0.0.1:0|' -e 's/^Environment=/export /p; s/^ExecStart=/exec /p; "
                 "/^  --/p' '" +
                 sourcePath("config/examples/systemd/" + unit) + "'");
  }
};

TEST_F(Units, AUsersUnitsFindTacetInTheHomeFolder) {
  std::filesystem::create_directories(home + "/.local/bin");
  std::filesystem::create_symlink(programPath("tacet"), home + "/.local/bin/tacet");
  variables["PATH"] = "/usr/bin:/bin";
  ASSERT_EQ(tacet({"install", "--settings", root + "/settings.json"}).status, 0);
  const RunResult audited = run({"sh", "-c", scriptOf("tacet-audit.service")});
  EXPECT_EQ(audited.status, 0) << audited.err;
  EXPECT_THAT(readText(layout().ledger()), ::testing::HasSubstr("ledger.audit.completed"));
  EXPECT_THAT(run({"sh", "-c", scriptOf("tacet-drain.service")}).err, ::testing::StartsWith("tacet: "));
}

TEST_F(Units, TheServerStartsAndReloadsThoughItsUsersHomeCannotBeEntered) {
  shell("openssl req -x509 -newkey ed25519 -nodes -subj /CN=localhost -keyout key.pem -out cert.pem 2>&1");
  const std::string script = scriptOf("tacet-serve.service");
  // A loop of links bars root too.
  std::filesystem::create_symlink("hidden", root + "/hidden");
  variables["HOME"] = root + "/hidden/tacet";
  variables["PATH"] = programPath("") + ":" + variables["PATH"];
  const std::string pipe = root + "/announcement";
  ::mkfifo(pipe.c_str(), 0600);
  const Process server = start({"sh", "-c", script + R"( >"$0" 2>&1)", pipe});
  std::string line;
  std::ifstream output(pipe);
  std::getline(output, line);
  EXPECT_THAT(line, ::testing::HasSubstr("https://127.0.0.1:"));

  variables["MAINPID"] = std::to_string(server.pid());
  const std::string reload =
      shell("sed -n 's/^ExecReload=//p' '" + sourcePath("config/examples/systemd/tacet-serve.service") + "'");
  ASSERT_EQ(run({"sh", "-c", reload}).status, 0);
  while (std::getline(output, line) && !line.starts_with("tacet: ")) {
  }
  EXPECT_EQ(line, "tacet: reloaded the certificate");
}

}  // namespace
}  // namespace tacet::test
