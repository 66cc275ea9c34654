#include <gmock/gmock.h>
#include <sys/stat.h>

#include <filesystem>

#include "tests/support/sandbox.h"

namespace tacet::test {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr std::string_view kForeign = R"({
  "zebra": 1.5,
  "hooks": {
    "SessionStart": [
      {
        "matcher": "startup",
        "hooks": [
          {
            "type": "command",
            "command": "echo tacet-hook"
          }
        ]
      }
    ]
  },
  "apple": "é"
}
)";

class Install : public Sandbox {
 protected:
  JsonDocument settings() const { return JsonDocument(readText(file)); }

  Strings commandsFor(std::string_view event) const {
    Strings commands;
    const JsonDocument document = settings();
    for (const Json group : document["hooks"][event].items()) {
      for (const Json entry : group["hooks"].items()) commands.emplace_back(entry["command"].text());
    }
    return commands;
  }

  std::string file = home + "/.claude/settings.json";
  std::string ours = "'" + programPath("tacet-hook") + "'";
};

TEST_F(Install, RegistersTheQuotedPathWithTimeoutsAndNeverForWorktrees) {
  ASSERT_EQ(tacet({"install"}).status, 0);
  for (const char* event : {"SessionStart", "SessionEnd", "PreToolUse", "PostToolBatch", "Stop"}) {
    EXPECT_EQ(commandsFor(event), Strings{ours}) << event;
    EXPECT_EQ(settings()["hooks"][event].at(0)["hooks"].at(0)["timeout"].integer(), 30) << event;
  }
  EXPECT_THAT(readText(file), Not(HasSubstr("Worktree")));
}

TEST_F(Install, AClientIsChosenByItsNameOrItsFlag) {
  const std::string codexFile = home + "/.codex/hooks.json";
  EXPECT_THAT(tacet({"install", "--client", "codex"}).out, HasSubstr("run /hooks in Codex"));
  EXPECT_FALSE(fs::exists(file));
  EXPECT_EQ(records(layout().installs()).back().as<HooksChanged>()->runtime, Runtime::Codex);
  EXPECT_EQ(tacet({"install", "--codex", "--json"}).json()["changed"].boolean(), false);

  ASSERT_EQ(tacet({"install", "--client", "claude-code"}).status, 0);
  ASSERT_EQ(tacet({"uninstall", "--client", "codex", "--codex"}).status, 0);
  EXPECT_EQ(readText(codexFile), "{}\n");
  EXPECT_EQ(commandsFor("Stop"), Strings{ours});
}

TEST_F(Install, AnUnknownClientOrTwoAreRefusedAndNothingIsWritten) {
  for (const char* command : {"install", "uninstall", "doctor"}) {
    for (const char* name : {"vim", "hermes", ""}) {
      const RunResult result = tacet({command, "--client", name});
      EXPECT_EQ(result.status, 2) << command << " " << name;
      EXPECT_THAT(result.err, HasSubstr("--client must be one of: claude-code, codex"));
    }
    EXPECT_EQ(tacet({command, "--client", "claude-code", "--codex"}).status, 2) << command;
  }
  EXPECT_FALSE(fs::exists(file) || fs::exists(home + "/.codex") || fs::exists(layout().root()));
}

TEST_F(Install, ANewFileAndItsFolderFollowTheUmask) {
  const std::string install = "'" + programPath("tacet") + "' install --settings ";
  shell("umask 022; " + install + "fleet/settings.json; umask 077; " + install + "own/settings.json");
  EXPECT_EQ(shell("echo $(stat -c %a fleet fleet/settings.json own own/settings.json)"), "755 644 700 600");
}

TEST_F(Install, KeepsWhatIsForeignAndUninstallRestoresIt) {
  writeText(file, kForeign);
  fs::permissions(file, fs::perms(0644));
  const JsonDocument result = tacet({"install", "--json"}).json();
  EXPECT_EQ(commandsFor("SessionStart"), (Strings{"echo tacet-hook", ours}));
  EXPECT_EQ(readText(std::string(result["backup"].text())), kForeign);
  EXPECT_EQ(fs::status(file).permissions(), fs::perms(0644));

  ASSERT_EQ(tacet({"uninstall"}).status, 0);
  EXPECT_EQ(readText(file), kForeign);
  const auto ledger = records(layout().ledger());
  ASSERT_EQ(ledger.size(), 3U);
  EXPECT_TRUE(ledger[1].as<HooksChanged>()->registered);
  EXPECT_FALSE(ledger[2].as<HooksChanged>()->registered);
}

TEST_F(Install, AFileHasItsModeBeforeItHasItsName) {
  REQUIRE_OR_SKIP(run({"sh", "-c", "command -v strace"}).status == 0, "strace is not installed");
  variables["ASAN_OPTIONS"] += ":detect_leaks=0";
  for (const char* command : {"install", "uninstall"}) {
    run({"strace", "-yo", root + "/calls", "-e", "trace=/chmod|chown|rename", programPath("tacet"), command});
    EXPECT_EQ(shell("grep -E 'settings.json(.tmp)?[\">]' ../calls | grep -oE 'chmod|chown|rename' | xargs"),
              "chown chmod rename");
  }
}

TEST_F(Install, ASecondRunAndADryRunWriteNothing) {
  const RunResult dry = tacet({"install", "--dry-run"});
  EXPECT_FALSE(fs::exists(file) || fs::exists(layout().root()));
  tacet({"install"});
  EXPECT_EQ(readText(file), dry.out);
  EXPECT_EQ(tacet({"install", "--json"}).json()["changed"].boolean(), false);
  EXPECT_EQ(filesUnder(home + "/.claude"), Strings{file});
}

TEST_F(Install, AMovedOrNarrowedHookIsReplacedAndACustomisedOneIsKept) {
  const std::string custom = "TACET_ACTOR_ID=ann " + ours;
  writeText(file, R"({"hooks":{"Stop":[{"hooks":[{"command":"/old/tacet-hook"},{"command":"other"}]}],)"
                  R"("WorktreeCreate":[{"hooks":[{"command":"/old/tacet-hook"}]}],)"
                  R"("PreToolUse":[{"matcher":"Bash","hooks":[{"command":)" +
                      jsonString(ours) + R"(}]}],"SessionEnd":[{"hooks":[{"command":)" + jsonString(custom) +
                      "}]}]}}");
  ASSERT_EQ(tacet({"install"}).status, 0);
  EXPECT_EQ(commandsFor("Stop"), (Strings{"other", ours}));
  EXPECT_EQ(commandsFor("SessionEnd"), Strings{custom});
  EXPECT_THAT(readText(file), Not(HasSubstr("matcher")));
  EXPECT_THAT(readText(file), Not(HasSubstr("Worktree")));
}

TEST_F(Install, AFileThatCannotBeParsedIsRefusedUnquotedAndUntouched) {
  for (const std::string& text :
       Strings{"{\n\"key\": \"CANARY\",\n}", "// CANARY\n{}", "[]", R"({"hooks":[]})", R"({"hooks":null})",
               R"({"hooks":{"Stop":{}}})", R"({"a":1e999})", std::string("\xff\xfe{\0}\0", 6),
               R"({"a":)" + std::string(100'000, '[')}) {
    writeText(file, text);
    const RunResult result = tacet({"install"});
    EXPECT_EQ(result.status, 1) << text.substr(0, 30);
    EXPECT_THAT(result.err, HasSubstr(file));
    EXPECT_THAT(result.err, Not(HasSubstr("CANARY")));
    EXPECT_EQ(readText(file), text);
  }
}

TEST_F(Install, ABomCrlfOrABlankFileChangeNothing) {
  writeText(file, "{}");
  const std::string clean = tacet({"install", "--dry-run"}).out;
  for (const char* text : {"\xef\xbb\xbf{\r\n\r\n}\r\n", "", "\xef\xbb\xbf\r\n"}) {
    writeText(file, text);
    EXPECT_EQ(tacet({"install", "--dry-run"}).out, clean);
  }
}

TEST_F(Install, ASymbolicLinkIsFollowedEvenIfItsFileIsYetToBeMade) {
  fs::create_directories(home + "/.claude");
  fs::create_symlink("../dotfiles/claude.json", file);
  ASSERT_EQ(tacet({"install"}).status, 0);
  EXPECT_THAT(readText(home + "/dotfiles/claude.json"), HasSubstr("tacet-hook"));
  ASSERT_EQ(tacet({"uninstall"}).status, 0);
  EXPECT_TRUE(fs::is_symlink(file));
  EXPECT_EQ(readText(home + "/dotfiles/claude.json"), "{}\n");
}

TEST_F(Install, TheCommandRunsFromAFolderWithASpaceAndAQuote) {
  const std::string folder = root + "/it's $HOME here";
  fs::create_directory(folder);
  for (const char* name : {"tacet", "tacet-hook"}) fs::copy(programPath(name), folder);
  ASSERT_EQ(run({folder + "/tacet", "install"}).status, 0);
  EXPECT_EQ(run({"sh", "-c", commandsFor("Stop").at(0)}, payload("Stop")).status, 0);
  EXPECT_TRUE(fs::exists(logPath()));
  EXPECT_EQ(run({folder + "/tacet", "install", "--json"}).json()["changed"].boolean(), false);
}

TEST_F(Install, ProjectMeansTheRepositorysRootAndOnlyOnePlaceIsTaken) {
  shell("git init -q . && mkdir deep && cd deep && '" + programPath("tacet") + "' install --project");
  EXPECT_TRUE(fs::exists(project + "/.claude/settings.json"));
  EXPECT_EQ(tacet({"install", "--project", "--user"}).status, 2);
}

TEST_F(Install, TheManagedSettingsExampleRegistersWhatInstallDoes) {
  std::string expected = tacet({"install", "--dry-run"}).out;
  for (std::size_t at = 0; (at = expected.find(ours)) != std::string::npos;) {
    expected.replace(at, ours.size(), "'/usr/local/bin/tacet-hook'");
  }
  EXPECT_EQ(readText(sourcePath("config/examples/managed-settings.json")), expected);
}

}  // namespace
}  // namespace tacet::test
