#include <gmock/gmock.h>

#include <filesystem>

#include "tests/support/sandbox.h"

namespace tacet::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class Doctor : public Sandbox {
 protected:
  /// The messages of one status. Each that is not "ok" must have a remedy.
  Strings found(std::string_view status) const {
    Strings messages;
    const JsonDocument report = tacet({"doctor", "--json"}).json();
    for (const Json check : report["checks"].items()) {
      EXPECT_EQ(check["remedy"].given(), check["status"].text() != "ok") << check.canonical();
      if (check["status"].text() == status) messages.emplace_back(check["message"].text());
    }
    return messages;
  }
};

TEST_F(Doctor, FailsBeforeInstallWithoutWritingAndPassesAfter) {
  EXPECT_EQ(tacet({"doctor"}).status, 1);
  EXPECT_THAT(found("problem"), ElementsAre(HasSubstr("not registered")));
  EXPECT_FALSE(std::filesystem::exists(layout().root()));
  tacet({"install"});
  recordSession();
  EXPECT_EQ(tacet({"doctor"}).status, 0);
  EXPECT_THAT(found("warning"), ElementsAre());
  EXPECT_THAT(found("ok"), Contains(HasSubstr("from TACET_DIR")));
}

TEST_F(Doctor, NamesDisabledHooksAndASecretWithoutPrintingIt) {
  tacet({"install"});
  writeText(project + "/.claude/settings.local.json",
            R"({"disableAllHooks":true,"env":{"TACET_INGEST_KEY":"CANARY"}})");
  EXPECT_THAT(found("problem"), ElementsAre(HasSubstr("TACET_INGEST_KEY"), HasSubstr("disableAllHooks")));
  EXPECT_THAT(tacet({"doctor"}).out, Not(HasSubstr("CANARY")));
}

TEST_F(Doctor, NamesAMissingProgramAndMissingEvents) {
  writeText(home + "/.claude/settings.json",
            R"({"hooks":{"Stop":[{"hooks":[{"command":"/gone/tacet-hook"}]}]}})");
  EXPECT_THAT(found("problem"), ElementsAre(HasSubstr("is missing"), HasSubstr("such as SessionStart")));
}

TEST_F(Doctor, NamesGapsOpenPermissionsAndTheDefaultActorUnderDelivery) {
  tacet({"install"});
  recordSession();
  hook("not json");
  std::filesystem::permissions(layout().linkKey(), std::filesystem::perms(0644));
  variables["TACET_INGEST_URL"] = "http://127.0.0.1:9/api/ingest";
  variables["TACET_INGEST_KEY"] = "CANARY";
  const Strings warnings = found("warning");
  for (const char* part : {"default actor_id", "link.key is open", "input_not_json"}) {
    EXPECT_THAT(warnings, Contains(HasSubstr(part)));
  }
  EXPECT_THAT(tacet({"doctor"}).out, Not(HasSubstr("CANARY")));
}

TEST_F(Doctor, ReportsAWrongSettingInsteadOfStopping) {
  tacet({"install"});
  variables["TACET_SCAN_TIMEOUT_MS"] = "soon";
  EXPECT_THAT(found("problem"), ElementsAre(HasSubstr("TACET_SCAN_TIMEOUT_MS")));
}

TEST_F(Doctor, FailsWhenALogDoesNotVerify) {
  tacet({"install"});
  recordSession();
  tacet({"settle"});
  const std::string honest = readText(logPath());
  shell("sed -i '$d' " + logPath());
  EXPECT_THAT(found("problem"), ElementsAre(HasSubstr("the log ends before")));
  std::filesystem::remove(logPath());
  EXPECT_THAT(found("problem"), ElementsAre(HasSubstr("neither in the store nor erased")));

  writeText(logPath(), honest);
  const Strings erase{"erase", "--session", session, "--reason", "asked", "--yes"};
  tacet(erase);
  EXPECT_THAT(found("problem"), ElementsAre());
  writeText(logPath(), honest);
  EXPECT_THAT(found("problem"), ElementsAre(HasSubstr("was erased and has come back")));
  tacet(erase);
  EXPECT_THAT(found("problem"), ElementsAre());
}

TEST_F(Doctor, SaysWhenCodexHasNotApprovedTheHooks) {
  tacet({"install", "--codex"});
  EXPECT_THAT(found("problem"), ElementsAre(HasSubstr("not approved 12 hooks")));
  writeText(home + "/.codex/config.toml",
            "notify = [\"x\"]\n[hooks.state.\"" + home +
                "/.codex/hooks.json:pre_tool_use:0:0\"]\ntrusted_hash = \"a\"\n");
  EXPECT_THAT(found("problem"), ElementsAre(HasSubstr("not approved 11 hooks")));
}

TEST_F(Doctor, ChecksOnlyTheClientThatIsNamed) {
  tacet({"install"});
  const RunResult unregistered = tacet({"doctor", "--client", "codex"});
  EXPECT_EQ(unregistered.status, 1);
  EXPECT_THAT(unregistered.out, HasSubstr("Run `tacet install --client codex`."));

  tacet({"install", "--codex"});
  EXPECT_THAT(tacet({"doctor", "--codex"}).out, HasSubstr("not approved"));
  EXPECT_EQ(tacet({"doctor"}).status, 1);
  EXPECT_EQ(tacet({"doctor", "--client", "claude-code"}).status, 0);
}

TEST_F(Doctor, TheExampleConfigIsValidWithItsLinesTurnedOn) {
  tacet({"install"});
  for (const char* name : {"ingest.key", "clickhouse.key", "loki.key", "otlp.key", "ca.pem"})
    writeText(home + "/.config/tacet/" + name, "key\n");
  writeText(home + "/.config/tacet/link.key", std::string(64, 'a'));
  writeText(home + "/.config/tacet/policy.toml", "review = [\"secret_read\"]\n");
  shell("sed -E 's/^# ([a-z_]+ = )/\\1/' '" + sourcePath("config/examples/config.toml") +
        "' > ~/.config/tacet/config.toml");
  EXPECT_THAT(found("problem"), ElementsAre());
  EXPECT_THAT(found("ok"), Contains(HasSubstr("ingest_url = (set)")));
}

}  // namespace
}  // namespace tacet::test
