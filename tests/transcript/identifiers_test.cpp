#include "store/jobs.h"
#include "tests/transcript/transcript_sandbox.h"

namespace tacet::test {
namespace {

class TranscriptIds : public TranscriptSandbox {
 protected:
  void hookCall(const std::string& command) const {
    send("PreToolUse", bashCall("Bash:0", command));
    send("PostToolUse", bashCall("Bash:0", command) + R"(,"tool_response":{})");
  }

  void writeCall(const std::string& command, bool fails = false) {
    append(transcriptPath(), lines.call("Bash:0", "Bash", R"({"command":")" + command + "\"}"));
    append(transcriptPath(), lines.result("Bash:0", fails ? "Exit code 2" : "ok", fails));
  }

  void settle() const {
    markUnsettled(layout(), Identifier::of(session));
    succeed({"settle"});
  }

  ClaudeLines lines;
};

TEST_F(TranscriptIds, AnImportHasEachCallThatSharesAnIdOnce) {
  append(transcriptPath(), lines.prompt("go"));
  writeCall("make", true);
  writeCall("make");
  succeed({"import"});
  writeCall("ls");
  for (int again = 0; again < 2; ++again) succeed({"import"});
  EXPECT_THAT(calls(), ElementsAre("Bash failed", "Bash succeeded", "Bash succeeded"));
}

TEST_F(TranscriptIds, OnlyTheCallThatTheHooksMissedIsRecovered) {
  send("SessionStart");
  hookCall("ls");
  writeCall("ls");
  settle();
  writeCall("rm -r x", true);
  settle();
  hookCall("ls");
  writeCall("ls");
  for (int again = 0; again < 2; ++again) settle();
  EXPECT_THAT(calls(), ::testing::UnorderedElementsAre("Bash succeeded", "Bash failed", "Bash succeeded"));
  ASSERT_THAT(gaps(), ElementsAre("hook_missed"));
  EXPECT_EQ(bodies<Gap>().front().count, 1);
}

TEST_F(TranscriptIds, AnImportDigestsATeammatesNameAndAPrintedTaskId) {
  const std::string agent = "aCANARY-job-1fd8bddec64b0f06";
  const std::string main = transcriptPath();
  append(main, lines.prompt("go"));
  append(main.substr(0, main.size() - 6) + "/subagents/agent-" + agent + ".jsonl",
         joined({lines.call("toolu_1"),
                 lines.result("toolu_1", "Command running in background with ID: CANARY."),
                 lines.reply("msg_1", 5),
                 lines.line(R"("type":"assistant","message":{"usage":{"output_tokens":7}})"),
                 lines.line(R"("type":"system","subtype":"compact_boundary")")}));
  succeed({"import"});
  EXPECT_TRUE(bodies<ToolCalled>().at(0).agentId.value().digested());
  EXPECT_EQ(bodies<UsageRecorded>().back().agentId, bodies<ToolCalled>().at(0).agentId);
  EXPECT_TRUE(storeLacks("CANARY"));
}

}  // namespace
}  // namespace tacet::test
