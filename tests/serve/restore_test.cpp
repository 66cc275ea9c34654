// Backups of a server, and what machines notice when it has lost something.

#include "ops/team/holdings.h"
#include "store/proof/base64.h"
#include "store/proof/note.h"
#include "store/store.h"
#include "tests/serve/restore_sandbox.h"

namespace tacet::test {
namespace {

using ::testing::Contains;

class Restore : public RestoreSandbox {
 protected:
  void SetUp() override {
    join("ann");
    work("ann");
  }

  void acknowledge() const { askServer({"serve", "acknowledge", "--reason", "did the acts again"}); }
  bool flagged() const { return askServer({"fleet"})["serverFlags"].canonical() == R"(["server_restored"])"; }
  void showHead(const std::string& head) const {
    const Strings headers{std::string(kServerHeadHeader) + ": " + toBase64(head)};
    EXPECT_EQ(post("/holdings", R"({"acknowledged":{}})", headers).status, 200);
  }
};

TEST_F(Restore, EveryBackupTakenWhileMachinesDeliverVerifies) {
  std::vector<Process> machines;
  for (const std::string name : {"bob", "cat"}) {
    join(name);
    machines.push_back(start({"sh", "-c", R"(
      for n in 1 2 3 4 5 6 7 8; do
        for event in SessionStart UserPromptSubmit Stop; do
          echo "{\"session_id\":\"$0$n\",\"hook_event_name\":\"$event\",\"cwd\":\"$PWD\"}" | "$1"
        done
        "$2" flush || failed=1
      done
      touch "$0.done"; exit ${failed:-0})",
                              name, programPath("tacet-hook"), programPath("tacet")}));
  }
  int taken = 0;
  do {
    const std::string name = "backup" + std::to_string(taken++);
    backUp(name);
    const RunResult verdict = onServer({"verify", root + "/" + name, "--witness", witness});
    ASSERT_EQ(verdict.status, 0) << verdict.out;
  } while (!pathExists(project + "/bob.done") || !pathExists(project + "/cat.done"));
  for (Process& machine : machines) EXPECT_EQ(machine.wait().status, 0);
}

TEST_F(Restore, AServerThatLostNothingGoesOnFromItsBackupWithoutAFlag) {
  backUp();
  EXPECT_EQ(shell("stat -c %a ../backup ../backup/keys/witness.key | xargs"), "700 600");
  putBack();
  expectAllGreen();
  work("later");
  expectAllGreen();
}

TEST_F(Restore, ABackupOverwritesNothingAndReportsDamage) {
  writeText(root + "/used/file", "kept");
  for (const std::string& place :
       {root + "/used", root + "/used/file", root + "/server/inside", root + "/server"})
    EXPECT_EQ(onServer({"serve", "backup", place}).status, 2) << place;
  EXPECT_EQ(filesUnder(root + "/used").size(), 1U);
  EXPECT_THAT(tacet({"serve", "backup", root + "/laptop"}).err, HasSubstr("not a server's folder"));

  shell("sed -i 3d ../server/machines/acme/*/sessions/*/*");
  const RunResult damaged = onServer({"serve", "backup", root + "/backup", "--json"});
  EXPECT_EQ(damaged.status, 1);
  EXPECT_EQ(column(damaged.json()["verdict"]["problems"], "reason"), Strings{"removed"});
}

TEST_F(Restore, WhateverAMachinesFolderLosesIsNoticedAndSentAgain) {
  shell("cp -a ../server/machines/acme/* ../older");
  work("later");
  const Strings whole = replicated();
  for (const std::string loss : {"rm -r $m; cp -a older $m", "rm -r $m", "rm $m/sessions/*/later.jsonl",
                                 "sed -i '$d' $m/sessions/*/later.jsonl", "sed -i 3d $m/sessions/*/ann.jsonl",
                                 "truncate -s -9 $m/sessions/*/ann.jsonl", "sed -i '$d' $m/ledger.jsonl",
                                 "rm $m/ledger.jsonl", "rm $m/checkpoint", "cp older/checkpoint $m"}) {
    SCOPED_TRACE(loss);
    shell("cd ..; m=server/machines/acme/" + storeId() + "; " + loss);
    EXPECT_NE(faultsOnServer(), Strings());
    EXPECT_EQ(onServer({"fleet", "--check"}).status, 1);
    EXPECT_NE(doubtsOnServer(), Strings());
    EXPECT_EQ(faultsOnline(), Strings{"server_lacks_records"});
    EXPECT_EQ(doctorOnServer(), Strings{"problem"});
    EXPECT_TRUE(tacet({"flush", "--json"}).json()["serverHadLost"].given());
    EXPECT_TRUE(replicated() == whole);
    expectAllGreen();
  }
}

TEST_F(Restore, RecordsThatWereNeverCosignedAreMissedToo) {
  turn();
  EXPECT_EQ(tacet({"spool", "drain", "--backfill"}).status, 0);
  shell("sed -i '$d' ../server/machines/acme/*/sessions/*/*");
  EXPECT_EQ(faultsOnline(), Strings{"server_lacks_records"});
  EXPECT_THAT(tacet({"flush"}).out, HasSubstr("had lost 1 record that it acknowledged"));
  expectAllGreen();
}

TEST_F(Restore, TheSenderNoticesALossAndLeavesSendingItAgainToFlush) {
  backUp();
  work("later");
  putBack();
  session = "ann";
  turn();
  tacet({"settle"});
  EXPECT_TRUE(flagged());
  EXPECT_THAT(sessionsOnServer(), ::testing::Not(Contains("later")));
  EXPECT_THAT(tacet({"spool", "status", "--json"}).json()["attention"].canonical(), HasSubstr("lost"));
  killServer();
  EXPECT_THAT(doctorOnServer(), Contains("problem"));
}

TEST_F(Restore, WhatEitherSideErasedIsNoLossAndStaysErased) {
  work("private");
  work("mine");
  shell("cp -a ../server/machines/acme/* ../older");
  askServer({"erase", "--session", "private", "--reason", "asked", "--yes"});
  expectAllGreen();
  EXPECT_EQ(tacet({"erase", "--session", "mine", "--reason", "asked", "--yes"}).status, 0);
  expectAllGreen();

  shell("rm -r ../server/machines/acme/*/erased");
  expectAllGreen();
  EXPECT_EQ(tacet({"spool", "backfill", "--resend"}).status, 0);
  expectAllGreen();
  EXPECT_EQ(sessionsOnServer(), (Strings{"ann", "mine"}));

  shell("cd ..; rm -r server/machines/acme/*; cp -a older server/machines/acme/" + storeId());
  flush();
  EXPECT_EQ(faultsOnServer(), Strings{"erased_but_present"});
  askServer({"erase", "--session", "private", "--reason", "asked", "--yes"});
  expectAllGreen();
}

TEST_F(Restore, NoAnswerReadsAnErasedLogThatAFolderBroughtBack) {
  session = "private";
  send("SessionStart");
  Settings settings;
  settings.dir = layout().root();
  Store(settings)
      .openSession(Identifier::of(session), kDefaultRuntime)
      .append(UsageRecorded{.counts = {.output = 7}, .responseId = Identifier::of("msg_1")},
              Timestamp::now());
  turn();
  flush();
  const auto output = [this] { return onServer({"usage", "--json"}).json()["totals"]["output"].integer(); };
  EXPECT_EQ(output(), 7);
  shell("cp -a ../server/machines/acme/* ../older");
  askServer({"erase", "--session", "private", "--reason", "asked", "--yes"});
  shell("cd ..; rm -r server/machines/acme/*; cp -a older server/machines/acme/" + storeId());

  EXPECT_EQ(output(), 0);
  const RunResult all = onServer({"export", "--all", "--format", "csv", "-o", "-"});
  EXPECT_THAT(all.out, ::testing::AllOf(HasSubstr("\nann,"), ::testing::Not(HasSubstr("private"))));
  for (const Strings& command : {Strings{"export", "private", "-o", "-"}, Strings{"show", "private"}}) {
    const RunResult named = onServer(command);
    EXPECT_EQ(named.out, "");
    EXPECT_THAT(named.err, HasSubstr("was erased"));
  }
  variables = serverVariables;
  for (const std::string tool : {"get_session", "export_session"}) {
    const std::string call = R"({"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":")" + tool +
                             R"(","arguments":{"sessionId":"private"}}})";
    EXPECT_THAT(run({programPath("tacet"), "mcp"}, call + "\n").out,
                ::testing::AllOf(HasSubstr("was erased"), HasSubstr(R"("isError":true)")));
  }
}

TEST_F(Restore, ListsOfKeysAndHoldsSayThatARestoreMayHaveUndoneSome) {
  const auto warnings = [this] {
    return onServer({"serve", "key", "list"}).err + onServer({"hold", "list"}).err;
  };
  backUp();
  work("later");
  EXPECT_EQ(warnings(), "");
  putBack();
  tacet({"flush"});
  EXPECT_THAT(warnings(), ::testing::ContainsRegex("restore of the server.*restore of the server"));
  acknowledge();
  EXPECT_EQ(warnings(), "");
}

TEST_F(Restore, AnOwnerThatWasChangedBehindTheIndexIsDoubted) {
  EXPECT_EQ(doubtsOnServer(), Strings());
  std::string ledger = readText(root + "/server/ledger.jsonl");
  ledger.replace(ledger.find(R"("ann")", ledger.find(MachineDescribed::kAction)), 5, R"("bob")");
  writeText(root + "/server/ledger.jsonl", ledger);
  turn();
  tacet({"flush"});
  EXPECT_THAT(doubtsOnServer(), Contains("ledger_damaged"));
  EXPECT_EQ(onServer({"show", "ann"}).status, 1);
}

TEST_F(Restore, WhatASecondLogTakesInAgainIsSaidToCountTwice) {
  session = "twice";
  send("SessionStart");
  const auto line = [this](const std::string& type, const std::string& content) {
    return R"({"timestamp":")" + Timestamp::now().text() + R"(","cwd":)" + jsonString(project) +
           R"(,"type":")" + type + R"(","message":{"role":")" + type + R"(","content":[)" + content + "]}}\n";
  };
  writeText(variables.at("CLAUDE_CONFIG_DIR") + "/projects/-project/twice.jsonl",
            line("assistant", R"({"type":"tool_use","id":"toolu_missed","name":"Read","input":{}})") +
                line("user", R"({"type":"tool_result","tool_use_id":"toolu_missed","content":"ok"})"));
  turn();
  flush();
  EXPECT_EQ(onServer({"stats"}).err, "");
  shell("rm ../ann/sessions/twice.jsonl");
  turn();
  tacet({"flush"});
  EXPECT_THAT(onServer({"stats"}).err, HasSubstr("may count twice"));
}

TEST_F(Restore, ProveDeniesNothingFromALogThatWasChanged) {
  const Strings lines = linesOf(logPath());
  const auto isPrompt = [](const std::string& line) {
    return line.find("agent.prompt.recorded") != std::string::npos;
  };
  const std::string seq = std::to_string(std::ranges::find_if(lines, isPrompt) - lines.begin() + 1);
  const auto match = [&] {
    return run({programPath("tacet"), "prove", "ann", seq, "prompt", "--json"}, "another text")
        .json()["match"]
        .boolean();
  };
  EXPECT_EQ(match(), false);
  shell("sed -i '" + seq + R"(s/"at":"20../"at":"2001/' ../ann/sessions/ann.jsonl)");
  EXPECT_EQ(match(), std::nullopt);
}

TEST_F(Restore, ARetirementThatOnlyAFileShowedIsFlaggedUntilAnOperatorConfirmsIt) {
  killServer();
  shell(
      R"(sed -i 's/"retiredAt":null/"retiredAt":"2025-01-01T00:00:00.000Z"/' ../server/machines/*/*/machine.json)");
  startServer();
  EXPECT_EQ(flagsOf("ann"), R"(["retired_by_unknown"])");
  askServer({"fleet", "retire", storeId()});
  EXPECT_EQ(onServer({"fleet", "--check"}).status, 0);
}

TEST_F(Restore, AServerThatLostItsFolderWhileRunningDoesNotAnswerThatThereWasNothing) {
  shell("rm -r ../server");
  EXPECT_EQ(tacet({"flush"}).status, 1);
  EXPECT_EQ(onServer({"sessions"}).status, 1);
  EXPECT_THAT(doubtsOnServer(), Contains("server_restored"));
}

TEST_F(Restore, ACosignedLogIsStillOwedAfterItsMachineErasedIt) {
  work("mine");
  EXPECT_EQ(tacet({"erase", "--session", "mine", "--reason", "asked", "--yes"}).status, 0);
  flush();
  shell("rm ../server/machines/acme/*/sessions/*/mine.jsonl");
  EXPECT_EQ(faultsOnServer(), Strings{"missing_session"});
  askServer({"erase", "--session", "mine", "--reason", "lost, and asked for", "--yes"});
  expectAllGreen();
}

TEST_F(Restore, WhatBothSidesHaveLostKeepsFlushFailing) {
  work("later");
  shell("rm ../server/machines/acme/*/sessions/*/later.jsonl ../ann/sessions/later.jsonl");
  for (int tries = 0; tries < 2; ++tries) EXPECT_THAT(tacet({"flush"}).err, HasSubstr("the server has lost"));
}

TEST_F(Restore, AServerThatIsAwayIsNotTakenToHoldAnything) {
  killServer();
  EXPECT_THAT(run({programPath("tacet-manual-clock"), "flush"}).err, HasSubstr("cannot tell"));
  EXPECT_THAT(tacet({"verify", "--online"}).err, HasSubstr("cannot tell"));
  EXPECT_EQ(doctorOnServer(), Strings{"warning"});
}

TEST_F(Restore, ManyLogsAreComparedUnderTheSmallestLimitOnABody) {
  for (int log = 0; log < 120; ++log)
    writeText(layout().spool() + "/acknowledged/" + std::to_string(1000 + log), "1 2\n");
  killServer();
  startServer({"--max-body-bytes", "1024"});
  EXPECT_THAT(tacet({"doctor"}).out, HasSubstr("has lost 240 records"));
  for (const char* body :
       {"", "{}", R"({"acknowledged":{"../x":[[1,2]]}})", R"({"acknowledged":{"a":[[2,1]]}})"})
    EXPECT_EQ(post("/holdings", body).status, 400) << body;
}

TEST_F(Restore, ARestoreIsFlaggedEverywhereUntilAnOperatorAcknowledgesIt) {
  backUp();
  askServer({"hold", "add", "--actor", "ann", "--reason", "case"});
  work("later");
  putBack();
  // It has grown past its old size before anyone looks.
  const Count lost = std::stoi(linesOf(layout().root() + "/server-head").at(2));
  while (std::ssize(linesOf(root + "/server/ledger.jsonl")) <= lost) askServer({"serve", "resume", "acme"});

  for (int tries = 0; tries < 2; ++tries) {
    const RunResult flushed = tacet({"flush"});
    EXPECT_EQ(flushed.status, 1);
    EXPECT_THAT(flushed.err, HasSubstr("`tacet serve acknowledge`"));
  }
  EXPECT_EQ(sessionsOnServer(), (Strings{"ann", "later"}));
  EXPECT_EQ(inServersLedger<RestoreNoticed>().size(), 1U);
  killServer();
  startServer();
  EXPECT_EQ(faultsOnServer(), Strings{"server_restored"});
  EXPECT_EQ(doubtsOnServer(), Strings{"server_restored"});
  EXPECT_EQ(onServer({"sessions"}).status, 1);
  EXPECT_EQ(faultsOnline(), Strings{"server_restored"});
  EXPECT_EQ(doctorOnServer(), Strings{"problem"});
  EXPECT_EQ(onServer({"fleet", "--check"}).status, 1);
  EXPECT_EQ(onServer({"doctor"}).status, 1);

  serverVariables["SUDO_USER"] = "olga";
  acknowledge();
  EXPECT_EQ(inServersLedger<RestoreAcknowledged>().at(0).actorId.text(), "olga");
  expectAllGreen();
}

TEST_F(Restore, OneAcknowledgementAnswersEveryMachineAndNoLaterRestore) {
  join("bob");
  flush();
  backUp();
  work("bob");
  const std::string bobsHead = readText(layout().root() + "/server-head");
  putBack();
  acknowledge();
  backUp("second");
  flush();
  showHead(bobsHead);
  EXPECT_FALSE(flagged());

  work("bob");
  const std::string afterTheFirst = readText(layout().root() + "/server-head");
  for (const char* backup : {"second", "backup"}) {
    putBack(backup);
    showHead(afterTheFirst);
    EXPECT_TRUE(flagged()) << backup;
    acknowledge();
    showHead(afterTheFirst);
    EXPECT_FALSE(flagged()) << backup;
  }
}

TEST_F(Restore, AMachineIsUnconfirmedAfterARestoreUntilItHasFlushed) {
  join("bob");
  flush();
  backUp();
  work("unsent");
  putBack();
  acknowledge();
  EXPECT_EQ(flagsOf("ann") + flagsOf("bob"), R"(["unconfirmed"]["unconfirmed"])");
  use("ann");
  EXPECT_FALSE(tacet({"flush", "--json"}).json()["serverHadLost"].given());
  EXPECT_EQ(flagsOf("ann") + flagsOf("bob"), R"(["unconfirmed"])");
  EXPECT_EQ(doubtsOnServer({"--actor", "ann"}), Strings{"server_restored"});
  EXPECT_EQ(doubtsOnServer({"--actor", "bob"}), (Strings{"server_restored", "put_back"}));
  use("bob");
  flush();
  expectAllGreen();
}

TEST_F(Restore, AMachineWhoseKeyTheBackupLacksStillReportsTheRestore) {
  backUp();
  join("bob");
  flush();
  putBack();
  EXPECT_THAT(tacet({"flush"}).err, HasSubstr("unknown_key"));
  EXPECT_TRUE(flagged());

  acknowledge();
  variables["TACET_INGEST_KEY"] = addKey({"--tenant", "acme", "--actor", "bob"});
  flush();
  use("ann");
  expectAllGreen();
  EXPECT_EQ(sessionsOnServer(), (Strings{"ann", "bob"}));
}

TEST_F(Restore, OnlyAHeadThatTheServerSignedRaisesTheFlag) {
  const Note real = Note::parse(readText(layout().root() + "/server-head")).value();
  Note altered = real;
  altered.body = "tacet.v1.server-head\nabc\n999\n" + Hash().text() + "\n0\n";
  Note resigned{altered.body};
  resigned.add(resigned.signatureBy(SigningKey::generate(real.signatures.at(0).name, KeyRole::Witness)));
  for (const std::string& head : {real.text(), altered.text(), resigned.text(),
                                  readText(layout().witnessed()), std::string("no note")}) {
    showHead(head);
    writeText(layout().root() + "/server-head", head);
    expectAllGreen();
  }
}

TEST_F(Restore, AnEditedCopyIsNoticedByItsMachineWhichIsNotBlamedAndCanMendIt) {
  for (const std::string file : {"sessions/*/ann.jsonl", "ledger.jsonl"}) {
    const std::string path = "../server/machines/acme/*/" + file;
    shell(R"(sed -i '2s/"at":"2/"at":"3/' )" + path);
    const RunResult flushed = tacet({"flush"});
    EXPECT_EQ(flushed.status, 1);
    EXPECT_THAT(flushed.err, HasSubstr("copy of a log was changed"));
    EXPECT_EQ(faultsOnline(), Strings{"server_copy_damaged"});
    EXPECT_EQ(doctorOnServer(), Strings{"problem"});
    shell("rm " + path);
    expectAllGreen();
  }
}

TEST_F(Restore, AnErasedLogThatComesBackIsNotExportedAndTheAuditorIsTold) {
  work("erased");
  shell("cp -a ../server/machines ../before");
  askServer({"erase", "--session", "erased", "--reason", "asked", "--yes"});
  shell("rm -r ../server/machines; cp -a ../before ../server/machines");
  work("lost");
  shell("rm ../server/machines/acme/*/sessions/*/lost.jsonl");
  EXPECT_EQ(onServer({"export", "--all", "-o", "bundle"}).status, 1);
  const JsonDocument verdict = askServer({"verify", "bundle", "--witness", witness});
  EXPECT_EQ(column(verdict["logs"], "sessionId"), Strings{"ann"});
  EXPECT_THAT(column(verdict["manifest"]["missing"], "cause"),
              ::testing::IsSupersetOf({"deleted", "left_out"}));
  EXPECT_THAT(onServer({"verify", "bundle"}).out,
              HasSubstr("lacks evidence: deleted, 1 case, 5 records (session lost@"));
  const RunResult second = run({"node", sourcePath("scripts/verify-bundle.js"), "bundle", witness});
  EXPECT_EQ(second.json()["manifest"].canonical(), verdict["manifest"].canonical());
}

TEST_F(Restore, ErasingAPersonFailsWhileSomeOfTheirSessionsAreStillToCome) {
  join("bob");
  work("bob");
  session = "late";
  send("SessionStart", R"("source":"startup")");
  ASSERT_EQ(post("/api/ingest", bodyOf({linesOf(layout().ledger()).back()})).status, 200);
  askServer({"erase", "--actor", "ann", "--reason", "asked", "--yes"});
  const Strings erase{"erase", "--actor", "bob", "--reason", "asked", "--yes"};
  const RunResult early = onServer(erase);
  EXPECT_EQ(early.status, 1);
  EXPECT_THAT(early.err, HasSubstr("erase again"));
  flush();
  EXPECT_EQ(askServer(erase)["erased"].integer(), 1);
  EXPECT_EQ(sessionsOnServer(), Strings());
}

}  // namespace
}  // namespace tacet::test
