#include <gmock/gmock.h>

#include "tests/support/sandbox.h"

namespace tacet::test {
namespace {

using OpenCodePlugin = Sandbox;

TEST_F(OpenCodePlugin, PassesItsOwnTestsAndLetsNothingOfTheHooksOut) {
  REQUIRE_OR_SKIP(
      run({"node", "-e", "process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)"}).status == 0,
      "the plugin's tests need Node 20 or newer");
  const RunResult result = run({"node", sourcePath("tests/plugin/opencode.test.mjs")});
  EXPECT_EQ(result.status, 0) << result.out;
  EXPECT_THAT(result.out, ::testing::HasSubstr("fail 0"));
  EXPECT_THAT(result.out + result.err, ::testing::Not(::testing::HasSubstr("LEAKED")));
}

}  // namespace
}  // namespace tacet::test
