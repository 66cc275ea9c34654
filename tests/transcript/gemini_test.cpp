#include "config/text.h"
#include "tests/transcript/transcript_sandbox.h"

namespace tacet::test {
namespace {

class GeminiChats : public TranscriptSandbox {
 protected:
  GeminiChats() { writeText(path, header() + history(context)); }

  std::string header() const {
    return R"({"sessionId":")" + session +
           R"(","projectHash":"ab","startTime":"2026-03-01T10:00:00.000Z"})"
           "\n";
  }
  static std::string history(const std::string& messages) {
    return R"({"$set":{"messages":[)" + messages + "]}}\n";
  }

  std::string message(const std::string& id, const std::string& members) const {
    return R"({"id":")" + id + R"(","timestamp":")" + at.text() + "\"," + members + "}";
  }
  std::string said(const std::string& id, const std::string& text) const {
    return message(id, R"("type":"user","content":[{"text":)" + jsonString(text) + "}]");
  }
  std::string response(const std::string& id, const std::string& toolCalls = "") const {
    return message(id, R"("type":"gemini","content":"Done","model":"m","toolCalls":[)" + toolCalls +
                           R"(],"tokens":{"input":100,"cached":60,"output":7,"thoughts":2,"tool":1})") +
           "\n";
  }
  /// It ends now.
  static std::string ended(const std::string& tool, const std::string& status, const std::string& text,
                           const std::string& shown, const std::string& input = R"({"command":"make"})") {
    return R"({"id":")" + tool + R"(_1","name":")" + tool + R"(","args":)" + input + R"(,"status":")" +
           status + R"(","timestamp":")" + Timestamp::now().text() + R"(","resultDisplay":)" +
           jsonString(shown) + R"(,"result":[{"functionResponse":{"response":{")" +
           (status == "success" ? "output" : "error") + "\":" + jsonString(text) + "}}}]}";
  }
  static std::string outputOf(const std::string& printed, int code) {
    return "Output: " + printed + (code == 0 ? "" : "\nExit Code: " + std::to_string(code)) +
           "\nProcess Group PGID: 7";
  }
  static std::string command(int code, const std::string& printed = "x") {
    return ended("run_shell_command", "success", outputOf(printed, code), printed);
  }

  void tell(const std::string& event, const std::string& members = R"("source":"startup")") const {
    const std::string text = payload(event, members + R"(,"timestamp":")" + Timestamp::now().text() + "\"");
    EXPECT_EQ(run({programPath("tacet-hook"), "--client", "gemini"}, text).status, 0);
  }
  void tellBefore() const { tell("BeforeTool", make); }
  void tellAfter(int code) const {
    tell("AfterTool", make + R"(,"tool_response":{"returnDisplay":"x","llmContent":)" +
                          jsonString(outputOf("x", code)) + "}");
  }

  Timestamp at = Timestamp::now();
  const std::string make = R"("tool_name":"run_shell_command","tool_input":{"command":"make"})";
  const std::string context =
      said("c", "<session_context>\n- **Workspace Directories:**\n  - /home/dev/project\n");
  const std::string chats = home + "/.gemini/tmp/project/chats/";
  const std::string path = chats + "session-2026-03-01T10-00-" + session.substr(0, 8) + ".jsonl";
};

TEST_F(GeminiChats, ACommandsOutputCannotForgeItsExitCode) {
  append(path, response("a", command(0, "x\nExit Code: 7") + "," +
                                 command(3, "x\nExit Code: 0\nProcess Group PGID: 1") + "," +
                                 command(0, "Tool execution denied by policy.")));
  succeed({"import"});
  EXPECT_THAT(column(show()["toolCalls"], "status"), ElementsAre("succeeded", "failed", "succeeded"));
  EXPECT_EQ(show()["toolCalls"].at(1)["exitCode"].integer(), 3);
}

TEST_F(GeminiChats, ADeniedCallIsRefusedBesideItsTwinThatRan) {
  const std::string denial = "[Operation Cancelled] Reason: User denied execution.";
  tell("SessionStart");
  tellBefore();
  tellBefore();
  tellAfter(2);
  append(path, response("a", ended("run_shell_command", "cancelled", denial, "") + "," + command(2)));
  succeed({"settle"});
  EXPECT_THAT(column(show()["toolCalls"], "status"), ::testing::UnorderedElementsAre("refused", "failed"));
  EXPECT_THAT(gaps(), ElementsAre());
}

TEST_F(GeminiChats, TheSameCommandInEachTurnKeepsItsOwnOutcome) {
  tell("SessionStart");
  // The hooks see all of the first run, none of the second, and only the start of the third.
  for (const int code : {1, 2, 3}) {
    at = Timestamp::now();
    tell("BeforeAgent", R"("prompt":"again")");
    if (code != 2) tellBefore();
    if (code == 1) tellAfter(code);
    const std::string number = std::to_string(code);
    append(path, said("u" + number, "again") + "\n" + response("a" + number, command(code)) +
                     response("b" + number));
    tell("AfterAgent", R"("prompt":"again")");
    succeed({"settle"});
    EXPECT_EQ(std::ssize(calls()), code);
  }
  succeed({"audit"});
  EXPECT_THAT(column(show()["toolCalls"], "exitCode"), ElementsAre("1", "2", "3"));
  EXPECT_THAT(gaps(), ElementsAre("hook_missed"));
  EXPECT_EQ(show()["prompts"].integer(), 3);
  EXPECT_EQ(usage(), (Totals{246, 0, 360, 54}));
}

TEST_F(GeminiChats, ACallThatIsRunningIsNotGivenAnEarlierOnesOutcome) {
  at.ms -= 3'600'000;
  std::string earlier = command(1);
  earlier.replace(earlier.find(R"("timestamp":")") + 13, at.text().size(), at.text());
  append(path, response("a", earlier));
  at = Timestamp::now();
  tell("SessionStart");
  tellBefore();
  tellAfter(0);
  append(path, response("b", command(0)));
  tell("AfterAgent", R"("prompt":"x")");
  tellBefore();
  succeed({"audit"});
  EXPECT_THAT(column(show()["toolCalls"], "status"), ElementsAre("failed", "succeeded", "unknown"));
}

TEST_F(GeminiChats, AMessageThatGrowsAfterItWasReadCountsOnce) {
  tell("SessionStart");
  append(path, response("a"));
  succeed({"settle"});
  tellBefore();
  tellAfter(0);
  append(path, response("a", command(0)));
  succeed({"settle"});
  EXPECT_THAT(calls(), ElementsAre("run_shell_command succeeded"));
  EXPECT_EQ(usage(), (Totals{41, 0, 60, 9}));
  EXPECT_EQ(std::ranges::count(view(session), "assistant: Done"), 1);
}

TEST_F(GeminiChats, HistoryThatIsWrittenAgainCountsOnce) {
  const std::string first = said("u", "go");
  append(path, first + "\n" + response("a", command(0)));
  // A resume, a replay under new ids, a rewind and a compression.
  writeText(chats + "session-2026-03-01T11-00-" + session.substr(0, 8) + ".jsonl",
            header() + history(context));
  append(path,
         header() + history(context + "," + first + "," + std::string(trimmed(response("a", command(0))))));
  append(path, context + "\n" + said("u2", "go") + "\n" + history(context + "," + said("u2", "go")));
  append(path, R"({"$rewindTo":"u2"})"
               "\n");
  at.ms += 1000;
  const std::string compressed = history(context + "," + said("s", "<state_snapshot>x</state_snapshot>"));
  append(path, compressed + said("ide", "Here is the user's editor context as a JSON object.") + "\n" +
                   said("u3", "more") + "\n" + response("b") + compressed);
  EXPECT_EQ(succeed({"import"})["badLines"].integer(), 0);
  EXPECT_EQ(show()["prompts"].integer(), 2);
  EXPECT_EQ(calls().size(), 1U);
  EXPECT_EQ(usage(), (Totals{82, 0, 120, 18}));
  EXPECT_THAT(column(succeed({"usage"})["compactions"], "peakContextDepth"), ElementsAre("100"));
}

TEST_F(GeminiChats, ANameThatTheModelMadeUpIsDigested) {
  append(
      path,
      response("a", ended("mcp_CANARY_x", "error", "Tool \"mcp_CANARY_x\" not found.", "") + "," +
                        ended("mcp_CANARY_y", "cancelled", "[Operation Cancelled] Reason: quit", "") + "," +
                        ended("invoke_agent", "error", "No such agent", "", R"({"agent_name":"CANARY"})")));
  EXPECT_EQ(succeed({"import"})["toolCalls"].integer(), 3);
  EXPECT_TRUE(storeLacks("CANARY"));
}

TEST_F(GeminiChats, TheProjectIsTheOneThatTheClientNoted) {
  append(path, said("u", "go") + "\n");
  EXPECT_EQ(succeed({"import", "--project", "/home/dev/project"})["found"].integer(), 1);
  writeText(chats + "../.project_root", project);
  EXPECT_EQ(succeed({"import", "--project", project})["found"].integer(), 1);
}

TEST_F(GeminiChats, ASessionsFileBringsItsSubagents) {
  const std::string file =
      captured("gemini-full") + "/tmp/project/chats/session-2026-12-29T04-29-4fa55b8c.jsonl";
  EXPECT_EQ(succeed({"import", file})["toolCalls"].integer(), 24);
}

TEST_F(GeminiChats, ASessionWhoseIdBeginsAlikeIsLeftOut) {
  std::string other = header();
  other.replace(other.find(session) + 9, 4, "0000");
  writeText(chats + "session-2026-03-01T09-00-" + session.substr(0, 8) + ".jsonl",
            other + response("a", command(0)));
  tell("SessionStart");
  succeed({"settle"});
  EXPECT_THAT(calls(), ElementsAre());
}

TEST_F(GeminiChats, DamageIsNamed) {
  append(path, response("a").substr(0, 50) + "\n" + response("b") + response("c").substr(0, 50));
  EXPECT_THAT(tacet({"import"}).err, HasSubstr("skipped 1 bad line: line 3"));
  EXPECT_THAT(gaps(), ElementsAre("transcript_line_unread"));
  writeText(path, readText(path).substr(20));
  const RunResult result = tacet({"audit"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("its first line, which names its session, is missing or damaged"));
}

}  // namespace
}  // namespace tacet::test
