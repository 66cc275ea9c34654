#include "config/text.h"
#include "store/store.h"
#include "tests/support/sandbox.h"

namespace tacet::test {
namespace {

class Identifiers : public Sandbox {
 protected:
  Identifiers() { send("SessionStart"); }

  void ask(const std::string& command, const std::string& more = "") const {
    send("PreToolUse", bashCall("Bash:0", command) + more);
  }
  void succeed(const std::string& command, const std::string& more = "") const {
    send("PostToolUse", bashCall("Bash:0", command) + R"(,"tool_response":{})" + more);
  }
  void fail(const std::string& command, const std::string& more = "") const {
    send("PostToolUseFailure", bashCall("Bash:0", command) + R"(,"error":"Exit code 2")" + more);
  }
  /// More records than the hook looks through for a duplicate.
  void fillTheLog(std::size_t records = 400) const {
    const std::vector<Body> filler(records, EventObserved{.event = Identifier::of("Notification")});
    const Store store(Settings{.dir = layout().root()});
    store.openSession(Identifier::of(session), Runtime::ClaudeCode).append(filler, Timestamp::now());
  }

  Strings calls(std::string_view key = "status") const { return column(show()["toolCalls"], key); }
  std::size_t distinctIds() const {
    const Strings ids = calls("id");
    return std::set(ids.begin(), ids.end()).size();
  }
};

TEST_F(Identifiers, TheSameCommandUnderTheSameIdCountsEachTimeItRuns) {
  for (const bool passes : {false, true, true}) {
    for (int delivery = 0; delivery < 2; ++delivery) ask("make");
    for (int delivery = 0; delivery < 2; ++delivery) passes ? succeed("make") : fail("make");
    send("PostToolBatch", R"("tool_calls":[{)" + bashCall("Bash:0", "make") + "}]");
  }
  EXPECT_EQ(calls(), (Strings{"failed", "succeeded", "succeeded"}));
  EXPECT_EQ(calls("id"), (Strings{"Bash:0", "Bash:0[5]", "Bash:0[7]"}));
  EXPECT_EQ(bodies<ToolCalled>().size(), 3U);
  EXPECT_EQ(tacet({"stats", "--json"}).json()["toolCalls"].integer(), 3);
}

TEST_F(Identifiers, UnderAnOpaqueIdAnEqualCallCountsAgainOnlyOnceTheIdHasRepeated) {
  for (const char* command : {"ls", "ls", "make", "make"}) {
    for (const char* event : {"PreToolUse", "PostToolUse"}) send(event, bashCall("toolu_opaque", command));
  }
  EXPECT_EQ(calls(), Strings(3, "succeeded"));
}

TEST_F(Identifiers, CallsThatRunAtOnceUnderOneIdKeepTheirOwnOutcomes) {
  const std::string helper = R"(,"agent_id":"a11d8760897d241b7")";
  ask("ls");
  ask("rm -r x");
  ask("ls", helper);
  fail("ls");
  fail("ls");
  succeed("ls", helper);
  succeed("rm -r x");
  EXPECT_EQ(calls(), (Strings{"failed", "succeeded", "succeeded"}));
  EXPECT_EQ(calls("programs").at(1), R"(["rm"])");
  EXPECT_EQ(distinctIds(), 3U);
}

TEST_F(Identifiers, AnInputThatAnotherHookRewroteIsStillOneCall) {
  for (int round = 0; round < 2; ++round) {
    ask("make");
    succeed("quietly make");
    send("PostToolBatch", R"("tool_calls":[{)" + bashCall("Bash:0", "make") + "}]");
  }
  EXPECT_EQ(calls(), Strings(2, "succeeded"));
}

TEST_F(Identifiers, ARejectedOrAbandonedCallDoesNotSwallowTheNext) {
  const auto rejected = [](const char* command) {
    return "{" + bashCall("Bash:0", command) + R"(,"tool_response":"<tool_use_error>no</tool_use_error>"})";
  };
  for (int delivery = 0; delivery < 2; ++delivery)
    send("PostToolBatch", R"("tool_calls":[)" + rejected("a") + "," + rejected("b") + "]");
  ask("b");
  send("UserPromptSubmit", R"("prompt":"again")");
  ask("b");
  succeed("b");
  EXPECT_EQ(calls(), (Strings{"refused", "refused", "unknown", "succeeded"}));
}

TEST_F(Identifiers, OutcomesWithoutRequestsAreToldApartAndMayComeFirst) {
  succeed("a");
  fail("a");
  succeed("b");
  ask("b");
  EXPECT_EQ(calls(), (Strings{"succeeded", "failed", "succeeded"}));
}

TEST_F(Identifiers, AnIdThatComesBackMuchLaterIsAnotherCall) {
  ask("make");
  fail("make");
  fillTheLog();
  ask("make");
  succeed("make");
  EXPECT_EQ(bodies<ToolRequested>().at(1).toolCallId.text(), "Bash:0");
  EXPECT_EQ(calls(), (Strings{"failed", "succeeded"}));
  EXPECT_EQ(distinctIds(), 2U);
  const JsonDocument stats = tacet({"stats", "--json"}).json();
  EXPECT_EQ(stats["toolCalls"].integer(), 2);
}

TEST_F(Identifiers, ANotificationSettlesTheCallThatStartedItsTask) {
  ask("serve");
  send("PostToolUse", bashCall("Bash:0", "serve") + R"(,"tool_response":{"backgroundTaskId":"bxsm0yvli"})");
  ask("ls");
  send("UserPromptSubmit", R"("prompt":"<task-notification><task-id>bxsm0yvli</task-id><tool-use-id>Bash:0)"
                           R"(</tool-use-id><status>failed</status></task-notification>")");
  EXPECT_EQ(calls(), (Strings{"failed", "unknown"}));
}

TEST_F(Identifiers, AnIdFarBackInALongLogIsFoundWhateverStateItsIndexIsIn) {
  const std::string index = layout().sessionCache(Identifier::of(session)) + "/ids";
  const auto notified = [this](const std::string& elements) {
    send("UserPromptSubmit", R"("prompt":"<task-notification>)" + elements + R"(</task-notification>")");
    const auto call = bodies<TaskNotified>().back().toolCallId;
    return call ? call->text() : "none";
  };
  const auto serve = [this](const std::string& task) {
    ask("serve");
    send("PostToolUse",
         bashCall("Bash:0", "serve") + R"(,"tool_response":{"backgroundTaskId":")" + task + "\"}");
    fillTheLog(1200);
  };
  const std::string start = readText(logPath());
  serve("bxsm0yvli");
  send("PreToolUse", R"("tool_name":"Agent","tool_use_id":"t1","tool_input":{"name":"CANARY-job"})");
  ask("ls");
  fillTheLog(1200);
  const std::string laterCall = bodies<ToolRequested>().back().toolCallId.text();
  const auto expectEachIsFound = [&](const char* state) {
    SCOPED_TRACE(state);
    EXPECT_EQ(notified("<task-id>bxsm0yvli</task-id>"), "Bash:0");
    EXPECT_EQ(notified("<task-id>b00000000</task-id><tool-use-id>Bash:0</tool-use-id>"), laterCall);
    EXPECT_EQ(notified("<task-id>b00000000</task-id><tool-use-id>Bash:9</tool-use-id>"), "none");
  };
  expectEachIsFound("behind");
  send("SubagentStart", R"("agent_id":"a11d8760897d241b7","agent_type":"CANARY-job")");
  EXPECT_TRUE(storeLacks("CANARY"));

  const std::string whole = readText(index);
  ASSERT_EQ(whole.size(), 2048U);
  writeText(index, std::string(whole).replace(100, 900, 900, '\0'));
  expectEachIsFound("damaged");
  writeText(index, whole.substr(0, 1500));
  expectEachIsFound("cut");
  EXPECT_EQ(readText(index), whole);

  // The log is put back from a backup, and grows otherwise.
  writeText(logPath(), start);
  serve("b11111111");
  fillTheLog(1200);
  writeText(index, whole);
  EXPECT_EQ(notified("<task-id>b11111111</task-id>"), "Bash:0");
}

TEST_F(Identifiers, EachUseOfAnIdIsInTheTrace) {
  for (const char* event : {"PreToolUse", "PostToolUse", "PostToolUse", "PreToolUse", "PostToolUse"})
    send(event, R"("tool_name":"mcp__db__get","tool_use_id":"call_0","tool_input":{})");
  const std::string trace = readText(layout().runs() + "/cc-" + session + ".jsonl");
  EXPECT_EQ(split(trace, '\n').size(), 3U);
}

TEST_F(Identifiers, TheNameOfATeammateWithNoTypeIsDigested) {
  const std::string spawn = R"("tool_name":"Agent","tool_use_id":"t1","tool_input":{"name":"CANARY-job"})";
  send("PreToolUse", spawn);
  send("SubagentStart", R"("agent_id":"a11d8760897d241b7","agent_type":"CANARY-job")");
  send("PostToolUse", spawn + R"(,"tool_response":{"status":"completed"})");
  send("Stop");
  EXPECT_TRUE(storeLacks("CANARY"));
}

TEST_F(Identifiers, ATeammatesNameIsDigestedWhereverItComes) {
  const std::string spawn = R"("tool_name":"Agent","tool_use_id":"t1",)"
                            R"("tool_input":{"name":"CANARY-job","subagent_type":"CANARY-type"})";
  const std::string named = R"("agent_id":"aCANARY-job-1fd8bddec64b0f06","agent_type":"CANARY-job")";
  send("PreToolUse", spawn);
  send("SubagentStart", named);
  send("SubagentStart", R"("agent_id":"a11d8760897d241b7","agent_type":"CANARY-job")");
  send("PostToolUse",
       spawn + R"(,"tool_response":{"status":"async_launched","agentId":"aCANARY-job-1fd8bddec64b0f06"})");
  ask("ls", "," + named);
  send("TeammateIdle", named + R"(,"teammate_name":"CANARY-job")");
  send("SubagentStop", named);
  EXPECT_TRUE(storeLacks("CANARY"));
  const SubagentStarted started = bodies<SubagentStarted>().at(0);
  EXPECT_EQ(started.agentId, bodies<ToolRequested>().at(1).agentId);
  EXPECT_EQ(started.agentId, bodies<ToolCalled>().at(0).taskId);
  EXPECT_EQ(started.agentType, bodies<ToolRequested>().at(0).agentName);
}

TEST_F(Identifiers, AConfiguredSubagentKeepsItsIdAndType) {
  send("SubagentStart", R"("agent_id":"a11d8760897d241b7","agent_type":"code-reviewer")");
  EXPECT_EQ(bodies<SubagentStarted>().at(0).agentId, Identifier::of("a11d8760897d241b7"));
  EXPECT_EQ(bodies<SubagentStarted>().at(0).agentType, Identifier::of("code-reviewer"));
}

TEST_F(Identifiers, ACallIdThatTheModelWroteIsKeptOnlyIfItNamesABuiltInTool) {
  for (const char* id : {"functions.Bash:12", "functions.CANARY:1", "Bash:CANARY"})
    send("PreToolUse", bashCall(id));
  EXPECT_EQ(calls("id").at(0), "functions.Bash:12");
  EXPECT_EQ(distinctIds(), 3U);
  EXPECT_TRUE(storeLacks("CANARY"));
}

TEST_F(Identifiers, OnlyACallIdInAProvidersFormIsKept) {
  const Strings kept{"toolu_01A09q90qw90lq917835lq9x",
                     "toolu_vrtx_01KKhWsMxuZ8Gc7c5LWpWkQe",
                     "call_pBXHq3m7Yd0aT5uLr2NwVe8K",
                     "exec-0e1e52f0-9c1d-4b7a-8f55-3d2a6c7b9e10",
                     "chatcmpl-tool-5f1c0de2a9b84c37",
                     "call_7",
                     "toolu_w_1",
                     "srvtoolu_a-b",
                     "call-1",
                     "tu_1",
                     "edit_2"};
  for (const std::string& id : kept) send("PreToolUse", bashCall(id));
  EXPECT_EQ(calls("id"), kept);
  for (const char* id : {"CANARY", "fix_CANARY_for_acme", "call_CANARY", "call_CANARY2", "CANARY_1",
                         "pin12345678", "call_fixTheCANARYForAcmeByFriday", "fix-CANARY-1"})
    send("PreToolUse", bashCall(id));
  EXPECT_EQ(distinctIds(), kept.size() + 8);
  EXPECT_TRUE(storeLacks("pin12345678"));
  EXPECT_TRUE(storeLacks("CANARY"));
}

}  // namespace
}  // namespace tacet::test
