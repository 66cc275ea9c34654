#include "config/text.h"
#include "tests/support/sandbox.h"

namespace tacet::test {
namespace {

using SampleSession = Sandbox;

TEST_F(SampleSession, ShowsCallsAndChangesAndLeavesNothingBehind) {
  variables["TMPDIR"] = project;
  const RunResult result = run({sourcePath("config/sample-session/play"), programPath("")});
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.err, "");
  EXPECT_TRUE(contains(result.out, "6 tool calls (2 failed or refused), 2 files changed, 0 gaps"))
      << result.out;
  EXPECT_EQ(filesUnder(root), Strings{home + "/.gitconfig"});
}

}  // namespace
}  // namespace tacet::test
