// `install` and `uninstall` for the clients that spell their hooks in other ways than Claude Code does.

#include <gmock/gmock.h>

#include <filesystem>

#include "config/text.h"
#include "tests/support/sandbox.h"

namespace tacet::test {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

struct Places {
  std::string client;
  std::string user;     ///< Below the home folder.
  std::string project;  ///< Below the project.
};
const std::vector<Places> kPlaces{
    {"gemini", "/.gemini/settings.json", "/.gemini/settings.json"},
    {"copilot", "/.copilot/hooks/tacet.json", "/.github/hooks/tacet.json"},
    {"opencode", "/.config/opencode/plugins/tacet.js", "/.opencode/plugins/tacet.js"},
    {"cursor", "/.cursor/hooks.json", "/.cursor/hooks.json"}};

class InstallClients : public Sandbox {
 protected:
  InstallClients() { variables["PATH"] = root + "/bin"; }

  int install(const std::string& client) const { return tacet({"install", "--client", client}).status; }
  int uninstall(const std::string& client) const { return tacet({"uninstall", "--client", client}).status; }

  static std::string commandFor(const std::string& client) {
    return "'" + programPath("tacet-hook") + "' --client " + client + " >/dev/null 2>&1 || true";
  }

  void putOnPath(const std::string& name, const std::string& script) const {
    writeText(root + "/bin/" + name, "#!/bin/sh\n" + script + "\n");
    fs::permissions(root + "/bin/" + name, fs::perms(0755));
  }

  std::string gemini = home + kPlaces[0].user;
  std::string copilot = home + kPlaces[1].user;
  std::string plugin = home + kPlaces[2].user;
  std::string cursor = home + kPlaces[3].user;
};

TEST_F(InstallClients, EachHasAPlaceForTheUserAndOneForTheProject) {
  for (const Places& places : kPlaces) {
    for (const auto& [option, file] :
         {std::pair{"--user", home + places.user}, std::pair{"--project", project + places.project}}) {
      const auto change = [&, place = option](const char* command) {
        return tacet({command, "--client", places.client, place, "--json"}).json();
      };
      EXPECT_EQ(change("install")["settingsFile"].text(), file);
      EXPECT_THAT(readText(file), HasSubstr(programPath("tacet-hook")));
      // The first removal starts the ledger.
      const std::string log = pathExists(layout().ledger()) ? layout().ledger() : layout().installs();
      EXPECT_EQ(nameOf(records(log).back().as<HooksChanged>()->runtime), places.client);
      EXPECT_EQ(change("install")["changed"].boolean(), false) << file;
      EXPECT_EQ(change("uninstall")["changed"].boolean(), true) << file;
      EXPECT_THAT(readFile(file).value_or(""), Not(HasSubstr("tacet")));
      EXPECT_EQ(change("uninstall")["changed"].boolean(), false) << file;
    }
  }
  EXPECT_EQ(filesUnder(home + "/.copilot"), Strings{});
  EXPECT_EQ(filesUnder(project + "/.opencode"), Strings{});
}

TEST_F(InstallClients, AClientsVariableMovesItsFolder) {
  variables["GEMINI_CLI_HOME"] = variables["COPILOT_HOME"] = variables["XDG_CONFIG_HOME"] = root + "/moved";
  for (const char* client : {"gemini", "copilot", "opencode"}) ASSERT_EQ(install(client), 0);
  EXPECT_THAT(filesUnder(root + "/moved"),
              ElementsAre(root + "/moved/.gemini/settings.json", root + "/moved/hooks/tacet.json",
                          root + "/moved/opencode/plugins/tacet.js"));
}

TEST_F(InstallClients, EachEntryIsSpelledAsItsClientReadsIt) {
  for (const Places& places : kPlaces) ASSERT_EQ(install(places.client), 0);
  EXPECT_EQ(JsonDocument(readText(gemini))["hooks"]["BeforeTool"].canonical(),
            R"([{"hooks":[{"command":)" + jsonString(commandFor("gemini")) +
                R"(,"name":"tacet","timeout":30000,"type":"command"}]}])");
  EXPECT_EQ(JsonDocument(readText(copilot))["hooks"]["PreToolUse"].canonical(),
            R"([{"bash":)" + jsonString(commandFor("copilot")) + R"(,"timeoutSec":30,"type":"command"}])");
  EXPECT_EQ(JsonDocument(readText(cursor))["hooks"]["preToolUse"].canonical(),
            R"([{"command":)" + jsonString(commandFor("cursor")) + R"(,"timeout":30,"type":"command"}])");
  for (const std::string& file : {copilot, cursor})
    EXPECT_EQ(JsonDocument(readText(file))["version"].integer(), 1);
}

TEST_F(InstallClients, ACommandRunsFromAnOddFolderAndIsSilentOnceTheProgramIsGone) {
  const std::string folder = root + "/it's $HOME \"here\"";
  fs::create_directory(folder);
  for (const char* name : {"tacet", "tacet-hook"}) fs::copy(programPath(name), folder);
  for (const Places& places : kPlaces) {
    ASSERT_EQ(run({folder + "/tacet", "install", "--client", places.client}).status, 0);
    EXPECT_EQ(tacet({"doctor", "--client", places.client}).status, 0) << places.client;
  }
  ASSERT_EQ(run({folder + "/tacet", "install", "--project"}).status, 0);
  const Strings commands{
      std::string(
          JsonDocument(readText(gemini))["hooks"]["BeforeAgent"].at(0)["hooks"].at(0)["command"].text()),
      std::string(JsonDocument(readText(copilot))["hooks"]["PreToolUse"].at(0)["bash"].text()),
      std::string(JsonDocument(readText(cursor))["hooks"]["preToolUse"].at(0)["command"].text()),
      std::string(JsonDocument(readText(project + "/.claude/settings.json"))["hooks"]["PreToolUse"]
                      .at(0)["hooks"]
                      .at(0)["bash"]
                      .text())};
  // Gemini CLI would fill this in.
  EXPECT_THAT(commands.front(), Not(HasSubstr("$HOME")));

  writeText(folder + "/tacet-hook", "#!/bin/sh\necho ran >> ran; echo out; echo err >&2; exit 2\n");
  for (int round = 0; round < 2; ++round) {
    for (const std::string& command : commands) {
      const RunResult result = run({"/bin/sh", "-c", command});
      EXPECT_EQ(std::to_string(result.status) + result.out + result.err, "0") << command;
    }
    fs::remove(folder + "/tacet-hook");
  }
  EXPECT_EQ(readText(project + "/ran"), "ran\nran\nran\nran\n");
}

TEST_F(InstallClients, ClaudeCodeSeesOneCommandInTheUsersAndTheProjectsSettings) {
  tacet({"install"});
  const std::string file = project + "/.claude/settings.json";
  writeText(file, readText(home + "/.claude/settings.json"));
  EXPECT_THAT(readText(file), Not(HasSubstr("\"bash\"")));
  ASSERT_EQ(tacet({"install", "--project"}).status, 0);
  const std::string ours = "'" + programPath("tacet-hook") + "'";
  EXPECT_EQ(JsonDocument(readText(file))["hooks"]["Stop"].canonical(),
            R"([{"hooks":[{"bash":)" + jsonString(ours + " >/dev/null 2>&1 || true") + R"(,"command":)" +
                jsonString(ours) + R"(,"timeout":30,"type":"command"}]}])");
  EXPECT_EQ(tacet({"install", "--project", "--json"}).json()["changed"].boolean(), false);
}

TEST_F(InstallClients, AnEntryThatCouldDenyOrWouldTimeOutIsReplaced) {
  ASSERT_EQ(install("gemini"), 0);
  const JsonDocument wanted(readText(gemini));
  writeText(gemini, R"({"hooks":{"BeforeTool":[{"hooks":[{"type":"command","command":)" +
                        jsonString(programPath("tacet-hook")) +
                        R"(}]}],"AfterTool":[{"hooks":[{"type":"command","timeout":30,"command":)" +
                        jsonString(commandFor("gemini")) + R"(}]}],"AfterAgent":[{"command":)" +
                        jsonString(commandFor("gemini")) + "}]}}");
  ASSERT_EQ(install("gemini"), 0);
  EXPECT_EQ(JsonDocument(readText(gemini)).root().canonical(), wanted.root().canonical());
}

TEST_F(InstallClients, CursorsOtherHooksStay) {
  const std::string theirs =
      R"({"hooks":{"afterFileEdit":[{"command":"./format.sh"}],"stop":[{"command":"say done","loop_limit":3}]},"version":1})";
  writeText(cursor, theirs);
  ASSERT_EQ(install("cursor"), 0);
  EXPECT_THAT(column(JsonDocument(readText(cursor))["hooks"]["stop"], "command"),
              ElementsAre("say done", commandFor("cursor")));
  ASSERT_EQ(uninstall("cursor"), 0);
  EXPECT_EQ(JsonDocument(readText(cursor)).root().canonical(), theirs);
}

TEST_F(InstallClients, GeminisCommentsAndLayoutSurviveBothWays) {
  for (const char* text : {R"(// Mine
{
    /* a "quoted" one, with } in it */
    "ui": {"theme": "a // b /* c", "size": 1.50}, // after
    "hooks": {
        // before
        "BeforeTool": [
            {"matcher": "x", "hooks": [{"type": "command", "command": "lint \"a\\\""}]} // theirs
        ]
        // last
    }
}
// End)",
                           "{\n  \"a\": 1 // the last line\n}\n", "{\n  // nothing yet\n}\n"}) {
    writeText(gemini, text);
    ASSERT_EQ(install("gemini"), 0) << text;
    EXPECT_EQ(tacet({"doctor", "--client", "gemini"}).status, 0) << readText(gemini);
    ASSERT_EQ(uninstall("gemini"), 0) << readText(gemini);
    EXPECT_EQ(readText(gemini), text);
  }
}

TEST_F(InstallClients, ACommentOutlivesTheEntryThatItWasIn) {
  writeText(gemini,
            "\xef\xbb\xbf{\"hooks\":{ // one\r\n\"AfterTool\":[/* two\r\n */{\"hooks\":[{ // three\r\n"
            "\"command\":\"/old/tacet-hook\"}]} /* four */ , {\"hooks\":[]}]}, \"b\":2}");
  for (const char* command : {"install", "uninstall"}) {
    ASSERT_EQ(tacet({command, "--client", "gemini"}).status, 0) << readText(gemini);
    for (const char* kept : {"// one\n", "/* two\n */", "// three\n", "/* four */", "\"b\":2"})
      EXPECT_THAT(readText(gemini), HasSubstr(kept));
    EXPECT_THAT(readText(gemini), Not(HasSubstr("/old/")));
  }
  writeText(gemini, "// only this");
  ASSERT_EQ(install("gemini"), 0);
  EXPECT_THAT(readText(gemini), ::testing::StartsWith("// only this\n{"));
}

TEST_F(InstallClients, AFileThatItsClientCannotReadIsRefusedWithTheCause) {
  for (const auto& [client, file, text, cause] : std::vector<std::array<std::string, 4>>{
           {"gemini", gemini, "// a\n{\n\"key\": \"CANARY\",\n}",
            "line 4 (save it as UTF-8, without trailing commas)"},
           {"gemini", gemini, "{} /* CANARY", "line 1"},
           {"gemini", gemini, R"({"hooks":{"BeforeTool":{}}})", "\"hooks.BeforeTool\" that is not a list"},
           {"copilot", copilot, "// CANARY\n{}", "without comments"},
           {"cursor", cursor, R"({"version":2,"hooks":{}})", "\"version\" that is not 1"},
           {"opencode", plugin, "export const CANARY = 1;", "is not tacet's plugin"}}) {
    writeText(file, text);
    const RunResult result = tacet({"install", "--client", client});
    EXPECT_EQ(result.status, 1) << text;
    EXPECT_THAT(result.err, ::testing::AllOf(HasSubstr(file), HasSubstr(cause), Not(HasSubstr("CANARY"))));
    uninstall(client);
    EXPECT_EQ(readText(file), text);
  }
}

TEST_F(InstallClients, OpenCodesConfigGetsThePluginBesideItAndInItsList) {
  const std::string config = root + "/etc/opencode.jsonc";
  writeText(config, "{\n  // ours\n  \"plugin\": [\"other\",],\n}\n");
  ASSERT_EQ(tacet({"install", "--client", "opencode", "--settings", config}).status, 0);
  EXPECT_EQ(readText(config), "{\n  // ours\n  \"plugin\": [\"other\",\n    \"./tacet.js\"\n  ]\n}\n");
  EXPECT_THAT(readText(root + "/etc/tacet.js"), HasSubstr(programPath("tacet-hook")));
  ASSERT_EQ(tacet({"uninstall", "--client", "opencode", "--settings", config}).status, 0);
  EXPECT_EQ(readText(config), "{\n  // ours\n  \"plugin\": [\"other\"\n  ]\n}\n");
  EXPECT_FALSE(fs::exists(root + "/etc/tacet.js"));
}

TEST_F(InstallClients, AllMeansThoseWithAProgramOrAFolder) {
  const RunResult none = tacet({"install", "--all"});
  EXPECT_EQ(none.status, 1);
  EXPECT_THAT(none.err, HasSubstr("found no Claude Code, Codex"));

  putOnPath("cursor-agent", "");
  fs::create_directories(home + "/.gemini");
  EXPECT_EQ(tacet({"install", "--all", "--dry-run"}).status, 0);
  EXPECT_FALSE(fs::exists(gemini) || fs::exists(layout().root()));
  EXPECT_THAT(column(tacet({"install", "--all", "--json"}).json().root(), "settingsFile"),
              ElementsAre(gemini, cursor));
  EXPECT_FALSE(fs::exists(home + "/.claude") || fs::exists(copilot));

  EXPECT_THAT(column(tacet({"uninstall", "--all", "--json"}).json().root(), "changed"),
              ElementsAre("false", "false", "true", "false", "false", "true"));
  EXPECT_EQ(tacet({"install", "--all", "--client", "gemini"}).status, 2);
  EXPECT_EQ(tacet({"install", "--all", "--settings", "a.json"}).status, 2);
}

TEST_F(InstallClients, OneClientsBrokenFileDoesNotStopTheOthers) {
  writeText(gemini, "{");
  putOnPath("opencode", "");
  const RunResult result = tacet({"install", "--all"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr(gemini));
  EXPECT_THAT(result.out, HasSubstr(plugin));
  EXPECT_EQ(records(layout().installs()).back().as<HooksChanged>()->runtime, Runtime::OpenCode);
}

TEST_F(InstallClients, ClaudeCodeIsAskedForItsVersionOnceACommand) {
  putOnPath("claude", "echo asked >> \"$HOME/asked\"; echo 2.1.358");
  tacet({"install"});
  EXPECT_EQ(readText(home + "/asked"), "asked\n");
  fs::create_directories(home + "/second/projects");
  tacet({"install", "--settings", home + "/second/settings.json"});
  for (const char* command : {"doctor", "audit"}) {
    fs::remove(home + "/asked");
    tacet({command});
    EXPECT_EQ(readText(home + "/asked"), "asked\n") << command;
  }
}

TEST_F(InstallClients, TheManagedExamplesRegisterWhatInstallDoes) {
  for (const auto& [client, example] : {std::pair{"gemini", "config/examples/gemini/settings.json"},
                                        std::pair{"copilot", "config/examples/copilot/tacet.json"},
                                        std::pair{"cursor", "config/examples/cursor/hooks.json"},
                                        std::pair{"opencode", "ops/clients/opencode/plugin.mjs"}}) {
    constexpr std::string_view kShipped = "/usr/local/bin/tacet-hook";
    std::string text = readText(sourcePath(example));
    for (std::size_t at = 0; (at = text.find(kShipped, at)) != std::string::npos; ++at)
      text.replace(at, kShipped.size(), programPath("tacet-hook"));
    const std::string file = std::ranges::find(kPlaces, client, &Places::client)->user;
    writeText(home + file, text);
    EXPECT_EQ(tacet({"install", "--client", client, "--json"}).json()["changed"].boolean(), false) << example;
  }
  const std::string config = root + "/opencode.json";
  tacet({"install", "--client", "opencode", "--settings", config});
  EXPECT_EQ(readText(config), readText(sourcePath("config/examples/opencode/opencode.json")));
}

}  // namespace
}  // namespace tacet::test
