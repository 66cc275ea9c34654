// The real client, registered as `tacet install` does it, against what the driver saw from the model's side.

#include <algorithm>
#include <set>

#include "config/text.h"
#include "tests/e2e/manifest_sandbox.h"

namespace tacet::test {
namespace {

const Strings kScenarios{"full",        "minimal",      "shell",         "shell-diff",       "files",
                         "parallel",    "skill",        "subagent",      "subagent-default", "mcp",
                         "denied",      "large-output", "slow-stream",   "shell-edges",      "large-file",
                         "slash-skill", "api-error",    "resume-compact"};

/// The manifest has only "ok" and "error". What the client told the model says which errors never ran.
std::string expectedStatus(Json call) {
  const std::string_view told = call["resultStart"].text();
  if (call["outcome"].text() == "no result") return "unknown";
  if (call["outcome"].text() == "error") {
    return told.starts_with("<tool_use_error>") || contains(lowercased(told), "permission") ? "refused"
                                                                                            : "failed";
  }
  // The model was told only that a background command started. The script says how it ends.
  const bool background = call["input"]["run_in_background"].boolean() == true;
  return background && call["input"]["command"].text().ends_with("exit 4") ? "failed" : "succeeded";
}

class RealClaude : public ManifestSandbox {
 protected:
  void SetUp() override { REQUIRE_OR_SKIP(driverObstacle().empty(), driverObstacle()); }

  JsonDocument driveInstalled(const std::string& scenario) {
    const std::string settings = root + "/settings.json";
    const RunResult installed = tacet({"install", "--settings", settings});
    EXPECT_EQ(installed.status, 0) << installed.err;
    JsonDocument manifest = drive(Client::Claude, scenario, {"--settings", settings});
    showRuns(manifest);
    return manifest;
  }

  void expectSessions(const JsonDocument& manifest) const {
    EXPECT_EQ(column(tacet({"sessions", "--json"}).json().root(), "ended"), Strings(shown.size(), "true"));
    Count prompts = 0;
    for (const JsonDocument& each : shown) prompts += each["prompts"].integer().value();
    // The client handles /compact itself, and reports no prompt for it.
    const auto isPrompt = [](const std::string& text) { return !text.starts_with("/compact"); };
    EXPECT_EQ(prompts, std::ranges::count_if(column(manifest["runs"], "prompt"), isPrompt));
    for (const Json gap : recorded("gaps")) ADD_FAILURE() << gap.canonical();
  }

  void expectCalls(const JsonDocument& manifest) const {
    const auto describe = [](Json call, std::string_view status) {
      // A tool that does not exist was named by the model, so its name is stored as a digest.
      const std::string_view tool = call["tool"].text();
      const bool madeUp = tool == "NoSuchTool" || tool.starts_with("hmac-sha256");
      return std::string(call["id"].text()) + " " + std::string(madeUp ? "?" : tool) + " " +
             std::string(status);
    };
    std::multiset<std::string> expected;
    std::multiset<std::string> found;
    for (const Json call : manifest["toolCalls"].items())
      expected.insert(describe(call, expectedStatus(call)));
    for (const Json call : recorded("toolCalls")) found.insert(describe(call, call["status"].text()));
    EXPECT_EQ(found, expected);
    EXPECT_TRUE(storeLacks("NoSuchTool"));
  }
};

class RealClaudeScenario : public RealClaude, public ::testing::WithParamInterface<std::string> {};

TEST_P(RealClaudeScenario, MatchesTheManifest) {
  const JsonDocument manifest = driveInstalled(GetParam());
  expectSessions(manifest);
  expectCalls(manifest);
  expectFiles(manifest);
  EXPECT_TRUE(verifies());
  EXPECT_TRUE(storeLacks("CANARY"));
  EXPECT_TRUE(storeLacks(lastPartOf(root)));
  if (GetParam() == "full") {
    EXPECT_EQ(recorded("toolCalls").size(), 30U);
    EXPECT_EQ(recorded("fileChanges").size(), 9U);
  }
}

INSTANTIATE_TEST_SUITE_P(, RealClaudeScenario, ::testing::ValuesIn(kScenarios), [](const auto& test) {
  std::string name = test.param;
  std::ranges::replace(name, '-', '_');
  return name;
});

TEST_F(RealClaude, NoScenarioOfTheDriverIsLeftOut) {
  EXPECT_EQ(scenarios(Client::Claude), kScenarios);
}

}  // namespace
}  // namespace tacet::test
