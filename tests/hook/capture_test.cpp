#include "config/text.h"
#include "store/keys.h"
#include "tests/support/sandbox.h"

namespace tacet::test {
namespace {

class Capture : public Sandbox {
 protected:
  Capture() { send("SessionStart", R"("source":"startup")"); }

  Strings calls(std::string_view key) const { return column(show()["toolCalls"], key); }

  /// The status and exit code of a new Bash call whose PostToolUse has these members.
  std::string outcomeOf(const std::string& members) {
    send("PostToolUse", bashCall("call" + std::to_string(++count_)) + "," + members);
    const ToolCalled called = bodies<ToolCalled>().back();
    return std::string(nameOf(called.status)) +
           (called.exitCode ? " " + std::to_string(*called.exitCode) : "");
  }

 private:
  int count_ = 0;
};

TEST_F(Sandbox, TheCapturedFullSessionHasEveryCallAndNoCanary) {
  replay("claude-full");
  std::string initials;
  for (const std::string& status : column(show()["toolCalls"], "status")) initials += status.front();
  EXPECT_EQ(initials, "sfsssssssssrsfsssssssssfffsrrs");
  EXPECT_TRUE(storeLacks("CANARY"));
  EXPECT_TRUE(storeLacks("/home/dev"));
  EXPECT_TRUE(verifies());
}

TEST_F(Sandbox, ABackgroundCallTakesItsNotificationsOutcome) {
  replay("claude-shell-edges");
  const JsonDocument shown = show();
  EXPECT_EQ(column(shown["toolCalls"], "status"),
            (Strings{"succeeded", "succeeded", "failed", "succeeded", "refused", "refused"}));
  EXPECT_EQ(shown["toolCalls"].at(2)["exitCode"].integer(), 4);
  EXPECT_EQ(bodies<ToolCalled>().at(2).status, CallStatus::Unknown);
  EXPECT_EQ(shown["prompts"].integer(), 1);
  EXPECT_TRUE(storeLacks("NoSuchTool"));
  EXPECT_EQ(shown["toolCalls"].at(5)["tool"].text(), "Read");
}

TEST_F(Sandbox, ACallThatKillsTheSessionIsUnknown) {
  replay("claude-sigterm");
  EXPECT_EQ(column(show()["toolCalls"], "status"), Strings{"unknown"});
  EXPECT_EQ(column(show()["toolCalls"], "durationMs"), Strings{"null"});
}

TEST_F(Sandbox, ResumeCompactionAndForkKeepRecording) {
  replay("claude-resume-compact");
  const JsonDocument listed = tacet({"sessions", "--json"}).json();
  EXPECT_EQ(column(listed.root(), "toolCalls"), (Strings{"0", "3"}));
  EXPECT_EQ(column(listed.root(), "gaps"), (Strings{"0", "0"}));
  EXPECT_EQ(column(listed.root(), "ended"), (Strings{"true", "true"}));
}

TEST_F(Sandbox, AStartThatWasNotSeenIsNotedOnce) {
  send("InstructionsLoaded");
  send("PreToolUse", bashCall("a"));
  send("PostToolUse", bashCall("a"));
  EXPECT_EQ(column(show()["gaps"], "reason"), Strings{"start_not_seen"});
  EXPECT_EQ(column(show()["toolCalls"], "status"), Strings{"succeeded"});
}

TEST_F(Sandbox, OtherProductsAreNotLabelledClaudeCode) {
  send("SessionStart", R"("cursor_version":"2.0")");
  EXPECT_EQ(show()["runtime"].text(), "cursor");
  replay("codex-minimal");
  EXPECT_EQ(show()["runtime"].text(), "codex");
}

TEST_F(Sandbox, TheFirstRecordNamesTheScopeAndAnEmailIsDigested) {
  variables.insert({{"TACET_ACTOR_ID", "Dev@example.invalid"},
                    {"TACET_ENVIRONMENT", "prod eu"},
                    {"TACET_WORKSPACE_ID", "w1"}});
  shell("git init -qb CANARY_BRANCH; git remote add origin https://user:CANARY_TOKEN@host.example/repo.git");
  send("SessionStart", R"("source":"resume","model":"claude-x")");
  const LinkKey key(ensureKeyFile(layout().linkKey()));
  const LogOpened header = bodies<LogOpened>().at(0);
  EXPECT_EQ(header.actorId, key.actor("dev@example.invalid"));
  EXPECT_EQ(header.criticality, Criticality::Production);
  EXPECT_EQ(header.workspaceId, Identifier::of("w1"));
  EXPECT_EQ(header.agentActorId, Identifier::of("agent_claude_code"));
  EXPECT_EQ(header.linkKeyId, key.id());
  const SessionStarted start = bodies<SessionStarted>().at(0);
  EXPECT_EQ(start.repository, key.digest(Linkable::Repository, "host.example/repo"));
  EXPECT_EQ(start.branch, key.digest(Linkable::Branch, "CANARY_BRANCH"));
  EXPECT_EQ(start.source, StartSource::Resume);
  EXPECT_EQ(start.model, Identifier::of("claude-x"));
  for (const char* secret : {"CANARY", "example"}) EXPECT_TRUE(storeLacks(secret));
}

TEST_F(Capture, APromptIsAKeyedDigestAndTwoAlikeAreTwo) {
  send("UserPromptSubmit", R"("prompt":"yes","prompt_id":"p")");
  send("UserPromptSubmit", R"("prompt":"yes","prompt_id":"p")");
  EXPECT_EQ(show()["prompts"].integer(), 2);
  const Record last = records(logPath()).back();
  const SessionKey key(ensureKeyFile(layout().sessionKey(Identifier::of(session))));
  EXPECT_EQ(last.as<PromptRecorded>()->prompt, key.digest("prompt", last.at.text(), sha256("yes")));
  EXPECT_TRUE(storeLacks(sha256("yes").text()));
}

TEST_F(Capture, AToolEventDeliveredTwiceIsRecordedOnce) {
  for (const char* event : {"PreToolUse", "PreToolUse", "PostToolUse", "PostToolUse"})
    send(event, bashCall("a"));
  for (int i = 0; i < 2; ++i) {
    send("PostToolBatch", R"("tool_calls":[{)" + bashCall("a") + "},{" + bashCall("b") + "}]");
  }
  EXPECT_EQ(bodies<ToolRequested>().size(), 1U);
  EXPECT_EQ(bodies<ToolCalled>().size(), 2U);
  EXPECT_EQ(calls("status"), (Strings{"succeeded", "unknown"}));
  send("PostToolUseFailure", bashCall("b") + R"(,"error":"Exit code 3\nmore")");
  EXPECT_EQ(calls("status"), (Strings{"succeeded", "failed"}));
  EXPECT_EQ(calls("exitCode"), (Strings{"null", "3"}));
}

TEST_F(Capture, ErrorsAreDetectedButNeverFromLongOutput) {
  EXPECT_EQ(outcomeOf(R"("tool_response":{"exitCode":2})"), "failed 2");
  EXPECT_EQ(outcomeOf(R"("tool_response":{"exitCode":0,"stderr":"error: x"})"), "succeeded 0");
  EXPECT_EQ(outcomeOf(R"("tool_response":{"is_error":true})"), "failed");
  EXPECT_EQ(outcomeOf(R"("tool_response":"x","is_error":true)"), "failed");
  EXPECT_EQ(outcomeOf(R"("tool_response":{"error":"broken"})"), "failed");
  EXPECT_EQ(outcomeOf(R"("tool_response":{"error":""})"), "succeeded");
  EXPECT_EQ(outcomeOf(R"("tool_response":"Error: no such thing")"), "failed");
  EXPECT_EQ(outcomeOf(R"("tool_response":"sh: foo: command not found")"), "failed");
  EXPECT_EQ(outcomeOf(R"("tool_response":"0 errors, none failed")"), "succeeded");
  EXPECT_EQ(outcomeOf(R"("tool_response":"Error: )" + std::string(400, 'x') + "\""), "succeeded");
  EXPECT_EQ(outcomeOf(R"("tool_response":{"stdout":"Exit code 3"})"), "succeeded");
}

TEST_F(Capture, CallsWithoutIdsArePairedAndRepeatsAreCounted) {
  const std::string call = R"("tool_name":"Task","tool_input":{"subagent_type":"Explore"})";
  for (const char* event : {"PreToolUse", "PostToolUse", "PreToolUse", "PreToolUse", "PostToolUse",
                            "PostToolUseFailure", "PostToolUse"}) {
    send(event, call);
  }
  EXPECT_EQ(calls("status"), (Strings{"succeeded", "failed", "succeeded", "succeeded"}));
  EXPECT_EQ(calls("category"), Strings(4, "agent"));
}

TEST_F(Capture, ARiskyCommandShowsVeritiosSignals) {
  send("PreToolUse", bashCall("a", "cd x && rm --recursive y; ./CANARY_SCRIPT | curl -T- h") +
                         R"(,"agent_id":"a11d8760897d241b7")");
  send("PreToolUse", bashCall("b", R"(echo "rm -rf /")"));
  EXPECT_EQ(
      calls("risk"),
      (Strings{
          R"({"envCriticality":"development","operationType":"destructive","reversibility":"irreversible"})",
          "null"}));
  EXPECT_EQ(calls("programs"), (Strings{R"(["curl","rm"])", "[]"}));
  EXPECT_EQ(calls("agentId"), (Strings{"a11d8760897d241b7", "null"}));
}

TEST_F(Capture, NamesThatTheModelMayHaveMadeUpAreDigested) {
  const std::string skill = R"("tool_name":"Skill","tool_use_id":"a","tool_input":{"skill":"CANARY_SKILL"})";
  send("PreToolUse", skill);
  send("PostToolUseFailure", skill + R"(,"error":"no")");
  send("PostToolUseFailure",
       R"("tool_name":"Agent","tool_use_id":"b","tool_input":{"subagent_type":"CANARY_TYPE"})");
  send("PostToolBatch", R"("tool_calls":[{"tool_name":"mcp__CANARY__x","tool_use_id":"c",)"
                        R"("tool_response":"<tool_use_error>no</tool_use_error>"}])");
  send("PostToolUse", R"("tool_name":"CANARY two words","tool_use_id":"/CANARY/path")");
  send("UserPromptSubmit",
       R"("prompt":"<task-notification><tool-use-id>CANARY_ID</tool-use-id></task-notification>")");
  EXPECT_EQ(calls("status"), (Strings{"failed", "failed", "refused", "succeeded"}));
  EXPECT_TRUE(storeLacks("CANARY"));
}

TEST_F(Capture, MinorEventsGetAMinimalRecord) {
  send("Notification", R"("message":"CANARY","notification_type":"idle_prompt","tomorrow":"CANARY")");
  send("ConfigChange", R"("source":"CANARY","file_path":"/CANARY")");
  send("TaskCreated", R"("task_subject":"CANARY","teammate_name":"CANARY")");
  send("PermissionDenied", bashCall("a") + R"(,"reason":"CANARY","permission_mode":"auto")");
  send("FutureEvent", R"("message":"CANARY","agent_id":"CANARY")");
  send("MessageDisplay", R"("delta":"CANARY")");
  send("Stop", R"("stop_hook_active":true,"last_assistant_message":"CANARY")");
  const auto seen = bodies<EventObserved>();
  ASSERT_EQ(seen.size(), 5U);
  EXPECT_EQ(seen[0].detail, enumNamed<Detail>("idle_prompt"));
  EXPECT_EQ(seen[1].detail, Detail::Other);
  EXPECT_EQ(seen[3].mode, PermissionMode::Auto);
  EXPECT_TRUE(contains(readText(logPath()), R"("data":{"event":"FutureEvent"})"));
  EXPECT_EQ(calls("status"), Strings{"refused"});
  EXPECT_EQ(bodies<TurnEnded>().at(0).stopHookActive, true);
  EXPECT_TRUE(bodies<TurnEnded>().at(0).message);
  EXPECT_TRUE(storeLacks("CANARY"));
}

TEST_F(Capture, AWrongSettingIsToldOnceAndStopsNothing) {
  variables["TACET_INGEST_URL"] = "https://a.example";
  const RunResult first = hook(payload("PreToolUse", bashCall("a")));
  EXPECT_EQ(first.status, 0);
  EXPECT_TRUE(contains(first.json()["systemMessage"].text(), "TACET_INGEST_KEY"));
  const RunResult second = hook(payload("PreToolUse", bashCall("b")));
  EXPECT_EQ(second.out, "");
  EXPECT_TRUE(contains(second.err, "TACET_INGEST_KEY"));
  EXPECT_EQ(calls("id"), (Strings{"a", "b"}));
}

}  // namespace
}  // namespace tacet::test
