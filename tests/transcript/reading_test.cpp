// The adapters, through the commands that show what they read.

#include <set>

#include "config/text.h"
#include "tests/transcript/transcript_sandbox.h"

namespace tacet::test {
namespace {

class Reading : public TranscriptSandbox {
 protected:
  Strings viewOf(const std::string& text, const Strings& options = {}) const {
    writeText(transcriptPath(), text);
    return view(transcriptPath(), options);
  }

  ClaudeLines lines;
};

TEST_F(Reading, ABadLineIsNamedAndTheRestIsRead) {
  writeText(transcriptPath(), joined({lines.reply("msg_1", 5), "{oops\n\n[1]\n", lines.reply("msg_2", -1),
                                      lines.reply("msg_3", 7), "{\"half"}));
  const RunResult result = tacet({"usage", "--json", "--from", transcriptPath()});
  EXPECT_EQ(result.json()["totals"]["output"].integer(), 12);
  EXPECT_THAT(result.err, HasSubstr("skipped 3 bad lines: line 2, 4, 5\n"));
  succeed({"import"});
  succeed({"import"});
  EXPECT_THAT(column(show()["gaps"], "line"), ElementsAre("2", "4", "5"));
}

TEST_F(Reading, HowAFileWasSavedChangesNothing) {
  const std::string path = filesUnder(captured("codex-full") + "/sessions").front();
  std::string saved = "\xef\xbb\xbf";
  const std::string original = readText(path);
  for (const auto line : split(original, '\n')) saved.append(line).append("\r\n \r\n{\"type\":\"ping\"}\r\n");
  EXPECT_EQ(viewOf(std::string(trimmed(saved))), view(path));
  EXPECT_THAT(viewOf(lines.user(R"("x\ud83d")")), ElementsAre("user: x\xef\xbf\xbd"));
}

TEST_F(Reading, TimesAreReadInEachSpelling) {
  for (const std::string time :
       {R"("2026-03-01T12:00:00+02:00")", R"("2026-03-01 10:00:00")", "1772359200", "1772359200000"}) {
    writeText(transcriptPath(), R"({"type":"user","message":{"content":"x"},"timestamp":)" + time + "}\n");
    EXPECT_THAT(column(succeed({"transcript", "show"}).root(), "at"), ElementsAre("2026-03-01T10:00:00.000Z"))
        << time;
  }
}

TEST_F(Reading, ATimeThatCannotBeReadIsNamedAndItsLineCountsOnce) {
  writeText(transcriptPath(), R"({"type":"user","message":{"content":"x"},"timestamp":"01/03/2026"})"
                              "\n");
  EXPECT_THAT(tacet({"import"}).err, HasSubstr("the timestamp of line 1 is not RFC 3339"));
  shell("touch -d yesterday " + transcriptPath());
  succeed({"import"});
  EXPECT_EQ(show()["prompts"].integer(), 1);
}

TEST_F(Reading, EscapesAndMarkupAreLeftOut) {
  std::string text = lines.prompt(
      "a\x1b[31mb\x1b]0;title\x07\x08\xc2\x9b\xe2\x80\xae"
      "c<system-reminder>x\ny</system-reminder><b>");
  text += lines.call("toolu_1");
  text += lines.result("toolu_1", "<tool_use_error>no\r\nway</tool_use_error>", true);
  EXPECT_THAT(viewOf(text),
              ElementsAre("user: abc<b>", "call Bash: true", "result Bash refused: no", "result Bash: way"));
  EXPECT_THAT(tacet({"transcript", "show"}).out, HasSubstr("    1  10:00:01  user        abc<b>\n"));
}

TEST_F(Reading, ImagesAreReferencesAndStartUpTextIsHidden) {
  std::string text = lines.line(R"("type":"user","isMeta":true,"message":{"content":"context"})");
  text += lines.user(R"([{"type":"image","source":{"media_type":"image/png","data":"QUJDREVG"}}])");
  EXPECT_THAT(viewOf(text), ElementsAre("artifact: image, image/png, 6 bytes"));
  EXPECT_THAT(viewOf(text, {"--all"}), Contains("metadata: context"));
}

TEST_F(Reading, TheBriefViewHasALineForEachCall) {
  place("codex-full");
  EXPECT_THAT(
      view("01a2", {"--brief"}),
      ElementsAre(HasSubstr("user: Please do the work"), HasSubstr("assistant: Looking around"),
                  "call Bash succeeded: echo CANARY_CMD_a1b2", HasSubstr("call Bash failed"),
                  HasSubstr("call apply_patch succeeded: Add File: new-"),
                  "call apply_patch failed: Update File: app.txt", HasSubstr("echo succeeded"),
                  HasSubstr("refuse failed"), HasSubstr("die failed"), HasSubstr("assistant: All done")));
}

TEST_F(Reading, SearchPointsAtTheLinesThatShowPrints) {
  place("claude-full");
  place("codex-full");
  const JsonDocument hits = succeed({"transcript", "search", "canary_cmd"});
  std::set<std::string> threads;
  for (const Json hit : hits.root().items()) {
    const std::string thread =
        std::string(hit["sessionId"].text()) + "/" + std::string(hit["agentId"].text());
    if (!threads.insert(thread).second) continue;
    EXPECT_THAT(view(thread, {"--lines", hit["line"].canonical()}),
                ElementsAre(HasSubstr(std::string(hit["text"].text()))));
  }
  EXPECT_EQ(threads.size(), 3U);
  EXPECT_THAT(tacet({"transcript", "search", "canary", "--limit", "2"}).err,
              HasSubstr("more than 2 matches"));
  EXPECT_FALSE(pathExists(layout().root()));
}

TEST_F(Reading, ContentAccessTurnsOffEveryView) {
  place("claude-full");
  variables["TACET_CONTENT_ACCESS"] = "false";
  for (const RunResult& result : {tacet({"transcript", "show"}), tacet({"transcript", "search", "CANARY"})}) {
    EXPECT_EQ(result.status, 2);
    EXPECT_EQ(result.out, "");
    EXPECT_THAT(result.err, HasSubstr("content_access"));
  }
}

TEST_F(Reading, AnOlderRolloutsMirroredItemsCountOnce) {
  const std::string text =
      codexLine("session_meta", R"("id":"old")") +
      codexLine(
          "response_item",
          R"("type":"message","role":"user","content":[{"text":"<environment_context>x</environment_context>"}])") +
      codexLine("response_item", R"("type":"message","role":"user","content":[{"text":"go"}])") +
      codexLine("event_msg", R"("type":"user_message","message":"go")") +
      codexLine(
          "response_item",
          R"("type":"function_call","name":"shell","call_id":"c","arguments":"{\"command\":[\"ls\",\"a b\"]}")") +
      codexLine("event_msg",
                R"("type":"exec_command_end","call_id":"c","exit_code":2,"aggregated_output":"no")") +
      codexLine("response_item", R"("type":"function_call_output","call_id":"c","output":"no")") +
      codexLine("event_msg", R"("type":"agent_message","message":"done")") +
      codexLine("response_item", R"("type":"message","role":"assistant","content":[{"text":"done"}])");
  EXPECT_THAT(viewOf(text),
              ElementsAre("user: go", "call Bash: ls 'a b'", "result Bash failed: no", "assistant: done"));
}

TEST_F(Reading, AScriptsOutcomeIsNotGivenToOneOfSeveralCalls) {
  const auto script = [](const std::string& id, const std::string& source) {
    return codexLine("response_item", R"("type":"custom_tool_call","name":"exec","call_id":")" + id +
                                          R"(","input":)" + jsonString(source)) +
           codexLine("response_item", R"("type":"custom_tool_call_output","call_id":")" + id +
                                          R"(","output":"Script failed")");
  };
  EXPECT_THAT(viewOf(script("one", R"(tools.apply_patch("a"))") +
                         script("two", R"(tools.apply_patch("a"); tools.apply_patch("b"))"),
                     {"--brief"}),
              ElementsAre("call apply_patch failed: a", HasSubstr("call exec failed")));
}

TEST_F(Reading, AScriptsCommentsAreNotCallsAndANameThatOnlyItGivesIsNotStored) {
  const std::string text =
      codexLine("response_item",
                R"("type":"custom_tool_call","name":"exec","call_id":"c","input":)" +
                    jsonString("// don't use tools.other\n/* tools.x */ try { tools.CANARY({}) } catch {}")) +
      codexLine("response_item",
                R"("type":"custom_tool_call_output","call_id":"c","output":"Script completed")");
  EXPECT_THAT(viewOf(text, {"--brief"}), ElementsAre("call CANARY succeeded: "));
  EXPECT_EQ(succeed({"import"})["toolCalls"].integer(), 1);
  EXPECT_TRUE(storeLacks("CANARY"));
}

TEST_F(Reading, TwentyBadLinesAreNamedAndAllAreCounted) {
  writeText(transcriptPath(), lines.prompt("go") + joined(Strings(25, "oops\n")));
  const RunResult result = tacet({"import"});
  EXPECT_THAT(result.err, HasSubstr("skipped 25 bad lines: line 2, 3,"));
  EXPECT_THAT(result.err, HasSubstr("20, 21 and more"));
  EXPECT_EQ(succeed({"usage"})["badLines"].integer(), 25);
}

TEST_F(Reading, ALineOfOver64MiBIsBadAndTheRestIsRead) {
  const auto padded = [](const std::string& line, std::size_t bytes) {
    return std::string(bytes - line.size(), ' ') + line;
  };
  writeText(transcriptPath(),
            joined({lines.reply("msg_1", 1), padded(lines.reply("msg_2", 2), 64 << 20),
                    padded(lines.reply("msg_3", 4), (64 << 20) + 1), lines.reply("msg_4", 8)}));
  const RunResult result = tacet({"usage", "--json", "--from", transcriptPath()});
  EXPECT_EQ(result.json()["totals"]["output"].integer(), 11);
  EXPECT_THAT(result.err, HasSubstr("skipped 1 bad line: line 3\n"));
}

TEST_F(Reading, AFileIsRecognisedWithinItsFirstTenThousandLines) {
  const std::string snapshot = "{\"type\":\"file-history-snapshot\"}\n";
  const std::string text = joined(Strings(9'999, snapshot)) + lines.prompt("go");
  EXPECT_THAT(viewOf(text), ElementsAre("user: go"));
  writeText(transcriptPath(), snapshot + text);
  EXPECT_THAT(tacet({"import", transcriptPath()}).err, HasSubstr("is not a transcript"));
}

TEST_F(Reading, ACountPastTwoToTheFortiethIsABadLine) {
  constexpr Count kMost = Count{1} << 40;
  writeText(transcriptPath(), joined({lines.reply("msg_1", kMost), lines.reply("msg_2", kMost + 1)}));
  const JsonDocument report = succeed({"usage", "--from", transcriptPath()});
  EXPECT_EQ(report["totals"]["output"].integer(), kMost);
  EXPECT_EQ(report["badLines"].integer(), 1);
}

TEST_F(Reading, SearchStopsAtAHundredMatchesUnlessToldOtherwise) {
  writeText(transcriptPath(), lines.prompt(joined(Strings(101, "needle\n"))));
  EXPECT_EQ(succeed({"transcript", "search", "needle"}).root().items().size(), 100U);
  EXPECT_EQ(succeed({"transcript", "search", "needle", "--limit", "1000000"}).root().items().size(), 101U);
  EXPECT_EQ(tacet({"transcript", "search", "needle", "--limit", "1000001"}).status, 2);
}

}  // namespace
}  // namespace tacet::test
