// `tacet mcp` line by line: negotiation, bad messages, bad arguments and paging.

#include <gmock/gmock.h>

#include "config/text.h"
#include "store/file.h"
#include "tests/support/sandbox.h"

namespace tacet::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

std::string request(const std::string& method, const std::string& params = "{}") {
  return R"({"jsonrpc":"2.0","id":1,"method":")" + method + R"(","params":)" + params + "}";
}

std::string toolCall(const std::string& tool, const std::string& arguments = "{}") {
  return request("tools/call", R"({"name":")" + tool + R"(","arguments":)" + arguments + "}");
}

class Mcp : public Sandbox {
 protected:
  /// The replies, as an array.
  JsonDocument talk(const std::string& input) const {
    const RunResult result = tacet({"mcp"}, input);
    EXPECT_EQ(result.status, 0) << result.err;
    std::string replies;
    for (const std::string_view line : split(result.out, '\n'))
      replies.append(replies.empty() ? "" : ",").append(line);
    return JsonDocument("[" + replies + "]");
  }

  JsonDocument ask(const std::string& tool, const std::string& arguments = "{}") const {
    const JsonDocument replies = talk(toolCall(tool, arguments));
    const Json result = replies.root().at(0)["result"];
    EXPECT_FALSE(result["isError"].given()) << result.canonical();
    return JsonDocument(std::string(result["content"].at(0)["text"].text()));
  }

  std::string refusal(const std::string& tool, const std::string& arguments) const {
    const JsonDocument replies = talk(toolCall(tool, arguments));
    const Json result = replies.root().at(0)["result"];
    EXPECT_EQ(result["isError"].boolean(), true) << arguments;
    return std::string(result["content"].at(0)["text"].text());
  }

  void recordAs(const std::string& id) {
    session = id;
    recordSession();
  }
};

TEST_F(Mcp, AgreesOnTheClientsRevisionAndUsesOnlyItsFeatures) {
  for (const std::string asked :
       {"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28", "2099-01-01"}) {
    const JsonDocument replies = talk(request("initialize", R"({"protocolVersion":")" + asked + "\"}") +
                                      "\n" + request("tools/list") + "\n" + toolCall("list_sessions"));
    const auto result = [&replies](int index) { return replies.root().at(index)["result"]; };
    EXPECT_EQ(result(0)["protocolVersion"].text(), std::min<std::string>(asked, "2025-11-25"));
    EXPECT_EQ(result(1)["tools"].at(0)["annotations"].given(), asked >= "2025-03-26");
    EXPECT_EQ(result(1)["tools"].at(0)["outputSchema"].given(), asked >= "2025-06-18");
    EXPECT_EQ(result(2)["structuredContent"].given(), asked >= "2025-06-18");
  }
}

TEST_F(Mcp, ARequestThatNamesItsRevisionNeedsNoHandshakeAndChangesNoOther) {
  const auto under = [](const std::string& revision, const std::string& method) {
    return request(method, R"({"_meta":{"io.modelcontextprotocol/protocolVersion":")" + revision + "\"}}") +
           "\n";
  };
  const JsonDocument replies =
      talk(under("2026-07-28", "server/discover") + under("2026-07-28", "tools/list") +
           under("2099-01-01", "tools/list") + request("tools/list"));
  const auto reply = [&replies](int index) { return replies.root().at(index); };
  const std::string supported = reply(0)["result"]["supportedVersions"].canonical();
  EXPECT_THAT(supported, HasSubstr(R"("2025-11-25","2026-07-28")"));
  EXPECT_EQ(reply(1)["result"]["resultType"].text(), "complete");
  EXPECT_TRUE(reply(1)["result"]["tools"].at(0)["outputSchema"].given());
  EXPECT_EQ(reply(2)["error"]["code"].integer(), -32022);
  EXPECT_EQ(reply(2)["error"]["data"]["supported"].canonical(), supported);
  EXPECT_FALSE(reply(3)["result"]["resultType"].given());
  EXPECT_FALSE(reply(3)["result"]["tools"].at(0)["outputSchema"].given());
}

TEST_F(Mcp, TheOfficialClientThatHasNoHandshakeListsAndCallsTools) {
  REQUIRE_OR_SKIP(pathExists(sourcePath("tests/peers/node_modules/@modelcontextprotocol/client")),
                  "the MCP client is not installed: run scripts/deps test");
  recordSession();
  const RunResult ran =
      run({"node", sourcePath("tests/peers/mcp-stateless-client.js"), programPath("tacet"), "mcp"});
  ASSERT_EQ(ran.status, 0) << ran.err;
  const JsonDocument seen = ran.json();
  EXPECT_EQ(seen["server"]["name"].text(), "tacet");
  EXPECT_THAT(column(seen["tools"], "name"), ::testing::Contains("list_sessions"));
  EXPECT_THAT(seen["result"]["structuredContent"].canonical(), HasSubstr(session));
}

TEST_F(Mcp, ABadMessageGetsItsErrorAndTheNextIsServed) {
  std::string manyPings = request("ping");
  for (int more = 0; more < 32; ++more) manyPings += "," + request("ping");
  const std::vector<std::pair<std::string, int>> cases{
      {"{", -32700},
      {"\"\xff\"", -32700},
      {std::string(100'000, '['), -32700},
      {"7", -32600},
      {"[]", -32600},
      {"[" + manyPings + "]", -32600},
      {R"({"id":1,"method":"ping"})", -32600},
      {R"({"jsonrpc":"2.0","id":{},"method":"ping"})", -32600},
      {request("ping") + std::string(1 << 20, ' '), -32600},
      {request("resources/list"), -32601},
      {toolCall("erase"), -32602},
      {toolCall("stats", "[]"), -32602},
      {toolCall("veritio.get_session", R"({"sessionId":"nobody"})"), -32000},
      {toolCall("veritio.list_sessions", R"({"day":"2026-02-30"})"), -32000}};
  for (const auto& [message, code] : cases) {
    const JsonDocument replies = talk(message + "\n" + request("ping"));
    EXPECT_EQ(replies.root().at(0)["error"]["code"].integer(), code) << message.substr(0, 80);
    EXPECT_EQ(replies.root().at(1)["result"].canonical(), "{}") << message.substr(0, 80);
  }
}

TEST_F(Mcp, OnlyRequestsAreAnsweredHoweverTheLinesEnd) {
  const std::string notification = R"({"jsonrpc":"2.0","method":"notifications/initialized"})";
  const std::string ping = R"({"jsonrpc":"2.0","id":"a\nb","method":"ping"})";
  const std::string pong = R"({"id":"a\nb","jsonrpc":"2.0","result":{}})";
  const JsonDocument replies = talk("\xef\xbb\xbf" + ping + "\r\n\r\n" + notification + "\n" +
                                    R"({"jsonrpc":"2.0","id":5,"result":{}})" + "\n[" + notification +
                                    "]\n[" + notification + "," + ping + "]");
  EXPECT_EQ(replies.root().canonical(), "[" + pong + ",[" + pong + "]]");
}

TEST_F(Mcp, AWrongArgumentIsNamedSoThatTheModelCanMendIt) {
  recordSession();
  EXPECT_EQ(refusal("get_session", "{}"), "sessionId is required");
  EXPECT_THAT(refusal("get_session", R"({"sessionId":7})"), StartsWith("sessionId must be a string"));
  EXPECT_THAT(refusal("get_session", R"({"sessionId":"../ledger"})"), StartsWith("no session matches"));
  EXPECT_THAT(refusal("get_session", R"({"id":"last"})"),
              HasSubstr("takes sessionId, actor, team, tenant, cursor, limit"));
  EXPECT_THAT(refusal("list_sessions", R"({"since":"lately"})"), StartsWith("since must be a date"));
  EXPECT_THAT(refusal("list_sessions", R"({"limit":0})"), StartsWith("limit must be a whole number"));
  EXPECT_THAT(refusal("who_changed", R"({"path":"a\u0000b"})"), StartsWith("path must be"));
  EXPECT_THAT(refusal("who_changed", R"({"path":")" + std::string(4097, 'a') + "\"}"), HasSubstr("4096"));
  EXPECT_THAT(refusal("verify", R"({"key":"nonsense"})"), StartsWith("key must be"));
  for (const char* cursor : {"nonsense", "sessions:-1:1", "sessions:0:2", "toolCalls:0:1"})
    EXPECT_THAT(refusal("list_sessions", R"({"cursor":)" + jsonString(cursor) + "}"),
                HasSubstr("start again"));
  EXPECT_EQ(ask("list_sessions", R"({"since":null,"actor":"","cursor":""})")["sessions"].items().size(), 1U);
}

TEST_F(Mcp, ASessionThatBeginsBetweenPagesRepeatsNothing) {
  for (const char* id : {"one", "two", "three"}) recordAs(id);
  const JsonDocument first = ask("list_sessions", R"({"limit":2})");
  EXPECT_THAT(column(first["sessions"], "sessionId"), ElementsAre("three", "two"));
  EXPECT_EQ(first["remaining"].canonical(), R"({"sessions":1})");
  recordAs("four");
  const JsonDocument second = ask("list_sessions", R"({"cursor":)" + first["nextCursor"].canonical() + "}");
  EXPECT_THAT(column(second["sessions"], "sessionId"), ElementsAre("one"));
  EXPECT_FALSE(second["nextCursor"].given());
}

TEST_F(Mcp, VeritiosListIsChosenByDayAndGoesOnInASecondText) {
  for (const char* id : {"one", "two"}) recordAs(id);
  const std::string day = records(logPath()).front().at.text().substr(0, 10);
  EXPECT_EQ(ask("veritio.list_sessions", R"({"day":")" + day + "\"}").root().at(0)["sessionId"].text(),
            "two");
  EXPECT_EQ(ask("veritio.list_sessions", R"({"day":"2001-01-01"})").root().canonical(), "[]");
  const JsonDocument replies = talk(toolCall("veritio.list_sessions", R"({"limit":1})"));
  EXPECT_THAT(std::string(replies.root().at(0)["result"]["content"].at(1)["text"].text()),
              HasSubstr(R"("remaining":{"sessions":1})"));
}

TEST_F(Mcp, ABundleVerifiesThoughTheSessionIsSealedAgainBetweenPages) {
  recordSession();
  tacet({"settle"});
  const JsonDocument first = ask("export_session", R"({"sessionId":"last","limit":2})");
  send("UserPromptSubmit", R"("prompt":"more")");
  tacet({"settle"});
  const JsonDocument second =
      ask("export_session", R"({"sessionId":"last","cursor":)" + first["nextCursor"].canonical() + "}");
  EXPECT_GT(second["records"].integer(), first["records"].integer());
  writeText(root + "/bundle", std::string(first["bundle"].text()).append(second["bundle"].text()));
  const JsonDocument verdict = tacet({"verify", root + "/bundle", "--json"}).json();
  EXPECT_EQ(verdict["ok"].boolean(), true);
  EXPECT_EQ(verdict["records"].integer(), first["records"].integer());
}

TEST_F(Mcp, ChangesNothingButTheIndexAndSoSealsNothing) {
  EXPECT_THAT(refusal("verify", "{}"), HasSubstr("there is no store"));
  EXPECT_EQ(ask("list_sessions")["sessions"].canonical(), "[]");
  EXPECT_FALSE(pathExists(layout().root()));

  recordSession();
  const auto evidence = [this] {
    std::map<std::string, std::string> files;
    for (const std::string& file : filesUnder(layout().root())) {
      if (!file.starts_with(layout().cache())) files[file] = readText(file);
    }
    return files;
  };
  const auto before = evidence();
  EXPECT_THAT(refusal("export_session", R"({"sessionId":"last"})"), HasSubstr("has no seal yet"));
  for (const char* tool : {"get_session", "veritio.get_session", "veritio.export_session"})
    ask(tool, R"({"sessionId":"last"})");
  ask("stats");
  EXPECT_EQ(ask("verify")["level"].text(), "chained");
  EXPECT_EQ(evidence(), before);
}

TEST_F(Mcp, AnAlteredLogFailsVerificationAndIsNotExported) {
  recordSession();
  tacet({"settle"});
  std::string log = readText(logPath());
  writeText(logPath(), log.replace(log.find("\"Bash\""), 6, "\"Read\""));
  EXPECT_THAT(column(ask("verify")["problems"], "sessionId"), ElementsAre(session));
  EXPECT_THAT(refusal("export_session", R"({"sessionId":"last"})"), StartsWith("cannot export"));
  EXPECT_EQ(ask("veritio.export_session", R"({"sessionId":"last"})")["verification"]["ok"].boolean(), false);
}

TEST_F(Mcp, ASessionUnderAnotherLinkKeyIsUnsearchableAndNotAMiss) {
  writeText(root + "/link.key", std::string(64, 'a'));
  variables["TACET_LINK_KEY_FILE"] = root + "/link.key";
  const std::string write = R"("tool_name":"Write","tool_use_id":"toolu_w","tool_input":{"file_path":)" +
                            jsonString(project + "/a") + "}";
  send("PreToolUse", write);
  writeText(project + "/a", "text");
  send("PostToolUse", write + R"(,"tool_response":{})");
  variables.erase("TACET_LINK_KEY_FILE");
  const JsonDocument answer = ask("who_changed", R"({"path":"a"})");
  EXPECT_EQ(answer["complete"].boolean(), false);
  EXPECT_EQ(answer["unsearchable"].at(0).text(), session);
}

TEST_F(Mcp, AFilterThatLacksASessionsLinkKeySaysSo) {
  writeText(root + "/link.key", std::string(64, 'a'));
  variables["TACET_LINK_KEY_FILE"] = root + "/link.key";
  variables["TACET_ACTOR_ID"] = "dev@example.invalid";
  recordSession();
  variables.erase("TACET_LINK_KEY_FILE");
  for (const char* tool : {"list_sessions", "stats"}) {
    EXPECT_EQ(ask(tool, R"({"actor":"dev@example.invalid"})")["unsearchable"].at(0).text(), session) << tool;
    EXPECT_EQ(ask(tool)["unsearchable"].canonical(), "[]") << tool;
  }
}

TEST_F(Mcp, ADamagedRecordIsCountedAsLeftOut) {
  recordSession();
  shell("sed -i '3s/.*/damaged/' " + logPath());
  EXPECT_EQ(ask("list_sessions", R"({"tool":"Write"})")["recordsLeftOut"].integer(), 1);
  EXPECT_EQ(ask("who_changed", R"({"path":"a"})")["complete"].boolean(), false);
}

}  // namespace
}  // namespace tacet::test
