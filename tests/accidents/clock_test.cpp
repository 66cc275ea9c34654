#include "tests/accidents/accident_sandbox.h"

namespace tacet::test {
namespace {

constexpr int kDecade = 3653;

class Clock : public AccidentSandbox {
 protected:
  RunResult runAhead(int days, const std::string& program, Strings arguments,
                     std::string_view input = {}) const {
    arguments.insert(arguments.begin(), {"env", "CLOCK_AHEAD_DAYS=" + std::to_string(days),
                                         programPath(program + "-manual-clock")});
    return run(arguments, input);
  }

  void sessionAhead(int days, const std::string& id, bool withStart = true) {
    session = id;
    if (withStart) said(runAhead(days, "tacet-hook", {}, payload("SessionStart")));
    said(runAhead(days, "tacet-hook", {}, payload("UserPromptSubmit", R"("prompt":"CANARY")")));
    said(runAhead(days, "tacet-hook", {}, payload("Stop")));
    runAhead(days, "tacet", {"settle"});
  }

  /// Adds a prompt to `session`'s transcript, imports it, and returns how many prompts the store then has.
  std::string importPrompt(Timestamp at) {
    const std::string path = root + "/" + session + ".jsonl";
    writeText(path, R"({"type":"user","uuid":"u)" + std::to_string(at.ms) + R"(","sessionId":)" +
                        jsonString(session) + R"(,"timestamp":")" + at.text() +
                        R"(","message":{"role":"user","content":"CANARY"}})" + "\n");
    said(tacet({"import", path}));
    return shell("cat $TACET_DIR/sessions/* | grep -c prompt.recorded || true");
  }

  const Strings erase{"erase", "--session", "wrong", "--reason", "asked", "--yes"};
};

/// The parameter is how many days the machine's clock is ahead.
class WrongClock : public Clock, public ::testing::WithParamInterface<int> {};
INSTANTIATE_TEST_SUITE_P(AheadOrBehind, WrongClock, ::testing::Values(kDecade, -kDecade, 400, -400));

TEST_P(WrongClock, LastIsWhatWasRecordedLast) {
  sealedSession("before");
  sessionAhead(GetParam(), "wrong");
  EXPECT_EQ(tacet({"show", "last", "--json"}).json()["sessionId"].text(), "wrong");
  sealedSession("after");
  EXPECT_EQ(tacet({"show", "last", "--json"}).json()["sessionId"].text(), "after");
}

TEST_P(WrongClock, DoctorNamesItAndTakesNoCaptureFromTheFuture) {
  sealedSession("before");
  EXPECT_THAT(diagnosed("warning"), Not(HasSubstr("clock")));
  sessionAhead(GetParam(), "wrong");
  EXPECT_THAT(diagnosed("warning"), HasSubstr("set the clock"));
  sealedSession("after");
  const std::string aMonthLater = findingsIn(runAhead(30, "tacet", {"doctor", "--json"}), "warning");
  EXPECT_THAT(aMonthLater, HasSubstr("Start a new session"));
  EXPECT_THAT(aMonthLater, Not(HasSubstr("clock")));
}

TEST_P(WrongClock, AMachinePrunesByWhenTheSessionReallyRan) {
  sealedSession("before");
  sessionAhead(GetParam(), "wrong");
  sealedSession("after");
  const Strings prune{"prune", "--older-than", "180d", "--yes", "--json", "--trust-clock"};
  EXPECT_EQ(tacet(prune).json()["erased"].integer(), 0);
  EXPECT_EQ(runAhead(200, "tacet", prune).json()["erased"].integer(), 3);
}

TEST_P(WrongClock, AServerGoesByArrival) {
  join("ann");
  turn();
  flush();
  sessionAhead(GetParam(), "wrong", false);
  flush();
  EXPECT_EQ(askServer({"show", "last"})["sessionId"].text(), "wrong");
  EXPECT_EQ(flagsOf("ann"), R"(["gaps","clock"])");
  sealedSession("after");
  flush();
  EXPECT_EQ(askServer({"show", "last"})["sessionId"].text(), "after");
  EXPECT_EQ(flagsOf("ann"), R"(["gaps"])");

  const Strings prune{"prune", "--older-than", "180d", "--yes"};
  EXPECT_EQ(askServer(prune)["erased"].integer(), 0);
  backdate(replicaOf("wrong"), "200 days");
  EXPECT_THAT(column(askServer(prune)["sessions"], "sessionId"), ElementsAre("wrong"));
}

TEST_P(WrongClock, AnErasureUnderItBarsWhatCameBeforeAndNothingLater) {
  const Timestamp before = Timestamp::now();
  sealedSession("wrong");
  said(runAhead(GetParam(), "tacet", erase));
  EXPECT_EQ(importPrompt(before), "0");
  said(tacet({"hold", "add", "--all", "--reason", "any record with the right time"}));
  EXPECT_EQ(importPrompt({Timestamp::now().ms + 1}), "1");
}

TEST_F(Clock, ASessionFromTheFutureStaysErased) {
  const Timestamp dated{Timestamp::now().ms + kDecade * kDayMs};
  sessionAhead(kDecade, "wrong");
  said(tacet(erase));
  EXPECT_EQ(importPrompt(dated), "0");
}

TEST_F(Clock, PruneDoubtsAClockThatHasLeaptAhead) {
  sealedSession("today");
  Strings prune{"prune", "--older-than", "365d", "--yes"};
  EXPECT_THAT(said(runAhead(kDecade, "tacet", prune)), HasSubstr("--trust-clock"));
  const Strings afterAnAbsence{"prune", "--older-than", "30d", "--dry-run"};
  EXPECT_THAT(said(runAhead(40, "tacet", afterAnAbsence)), Not(HasSubstr("--trust-clock")));
  variables["TACET_RETENTION_MIN_DAYS"] = "30";
  EXPECT_THAT(said(runAhead(40, "tacet", afterAnAbsence)), HasSubstr("--trust-clock"));
  variables["TACET_RETENTION_MIN_DAYS"] = "365";
  EXPECT_THAT(said(runAhead(700, "tacet", {"prune", "--older-than", "0s", "--yes"})),
              HasSubstr("--trust-clock"));
  EXPECT_THAT(sessionIds(), ElementsAre("today"));
  prune.emplace_back("--trust-clock");
  EXPECT_THAT(said(runAhead(kDecade, "tacet", prune)), HasSubstr("Erased 1 session"));
}

TEST_F(Clock, AMachineLastSeenInTheFutureCountsAsSilent) {
  join("ann");
  turn();
  flush();
  variables = serverVariables;
  EXPECT_THAT(said(runAhead(-kDecade, "tacet", {"fleet", "--check"}), 1), HasSubstr("silent"));
}

TEST_F(Clock, ABackoffFromTheFutureHoldsNothingUp) {
  join("ann");
  killServer();
  sessionAhead(kDecade, "wrong");
  startServer();
  flush();
  EXPECT_TRUE(pathExists(replicaOf("wrong")));
}

}  // namespace
}  // namespace tacet::test
