#include <algorithm>
#include <numeric>

#include "tests/transcript/transcript_sandbox.h"

namespace tacet::test {
namespace {

class Usage : public TranscriptSandbox {
 protected:
  std::string rollout(const std::string& id, const std::string& parent,
                      const std::vector<Count>& totals) const {
    std::string text = codexLine("session_meta", R"("id":")" + id + R"(","forked_from_id":")" + parent + '"');
    int second = parent.empty() ? 0 : 100;
    for (const Count total : totals) {
      text += codexLine("event_msg",
                        R"("type":"token_count","info":{"total_token_usage":{"input_tokens":)" +
                            std::to_string(total) + "}}",
                        ++second);
    }
    std::string path = root + "/" + id + "/rollout-2026-03-01T10-00-00-" + id + ".jsonl";
    writeText(path, text);
    return path;
  }

  ClaudeLines lines;
};

TEST_F(Usage, EqualsWhatTheMockServed) {
  for (const char* name : {"claude-full", "codex-full", "codex-direct-tools", "codex-resume"}) {
    expectEverywhere({captured(name)}, totalsOf(manifestOf(name)));
  }
}

TEST_F(Usage, CountsCompactionAndAForkOnceInEitherOrder) {
  const std::string folder = captured("claude-resume-compact") + "/projects/-home-dev-project/";
  const Strings paths{folder + "11111111-2222-4333-8444-555555555555.jsonl",
                      folder + "284d71b0-8e9d-46ea-aa20-a49fc266c6a8.jsonl"};
  expectEverywhere(paths, totalsOf(manifestOf("claude-resume-compact")));
  for (const JsonDocument& report :
       {succeed({"usage", "--by", "session"}), succeed({"usage", "--by", "session", "--from", folder})}) {
    EXPECT_THAT(column(report["rows"], "output"), ElementsAre("868", "168"));
    EXPECT_THAT(column(report["rows"], "costUsd"), ElementsAre("0.051856", "0.008804"));
    EXPECT_EQ(report["peakContextDepth"].integer(), 11 + 456 + 15600);
    EXPECT_THAT(column(report["compactions"], "peakContextDepth"), ElementsAre("14235"));
  }
}

TEST_F(Usage, EqualsEveryCapturedManifest) {
  REQUIRE_OR_SKIP(!sharedPath("clients").empty(), "the reference folder ../shared is absent");
  int checked = 0;
  for (const std::string& name : listFolder(sharedPath("clients/transcripts"))) {
    const std::string folder = sharedPath("clients/transcripts/" + name);
    if (!pathExists(folder + "/manifest.json")) continue;
    expectEverywhere({folder}, totalsOf(JsonDocument(readText(folder + "/manifest.json"))));
    ++checked;
  }
  EXPECT_GE(checked, 24);
}

TEST_F(Usage, EqualsThePublicFilesTotals) {
  REQUIRE_OR_SKIP(!sharedPath("public").empty(), "the reference folder ../shared is absent");
  expectEverywhere({sharedPath("public/claude/agtrace/claude_session.jsonl")}, {74, 5158, 93553, 844});
  expectEverywhere({sharedPath("public/claude/agtrace/claude_agent.jsonl")}, {487, 0, 0, 130});
  const std::string pair =
      sharedPath("public/codex/codexbar/archived-fork-33ce-3869/codex-home/archived_sessions");
  for (const auto& [paths, sum] :
       {std::pair(Strings{sharedPath("public/codex/agtrace")}, 27'148),
        std::pair(Strings{pair + "/child.jsonl", pair + "/parent.jsonl"}, 15'309'178)}) {
    const Totals totals = usage({"--from", paths.front(), paths.back()});
    EXPECT_EQ(std::accumulate(totals.begin(), totals.end(), Count{0}), sum);
    expectEverywhere(paths, totals);
  }
}

TEST_F(Usage, ALaterLargerReadingSupersedesAcrossSettles) {
  send("SessionStart");
  for (const Count output : {9, 9, 159}) {
    append(transcriptPath(), lines.reply("msg_1", output));
    succeed({"settle"});
    send("Stop");
  }
  EXPECT_EQ(usage(), (Totals{10, 100, 1000, 159}));
  EXPECT_EQ(succeed({"usage"})["provisionalSessions"].integer(), 1);
  send("SessionEnd");
  EXPECT_EQ(succeed({"usage"})["provisionalSessions"].integer(), 0);
}

TEST_F(Usage, HistoryCopiedWithoutAMarkIsNotNewWork) {
  const std::string history =
      joined({lines.prompt("one"), lines.call("toolu_1"), lines.result("toolu_1"), lines.reply("msg_1", 5)});
  writeText(transcriptPath("parent"), history);
  writeText(transcriptPath("second"), joined({history, lines.prompt("two"), lines.reply("msg_2", 7)}));
  expectEverywhere({transcriptPath("second"), transcriptPath("parent")}, {20, 200, 2000, 12});
  const std::string before = evidence();
  succeed({"import"});
  EXPECT_EQ(evidence(), before);
  const JsonDocument sessions = succeed({"sessions"});
  EXPECT_THAT(column(sessions.root(), "prompts"), ElementsAre("1", "1"));
  EXPECT_THAT(column(sessions.root(), "toolCalls"), ElementsAre("0", "1"));
}

TEST_F(Usage, CodexCountersThatRepeatAddNothingAndOnesThatFallStartAgain) {
  expectEverywhere({rollout("repeats", "", {110, 110})}, {110, 0, 0, 0});
  expectEverywhere({rollout("falls", "", {110, 30, 50})}, {160, 0, 0, 0});
}

TEST_F(Usage, CodexForksCountTheirParentOnce) {
  const Strings family{rollout("parent", "", {100, 200}), rollout("child", "parent", {100, 200, 250}),
                       rollout("sibling", "parent", {100, 200, 270})};
  expectEverywhere({family[0], family[1]}, {250, 0, 0, 0});
  expectEverywhere(family, {320, 0, 0, 0});
  succeed({"import", family[0], family[1], family[2]});
  EXPECT_EQ(usage(), (Totals{320, 0, 0, 0}));
  EXPECT_THAT(tacet({"usage", "--from", family[1]}).err, HasSubstr("unresolved fork"));
}

TEST_F(Usage, IsGroupedByDayModelAndProject) {
  ClaudeLines later(Timestamp::parse("2026-03-02T23:59:00.000Z").value());
  later.cwd = "/home/dev/other";
  writeText(transcriptPath("first"), joined({lines.reply("msg_1", 1), lines.reply("msg_2", 2, "model-b")}));
  writeText(transcriptPath("second"), later.reply("msg_3", 4));
  succeed({"import"});
  const auto rows = [this](const char* by, const char* member) {
    return column(succeed({"usage", "--by", by})["rows"], member);
  };
  EXPECT_THAT(rows("day", "key"), ElementsAre("2026-03-01", "2026-03-02"));
  EXPECT_THAT(rows("model", "output"), ElementsAre("5", "2"));
  EXPECT_THAT(rows("model", "peakContextDepth"), ElementsAre("1110", "1110"));
  EXPECT_THAT(rows("project", "output"), ElementsAre("3", "4"));
  EXPECT_THAT(rows("project", "costUsd"), ElementsAre("null", "null"));
  EXPECT_EQ(usage({"--since", "2026-03-02"}).back(), 4);
  EXPECT_THAT(tacet({"usage", "--by", "project"}).out, HasSubstr("/home/dev/other"));
  variables["TACET_CONTENT_ACCESS"] = "false";
  EXPECT_THAT(tacet({"usage", "--by", "project"}).out, Not(HasSubstr("/home/dev")));
  EXPECT_EQ(tacet({"usage", "--by", "project", "--from", home}).status, 2);
  EXPECT_EQ(tacet({"usage", "--by", "week"}).status, 2);
}

TEST_F(Usage, FromAPathWritesNothingAndSaysWhatIsNoTranscript) {
  usage({"--from", captured("claude-full")});
  EXPECT_FALSE(pathExists(layout().root()));
  writeText(project + "/notes.jsonl", "{\"a\":1}\n");
  const RunResult result = tacet({"usage", "--from", "notes.jsonl"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("notes.jsonl is not a transcript"));
}

TEST_F(Usage, ACodexCounterThatStartsAgainAboveTheOldOneCountsInFull) {
  std::string text = codexLine("session_meta", R"("id":"again")");
  for (const std::string counts : {R"({"input_tokens":100})", R"({"input_tokens":150})"}) {
    text += codexLine("event_msg", R"("type":"token_count","info":{"total_token_usage":)" + counts +
                                       R"(,"last_token_usage":)" + counts + "}");
  }
  writeText(root + "/again.jsonl", text);
  expectEverywhere({root + "/again.jsonl"}, {250, 0, 0, 0});
}

TEST_F(Usage, SettleCountsACodexSubagentAndNoOtherSession) {
  const auto write = [this](const std::string& day, const std::string& id, const std::string& owner,
                            Count output) {
    const std::string source = owner == id ? R"("cli")" : R"({"subagent":"review"})";
    writeText(
        home + "/.codex/sessions/2026/03/" + day + "/rollout-2026-03-" + day + "T10-00-00-" + id + ".jsonl",
        codexLine("session_meta",
                  R"("id":")" + id + R"(","session_id":")" + owner + R"(","source":)" + source) +
            codexLine("token_usage_record", R"("response_id":"resp_)" + id +
                                                R"(","usage":{"output_tokens":)" + std::to_string(output) +
                                                "}"));
  };
  replay("codex-full");
  write("01", session, session, 1);
  succeed({"settle"});
  write("02", "0199c5a1", session, 2);
  write("02", "other", "other", 4);
  send("Stop", R"("turn_id":"t")");
  succeed({"settle"});
  EXPECT_EQ(usage().back(), 3);
  EXPECT_EQ(bodies<UsageRecorded>().back().agentId.value().text(), "0199c5a1");
}

TEST_F(Usage, AnUnmarkedCopyOfAHistoryAndItsCompactionStayWithTheSessionThatEndedFirst) {
  const std::string history =
      joined({lines.reply("msg_1", 5), lines.line(R"("type":"system","subtype":"compact_boundary")")});
  writeText(transcriptPath("parent"), history);
  writeText(transcriptPath("copy"), history + lines.reply("msg_2", 7));
  const JsonDocument report = succeed({"usage", "--by", "session", "--from", home});
  EXPECT_THAT(column(report["rows"], "key"), ElementsAre("parent", "copy"));
  EXPECT_THAT(column(report["rows"], "output"), ElementsAre("5", "7"));
  EXPECT_THAT(column(report["compactions"], "sessionId"), ElementsAre("parent"));
}

TEST_F(Usage, SaysWhichSessionsTheTokensAndTheCostLeaveOut) {
  place("claude-full");
  place("codex-full");
  writeText(transcriptPath("silent"), lines.prompt("go"));
  succeed({"import"});
  for (Strings command : {Strings{"usage"}, Strings{"usage", "--from", home}}) {
    const std::string table = tacet(command).out;
    EXPECT_THAT(table, HasSubstr("No usage is known for 1 session."));
    EXPECT_THAT(table, HasSubstr("The cost leaves out 1 session"));
    command.insert(command.end(), {"--since", "2026-03-02"});
    EXPECT_EQ(succeed(command)["sessionsWithoutUsage"].integer(), 0);
    EXPECT_EQ(succeed(command)["sessionsWithoutCost"].integer(), 1);
  }
  EXPECT_EQ(tacet({"usage", "--by", "actor", "--from", home}).status, 2);
}

}  // namespace
}  // namespace tacet::test
