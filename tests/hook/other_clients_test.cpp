#include "config/text.h"
#include "hook/input.h"
#include "tests/support/sandbox.h"

namespace tacet::test {
namespace {

const std::string kTimestampMember = R"("timestamp":"2026-03-01T10:00:00.000Z")";

class OtherClients : public Sandbox {
 protected:
  static void expectSilence(const RunResult& result) {
    EXPECT_EQ(result.status, 0);
    EXPECT_EQ(result.out + result.err, "");
  }

  /// One of the events that Copilot CLI sends in its own spelling, whatever name the hook is registered for.
  std::string permissionRequest(const std::string& input) const {
    return R"({"hookName":"permissionRequest","sessionId":")" + session +
           R"(","timestamp":1772359200000,"toolName":"bash","toolInput":)" + input + "}";
  }

  Strings gaps() const { return column(show()["gaps"], "reason"); }
  std::string runtime() const { return std::string(show()["runtime"].text()); }
};

TEST_F(OtherClients, AStrangersCallsHaveNoOutcomeThatItDidNotGive) {
  const std::string call =
      kTimestampMember +
      R"(,"tool_use_id":"a","tool_name":"Bash","tool_input":{"command":"rm -r x; exit 3"})";
  send("SessionStart", kTimestampMember + R"(,"source":"startup")");
  send("PreToolUse", call);
  send("PostToolUse", call + R"(,"tool_response":"done")");
  for (const char* event : {"PreToolUse", "PostToolUseFailure"})
    send(event, kTimestampMember + R"(,"tool_use_id":"b","tool_name":"CANARY_TOOL","tool_input":{})");
  EXPECT_EQ(runtime(), "unknown");
  EXPECT_EQ(column(show()["toolCalls"], "status"), (Strings{"unknown", "failed"}));
  EXPECT_EQ(show()["toolCalls"].at(0)["risk"]["operationType"].text(), "destructive");
  EXPECT_EQ(gaps(), Strings{"event_unread"});
  EXPECT_TRUE(storeLacks("CANARY"));
}

TEST_F(OtherClients, NoFailureIsToldToAClientThatThePayloadPointsTo) {
  send("SessionStart", kTimestampMember + R"(,"source":"new")");
  variables["TACET_INGEST_URL"] = "https://a.example";  // Lacks its key, which others are told.
  expectSilence(hook(payload("PreToolUse", kTimestampMember + R"(,"tool_name":"Bash","tool_input":7)")));
  expectSilence(hook(permissionRequest("{\"a\":\"\x01\"}")));
  expectSilence(hook(permissionRequest(std::string(1000, '['))));
  expectSilence(hook(permissionRequest('"' + std::string(kMaxInputBytes, 'x') + '"')));
  EXPECT_EQ(gaps(), (Strings{"input_wrongly_typed", "input_not_json", "input_too_deep", "input_too_large"}));
  variables["TACET_DIR"] = home + "/.gitconfig/store";
  expectSilence(hook(payload("Stop", kTimestampMember)));
  EXPECT_EQ(hook(payload("Stop")).status, 1);
}

TEST_F(OtherClients, NorToOneThatTheEnvironmentPointsTo) {
  for (const char* variable : {"COPILOT_CLI", "GEMINI_SESSION_ID", "CURSOR_VERSION", "OPENCODE_PID"}) {
    variables[variable] = "1";
    expectSilence(run({programPath("tacet-hook"), "--nonsense"}, ""));
    EXPECT_EQ(records(layout().ledger()).back().as<Gap>()->reason, GapReason::InputEmpty);
    variables.erase(variable);
  }
  EXPECT_EQ(hook("").status, 1);
}

TEST_F(OtherClients, AnAgentInsideAnotherIsKnownByItsPayload) {
  variables["COPILOT_CLI"] = "1";
  recordSession();
  EXPECT_EQ(runtime(), "claude-code");
  EXPECT_EQ(gaps(), Strings{});
  session = "resumed";
  send("SessionStart", kTimestampMember + R"(,"source":"resume")");
  EXPECT_EQ(runtime(), "copilot");
}

TEST_F(OtherClients, EachIsNamedAndItsUnreadEventsAreAGap) {
  const std::map<std::string, std::string> marks{
      {"gemini", kTimestampMember + R"(,"transcript_path":"/h/.gemini/tmp/p/chats/session-1.jsonl")"},
      {"cursor", R"("cursor_version":"2.0")"},
      {"opencode", R"("input":{"sessionID":"opencode"})"},
      {"unknown", R"("verb":"run")"}};
  for (const auto& [name, mark] : marks) {
    session = name;
    for (const char* event : {"act.before", "act.after"}) send(event, mark);
    EXPECT_EQ(runtime(), name);
    EXPECT_EQ(gaps(), (Strings{"start_not_seen", "event_unread"})) << name;
  }
}

TEST_F(OtherClients, AStrangerThatStartsLikeClaudeCodeStillHasAGap) {
  send("SessionStart");
  send("Act", R"("verb":"run")");
  EXPECT_EQ(gaps(), Strings{"event_unread"});
}

TEST_F(OtherClients, ClaudeCodesNewEventIsAGapOnlyIfItNamesATool) {
  const std::string own =
      kTimestampMember + R"(,"transcript_path":"/h/.claude/projects/p/)" + session + ".jsonl\"";
  send("SessionStart", own);
  send("Tomorrow", own);
  EXPECT_EQ(runtime(), "claude-code");
  EXPECT_EQ(gaps(), Strings{});
  send("Tomorrow", own + "," + bashCall("a"));
  EXPECT_EQ(gaps(), Strings{"event_unread"});
}

}  // namespace
}  // namespace tacet::test
