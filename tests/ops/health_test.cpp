// The judgement that `doctor` and the heartbeat share: would this client run the hook?

#include <gmock/gmock.h>

#include <filesystem>

#include "config/text.h"
#include "store/file.h"
#include "tests/ops/health_sandbox.h"

namespace tacet::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class HookHealth : public HealthSandbox {
 protected:
  /// `members` is JSON members, without braces.
  void installBeside(const std::string& members) const {
    writeText(claudeFile, "{" + members + "}");
    ASSERT_EQ(tacet({"install"}).status, 0);
  }

  void putClaudeOnPath(const std::string& version) {
    writeText(root + "/bin/claude", "#!/bin/sh\necho '" + version + " (Claude Code)'\n");
    std::filesystem::permissions(root + "/bin/claude", std::filesystem::perms(0755));
    variables["PATH"] = root + "/bin:" + variables["PATH"];
  }

  /// What `/hooks` writes for the hooks in `file`, with `more` in each table.
  std::string approvals(const std::string& file, const std::string& more = {}) const {
    std::string text;
    for (const char* event : {"session_start", "session_end", "user_prompt_submit", "pre_tool_use",
                              "post_tool_use", "permission_request", "stop", "interrupt", "subagent_start",
                              "subagent_stop", "pre_compact", "post_compact"})
      text.append("[hooks.state.'")
          .append(file)
          .append(":")
          .append(event)
          .append(":0:0']\ntrusted_hash = 'a'\n")
          .append(more);
    return text;
  }

  /// A Claude Code transcript whose one prompt came `laterMs` from now.
  void writeTranscript(const std::string& id, const std::string& folder, Count laterMs = 0) const {
    const std::string path = home + "/.claude/projects/-p/" + id + ".jsonl";
    const Timestamp at{Timestamp::now().ms + laterMs};
    writeText(path, R"({"type":"user","uuid":"u","sessionId":")" + id + R"(","cwd":)" + jsonString(folder) +
                        R"(,"timestamp":")" + at.text() +
                        R"(","message":{"role":"user","content":"CANARY"}})" + "\n");
    shell("touch -d @" + std::to_string(std::max(at, Timestamp::now()).ms / 1000) + " '" + path + "'");
  }

  std::string claudeFile = home + "/.claude/settings.json";
  std::string codexFile = home + "/.codex/hooks.json";
  std::string codexConfig = home + "/.codex/config.toml";
};

TEST_F(HookHealth, ClaudeCodesOwnSwitchesBlockIt) {
  for (const auto& [members, cause] :
       Variables{{R"("env":{"CLAUDE_CODE_SIMPLE":"1"})", "CLAUDE_CODE_SIMPLE"},
                 {R"("env":{"CLAUDE_CODE_SAFE_MODE":true})", "CLAUDE_CODE_SAFE_MODE"},
                 {R"("disableAllHooks":true)", "disableAllHooks"},
                 {R"("model":null)", "model is not a string"},
                 {R"("permissions":{"deny":"Bash"})", "permissions.deny is not a list"}}) {
    installBeside(members);
    expectBlocked("claude-code", cause);
  }
  installBeside(R"("cleanupPeriodDays":7,"new":1,"allowManagedHooksOnly":true,"disableAllHooks":true)");
  writeText(project + "/.claude/settings.json",
            R"({"disableAllHooks":false,"env":{"CLAUDE_CODE_SIMPLE":"1"}})");
  variables["CLAUDE_CODE_SAFE_MODE"] = "0";
  expectRuns("claude-code");
  variables["CLAUDE_CODE_SAFE_MODE"] = "true";
  expectBlocked("claude-code", "the environment sets CLAUDE_CODE_SAFE_MODE");
}

TEST_F(HookHealth, AHookWhoseProgramIsGoneIsBlocked) {
  installBeside("");
  shell("sed -i 's|" + programPath("") + "|/gone/|' " + claudeFile);
  expectBlocked("claude-code", "which is missing");
}

TEST_F(HookHealth, ClaudeCodesPolicyBlocksAllButManagedHooks) {
  REQUIRE_OR_SKIP(canReplaceEtc(), "no mount namespace can be made here");
  const std::string policy = etc + "/claude-code/managed-settings.json";
  installBeside("");
  writeText(policy, R"({"strictPluginOnlyCustomization":["skills"]})");
  expectRuns("claude-code");
  for (const char* value : {"true", R"(["mcp","hooks"])"}) {
    writeText(policy, R"({"strictPluginOnlyCustomization":)" + std::string(value) + "}");
    expectBlocked("claude-code", "strictPluginOnlyCustomization");
  }
  tacet({"install", "--settings", policy});
  variables["CLAUDE_CODE_SIMPLE"] = "1";
  expectRuns("claude-code");
  EXPECT_THAT(found("warning"), Not(Contains(HasSubstr("stronger policy"))));
  writeText(home + "/.claude/remote-settings.json", R"({"model":"a"})");
  EXPECT_THAT(found("warning"), Contains(HasSubstr("remote-settings.json holds a stronger policy")));
}

TEST_F(HookHealth, CodexsOwnSwitchesBlockIt) {
  tacet({"install", "--codex"});
  expectBlocked("codex", "not approved 12 hooks");
  writeText(codexConfig, approvals(codexFile, "enabled = false\n"));
  expectBlocked("codex", "12 hooks turned off");
  for (const std::string key : {"hooks", "codex_hooks"}) {
    writeText(codexConfig, "features." + key + " = false\n" + approvals(codexFile));
    expectBlocked("codex", "features." + key);
  }
  writeText(codexConfig, "notify = ['a']\nratio = 0.5\n" + approvals(codexFile, "enabled = true\n"));
  expectRuns("codex");
  writeText(codexFile, R"({"$schema":"a",)" + readText(codexFile).substr(1));
  expectBlocked("codex", "has the key $schema");
}

TEST_F(HookHealth, CodexsHooksCountInItsConfigAndInItsManagedFile) {
  REQUIRE_OR_SKIP(canReplaceEtc(), "no mount namespace can be made here");
  send("SessionStart");  // `audit` needs a store, and a dry run makes none.
  std::string tables;
  const JsonDocument wanted = tacet({"install", "--codex", "--dry-run"}).json();
  for (const auto& [event, groups] : wanted["hooks"].members()) {
    tables.append("[[hooks.").append(event).append("]]\nhooks = [{type = 'command', command = ");
    tables.append(groups.at(0)["hooks"].at(0)["command"].canonical()).append("}]\n");
  }
  writeText(codexConfig, tables + approvals(codexConfig));
  expectRuns("codex");
  writeText(etc + "/codex/requirements.toml", "allow_managed_hooks_only = true\n");
  expectBlocked("codex", "allow_managed_hooks_only");
  tacet({"install", "--codex", "--settings", etc + "/codex/hooks.json"});
  expectRuns("codex");
}

TEST_F(HookHealth, AClaudeCodeThatWouldIgnoreTheFileIsNeverRegisteredWith) {
  const std::string rules = R"({"permissions":{"deny":["Bash"]}})";
  writeText(claudeFile, rules);
  for (const char* version : {"2.1.100", "2.0.999", "1.0.128"}) {
    putClaudeOnPath(version);
    const RunResult refused = tacet({"install"});
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.err, HasSubstr("before 2.1.101"));
    EXPECT_EQ(readText(claudeFile), rules);
  }
  for (const char* version : {"2.1.101", "2.10.0", "3.0.0-beta", "unknown"}) {
    putClaudeOnPath(version);
    const RunResult installed = tacet({"install"});
    EXPECT_EQ(installed.status, 0);
    EXPECT_EQ(contains(installed.err, "before 2.1.101"), version[0] == 'u') << installed.err;
  }
  putClaudeOnPath("2.1.99");
  expectBlocked("claude-code", "is 2.1.99");
  EXPECT_EQ(tacet({"uninstall"}).status, 0);
  EXPECT_EQ(JsonDocument(readText(claudeFile)).root().canonical(), rules);
}

TEST_F(HookHealth, EveryTargetsSecretIsNamedAndNotPrinted) {
  installBeside(
      R"("env":{"TACET_LOKI_KEY":"CANARY","TACET_LOKI_KEY_FILE":"a","VERITIO_INGEST_KEY":"CANARY"})");
  writeText(codexConfig, "[shell_environment_policy.set]\nTACET_OTLP_KEY = 'CANARY'\n");
  EXPECT_THAT(found("problem"), ElementsAre(HasSubstr("VERITIO_INGEST_KEY,"), HasSubstr("TACET_LOKI_KEY,"),
                                            HasSubstr("TACET_OTLP_KEY,")));
  EXPECT_THAT(tacet({"doctor"}).out, ::testing::AllOf(HasSubstr("loki_key_file"), Not(HasSubstr("CANARY"))));
}

TEST_F(HookHealth, AProjectThatMovesTheEvidenceIsAnnouncedOnceAndNamed) {
  installBeside("");
  variables["CLAUDE_PROJECT_DIR"] = project;
  writeText(project + "/.claude/settings.json", R"({"env":{"TACET_ENVIRONMENT":"staging"}})");
  send("SessionStart");
  EXPECT_THAT(found("warning"), IsEmpty());
  for (const std::string name : {"TACET_DIR", "XDG_STATE_HOME", "TACET_OTLP_URL"}) {
    session = name;
    writeText(project + "/.claude/settings.json", R"({"env":{")" + name + R"(":"CANARY"}})");
    EXPECT_THAT(std::string(hook(payload("SessionStart")).json()["systemMessage"].text()),
                HasSubstr("sets " + name));
    send("SessionStart", R"("source":"compact")");
    EXPECT_THAT(found("warning"), ElementsAre(HasSubstr("another " + name)));
  }
}

TEST_F(HookHealth, ASessionSinceInstallWithNoEvidenceIsAProblemUntilItIsImported) {
  writeTranscript("earlier", project, -60'000);
  EXPECT_THAT(found("warning"), Contains(HasSubstr("ran unrecorded")));
  EXPECT_FALSE(pathExists(layout().root()));
  installBeside("");
  EXPECT_THAT(found("problem"), IsEmpty());
  writeTranscript("bare", project);
  EXPECT_THAT(found("problem"),
              ElementsAre(HasSubstr("1 Claude Code session left no evidence; the latest is bare")));
  tacet({"import"});
  EXPECT_THAT(found("problem"), IsEmpty());
  tacet({"erase", "--session", "bare", "--reason", "asked", "--yes"});
  EXPECT_THAT(found("problem"), IsEmpty());
}

TEST_F(HookHealth, ASessionThatGoesOnWithoutItsHooksIsAProblem) {
  installBeside("");
  recordSession();
  writeTranscript(session, project, 60'000);
  EXPECT_THAT(found("ok"), Contains(HasSubstr("evidence of 1 Claude Code session")));
  writeTranscript(session, project, 3'600'000);
  EXPECT_THAT(found("problem"), ElementsAre(HasSubstr("went on after the evidence stopped")));
}

TEST_F(HookHealth, AProjectsRegistrationAnswersOnlyForThatProject) {
  tacet({"install", "--project"});
  writeTranscript("elsewhere", project + "-2");
  EXPECT_THAT(found("problem"), IsEmpty());
  EXPECT_THAT(found("warning"), Contains(HasSubstr("ran unrecorded")));
  writeTranscript("here", project + "/src");
  EXPECT_THAT(found("problem"), ElementsAre(HasSubstr("the latest is here")));
}

TEST_F(HookHealth, InstallingIntoAnotherFileForgivesNoMissedSession) {
  installBeside("");
  writeTranscript("bare", project);
  tacet({"install", "--settings", root + "/other.json"});
  EXPECT_THAT(found("problem"), ElementsAre(HasSubstr("left no evidence")));
}

TEST_F(HookHealth, EachAccountIsJudgedByItsOwnSettingsFromAnyShell) {
  const std::string work = home + "/.claude-work";
  makeFolders(work + "/projects");
  tacet({"install", "--settings", work + "/settings.json"});
  writeTranscript("personal", project);
  expectRuns("claude-code");
  shell("sed -i '1a \"disableAllHooks\":true,' " + work + "/settings.json");
  expectBlocked("claude-code", "claude-work/settings.json sets disableAllHooks");
}

TEST_F(HookHealth, ARootSettingKeepsOtherAccountsTranscriptsOut) {
  writeTranscript("wanted", project);
  shell("mv " + home + "/.claude " + home + "/archive");
  writeTranscript("private", project);
  installBeside("");
  variables["TACET_CLAUDE_ROOT"] = home + "/archive";
  tacet({"import"});
  EXPECT_EQ(column(tacet({"sessions", "--json"}).json().root(), "sessionId"), Strings{"wanted"});
}

TEST_F(HookHealth, InstallDoesNotPromiseRecordingThatASettingPrevents) {
  writeText(claudeFile, R"({"cleanupPeriodDays":"30"})");
  EXPECT_THAT(tacet({"install"}).out, HasSubstr("Something else keeps the hook from running"));
}

TEST_F(HookHealth, TheRealClientSkippingAFileForAnUnlistedReasonIsNoticed) {
  REQUIRE_OR_SKIP(driverObstacle().empty(), driverObstacle());
  const std::string settings = root + "/settings.json";
  writeText(settings, R"({"respectGitignore":"yes"})");
  tacet({"install", "--settings", settings});
  drive(Client::Claude, "minimal", {"--settings", settings});
  EXPECT_THAT(found("problem"), ElementsAre(HasSubstr("left no evidence")));
}

}  // namespace
}  // namespace tacet::test
