// The real Gemini CLI, Copilot CLI and OpenCode, registered by `tacet install`, against what the driver saw
// from the model's side. They are a large download and slow to start, so these run only with
// MORE_CLIENTS=1, which .ci/run sets. MORE_CLIENTS=all adds the cases that are a part of another.

#include <gmock/gmock.h>

#include <filesystem>

#include "config/joining.h"
#include "config/settings.h"
#include "config/text.h"
#include "tests/e2e/manifest_sandbox.h"

namespace tacet::test {
namespace {

struct DrivenCase {
  Client client;
  std::string name;
};

/// The scenarios that `full` is made of, and the faults that `every-fault` is.
const std::set<std::string> kParts{
    "minimal",          "shell",          "files",          "parallel",       "subagent", "mcp",
    "unwritable-store", "wrong-settings", "broken-payload", "missing-program"};

std::string caseName(const ::testing::TestParamInfo<DrivenCase>& test) {
  std::string name = std::string(nameOf(test.param.client)) + "_" + test.param.name;
  std::ranges::replace(name, '-', '_');
  return name;
}

std::vector<DrivenCase> forEachOfTheThree(const Strings& names) {
  std::vector<DrivenCase> cases;
  for (const Client client : {Client::Gemini, Client::Copilot, Client::OpenCode}) {
    for (const std::string& name : names) cases.push_back({client, name});
  }
  return cases;
}

std::vector<DrivenCase> everyScenario() {
  std::vector<DrivenCase> cases = forEachOfTheThree(
      {"full", "minimal", "shell", "files", "parallel", "subagent", "mcp", "resume", "api-error", "denied"});
  cases.insert(cases.end(), {{Client::Gemini, "model-events"},
                             {Client::Copilot, "full-camel"},
                             {Client::Copilot, "patch"},
                             {Client::Copilot, "background"},
                             {Client::OpenCode, "all-events"},
                             {Client::OpenCode, "patch"}});
  return cases;
}

class RealMoreClients : public ManifestSandbox, public ::testing::WithParamInterface<DrivenCase> {
 protected:
  void SetUp() override {
    if (!processVariable("MORE_CLIENTS"))
      GTEST_SKIP()
          << "the real Gemini CLI, Copilot CLI and OpenCode need scripts/deps clients, and MORE_CLIENTS=1";
    if (kParts.contains(GetParam().name) && processVariable("MORE_CLIENTS") != "all")
      GTEST_SKIP() << "another case includes this one; MORE_CLIENTS=all runs it alone too";
    ASSERT_EQ(driverObstacle(), "");
  }

  static std::string clientName() { return std::string(nameOf(GetParam().client)); }
  static std::string installWith(const std::string& program = programPath("tacet")) {
    return shellQuoted(program) + " install --client " + clientName();
  }

  /// The script says which calls go wrong. Their arguments say which of those never ran.
  static std::string scriptedStatus(Json call) {
    if (call["expectedOutcome"].text() == "ok") return "succeeded";
    const std::string input = call["input"].canonical();
    return contains(input, "CANARY_INPUT_") || contains(input, "touch ") ? "refused" : "failed";
  }

  void expectScriptedCalls(const JsonDocument& manifest) const {
    std::multiset<std::string> expected;
    std::multiset<std::string> found;
    // Of a call that never ran, the client or tacet may withhold the tool's name.
    const auto describe = [](Json call, std::string_view status) {
      return std::string(status) + " " + std::string(status == "refused" ? "" : call["tool"].text());
    };
    for (const Json call : manifest["toolCalls"].items())
      expected.insert(describe(call, scriptedStatus(call)));
    for (const Json call : recorded("toolCalls")) found.insert(describe(call, call["status"].text()));
    EXPECT_EQ(found, expected);
  }

  void expectServedTokens(const JsonDocument& manifest) const {
    Count served = 0;
    for (const Json response : manifest["responses"].items()) {
      // OpenCode counts its request for a title nowhere.
      if (GetParam().client == Client::OpenCode && response["thread"].text() == "unscripted") continue;
      served += response["usage"].firstOf({"output_tokens", "candidatesTokenCount"}).integer().value();
      // Gemini's API counts thinking apart. The others count it as output, and all bill it so.
      served += response["usage"]["thoughtsTokenCount"].integer().value_or(0);
    }
    EXPECT_EQ(tacet({"usage", "--json"}).json()["totals"]["output"].integer(), served);
    EXPECT_EQ(shown.front()["usage"]["output"].integer().value_or(0), served);
  }

  void expectEvidence(const JsonDocument& manifest) {
    // The hooks alone account for the prompts and the files.
    showRuns(manifest);
    EXPECT_THAT(column(tacet({"sessions", "--json"}).json().root(), "runtime"),
                ::testing::ElementsAre(clientName()));
    EXPECT_EQ(shown.front()["prompts"].integer(), std::ssize(manifest["runs"].items()));
    expectFiles(manifest);

    const RunResult audit = tacet({"audit"});
    EXPECT_EQ(audit.status, 0) << audit.out << audit.err;
    showRuns(manifest);
    EXPECT_EQ(shown.front()["prompts"].integer(), std::ssize(manifest["runs"].items()));
    expectScriptedCalls(manifest);
    expectFiles(manifest);
    expectServedTokens(manifest);
    const auto program = manifest["client"].text();
    EXPECT_EQ(shown.front()["clientVersion"].text(), program.substr(program.find(' ') + 1));
    for (const Json gap : recorded("gaps")) ADD_FAILURE() << gap.canonical();
    EXPECT_TRUE(verifies());
    EXPECT_TRUE(storeLacks("CANARY"));
    EXPECT_TRUE(storeLacks(lastPartOf(root)));
  }
};

using RealMoreScenario = RealMoreClients;

TEST_P(RealMoreScenario, MatchesTheManifest) {
  const auto& [client, scenario] = GetParam();
  // These have events that `install` does not ask for, or asks for under other names, so the driver registers
  // them.
  const bool byDriver = scenario == "full-camel" || scenario.ends_with("-events");
  const JsonDocument manifest =
      drive(client, scenario,
            byDriver ? Strings{"--hook", shellQuoted(programPath("tacet-hook")) + " --client " + clientName()}
                     : Strings{"--prepare", installWith()});
  expectEvidence(manifest);
  const RunResult doctor = tacet({"doctor", "--client", clientName()});
  EXPECT_TRUE(byDriver || doctor.status == 0) << doctor.out;
  if (!scenario.starts_with("full")) return;
  EXPECT_EQ(recorded("toolCalls").size(), client == Client::Gemini ? 24U : 23U);
  EXPECT_EQ(recorded("fileChanges").size(), 7U);

  Strings tested;
  for (const DrivenCase& each : everyScenario()) {
    if (each.client == client) tested.push_back(each.name);
  }
  EXPECT_THAT(scenarios(client), ::testing::UnorderedElementsAreArray(tested));
}

INSTANTIATE_TEST_SUITE_P(, RealMoreScenario, ::testing::ValuesIn(everyScenario()), caseName);

using RealMoreRegisteredTwice = RealMoreClients;

TEST_P(RealMoreRegisteredTwice, CountsEachEventOnce) {
  const std::string everywhere = installWith() + " && " + installWith() + " --project && " +
                                 shellQuoted(programPath("tacet")) + " install --project";
  expectEvidence(drive(GetParam().client, GetParam().name, {"--prepare", everywhere}));
}

INSTANTIATE_TEST_SUITE_P(, RealMoreRegisteredTwice, ::testing::ValuesIn(forEachOfTheThree({"full"})),
                         caseName);

using RealMoreFault = RealMoreClients;

TEST_P(RealMoreFault, LeavesTheClientUnhindered) {
  const auto copyPrograms = [this](const std::string& folder) {
    std::filesystem::create_directory(root + folder);
    for (const char* name : {"tacet", "tacet-hook"}) std::filesystem::copy(programPath(name), root + folder);
    return root + folder;
  };
  const std::string bin = copyPrograms("/bin");
  const std::string gone = copyPrograms("/gone");
  const std::string hookPath = shellQuoted(bin + "/tacet-hook");
  const std::string realHook = shellQuoted(programPath("tacet-hook")) + " \"$@\"";
  const std::string wrongHome = root + "/wrong";
  writeText(wrongHome + "/.config/tacet/config.toml", "scan_timeout_ms = \"soon\n");
  writeText(root + "/cutter", "#!/bin/sh\nhead -c 90 | " + realHook + "\n");
  // It runs the hook once under each fault, and the client gets all of the output and any failure.
  std::string everyFault = "#!/bin/sh\npayload=$(cat); status=0\n";
  for (const std::string& fault :
       Strings{"TACET_DIR=/dev/null/store", "HOME=" + shellQuoted(wrongHome), "head -c 90 |"})
    everyFault.append("printf %s \"$payload\" | ")
        .append(fault)
        .append(" ")
        .append(realHook)
        .append(" || status=$?\n");
  writeText(root + "/every-fault", everyFault + "exit $status\n");
  // Not even root can write a store below a file.
  const std::map<std::string, std::string> faults{
      {"unwritable-store", R"(rm -r "$TACET_DIR" && touch "$TACET_DIR")"},
      {"wrong-settings", "cp -R " + shellQuoted(wrongHome + "/.config") + " ~"},
      {"broken-payload", "cat " + shellQuoted(root + "/cutter") + " > " + hookPath},
      {"missing-program", "rm " + hookPath},
      {"every-fault", "cat " + shellQuoted(root + "/every-fault") + " > " + hookPath + " && " +
                          installWith(gone + "/tacet") + " --project && rm -r " + shellQuoted(gone)}};
  const JsonDocument manifest =
      drive(GetParam().client, "shell",
            {"--prepare", installWith(bin + "/tacet") + " && " + shellQuoted(bin + "/tacet") +
                              " install --project && " + faults.at(GetParam().name)});

  // One file is made, one deleted, and one renamed.
  EXPECT_EQ(manifest["filesChanged"].items().size(), 4U);
  if (GetParam().name == "every-fault") {
    EXPECT_THAT(column(show()["toolCalls"], "status"), ::testing::Contains("failed")) << "the hook never ran";
  }
  EXPECT_EQ(manifest["commits"].items().size(), 1U);
  EXPECT_THAT(std::string(manifest["toolCalls"].at(0)["resultStart"].text()),
              ::testing::HasSubstr("CANARY_CMD_a1b2"));
  for (const char* log : {"/logs/api-requests.jsonl", "/logs/run1.stderr"})
    EXPECT_FALSE(contains(readText(parentOf(project) + log), "tacet-hook")) << log;
}

INSTANTIATE_TEST_SUITE_P(, RealMoreFault,
                         ::testing::ValuesIn(forEachOfTheThree({"every-fault", "unwritable-store",
                                                                "wrong-settings", "broken-payload",
                                                                "missing-program"})),
                         caseName);

}  // namespace
}  // namespace tacet::test
