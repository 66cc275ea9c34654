#include <random>

#include "config/text.h"
#include "ops/custody/reconcile/settling.h"
#include "store/jobs.h"
#include "tests/transcript/transcript_sandbox.h"

namespace tacet::test {
namespace {

class Reconcile : public TranscriptSandbox {
 protected:
  void hookCall(const std::string& id) const {
    send("PreToolUse", bashCall(id));
    send("PostToolUse", bashCall(id) + R"(,"tool_response":{})");
  }

  void startTurn() {
    send("SessionStart");
    send("UserPromptSubmit", R"("prompt":"go")");
    append(transcriptPath(), lines.prompt("go"));
  }

  void writeCall(const std::string& id) {
    append(transcriptPath(), lines.call(id));
    append(transcriptPath(), lines.result(id));
  }

  void settle() const { succeed({"settle"}); }

  Strings audit(int status, const Strings& options = {}) const {
    Strings arguments{"audit", "--json"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    const RunResult result = tacet(arguments);
    EXPECT_EQ(result.status, status) << result.err;
    return column(result.json()["sessions"], "status");
  }

  /// Lets the main transcript grow by random pieces, and settles after each.
  void settleInPieces(const std::string& name) {
    replay(name);
    place(name);
    Strings files = filesUnder(home + (name.starts_with("codex") ? "/.codex" : "/.claude"));
    std::erase_if(files,
                  [](const auto& file) { return !file.ends_with(".jsonl") || contains(file, "subagents"); });
    std::mt19937 random(5);
    for (const std::string& file : files) {
      const std::string whole = readText(file);
      writeText(file, "");
      for (std::size_t at = 0; at < whole.size();) {
        const std::string piece = whole.substr(at, 1 + random() % (whole.size() / 12));
        append(file, piece);
        at += piece.size();
        for (const SessionFile& log : layout().listSessions()) markUnsettled(layout(), log.id);
        settle();
      }
    }
  }

  ClaudeLines lines;
};

TEST_F(Reconcile, ACallThatTheHooksMissedIsAppendedWithAGap) {
  startTurn();
  hookCall("toolu_1");
  hookCall("toolu_3");
  send("Stop");
  writeCall("toolu_1");
  append(transcriptPath(), lines.call("toolu_2", "Bash", R"({"command":"rm -r CANARY"})"));
  append(transcriptPath(), lines.result("toolu_2", "Exit code 3\nCANARY", true));
  writeCall("toolu_3");
  settle();
  const ToolCalled recovered = bodies<ToolCalled>().back();
  EXPECT_EQ(recovered.toolCallId.text(), "toolu_2");
  EXPECT_EQ(recovered.status, CallStatus::Failed);
  EXPECT_EQ(recovered.exitCode, 3);
  EXPECT_EQ(recovered.risk, Risk::Destructive);
  EXPECT_EQ(recovered.recovered.value().rules.text(), "claude-code.3");
  EXPECT_THAT(gaps(), ElementsAre("hook_missed"));
  EXPECT_THAT(audit(0), ElementsAre("repaired"));
  EXPECT_EQ(calls().size(), 3U);
  EXPECT_TRUE(storeLacks("CANARY"));
  EXPECT_TRUE(storeLacks("-project"));
  EXPECT_TRUE(verifies());
}

TEST_F(Reconcile, CallsWithEmptyIdsAreImportedAndPaired) {
  lines = ClaudeLines(Timestamp::now());
  startTurn();
  hookCall("");
  writeCall("");
  append(transcriptPath(), joined({lines.call("", "Read", "{}"), lines.result("", "No such file", true)}));
  for (int pass = 0; pass < 2; ++pass) {
    EXPECT_THAT(audit(0), ElementsAre("repaired"));
    EXPECT_THAT(calls(), ElementsAre("Bash succeeded", "Read failed"));
    EXPECT_THAT(gaps(), ElementsAre("hook_missed"));
  }
  useFreshStore();
  EXPECT_EQ(succeed({"import"})["toolCalls"].integer(), 2);
  EXPECT_EQ(succeed({"import"})["records"].integer(), 0);
  EXPECT_THAT(calls(), ElementsAre("Bash succeeded", "Read failed"));
}

TEST_F(Reconcile, AnUnknownOutcomeIsResolvedWithoutAGap) {
  startTurn();
  send("PreToolUse", bashCall("toolu_1"));
  writeCall("toolu_1");
  settle();
  EXPECT_THAT(calls(), ElementsAre("Bash succeeded"));
  EXPECT_THAT(gaps(), ElementsAre());
  EXPECT_EQ(bodies<ToolCalled>().at(0).input, bodies<ToolRequested>().at(0).input);
}

TEST_F(Reconcile, ALaggingTranscriptIsNoGapAndIsCaughtUpWithoutAnotherHook) {
  startTurn();
  hookCall("toolu_1");
  send("Stop");
  const std::string rest = joined({lines.call("toolu_1"), lines.result("toolu_1"), lines.reply("msg_1", 5)});
  append(transcriptPath(), rest.substr(0, 40));
  settle();
  EXPECT_EQ(usage().back(), 0);
  append(transcriptPath(), rest.substr(40));
  settle();
  EXPECT_EQ(usage().back(), 5);
  EXPECT_THAT(gaps(), ElementsAre());
  EXPECT_THAT(audit(0), ElementsAre("complete"));
}

TEST_F(Reconcile, AfterADayATranscriptThatGrowsWaitsForTheNextHookOrAudit) {
  constexpr Count kDayMs = 86'400'000;
  int replies = 0;
  const auto outputAfterReplyAt = [&](Count ageMs) {
    const std::string watch = watchPath(layout(), Identifier::of(session));
    const std::string noted = readText(watch);
    writeText(watch, std::to_string(Timestamp::now().ms - ageMs) + noted.substr(noted.find(' ')));
    append(transcriptPath(), lines.reply("msg_" + std::to_string(++replies), 1));
    settle();
    return usage().back();
  };
  startTurn();
  settle();
  // Short of a day by as long as a test may take.
  EXPECT_EQ(outputAfterReplyAt(kDayMs - 600'000), 1);
  EXPECT_EQ(outputAfterReplyAt(kDayMs + 1), 1);
  send("Stop");
  settle();
  EXPECT_EQ(usage().back(), 2);
  EXPECT_EQ(outputAfterReplyAt(kDayMs + 1), 2);
  audit(0);
  EXPECT_EQ(usage().back(), 3);
}

TEST_F(Reconcile, ACallWhoseHookIsStillToRunIsLeftAlone) {
  startTurn();
  append(transcriptPath(), lines.call("toolu_1"));
  settle();
  EXPECT_THAT(calls(), ElementsAre());
  send("SessionEnd");
  settle();
  EXPECT_THAT(calls(), ElementsAre("Bash unknown"));
}

TEST_F(Reconcile, AMissedPromptIsRecoveredEvenIfItRepeatsAnEarlierOne) {
  startTurn();
  settle();
  append(transcriptPath(), lines.prompt("go"));
  send("Stop");
  settle();
  EXPECT_EQ(show()["prompts"].integer(), 2);
  audit(0);
  EXPECT_EQ(show()["prompts"].integer(), 2);
}

TEST_F(Reconcile, AMovedOrRewrittenTranscriptAndALostCursorAddNothingTwice) {
  startTurn();
  writeCall("toolu_1");
  append(transcriptPath(), "not json\n" + lines.reply("msg_1", 5));
  settle();
  const auto expectNothingNew = [this] {
    send("Stop");
    const std::string before = evidence();
    settle();
    EXPECT_EQ(evidence(), before);
  };
  const std::string moved = home + "/.claude/projects/-worktree/" + session + ".jsonl";
  const std::string text = readText(transcriptPath());
  writeText(moved, text);
  expectNothingNew();
  removeFile(transcriptPath());
  expectNothingNew();
  writeText(moved, "\xef\xbb\xbf" + text);
  expectNothingNew();
  shell("rm -r " + layout().cache());
  expectNothingNew();
  append(moved, lines.reply("msg_2", 7));
  settle();
  EXPECT_EQ(usage().back(), 12);
}

TEST_F(Reconcile, SettlingDoesNotReadAgainWhatItHasRead) {
  startTurn();
  append(transcriptPath(), lines.reply("msg_1", 5) + std::string(1000, '\n'));
  settle();
  std::string text = readText(transcriptPath());
  writeText(transcriptPath(), text.replace(text.find("msg_1"), 5, "msg_X") + lines.reply("msg_2", 7));
  settle();
  EXPECT_EQ(usage().back(), 12);
}

TEST_F(Reconcile, ATranscriptReadInArbitraryPiecesGivesTheSameEvidence) {
  for (const std::string name :
       {"claude-full", "claude-resume-compact", "claude-shell-edges", "codex-full"}) {
    shell("rm -rf " + layout().root() + " ~/.claude ~/.codex");
    settleInPieces(name);
    const JsonDocument manifest = manifestOf(name);
    EXPECT_EQ(usage(), totalsOf(manifest)) << name;
    const JsonDocument sessions = succeed({"sessions"});
    Count recorded = 0;
    for (const Json each : sessions.root().items()) recorded += each["toolCalls"].integer().value();
    EXPECT_EQ(recorded, std::ssize(manifest["toolCalls"].items())) << name;
    const std::string before = evidence();
    EXPECT_EQ(audit(0), Strings(sessions.root().items().size(), "complete")) << name;
    EXPECT_EQ(evidence(), before) << name;
  }
}

TEST_F(Reconcile, NoCapturedSessionIsTakenForOneThatHooksMissed) {
  REQUIRE_OR_SKIP(!sharedPath("clients").empty(), "the reference folder ../shared is absent");
  const Strings names = listFolder(sourcePath("tests/fixtures/payloads"));
  for (const std::string& name : names) {
    if (!pathExists(sharedPath("clients/transcripts/" + name))) continue;
    variables["TACET_DIR"] = root + "/" + name;
    replay(name);
    const JsonDocument imported = succeed({"import", sharedPath("clients/transcripts/" + name)});
    EXPECT_EQ(imported["toolCalls"].integer(), 0) << name;
    EXPECT_EQ(imported["prompts"].integer(), 0) << name;
    EXPECT_EQ(imported["badLines"].integer(), 0) << name;
  }
  EXPECT_GE(names.size(), 24U);
}

TEST_F(Reconcile, CodexOutcomesComeFromTheRollout) {
  for (const std::string name : {"codex-full", "codex-direct-tools"}) {
    replay(name);
    place(name);
    settle();
    EXPECT_THAT(calls(), ElementsAre("Bash succeeded", "Bash failed", "apply_patch succeeded",
                                     "apply_patch failed", "mcp__demo__echo succeeded",
                                     "mcp__demo__refuse failed", "mcp__demo__die failed"));
    EXPECT_THAT(column(show()["toolCalls"], "exitCode"), Contains("3"));
  }
}

TEST_F(Reconcile, AForkWhoseParentIsUnknownBeginsWhereItsHookSawItBegin) {
  const std::string history =
      joined({lines.prompt("old"), lines.call("toolu_old"), lines.reply("msg_old", 5)});
  send("SessionStart", R"("source":"fork")");
  send("UserPromptSubmit", R"("prompt":"new")");
  ClaudeLines now(Timestamp::now());
  writeText(transcriptPath(), joined({history, now.prompt("new"), now.reply("msg_new", 7)}));
  send("SessionEnd");
  settle();
  EXPECT_THAT(calls(), ElementsAre());
  EXPECT_THAT(audit(0), ElementsAre("complete"));
}

TEST_F(Reconcile, AuditTellsEachStandingAndLeavesAHeartbeat) {
  tacet({"install"});
  session = "erased";
  startTurn();
  erase();
  session = "unverifiable";
  recordSession();
  session = "complete";
  startTurn();
  EXPECT_THAT(audit(0), ElementsAre("erased", "unverifiable", "complete"));

  writeText(transcriptPath("bare"), lines.prompt("hello"));
  EXPECT_THAT(audit(1), Contains("never recorded"));
  EXPECT_FALSE(pathExists(layout().sessionLog(Identifier::of("bare"))));
  AuditCompleted heartbeat;
  for (const Record& record : records(layout().ledger())) {
    if (const auto* found = record.as<AuditCompleted>()) heartbeat = *found;
  }
  EXPECT_THAT(heartbeat.hooksRegistered, ElementsAre(Runtime::ClaudeCode));
  EXPECT_THAT((Totals{heartbeat.complete, heartbeat.repaired, heartbeat.erased, heartbeat.unverifiable,
                      heartbeat.neverRecorded}),
              ElementsAre(1, 0, 1, 1, 1));
  EXPECT_THAT(audit(0, {"--since", "2026-03-02"}), Not(Contains("never recorded")));
  succeed({"import"});
  EXPECT_THAT(audit(0), Contains("repaired"));
}

TEST_F(Reconcile, AuditFailsOnATranscriptWithNoReadableLine) {
  succeed({"install"});
  writeText(transcriptPath("empty"), "");
  writeText(transcriptPath("begun"), R"({"type":"us)");
  writeText(transcriptPath("other"), "oops\n{\"type\":\"summary\"}\n");
  EXPECT_THAT(audit(0), ElementsAre());
  writeText(transcriptPath("zeroed"), std::string(4096, '\0'));
  const RunResult result = tacet({"audit"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("zeroed.jsonl: it is not UTF-8 with one JSON object"));
}

TEST_F(Reconcile, NothingFromBeforeAnErasureComesBack) {
  startTurn();
  writeCall("toolu_old");
  append(transcriptPath(), "not json\n" + lines.reply("msg_old", 5));
  settle();
  erase();
  succeed({"import"});
  EXPECT_THAT(audit(0), ElementsAre("erased"));
  EXPECT_FALSE(pathExists(logPath()));
  EXPECT_FALSE(pathExists(layout().sessionKey(Identifier::of(session))));

  lines = ClaudeLines(Timestamp::now());
  startTurn();
  append(transcriptPath(), lines.reply("msg_new", 7));
  settle();
  succeed({"import"});
  EXPECT_THAT(audit(0), ElementsAre("complete"));
  EXPECT_THAT(evidence(), Not(HasSubstr("_old")));
  EXPECT_THAT(gaps(), ElementsAre());
  EXPECT_EQ(usage().back(), 7);
}

TEST_F(Reconcile, AnImportedSessionThatIsResumedUnderHooksIsStillRepaired) {
  append(transcriptPath(), lines.prompt("before"));
  writeCall("toolu_1");
  succeed({"import"});
  startTurn();
  settle();
  EXPECT_THAT(audit(0), ElementsAre("repaired"));
  EXPECT_THAT(column(succeed({"audit"})["sessions"], "recovered"), ElementsAre("2"));
}

TEST_F(Reconcile, ACallWithNoResultIsRecordedOnceItsTranscriptHasBeenStillForTenMinutes) {
  startTurn();
  append(transcriptPath(), lines.call("toolu_1"));
  for (const auto& [minutes, recorded] : {std::pair("9", 0U), std::pair("11", 1U)}) {
    shell("touch -d '" + std::string(minutes) + " minutes ago' " + transcriptPath());
    audit(0);
    EXPECT_EQ(calls().size(), recorded);
  }
}

}  // namespace
}  // namespace tacet::test
