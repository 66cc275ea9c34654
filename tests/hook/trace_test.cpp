#include "config/text.h"
#include "tests/support/sandbox.h"

namespace tacet::test {
namespace {

class Trace : public Sandbox {
 protected:
  std::string path() const { return layout().runs() + "/cc-" + session + ".jsonl"; }

  /// Each line as "type capability reason". Checks what every line must have.
  Strings entries() const {
    Strings found;
    const std::string text = readText(path());
    for (const auto line : split(text, '\n')) {
      const JsonDocument entry{std::string(line)};
      EXPECT_EQ(entry["v"].integer(), 1);
      EXPECT_EQ(entry["seq"].integer(), found.size());
      EXPECT_EQ(entry["runId"].text(), "cc-" + session);
      found.emplace_back(trimmed(std::string(entry["type"].text()) + " " +
                                 std::string(entry["capability"].text()) + " " +
                                 std::string(entry["reason"].text())));
    }
    return found;
  }

  void mcp(const std::string& event, const std::string& tool, const std::string& members) const {
    send(event, R"("tool_name":"mcp__db__)" + tool + R"(","tool_use_id":")" + tool + "\"," + members);
  }
};

TEST_F(Trace, ARefusalIsAnInvocationAndADeadServerIsALoss) {
  replay("claude-full");
  EXPECT_EQ(
      entries(),
      (Strings{"run_started", "capability_invoked skill:greet", "capability_invoked agent:general-purpose",
               "capability_invoked mcp:demo/echo", "capability_invoked mcp:demo/refuse",
               "capability_invoked mcp:demo/rpc_error", "capability_lost mcp:demo/die connection closed",
               "capability_invoked mcp:demo/echo", "run_finished"}));
  EXPECT_TRUE(contains(readText(path()), R"("spec":{"name":"claude-code-session"})"));
}

TEST_F(Trace, ATypedSkillAndABackgroundAgentAreInvocations) {
  replay("claude-slash-skill");
  EXPECT_EQ(entries(), (Strings{"run_started", "capability_invoked skill:greet", "run_finished"}));
  replay("claude-subagent-default");
  EXPECT_EQ(entries(), (Strings{"run_started", "capability_invoked agent:general-purpose", "run_finished"}));
}

TEST_F(Trace, OnlyWhatThePayloadNamesIsAvailable) {
  send("SessionStart", R"("capabilities":["mcp:a/b"],"tools":["Bash","mcp__a__b",{"name":"mcp__a__c__d"}],)"
                       R"("mcp_servers":[{"name":"e","tools":["f"]},"bare"],"skills":[{"skill":"pdf"},7],)"
                       R"("agents":[{"type":"Explore"}])");
  EXPECT_EQ(entries(), (Strings{"run_started", "capability_available mcp:a/b",
                                "capability_available mcp:a/c__d", "capability_available mcp:e/f",
                                "capability_available skill:pdf", "capability_available agent:Explore"}));
}

TEST_F(Trace, ALossNeedsAFailureAndAWholePhrase) {
  mcp("PostToolUse", "a", R"("tool_response":{"isError":true,"content":[{"text":"CANARY: ECONNREFUSED"}]})");
  mcp("PostToolUse", "b", R"("tool_response":[{"type":"text","text":"connection closed"}])");
  mcp("PostToolUseFailure", "c", R"("error":"FileNotFoundError")");
  send("PostToolUse", R"("tool_name":"Skill","tool_use_id":"nameless","tool_input":{})");
  send("SessionEnd");
  EXPECT_EQ(entries(), (Strings{"capability_lost mcp:db/a econnrefused", "capability_invoked mcp:db/b",
                                "capability_invoked mcp:db/c"}));
  EXPECT_TRUE(storeLacks("CANARY"));
}

TEST_F(Trace, EachRunIsMeasuredFromItsOwnStart) {
  recordSession();
  send("SessionStart", R"("source":"resume")");
  const Timestamp started = records(logPath()).back().at;
  send("SessionStart", R"("source":"compact")");
  send("SessionEnd");
  const Count duration = records(logPath()).back().at.ms - started.ms;
  send("SessionEnd");
  EXPECT_EQ(entries(), (Strings{"run_started", "run_finished", "run_started", "run_finished"}));
  const std::string text = readText(path());
  EXPECT_EQ(JsonDocument(std::string(split(text, '\n').back()))["durationMs"].integer(), duration);
}

TEST_F(Trace, WhateverACrashTookIsDerivedAgain) {
  send("SessionStart", R"("skills":["a","b","c"])");
  mcp("PostToolUse", "x", R"("duration_ms":1)");
  send("SessionEnd");
  const std::string whole = readText(path());
  const std::string log = readText(logPath());
  for (std::size_t kept = 0; kept < whole.size(); kept += 61) {
    writeText(logPath(), log);
    writeText(path(), whole.substr(0, kept));
    send("SessionEnd");
    EXPECT_EQ(readText(path()), whole) << kept;
  }
}

TEST_F(Trace, ARelativeFolderIsUnderTheProjectAndIsNotTheAgentsChange) {
  variables.insert({{"CCG_TRACE_DIR", "runs"}, {"CLAUDE_PROJECT_DIR", project}, {"TACET_TRACE_NAME", "app"}});
  shell("git init -q; mkdir sub");
  cwd += "/sub";
  send("SessionStart");
  send("UserPromptSubmit", R"("prompt":"go")");
  mcp("PostToolUse", "x", R"("duration_ms":1)");
  send("Stop");
  EXPECT_TRUE(contains(readText(project + "/runs/cc-" + session + ".jsonl"), R"("spec":{"name":"app"})"));
  EXPECT_EQ(show()["fileChanges"].canonical(), "[]");
}

TEST_F(Trace, ATraceThatCannotBeWrittenLeavesTheEvidence) {
  variables["TACET_TRACE_DIR"] = home + "/.gitconfig/runs";
  const RunResult result = hook(payload("SessionStart"));
  EXPECT_EQ(result.status, 0);
  EXPECT_TRUE(contains(result.err, "Not a directory"));
  EXPECT_EQ(bodies<SessionStarted>().size(), 1U);
}

}  // namespace
}  // namespace tacet::test
