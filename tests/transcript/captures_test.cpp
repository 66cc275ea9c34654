// What the real Gemini CLI, Copilot CLI and OpenCode wrote, against what the driver saw from the model's
// side.

#include <algorithm>
#include <filesystem>

#include "config/text.h"
#include "tests/transcript/transcript_sandbox.h"

namespace tacet::test {
namespace {

using ::testing::UnorderedElementsAreArray;

struct CapturedClient {
  std::string name;
  std::string folder;  ///< In the home folder.
  std::string variable;
  std::string inVariable;  ///< Where `folder` goes, in the one that `variable` names.
  std::string model;
  std::string version;
  Totals tokens;
  Count unhooked = 0;  ///< Calls for which the client runs no hook.
};

class CapturedSession : public TranscriptSandbox, public ::testing::WithParamInterface<CapturedClient> {
 protected:
  CapturedSession() {
    place(client.name + "-full");
    session = manifest["runs"].at(0)["sessionId"].text();
  }

  /// Each payload that `keep` accepts.
  void sendPayloads(const std::function<bool(const std::string&)>& keep = {}) const {
    for (const std::string& file :
         filesUnder(sourcePath("tests/fixtures/payloads/" + client.name + "-full"))) {
      const std::string text = readText(file);
      if (keep && !keep(text)) continue;
      EXPECT_EQ(run({programPath("tacet-hook"), "--client", client.name}, text).status, 0) << file;
    }
  }

  void expectTheManifest() const {
    Strings expected;
    for (const Json call : manifest["toolCalls"].items()) {
      const auto tool = call["tool"].text();
      const bool refused = tool == "no_such_tool" || call["input"]["wrong_field"].given();
      expected.push_back(std::string(tool == "no_such_tool" ? "?" : tool) + " " +
                         (refused                                  ? "refused"
                          : call["expectedOutcome"].text() == "ok" ? "succeeded"
                                                                   : "failed"));
    }
    Strings found = calls();
    for (std::string& call : found) {
      if (call.starts_with("hmac") || call.starts_with("invalid ")) call.replace(0, call.find(' '), "?");
    }
    EXPECT_THAT(found, UnorderedElementsAreArray(expected));

    const JsonDocument shown = show();
    EXPECT_EQ(std::ranges::count(column(shown["toolCalls"], "exitCode"), "3"), 1);
    EXPECT_EQ(std::ranges::count(column(shown["toolCalls"], "category"), "mcp"), 4);
    EXPECT_EQ(shown["prompts"].integer(), 1);
    EXPECT_EQ(shown["runtime"].text(), client.name);
    EXPECT_EQ(shown["model"].text(), client.model);
    EXPECT_EQ(shown["clientVersion"].text(), client.version);
    EXPECT_EQ(column(succeed({"sessions"}).root(), "sessionId"), Strings{session});
    EXPECT_EQ(usage(), client.tokens);
    EXPECT_TRUE(storeLacks("CANARY"));
    EXPECT_TRUE(storeLacks("no_such_tool"));
    EXPECT_TRUE(verifies());
  }

  void expectNothingMore() const {
    const std::string before = evidence();
    succeed({"audit"});
    succeed({"import"});
    EXPECT_EQ(evidence(), before);
  }

  const CapturedClient& client = GetParam();
  const JsonDocument manifest = manifestOf(client.name + "-full");
};

TEST_P(CapturedSession, ImportAloneGivesTheManifest) {
  EXPECT_EQ(tacet({"audit", "--json"}).json()["neverRecorded"].integer(), 1);
  EXPECT_EQ(succeed({"import"})["badLines"].integer(), 0);
  expectTheManifest();
  EXPECT_THAT(gaps(), ElementsAre());
  EXPECT_THAT(column(show()["fileChanges"], "action"), ElementsAre("created", "modified", "created"));
  const auto called = bodies<ToolCalled>();
  EXPECT_EQ(std::ranges::count_if(called, [](const ToolCalled& call) { return call.agentId.has_value(); }),
            client.name == "gemini" ? 3 : 2);
  EXPECT_EQ(std::ranges::count_if(called, [](const ToolCalled& call) { return call.lost.has_value(); }), 1);
  EXPECT_THAT(evidence(), HasSubstr(R"({"kind":"mcp","name":"rpc_error","server":"demo"})"));
  expectNothingMore();
}

TEST_P(CapturedSession, HooksAndThenTheTranscriptCountEachCallOnce) {
  sendPayloads();
  EXPECT_EQ(std::ssize(calls()), std::ssize(manifest["toolCalls"].items()) - client.unhooked);
  for (const char* command : {"settle", "audit"}) {
    succeed({command});
    expectTheManifest();
  }
  EXPECT_THAT(gaps(), Not(Contains("hook_missed")));
  EXPECT_EQ(succeed({"audit"})["complete"].integer(), 1);
  expectNothingMore();
}

TEST_P(CapturedSession, WhatTheHooksMissedIsRecovered) {
  // One of two identical calls and the failing command are lost altogether, and one call loses its outcome.
  int seenOfLs = 0;
  int seenOfCommit = 0;
  sendPayloads([&](const std::string& text) {
    if (contains(text, "ermissionRequest") || contains(text, "exit 3")) return false;
    if (contains(text, "git add -A")) return ++seenOfCommit == 1;
    if (!contains(text, R"("command":"ls")")) return true;
    return client.name == "opencode" ? contains(text, "mock0013") : ++seenOfLs % 2 == 1;
  });
  EXPECT_EQ(column(succeed({"audit"})["sessions"], "recovered"), Strings{"2"});
  expectTheManifest();
  expectNothingMore();
}

TEST_P(CapturedSession, TheTokensAreThoseThatWereServed) {
  Count output = 0;
  for (const Json response : manifest["responses"].items()) {
    // OpenCode writes nothing of its request for a title.
    if (response["thread"].text() == "unscripted") continue;
    for (const char* member : {"output_tokens", "candidatesTokenCount", "thoughtsTokenCount"})
      output += response["usage"][member].integer().value_or(0);
  }
  EXPECT_EQ(client.tokens.back(), output);
  expectEverywhere({home + "/" + client.folder}, client.tokens);
}

TEST_P(CapturedSession, TheClientsVariableMovesItsFolder) {
  makeFolders(parentOf(root + "/moved" + client.inVariable));
  std::filesystem::rename(home + "/" + client.folder, root + "/moved" + client.inVariable);
  EXPECT_EQ(succeed({"import"})["found"].integer(), 0);
  variables[client.variable] = root + "/moved";
  sendPayloads();
  succeed({"settle"});
  EXPECT_EQ(usage(), client.tokens);
}

TEST_P(CapturedSession, TheTranscriptIsShownWithItsSubagentApart) {
  const Strings lines = view(session);
  EXPECT_THAT(lines.front(), ::testing::MatchesRegex("user: .?Please do the work CANARY_PROMPT_7f3a.?"));
  EXPECT_EQ(std::ranges::count(lines, "assistant: Looking around CANARY_ASSISTANT_9d20"), 1);
  EXPECT_THAT(lines, Contains("thinking: Starting CANARY_THINKING_5c1e"));

  const JsonDocument hits = succeed({"transcript", "search", "On it."});
  ASSERT_EQ(hits.root().items().size(), 1U);
  const Json hit = hits.root().at(0);
  const std::string thread = session + "/" + std::string(hit["agentId"].text());
  EXPECT_EQ(view(thread).front(), "user: Write a note CANARY_SUBPROMPT_4d5e");
  EXPECT_THAT(view(thread, {"--lines", hit["line"].canonical()}), ElementsAre("assistant: On it."));
}

TEST_P(CapturedSession, NothingComesBackAfterAnErasure) {
  succeed({"import"});
  erase();
  EXPECT_EQ(succeed({"import"})["records"].integer(), 0);
  EXPECT_EQ(evidence(), "");
}

INSTANTIATE_TEST_SUITE_P(Client, CapturedSession,
                         ::testing::Values(CapturedClient{"gemini",
                                                          ".gemini",
                                                          "GEMINI_CLI_HOME",
                                                          "/.gemini",
                                                          "gemini-3.1-pro-preview",
                                                          "",
                                                          {258'300 - 227'136, 0, 227'136, 4221 + 651},
                                                          2},
                                           CapturedClient{"copilot",
                                                          ".copilot",
                                                          "COPILOT_HOME",
                                                          "",
                                                          "claude-sonnet-4.5",
                                                          "1.0.102",
                                                          {294, 10'017, 355'950, 4221}},
                                           CapturedClient{"opencode",
                                                          ".local/share/opencode",
                                                          "XDG_DATA_HOME",
                                                          "/opencode",
                                                          "claude-sonnet-4-5",
                                                          "1.18.33",
                                                          {315, 10'164, 365'400, 4452}}),
                         [](const auto& each) { return each.param.name; });

}  // namespace
}  // namespace tacet::test
