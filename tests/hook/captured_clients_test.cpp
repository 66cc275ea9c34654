// Plays captured sessions into a repository, doing each call's work between its events, and compares the
// records with the driver's manifest.

#include <gmock/gmock.h>

#include "config/text.h"
#include "store/digests.h"
#include "store/keys.h"
#include "tests/support/repository_sandbox.h"

namespace tacet::test {
namespace {

using ::testing::UnorderedElementsAreArray;

std::string withReplaced(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

class Playback : public Sandbox {
 protected:
  Playback() : Sandbox(Medium::Memory) {
    writeText(project + "/README.md", "Project notes CANARY_FILE_41aa\n");
    writeText(project + "/src/app.txt", "alpha\nbeta CANARY_FILE_b2c4\ngamma\n");
    writeText(project + "/delete-me.txt", "going away\n");
    writeText(project + "/rename-me.txt", "moving\n");
    shell("git init -q; git add -A; git commit -qm first");
  }

  /// Each event goes to each of `hooks`, which are the arguments of one registration.
  void play(const std::string& capture, const std::vector<Strings>& hooks) {
    for (const std::string& file : filesUnder(sourcePath("tests/fixtures/payloads/" + capture))) {
      const std::string text = withReplaced(readText(file), "/home/dev/project", project);
      for (Strings arguments : hooks) {
        arguments.insert(arguments.begin(), programPath("tacet-hook"));
        const RunResult result = run(arguments, text);
        EXPECT_EQ(std::to_string(result.status) + result.out + result.err, "0") << file;
      }
      const std::string name = lowercased(lastPartOf(file));
      if (contains(name, "pretooluse") || contains(name, "beforetool.") || contains(name, "execute.before"))
        work(JsonDocument(text).root());
    }
    const auto sessions = layout().listSessions();
    ASSERT_EQ(sessions.size(), 1U);
    session = sessions.front().id.text();
  }

  LinkKey linkKey() const { return LinkKey(ensureKeyFile(layout().linkKey())); }

  /// As "type capability reason".
  Strings trace() const {
    Strings entries;
    const std::string text = readText(filesUnder(layout().runs()).at(0));
    for (const auto line : split(text, '\n')) {
      const JsonDocument entry{std::string(line)};
      if (!entry["capability"].given()) continue;
      entries.push_back(std::string(entry["type"].text()) + " " + std::string(entry["capability"].text()));
    }
    return entries;
  }

 private:
  void work(Json request) const {
    const Json input =
        request["output"].given() ? request["output"]["args"] : request.firstOf({"tool_input", "toolArgs"});
    const std::string named(input.firstOf({"file_path", "filePath", "path"}).text());
    const std::string path = named.starts_with('/') ? named : project + "/" + named;
    if (input["command"].given()) {
      awaitFileClock(root);
      run({"bash", "-c", std::string(input["command"].text())});
    } else if (const Json content = input.firstOf({"content", "file_text"}); content.given()) {
      writeText(path, content.text());
    } else if (const Json old = input.firstOf({"old_string", "oldString", "old_str"}); old.given()) {
      writeText(path, withReplaced(readText(path), old.text(),
                                   input.firstOf({"new_string", "newString", "new_str"}).text()));
    } else if (request["tool_name"].text() == "Delete") {
      removeFile(path);
    }
  }
};

struct CapturedSession {
  std::string capture;
  std::string runtime;
  std::string subagentType;
  std::size_t callsWithoutHooks = 0;  ///< The manifest's last calls, which only the transcript has.
  std::size_t subagentCalls = 0;
};

class CapturedClient : public Playback, public ::testing::WithParamInterface<CapturedSession> {
 protected:
  void expectCalls(Json shown) const {
    Strings expected;
    for (const Json call : manifest_["toolCalls"].items()) {
      const auto tool = call["tool"].text();
      expected.push_back(std::string(tool == "no_such_tool" ? "?" : tool) + " " +
                         std::string(call["expectedOutcome"].text()));
    }
    expected.resize(expected.size() - GetParam().callsWithoutHooks);
    Strings found;
    for (const Json call : shown["toolCalls"].items()) {
      const auto tool = call["tool"].text();
      const auto status = call["status"].text();
      EXPECT_NE(status, "unknown") << tool;
      found.push_back(std::string(tool == "invalid" || tool.starts_with("hmac-") ? "?" : tool) +
                      (status == "succeeded" ? " ok" : " error"));
    }
    EXPECT_THAT(found, UnorderedElementsAreArray(expected));
    EXPECT_EQ(bodies<ToolRequested>().size(), expected.size());
    EXPECT_EQ(bodies<ToolCalled>().size(), expected.size());
    EXPECT_EQ(shown["toolCalls"].at(1)["exitCode"].integer(), 3);
    EXPECT_EQ(std::ranges::count_if(bodies<ToolCalled>(),
                                    [](const auto& call) { return call.agentId.has_value(); }),
              GetParam().subagentCalls);
  }

  void expectFiles(Json shown) const {
    const LinkKey key = linkKey();
    const auto content = [&key](Json hash) {
      return hash.given() ? key.digest(Linkable::Content, Hash::parse(hash.text()).value()).text() : "";
    };
    Strings expected;
    for (const Json file : manifest_["filesChanged"].items()) {
      expected.push_back(std::string(file["change"].text()) +
                         key.digest(Linkable::Path, file["path"].text()).text() +
                         content(file["sha256Before"]) + content(file["sha256After"]));
    }
    Strings found;
    for (const Json file : shown["fileChanges"].items()) {
      EXPECT_EQ(file["inDoubt"].boolean(), false);
      EXPECT_TRUE(file["toolCallId"].given());
      std::string& change = found.emplace_back();
      for (const char* member : {"action", "path", "before", "after"}) change += file[member].text();
    }
    EXPECT_THAT(found, UnorderedElementsAreArray(expected));
    EXPECT_EQ(shown["commits"].at(0).text(), shell("git rev-parse HEAD"));
  }

  void expectTheManifest() const {
    const JsonDocument shown = show();
    EXPECT_EQ(shown["runtime"].text(), GetParam().runtime);
    EXPECT_EQ(shown["prompts"].integer(), 1);
    EXPECT_EQ(column(shown["gaps"], "reason"), Strings{});
    EXPECT_EQ(bodies<SessionStarted>().size(), 1U);
    EXPECT_EQ(bodies<TurnEnded>().size(), 1U);
    EXPECT_EQ(bodies<SubagentStopped>().size(), GetParam().subagentCalls > 0 ? 1U : 0U);
    expectCalls(shown.root());
    expectFiles(shown.root());
    EXPECT_EQ(trace(), (Strings{"capability_invoked agent:" + GetParam().subagentType,
                                "capability_invoked mcp:demo/echo", "capability_invoked mcp:demo/refuse",
                                "capability_invoked mcp:demo/rpc_error", "capability_lost mcp:demo/die"}));
    for (const char* secret : {"CANARY", "no_such_tool", "app.txt"}) EXPECT_TRUE(storeLacks(secret));
    EXPECT_TRUE(verifies());
  }

 private:
  JsonDocument manifest_{
      readText(sourcePath("tests/fixtures/transcripts/" + GetParam().runtime + "-full/manifest.json"))};
};

TEST_P(CapturedClient, IsKnownByItsPayloadsAndMatchesTheManifest) {
  play(GetParam().capture, {Strings{}});
  expectTheManifest();
}

TEST_P(CapturedClient, CountsOnceWhenTheHookIsRegisteredTwice) {
  play(GetParam().capture, {Strings{"--client", GetParam().runtime}, Strings{}});
  expectTheManifest();
}

INSTANTIATE_TEST_SUITE_P(
    Full, CapturedClient,
    ::testing::Values(CapturedSession{"gemini-full", "gemini", "generalist", 2, 0},
                      CapturedSession{"copilot-full", "copilot", "general-purpose", 0, 2},
                      CapturedSession{"copilot-full-camel", "copilot", "general-purpose", 0, 2},
                      CapturedSession{"opencode-full", "opencode", "general", 0, 2}),
    [](const auto& each) { return withReplaced(each.param.capture, "-", "_"); });

TEST_F(Playback, CursorsDocumentedPayloadsMakeAWholeSessionThoughEachComesTwice) {
  play("cursor-documented", {Strings{"--client=cursor"}, Strings{}});
  const JsonDocument shown = show();
  const Json calls = shown["toolCalls"];
  EXPECT_EQ(shown["runtime"].text(), "cursor");
  EXPECT_EQ(shown["model"].text(), "composer-2");
  EXPECT_EQ(shown["clientVersion"].text(), "3.4.1");
  EXPECT_EQ(shown["prompts"].integer(), 1);
  EXPECT_EQ(shown["ended"].boolean(), true);
  EXPECT_EQ(column(shown["gaps"], "reason"), Strings{});
  EXPECT_EQ(column(calls, "status"),
            (Strings{"succeeded", "failed", "succeeded", "succeeded", "failed", "refused", "succeeded",
                     "succeeded", "succeeded", "failed", "failed"}));
  EXPECT_EQ(calls.at(1)["exitCode"].integer(), 3);
  EXPECT_EQ(calls.at(1)["durationMs"].integer(), 20);
  EXPECT_EQ(calls.at(7)["agentId"].text(), bodies<SubagentStarted>().at(0).agentId.value().text());
  EXPECT_EQ(column(shown["fileChanges"], "action"), (Strings{"modified", "deleted", "created", "created"}));
  EXPECT_EQ(column(shown["fileChanges"], "source"), (Strings{"edit", "edit", "edit", "scan"}));
  EXPECT_EQ(trace(), (Strings{"capability_invoked agent:generalPurpose", "capability_invoked mcp:demo/echo",
                              "capability_lost mcp:demo/die"}));
  EXPECT_EQ(bodies<TurnEnded>().size() + bodies<SubagentStopped>().size(), 2U);
  EXPECT_TRUE(storeLacks("CANARY"));
}

}  // namespace
}  // namespace tacet::test
