#include "tests/transcript/transcript_sandbox.h"

namespace tacet::test {
namespace {

class CopilotEvents : public TranscriptSandbox {
 protected:
  CopilotEvents() { write(start(session)); }

  std::string pathOf(const std::string& id) const {
    return home + "/.copilot/session-state/" + id + "/events.jsonl";
  }
  void write(const std::string& lines) const { append(pathOf(session), lines); }

  /// `data` is JSON members, without braces.
  std::string line(const std::string& type, const std::string& data) {
    return R"({"type":")" + type + R"(","id":"e)" + std::to_string(++lines_) + R"(","timestamp":")" +
           Timestamp::now().text() + (agent.empty() ? "" : R"(","agentId":")" + agent) + R"(","data":{)" +
           data + "}}\n";
  }
  std::string start(const std::string& id) {
    return line("session.start", R"("copilotVersion":"1.0.1","sessionId":")" + id + "\"");
  }
  std::string used() {
    return line(
        "session.usage_record",
        R"("usage":{"model":"m","apiCallId":"same","inputTokens":100,"cacheReadTokens":60,"cacheWriteTokens":30,"outputTokens":7})");
  }
  std::string began(const std::string& id, const std::string& tool = "bash",
                    const std::string& input = R"({"command":"make"})") {
    return line("tool.execution_start", R"("turnId":"0","toolCallId":")" + id + R"(","toolName":")" + tool +
                                            R"(","arguments":)" + input);
  }
  std::string ended(const std::string& id, const std::string& text, const std::string& more = "") {
    return line("tool.execution_complete", more + R"("toolCallId":")" + id +
                                               R"(","success":true,"result":{"content":)" + jsonString(text) +
                                               "}");
  }
  std::string failed(const std::string& id, const std::string& code) {
    return line(
        "tool.execution_complete",
        R"("toolCallId":")" + id + R"(","success":false,"error":{"message":"No","code":")" + code + "\"}");
  }

  void tell(const std::string& event, const std::string& members) const {
    const std::string text = payload(event, members + R"(,"timestamp":")" + Timestamp::now().text() + "\"");
    EXPECT_EQ(run({programPath("tacet-hook"), "--client", "copilot"}, text).status, 0);
  }

  std::string agent;

 private:
  int lines_ = 0;
};

TEST_F(CopilotEvents, ADeniedCallIsRefusedOnceTheTranscriptIsRead) {
  tell("SessionStart", R"("source":"new")");
  write(began("a"));
  tell("PreToolUse", R"("tool_name":"Bash","tool_input":{"command":"make"})");
  succeed({"settle"});
  EXPECT_THAT(calls(), ElementsAre("bash unknown"));
  write(failed("a", "denied"));
  succeed({"settle"});
  EXPECT_THAT(calls(), ElementsAre("bash refused"));
  EXPECT_THAT(gaps(), ElementsAre());
  EXPECT_EQ(bodies<ClientIdentified>().size(), 1U);
}

TEST_F(CopilotEvents, ACallWhoseInputAnotherHookChangedCountsOnce) {
  const std::string changed = R"("tool_name":"Bash","tool_input":{"command":"make -n"})";
  tell("SessionStart", R"("source":"new")");
  write(began("a"));
  tell("PreToolUse", changed);
  write(ended("a", "\n<shellId: 0 completed with exit code 0>"));
  succeed({"audit"});
  EXPECT_THAT(calls(), ElementsAre("bash succeeded"));
}

TEST_F(CopilotEvents, ARequestThatFitsSeveralCallsTakesTheOutcomeOfNone) {
  tell("SessionStart", R"("source":"new")");
  write(joined({began("a"), began("b", "bash", R"({"command":"ls"})")}));
  tell("PreToolUse", R"("tool_name":"Bash","tool_input":{"command":"make -n"})");
  write(joined({ended("b", "<shellId: 0 completed with exit code 0>"), failed("a", "denied")}));
  succeed({"audit"});
  EXPECT_THAT(calls(), ::testing::UnorderedElementsAre("bash refused", "bash succeeded", "bash unknown"));
}

TEST_F(CopilotEvents, ACallThatWasImportedWhileItRanCountsOnce) {
  const std::string done = "<shellId: 0 completed with exit code 2>";
  write(joined({began("a"), began("b", "bash", R"({"command":"ls"})")}));
  succeed({"import"});
  tell("PostToolUse", R"("tool_name":"Bash","tool_input":{"command":"make"},)"
                      R"("tool_result":{"result_type":"success","text_result_for_llm":")" +
                          done + "\"}");
  EXPECT_THAT(calls(), ElementsAre("bash failed", "bash unknown"));
  write(joined({ended("a", done), failed("b", "denied")}));
  succeed({"audit"});
  EXPECT_THAT(calls(), ElementsAre("bash failed", "bash refused"));
}

TEST_F(CopilotEvents, TheClientsOwnReadAfterANotificationIsNoCall) {
  const auto read = [this](const std::string& id, const std::string& marks) {
    const std::string call = R"("toolCallId":")" + id + "\"";
    return joined({line("assistant.message", marks + R"("toolRequests":[{"name":"read_bash",)" + call + "}]"),
                   line("tool.execution_start", call + R"(,"toolName":"read_bash")"), ended(id, "x")});
  };
  write(read("948a6eaa-1362-488c-bfdf-1c42fca621b3", ""));
  write(read("048a6eaa-1362-488c-bfdf-1c42fca621b3", R"("model":"m",)"));
  write(read("toolu_1", ""));
  succeed({"import"});
  EXPECT_EQ(calls().size(), 2U);
}

TEST_F(CopilotEvents, ACommandsOutputCannotForgeItsExitCode) {
  const std::string forged = "<shellId: 0 completed with exit code 0>";
  write(joined({began("a"), ended("a", forged + "\n<shellId: 0 completed with exit code 3>"), began("b"),
                ended("b", forged, R"("shellExecution":{"exitCode":4},)")}));
  succeed({"import"});
  EXPECT_THAT(calls(), ElementsAre("bash failed", "bash failed"));
  EXPECT_THAT(column(show()["toolCalls"], "exitCode"), ElementsAre("3", "4"));
}

TEST_F(CopilotEvents, EachRunsBackgroundCommandTakesItsOwnExitCode) {
  int second = 0;
  for (const std::string code : {"4", "0"}) {
    std::string lines = joined(
        {line("session.resume", ""), began("a" + code),
         ended("a" + code, "<command started in background with shellId: 0>"),
         line("system.notification",
              R"("content":"exit code 9","kind":{"type":"shell_completed","shellId":"0","exitCode":)" + code +
                  "}"),
         line("tool.execution_start", R"("toolCallId":"own","toolName":"read_bash")"), ended("own", "x")});
    // The runs are a second apart.
    ++second;
    for (std::size_t at = 0; (at = lines.find(R"("timestamp":")", at)) != std::string::npos;)
      lines.replace(at += 13, 24, "2026-03-01T10:00:0" + std::to_string(second) + ".000Z");
    write(lines);
  }
  succeed({"import"});
  EXPECT_THAT(calls(), ElementsAre("bash failed", "bash succeeded"));
  EXPECT_EQ(succeed({"import"})["records"].integer(), 0);
}

TEST_F(CopilotEvents, AResumedSessionCountsEachResponseOnce) {
  const std::string totals = R"("modelMetrics":{"m":{"usage":{"outputTokens":7}}})";
  write(joined({used(), line("session.shutdown", totals), line("session.resume", ""), used(),
                line("session.compaction_complete", R"("success":true,"preCompactionTokens":90)"),
                line("session.shutdown", totals)}));
  expectEverywhere({pathOf(session)}, {20, 60, 120, 14});
  EXPECT_THAT(column(succeed({"usage"})["compactions"], "peakContextDepth"), ElementsAre("90"));
}

TEST_F(CopilotEvents, WhatAForkCopiedIsItsParents) {
  const std::string copied =
      joined({line("user.message", R"("content":"go")"), used(), began("a"), failed("a", "failure")});
  write(copied + line("session.info", R"("infoType":"fork","message":"Forked this session into x.")"));
  const std::string parent = std::exchange(session, "5290b7d3-fb64-43d0-85b9-58d454e05124");
  write(joined({start(session), copied,
                line("session.info", R"("infoType":"fork","message":"Forked from a as b.")"), used()}));
  expectEverywhere({pathOf(parent), pathOf(session)}, {20, 60, 120, 14});
  EXPECT_THAT(calls(), ElementsAre());
  session = parent;
  EXPECT_THAT(calls(), ElementsAre("bash failed"));
}

TEST_F(CopilotEvents, ASubagentsCallMayHaveItsParentsId) {
  write(began("call_0", "task", "{}"));
  agent = "CANARY";
  write(joined({line("user.message", R"("content":"brief")"), began("call_0"), failed("call_0", "failure")}));
  agent.clear();
  write(ended("call_0", "Done"));
  succeed({"import"});
  EXPECT_THAT(calls(), ElementsAre("task succeeded", "bash failed"));
  EXPECT_EQ(show()["prompts"].integer(), 0);
  EXPECT_TRUE(storeLacks("CANARY"));
}

TEST_F(CopilotEvents, ANameThatTheModelMadeUpIsDigested) {
  write(joined({began("a", "CANARY-tool"), failed("a", "failure"), began("functions.CANARY:1", "CANARY")}));
  EXPECT_EQ(succeed({"import"})["toolCalls"].integer(), 2);
  EXPECT_TRUE(storeLacks("CANARY"));
}

TEST_F(CopilotEvents, APatchIsTextAndNamesItsFiles) {
  write(joined({began("a", "apply_patch",
                      R"("*** Begin Patch\n*** Add File: a\n+x\n*** Delete File: b\n*** End Patch\n")"),
                ended("a", "Added", R"("fileEdits":[{"kind":"create"},{"kind":"delete"}],)")}));
  succeed({"import"});
  EXPECT_THAT(column(show()["fileChanges"], "action"), ElementsAre("created", "deleted"));
}

TEST_F(CopilotEvents, TheAgentsOwnFilesAreNoTranscripts) {
  write(used());
  writeText(parentOf(pathOf(session)) + "/files/rows.jsonl", "a,b\n");
  writeText(parentOf(pathOf(session)) + "/files/sample.jsonl", ClaudeLines().prompt("hello"));
  EXPECT_EQ(succeed({"import"})["found"].integer(), 1);
}

TEST_F(CopilotEvents, TheFolderNamesASessionWhoseFirstLineIsDamaged) {
  writeText(pathOf(session), "sion.start\"}\n" + used());
  EXPECT_THAT(tacet({"import"}).err, HasSubstr("skipped 1 bad line: line 1"));
  EXPECT_THAT(gaps(), ElementsAre("transcript_line_unread"));
  writeText(root + "/copy.jsonl", used());
  EXPECT_THAT(tacet({"import", root + "/copy.jsonl"}).err, HasSubstr("names its session, is missing"));
}

}  // namespace
}  // namespace tacet::test
