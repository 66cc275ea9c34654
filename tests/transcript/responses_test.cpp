// What makes one response: its passes, its id, its counter, and the session that it belongs to.

#include <algorithm>

#include "store/log.h"
#include "tests/transcript/transcript_sandbox.h"

namespace tacet::test {
namespace {

std::string counts(Count input, Count output, const std::string& more = "") {
  return R"({"input_tokens":)" + std::to_string(input) + R"(,"output_tokens":)" + std::to_string(output) +
         (more.empty() ? "" : "," + more) + "}";
}

class Responses : public TranscriptSandbox {
 protected:
  /// One line of a response. `members` is more of the line's, each followed by a comma.
  std::string block(const std::string& id, const std::string& usage, const std::string& members = "") {
    return lines.line(members + R"("uuid":"line-)" + std::to_string(++uuids_) +
                      R"(","type":"assistant","message":{"model":"main","content":[],"id":)" +
                      jsonString(id) + R"(,"usage":)" + usage + "}");
  }

  std::string turn(int number) {
    const std::string id = std::to_string(number);
    return joined({lines.prompt("step " + id), lines.call("toolu_" + id), lines.result("toolu_" + id),
                   block("local", counts(100, number))});
  }

  std::string write(const std::string& id, const Strings& parts) const {
    writeText(transcriptPath(id), joined(parts));
    return transcriptPath(id);
  }

  /// Each row of `usage` as "key input output depth".
  Strings rows(const std::string& by, const std::string& from = "") const {
    const JsonDocument report =
        from.empty() ? succeed({"usage", "--by", by}) : succeed({"usage", "--by", by, "--from", from});
    Strings found;
    for (const Json row : report["rows"].items()) {
      found.push_back(std::string(row["key"].text()) + " " + row["input"].canonical() + " " +
                      row["output"].canonical() + " " + row["peakContextDepth"].canonical());
    }
    return found;
  }

  void expectByModel(const std::string& usage, const Strings& expected) {
    useFreshStore();
    const std::string path = write("one", {block("msg_1", usage), block("msg_1", usage)});
    succeed({"import", path});
    EXPECT_EQ(rows("model"), expected);
    EXPECT_EQ(rows("model", path), expected);
  }

  /// Each session as "id prompts calls", sorted.
  Strings work() const {
    const JsonDocument sessions = succeed({"sessions"});
    Strings found;
    for (const Json each : sessions.root().items()) {
      found.push_back(std::string(each["sessionId"].text()) + " " + each["prompts"].canonical() + " " +
                      each["toolCalls"].canonical());
    }
    std::ranges::sort(found);
    return found;
  }

  /// As release 0.1.0 recorded a response, this many seconds into `lines`.
  void recordUnderBareId(const std::string& id, Count second, UsageCounts used) const {
    const Timestamp at{(1'772'359'200 + second) * 1000};
    LogWriter(logPath(), Identifier::of(session), Identifier::of("local"))
        .append(UsageRecorded{.counts = used,
                              .responseId = Identifier::of(id),
                              .recovered =
                                  Recovered{at, RecoveredBy::Reconcile, Identifier::of("claude-code.1")}},
                Timestamp::now());
  }

  /// A cumulative counter of output tokens. With `last` at 0, the line does not say what it added.
  static std::string counter(const std::string& limit, Count total, Count last) {
    return codexLine("event_msg", R"("type":"token_count","rate_limits":{"limit_id":")" + limit +
                                      R"("},"info":{"total_token_usage":)" + counts(0, total) +
                                      (last == 0 ? "" : R"(,"last_token_usage":)" + counts(0, last)) + "}");
  }

  static std::string record(const std::string& thread, Count total, Count last) {
    return codexLine("token_usage_record", R"("response_id":"resp_1","thread_id":")" + thread +
                                               R"(","usage":)" + counts(0, last) +
                                               R"(,"thread_token_usage":)" + counts(0, total)) +
           counter("codex", total, last);
  }

  /// With a `spawner`, it is a subagent of the session `top`.
  std::string rollout(const std::string& id, const Strings& parts, const std::string& spawner = "") const {
    const std::string origin =
        R"(,"session_id":"top","source":{"subagent":{"thread_spawn":{"parent_thread_id":")" + spawner +
        R"("}}})";
    std::string path = home + "/.codex/sessions/2026/03/01/rollout-2026-03-01T10-00-00-" + id + ".jsonl";
    writeText(path, codexLine("session_meta", R"("id":")" + id + '"' + (spawner.empty() ? "" : origin)) +
                        joined(parts));
    return path;
  }

  ClaudeLines lines;

 private:
  int uuids_ = 0;
};

TEST_F(Responses, AnAdvisorsPassesCountUnderItsModelAndDepthIsThatOfOnePass) {
  const std::string own = R"("type":"message")";
  const std::string advisor = R"("type":"advisor_message","model":"advisor")";
  const std::string passes = R"("iterations":[)" + counts(100, 1, own) + "," + counts(700, 20, advisor) +
                             "," + counts(120, 2, own) + "," + counts(800, 30, advisor) + "," +
                             counts(150, 4, own) + "]";
  expectByModel(counts(370, 7, passes), {"advisor 1500 50 null", "main 370 7 150"});
  const JsonDocument answer =
      tacet(
          {"query", "--content", R"({ session(id: "one") { transcript { tokenUsage { outputTokens } } } })"})
          .json();
  EXPECT_THAT(answer.root().canonical(), HasSubstr(R"("outputTokens":57)"));
  // A gateway may add all of them up.
  expectByModel(counts(1870, 57, passes), {"advisor 1500 50 null", "main 370 7 150"});
}

TEST_F(Responses, PassesThatTheTopLevelLeavesOutAreCounted) {
  expectByModel(counts(30, 2,
                       R"("iterations":[)" + counts(900, 40, R"("type":"compaction")") + "," +
                           counts(30, 2, R"("type":"message")") + "]"),
                {"main 930 42 900"});
  expectByModel(counts(60, 9,
                       R"("iterations":[)" + counts(50, 1, R"("type":"message","model":"first")") + "," +
                           counts(60, 9, R"("type":"fallback_message","model":"main")") + "]"),
                {"main 60 9 60", "first 50 1 null"});
  expectByModel(counts(60, 9, R"("iterations":[])"), {"main 60 9 60"});
}

TEST_F(Responses, ThatShareAnIdAreToldApartByWhatLiesBetweenThem) {
  const auto expectOutput = [this](const Strings& parts, Count output) {
    EXPECT_EQ(usage({"--from", write("one", parts)}).back(), output) << joined(parts);
  };
  const auto read = [this](Count input, Count output, const std::string& members = "") {
    return block("same", counts(input, output), members);
  };
  expectOutput({read(10, 5), lines.prompt("again"), read(10, 5)}, 10);
  expectOutput({read(10, 5), lines.result("t"), read(20, 6)}, 11);
  expectOutput({read(1, 5), lines.result("t"), read(1, 3)}, 8);
  expectOutput({read(10, 5, R"("requestId":"a",)"), read(10, 5, R"("requestId":"b",)")}, 10);
  expectOutput({read(10, 5, R"("requestRef":"a",)"), read(10, 5, R"("requestRef":"b",)")}, 10);
  // One response: its count grows, an estimate is corrected, and results or another's lines come in between.
  expectOutput({read(10, 1), lines.result("t"), read(10, 7)}, 7);
  expectOutput({read(8, 1), read(10, 7)}, 7);
  expectOutput({read(8, 1, R"("requestRef":"a",)"), lines.result("t"), read(10, 7, R"("requestRef":"a",)")},
               7);
  expectOutput({read(10, 1), block("other", counts(5, 20)), read(10, 7)}, 27);
}

TEST_F(Responses, ThatShareAnIdCountInEveryAnswerAndACopyDoesNot) {
  const std::string history = joined({turn(1), turn(2)});
  expectEverywhere({write("parent", {history}), write("fork", {history, turn(4)}), write("other", {turn(8)})},
                   {400, 0, 0, 15});
  EXPECT_EQ(succeed({"usage"})["responses"].integer(), 4);
  EXPECT_EQ(succeed({"stats"})["tokens"]["output"].integer(), 15);
  EXPECT_EQ(
      tacet({"query", R"({ stats { totalTokenUsage { outputTokens } }
                                 session(id: "parent") { tokenUsage { outputTokens } } })"})
          .json()["data"]
          .canonical(),
      R"({"session":{"tokenUsage":{"outputTokens":3}},"stats":{"totalTokenUsage":{"outputTokens":15}}})");
  EXPECT_EQ(succeed({"import"})["records"].integer(), 0);
}

TEST_F(Responses, ACopyUnderNewLineIdsCountsOnce) {
  expectEverywhere({write("parent", {block("local", counts(10, 1))}),
                    write("fork", {block("local", counts(10, 1), R"("forkedFrom":{"messageUuid":"line-1"},)"),
                                   lines.prompt("on"), block("local", counts(20, 2))})},
                   {30, 0, 0, 3});
}

TEST_F(Responses, ThatShareAnIdAreToldApartAcrossSettles) {
  send("SessionStart");
  for (const std::string& line :
       {block("same", counts(10, 1)), block("same", counts(10, 4)), lines.result("t"),
        block("same", counts(20, 1)), block("same", counts(20, 8))}) {
    append(transcriptPath(), line);
    send("Stop");
    succeed({"settle"});
  }
  EXPECT_EQ(usage(), (Totals{30, 0, 0, 12}));
  EXPECT_EQ(succeed({"import"})["responses"].integer(), 0);
}

TEST_F(Responses, KeepTheProvidersOwnIdUntilItRepeats) {
  const std::string id = "msg_01AbCdEfGhJkMnPqRsTuVwXy";
  write(session,
        {block(id, counts(10, 1), R"("requestId":"req_011AbCdEfGhJkMnPqRsTuVwX",)"), lines.prompt("on"),
         block(id, counts(20, 2), R"("requestId":"req_011BbCdEfGhJkMnPqRsTuVwX",)")});
  succeed({"import"});
  EXPECT_EQ(bodies<UsageRecorded>().at(0).responseId.text(), id);
  EXPECT_EQ(usage().back(), 3);
}

TEST_F(Responses, ThatAnEarlierReleaseRecordedAreNotCountedAgain) {
  send("SessionStart");
  recordUnderBareId("local", 4, {.input = 100, .output = 2});
  write(session, {turn(1), turn(2)});
  succeed({"import"});
  EXPECT_EQ(usage(), (Totals{200, 0, 0, 3}));
  EXPECT_EQ(succeed({"import"})["records"].integer(), 0);
}

TEST_F(Responses, AForkOfWhatAnEarlierReleaseRecordedCountsItOnce) {
  send("SessionStart");
  recordUnderBareId("local", 4, {.input = 100, .output = 1});
  const std::string history = turn(1);
  succeed({"import", write("imported", {history, turn(2)})});
  session = "hooked";
  send("SessionStart", R"("source":"fork")");
  write(session, {history});
  succeed({"settle"});
  EXPECT_EQ(usage(), (Totals{200, 0, 0, 3}));
}

TEST_F(Responses, AFamilyOfForksGivesTheSameSessionsInEveryOrder) {
  const std::string first = turn(1);
  const std::string second = turn(2);
  Strings paths{write("c-grandchild", {first, second, turn(4)}), write("b-child", {first, second}),
                write("d-parent", {first})};
  const std::string sibling = write("a-sibling", {first, turn(8)});
  std::ranges::sort(paths);
  do {
    useFreshStore();
    for (const std::string& path : {paths[0], sibling, paths[1], paths[2]}) succeed({"import", path});
    EXPECT_THAT(work(), ElementsAre("a-sibling 1 1", "b-child 1 1", "c-grandchild 1 1", "d-parent 1 1"));
    EXPECT_EQ(rows("session"), rows("session", home));
  } while (std::ranges::next_permutation(paths).found);
}

TEST_F(Responses, AForkImportedAloneSaysWhoseHistoryItLeftOut) {
  const std::string history = turn(1);
  const std::string parent = root + "/saved/parent.jsonl";
  const std::string fork = root + "/saved/fork.jsonl";
  writeText(parent, history);
  writeText(fork, history + turn(2));
  EXPECT_THAT(tacet({"import", fork}).err, HasSubstr("copied from session parent"));
  // The parent now ends after its fork, which has given up the history already.
  append(parent, turn(4));
  EXPECT_THAT(tacet({"import", parent}).err, Not(HasSubstr("copied from")));
  EXPECT_THAT(work(), ElementsAre("fork 1 1", "parent 2 2"));
}

TEST_F(Responses, AForkWhoseParentTurnsUpLaterKeepsTheHistoryAndItCountsOnce) {
  const std::string history = turn(1);
  succeed({"import", write("fork", {history, turn(2)})});
  succeed({"import", write("parent", {history, turn(4)})});
  EXPECT_THAT(work(), ElementsAre("fork 2 2", "parent 1 1"));
  EXPECT_EQ(usage().back(), 7);
}

TEST_F(Responses, InterleavedCountersNeverCountTheDistanceBetweenThem) {
  const auto expectOutput = [this](const Strings& readings, Count output) {
    expectEverywhere({rollout("top", readings)}, {0, 0, 0, output});
  };
  expectOutput({counter("a", 900, 900), counter("b", 5, 5), counter("a", 910, 10), counter("b", 8, 3)}, 918);
  expectOutput({counter("a", 900, 900), counter("a", 5, 5), counter("a", 910, 10), counter("a", 8, 3)}, 918);
  expectOutput({counter("a", 900, 0), counter("b", 5, 0), counter("a", 910, 0), counter("b", 8, 0)}, 918);
  expectOutput({counter("a", 5, 5), counter("b", 900, 10), counter("a", 8, 3)}, 18);
  // One counter, repeated and then carried on under another limit.
  expectOutput({counter("a", 900, 900), counter("b", 900, 900), counter("b", 910, 10), counter("a", 910, 10)},
               910);
  expectOutput({counter("a", 900, 900), counter("b", 5, 5), counter("a", 900, 900)}, 905);
  // A reading is missing.
  expectOutput({counter("a", 900, 900), counter("b", 5, 5), counter("a", 930, 10)}, 935);
}

TEST_F(Responses, InterleavedCountersAreKeptApartAcrossSettles) {
  session = "top";
  const std::string path = rollout(session, {});
  for (const std::string& line : {counter("a", 900, 0), counter("b", 5, 0), counter("a", 910, 0)}) {
    append(path, line);
    send("Stop", R"("transcript_path":)" + jsonString(path));
    succeed({"settle"});
  }
  EXPECT_EQ(usage().back(), 915);
}

TEST_F(Responses, ASpawnedThreadsReplayCountsOnceAtAnyDepth) {
  const std::string replay = counter("codex", 10, 10) + counter("codex", 30, 20);
  expectEverywhere(
      {rollout("top", {record("top", 10, 10), record("top", 30, 20)}),
       rollout("child", {replay, record("child", 34, 4)}, "top"),
       rollout("grandchild", {replay, counter("codex", 34, 4), counter("codex", 35, 1)}, "child"),
       rollout("fresh", {record("fresh", 10, 10)}, "top")},
      {0, 0, 0, 45});
}

TEST_F(Responses, ASpawnedThreadWithNoParentIsUnresolvedOnlyIfItMayReplay) {
  EXPECT_EQ(tacet({"usage", "--from", rollout("fresh", {record("fresh", 4, 4)}, "top")}).err, "");
  EXPECT_THAT(tacet({"usage", "--from", rollout("child", {counter("codex", 9, 9)}, "top")}).err,
              HasSubstr("unresolved fork"));
}

TEST_F(Responses, OfCodexThatShareAnIdCountAndARepeatedRecordDoesNot) {
  expectEverywhere({rollout("one", {record("one", 5, 5), record("one", 10, 5), record("one", 10, 5)}),
                    rollout("two", {record("two", 5, 5)})},
                   {0, 0, 0, 15});
}

}  // namespace
}  // namespace tacet::test
