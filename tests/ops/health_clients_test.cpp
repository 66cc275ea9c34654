// What keeps Gemini CLI, Copilot CLI, OpenCode or Cursor from running the hook.

#include <unistd.h>

#include <filesystem>

#include "tests/ops/health_sandbox.h"

namespace tacet::test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class ClientsHealth : public HealthSandbox {
 protected:
  void install(const std::string& client, const Strings& place = {}) const {
    Strings arguments{"install", "--client", client};
    arguments.insert(arguments.end(), place.begin(), place.end());
    ASSERT_EQ(tacet(arguments).status, 0);
  }

  void expectBlockedByVariable(const std::string& client, const std::string& name, const std::string& value) {
    variables[name] = value;
    expectBlocked(client, name);
    variables.erase(name);
  }

  /// The warnings about one client.
  Strings doubts(const std::string& client) const {
    Strings messages;
    const JsonDocument report = tacet({"doctor", "--client", client, "--json"}).json();
    for (const Json check : report["checks"].items()) {
      if (check["status"].text() == "warning" && check["check"].text() != "last capture")
        messages.emplace_back(check["message"].text());
    }
    return messages;
  }

  /// Puts more members at the top of a JSON file.
  static void prepend(const std::string& file, const std::string& members) {
    writeText(file, "{" + members + "," + readText(file).substr(1));
  }

  std::string geminiProject = project + "/.gemini/settings.json";
  std::string copilotFile = home + "/.copilot/hooks/tacet.json";
};

TEST_F(ClientsHealth, AnInstalledClientWithoutTheHookIsNamed) {
  install("cursor");
  EXPECT_THAT(found("warning"), Not(Contains(HasSubstr(home))));
  std::filesystem::create_directories(home + "/.copilot");
  writeText(root + "/bin/gemini", "");
  std::filesystem::permissions(root + "/bin/gemini", std::filesystem::perms(0755));
  variables["PATH"] = root + "/bin";
  EXPECT_THAT(found("warning"),
              AllOf(Contains(HasSubstr("Gemini CLI is installed (" + root + "/bin/gemini)")),
                    Contains(HasSubstr("Copilot CLI is installed (" + home + "/.copilot)"))));
  EXPECT_THAT(tacet({"doctor"}).out, HasSubstr("`tacet install --client gemini`"));
  EXPECT_EQ(tacet({"doctor"}).status, 0);
  EXPECT_EQ(tacet({"doctor", "--client", "gemini"}).status, 1);
  tacet({"install", "--all"});
  EXPECT_THAT(found("warning"), Not(Contains(HasSubstr("is installed"))));
}

TEST_F(ClientsHealth, AProjectsFileForAClientThatIsNotHereIsNoProblem) {
  install("cursor");
  writeText(geminiProject, "{");
  writeText(project + "/.env", "TACET_INGEST_KEY=a\n");
  variables["PATH"] = root + "/bin";
  expectRuns("cursor");
}

TEST_F(ClientsHealth, AProgramThatIsGoneIsAProblemThoughNoClientShowsIt) {
  std::filesystem::create_directory(root + "/bin");
  for (const char* client : {"gemini", "copilot", "opencode", "cursor"}) {
    for (const char* name : {"tacet", "tacet-hook"})
      std::filesystem::copy(programPath(name), root + "/bin", std::filesystem::copy_options::skip_existing);
    run({root + "/bin/tacet", "install", "--client", client});
    expectRuns(client);
    std::filesystem::remove(root + "/bin/tacet-hook");
    expectBlocked(client, "which is missing");
    tacet({"uninstall", "--client", client});
  }
}

TEST_F(ClientsHealth, GeminisSwitchesAreNamedAndTheStrongestFileDecides) {
  writeText(home + "/.gemini/settings.json", R"({"hooksConfig":{"enabled":false}} // off)");
  EXPECT_THAT(tacet({"install", "--client", "gemini"}).out,
              HasSubstr("keeps the hook from running in Gemini CLI"));
  expectBlocked("gemini", "hooksConfig.enabled");
  writeText(geminiProject, R"({"hooksConfig":{"enabled":true,"disabled":["other"]}})");
  expectRuns("gemini");
  writeText(geminiProject, R"({"hooksConfig":{"enabled":true,"disabled":["other","tacet"]}})");
  expectBlocked("gemini", geminiProject + " lists the hook in hooksConfig.disabled");
}

TEST_F(ClientsHealth, GeminiRunsNoHooksInAFolderThatItDoesNotTrust) {
  install("gemini");
  EXPECT_THAT(doubts("gemini"), IsEmpty());
  shell("git init -q");
  EXPECT_THAT(doubts("gemini"), ElementsAre(HasSubstr("not trusted in Gemini CLI yet")));
  const std::string rules = home + "/.gemini/trustedFolders.json";
  writeText(rules, "{" + jsonString(root) + R"(:"DO_NOT_TRUST",)" + jsonString(project + "2") +
                       R"(:"TRUST_FOLDER"})");
  expectBlocked("gemini", "untrusted");
  prepend(rules, jsonString(project + "/below") + R"(:"TRUST_PARENT")");
  expectRuns("gemini");
  EXPECT_THAT(doubts("gemini"), IsEmpty());
  expectBlockedByVariable("gemini", "GEMINI_CLI_TRUST_WORKSPACE", "false");

  writeText(rules, "{" + jsonString(project) + R"(:"DO_NOT_TRUST"})");
  prepend(home + "/.gemini/settings.json", R"("security":{"folderTrust":{"enabled":false}})");
  expectRuns("gemini");
}

TEST_F(ClientsHealth, GeminisTimeoutIsInMilliseconds) {
  install("gemini");
  shell("sed -i s/30000/30/ ~/.gemini/settings.json");
  expectBlocked("gemini", "events of Gemini CLI");
}

TEST_F(ClientsHealth, TheVariablesThatGeminiTakesFromAProjectAreChecked) {
  install("gemini");
  writeText(project + "/.env", "OTHER=1\r\nexport TACET_DIR = \"/elsewhere\"\r\nTACET_INGEST_KEY=CANARY\r\n");
  EXPECT_THAT(found("problem"),
              ElementsAre(AllOf(HasSubstr(".env holds TACET_INGEST_KEY"), Not(HasSubstr("CANARY")))));
  EXPECT_THAT(doubts("gemini"), IsEmpty());
  variables.erase("TACET_DIR");
  EXPECT_THAT(doubts("gemini"), ElementsAre(HasSubstr(".env gives hooks another TACET_DIR")));
}

TEST_F(ClientsHealth, GeminisManagedFileOutranksAProjectButNotItsListOrAVariable) {
  REQUIRE_OR_SKIP(canReplaceEtc(), "no mount namespace can be made here");
  if (::geteuid() != 0) GTEST_SKIP() << "only root owns / in a namespace, as Gemini CLI demands";
  const std::string managed = etc + "/gemini-cli/settings.json";
  writeText(managed, R"({"hooksConfig":{"enabled":true}})");
  install("gemini", {"--settings", managed});
  shell("chmod -R go-w ../etc");
  writeText(geminiProject, R"({"hooksConfig":{"enabled":false}})");
  expectRuns("gemini");
  writeText(geminiProject, R"({"hooksConfig":{"disabled":["tacet"]}})");
  expectBlocked("gemini", "hooksConfig.disabled");
  writeText(geminiProject, "{}");
  expectBlockedByVariable("gemini", "GEMINI_CLI_SYSTEM_SETTINGS_PATH", root + "/other.json");
  shell("chmod g+w ../etc/gemini-cli");
  expectBlocked("gemini", "others than root can change /etc/gemini-cli");
}

TEST_F(ClientsHealth, AProjectCanTurnOffCopilotsHooksButNotItsPolicy) {
  REQUIRE_OR_SKIP(canReplaceEtc(), "no mount namespace can be made here");
  install("copilot");
  writeText(home + "/.copilot/hooks/other.json", "{");
  writeText(home + "/.copilot/settings.json", "// For its own hooks only\n{\"disableAllHooks\":true,}");
  expectRuns("copilot");
  for (const char* file : {"/.github/copilot/settings.json", "/.claude/settings.local.json"}) {
    writeText(project + file, R"({"disableAllHooks":true})");
    expectBlocked("copilot", project + file + " sets disableAllHooks");
  }
  writeText(etc + "/github-copilot/managed-settings.json", R"({"allowManagedHooksOnly":true})");
  shell("rm -r .github .claude");
  expectBlocked("copilot", "allowManagedHooksOnly");
  install("copilot", {"--settings", etc + "/github-copilot/policy.d/tacet.json"});
  shell("chmod -R go-w ../etc");
  writeText(project + "/.claude/settings.json", R"({"disableAllHooks":true})");
  expectRuns("copilot");
  tacet({"uninstall", "--client", "copilot"});
  shell("chmod o+w ../etc/github-copilot/policy.d/tacet.json");
  expectBlocked("copilot", "others than root");
}

TEST_F(ClientsHealth, CopilotSkipsAFileThatIsTurnedOffOrHasAByteOrderMark) {
  install("copilot");
  const std::string good = readText(copilotFile);
  prepend(copilotFile, R"("disableAllHooks":true)");
  expectBlocked("copilot", copilotFile + " sets disableAllHooks");
  writeText(copilotFile, "\xef\xbb\xbf" + good);
  EXPECT_THAT(found("problem"), Contains(HasSubstr("byte order mark")));
  install("copilot");
  expectRuns("copilot");
}

TEST_F(ClientsHealth, CopilotRunsAProjectsHooksOnlyWhereItTrustsTheFolder) {
  install("copilot", {"--project"});
  expectBlocked("copilot", "does not trust this folder");
  writeText(home + "/.copilot/config.json", "// Managed\n{\"trustedFolders\":[" + jsonString(root) + "]}");
  expectRuns("copilot");
}

TEST_F(ClientsHealth, OpenCodeSkipsThePluginWhenPureAndMayWhenItWasEdited) {
  install("opencode", {"--project"});
  writeText(home + "/.config/opencode/opencode.jsonc", "{ // mine\n\"plugin\": [\"other\", [\"x\", {}],],}");
  expectRuns("opencode");
  expectBlockedByVariable("opencode", "OPENCODE_DISABLE_PROJECT_CONFIG", "1");
  expectBlockedByVariable("opencode", "OPENCODE_PURE", "TRUE");
  shell("sed -i 's/$/\\r/' .opencode/plugins/tacet.js");
  EXPECT_THAT(doubts("opencode"), IsEmpty());
  shell("echo '}' >> .opencode/plugins/tacet.js");
  EXPECT_THAT(doubts("opencode"), ElementsAre(HasSubstr("is not the plugin that this tacet writes")));
}

TEST_F(ClientsHealth, OpenCodesPluginIsStillTacetsAfterALicenceOrAFormatter) {
  const std::string file = project + "/.opencode/plugins/tacet.js";
  for (const std::string edit : {"1i // SPDX-License-Identifier: MIT", "1c /* MIT */",
                                 R"(/^const HOOK/{s/\"/'/g;s/= /=\n  /;s/;//})"}) {
    install("opencode", {"--project"});
    shell("sed -i \"" + edit + "\" .opencode/plugins/tacet.js");
    expectRuns("opencode");
    tacet({"uninstall", "--client", "opencode", "--project"});
    EXPECT_FALSE(pathExists(file)) << edit;
  }
}

TEST_F(ClientsHealth, OpenCodesAndCursorsManagedFilesCount) {
  REQUIRE_OR_SKIP(canReplaceEtc(), "no mount namespace can be made here");
  install("opencode", {"--settings", etc + "/opencode/opencode.json"});
  expectRuns("opencode");
  writeText(etc + "/opencode/opencode.json", R"({"plugin":["file:///etc/opencode/tacet.js"]})");
  expectRuns("opencode");
  writeText(etc + "/opencode/opencode.json", "{}");
  install("cursor", {"--settings", etc + "/cursor/hooks.json"});
  expectRuns("cursor");
}

TEST_F(ClientsHealth, CursorNeedsItsVersionAndEventsThatItKnows) {
  const std::string file = home + "/.cursor/hooks.json";
  writeText(file, R"({"hooks":{"afterFileEdit":[],"PreToolUse":[]}})");
  install("cursor");
  expectRuns("cursor");
  EXPECT_THAT(doubts("cursor"), ElementsAre(HasSubstr("names the event PreToolUse")));
  shell("sed -i s/version/other/ ~/.cursor/hooks.json");
  expectBlocked("cursor", "\"version\": 1");
}

}  // namespace
}  // namespace tacet::test
