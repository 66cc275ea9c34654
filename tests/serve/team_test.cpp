#include <random>

#include "config/text.h"
#include "store/store.h"
#include "tests/support/team_sandbox.h"

namespace tacet::test {
namespace {

class Team : public TeamSandbox {};

TEST_F(Team, ThrowawayMachinesLeaveAnExportThatIsWitnessedGivenOnlyTheWitnesssKey) {
  const std::string key = addKey({"--tenant", "acme", "--actor", "ci", "--ephemeral"});
  EXPECT_EQ(askServer({"fleet"})["unusedKeys"].items().size(), 1U);
  for (const char* job : {"job1", "job2"}) {
    join(job, "acme", key);
    turn();
    tacet({"spool", "drain"});
    EXPECT_EQ(flagsOf("ci"), R"(["unflushed"])");
    variables.erase("TACET_WITNESS_VKEY");
    flush();
    shell(std::string("rm -r ../") + job);
  }
  EXPECT_EQ(onServer({"fleet", "--check", "--silence", "0s"}).status, 0);
  EXPECT_EQ(askServer({"export", "--all", "-o", "bundle"})["sessions"].integer(), 2);
  EXPECT_EQ(tacet({"verify", "bundle", "--witness", witness, "--require", "witnessed"}).status, 0);
  const RunResult second = run({"node", sourcePath("scripts/verify-bundle.js"), "bundle", witness});
  EXPECT_EQ(second.json()["witnessed"].boolean(), true) << second.out;
  shell("sed -i '$s/agent/agemt/' bundle");
  EXPECT_EQ(tacet({"verify", "bundle", "--witness", witness}).status, 1);
  EXPECT_EQ(run({"node", sourcePath("scripts/verify-bundle.js"), "bundle", witness}).status, 1);
  const std::string signer(askServer({"export", "--all", "--format", "vevb", "-o", "vevb"})["signer"].text());
  EXPECT_EQ(tacet({"verify", "vevb", "--key", signer}).status, 0);

  join("job3", "acme", key);
  killServer();
  EXPECT_EQ(run({programPath("tacet-manual-clock"), "flush"}).status, 1);
}

TEST_F(Team, ARetiredMachinesMissingRangesAreListedButNotWaitedFor) {
  join("ann");
  post("/api/ingest", bodyOf(linesOf(layout().ledger())));
  EXPECT_EQ(onServer({"verify"}).status, 1);
  askServer({"fleet", "retire", records(layout().ledger()).front().log.text(), "--reason", "lost"});
  EXPECT_EQ(onServer({"verify"}).status, 0);
  EXPECT_THAT(onServer({"fleet"}).out, HasSubstr("retired, with missing ranges"));
  EXPECT_THAT(tacet({"flush"}).err, HasSubstr("key_revoked"));
}

TEST_F(Team, AMachinesDeletedFolderIsMissingUntilItIsRestoredOrGivenUp) {
  join("bob", "other");
  flush();
  join("job", "acme", addKey({"--tenant", "acme", "--actor", "ci", "--ephemeral"}));
  flush();
  const std::string id = records(layout().ledger()).front().log.text();
  shell("cp -a ../server/machines ../kept");
  for (const std::string script : {"rm -r acme/*", "rm -r acme"}) {
    shell("cd ../server; rm -r machines; cp -a ../kept machines");
    EXPECT_EQ(onServer({"verify"}).status, 0);
    shell("cd ../server/machines; " + script);
    const JsonDocument verdict = onServer({"verify", "--json"}).json();
    EXPECT_EQ(column(verdict["problems"], "reason"), Strings{"missing_machine"}) << script;
    EXPECT_EQ(column(verdict["problems"], "machineId"), Strings{id});
    EXPECT_EQ(verdict["level"].text(), "none");
    EXPECT_EQ(flagsOf("ci"), R"(["missing_machine"])");
    EXPECT_EQ(onServer({"fleet", "--check"}).status, 1);
  }
  EXPECT_EQ(onServer({"fleet", "--check", "--tenant", "other"}).status, 0);
  askServer({"fleet", "retire", id, "--reason", "no backup"});
  EXPECT_EQ(onServer({"verify"}).status, 0);
  EXPECT_THAT(onServer({"fleet", "--check"}).out, HasSubstr("retired, with missing ranges"));
}

TEST_F(Team, AMachineThatOutlivesItsFolderFailsUntilItResends) {
  join("ann");
  flush();
  shell("rm -r ../server/machines");
  turn();
  EXPECT_EQ(tacet({"spool", "drain"}).status, 0);
  EXPECT_THAT(onServer({"verify"}).out, HasSubstr("machine_rolled_back"));
  tacet({"spool", "backfill", "--resend"});
  flush();
  EXPECT_EQ(askServer({"verify", "--witness", witness})["level"].text(), "witnessed");
  EXPECT_EQ(run({"grep", "-c", "machine_admitted", root + "/server/ledger.jsonl"}).out, "2\n");
}

TEST_F(Team, AServerThatCannotSignStillTakesAndListsANewMachine) {
  join("ann");
  shell("rm ../server/keys/signing.key");
  flush();
  shell("rm -r ../server/machines");
  EXPECT_EQ(flagsOf("ann"), R"(["missing_machine"])");
}

TEST_F(Team, FleetFindsAPersonByAnEmailAddressThatItDoesNotKeep) {
  join("ann", "acme", addKey({"--tenant", "acme", "--actor", "ann@example.com"}));
  flush();
  join("bob", "other");
  EXPECT_EQ(column(askServer({"fleet", "--check", "--actor", "Ann@Example.com"})["machines"], "tenantId"),
            Strings{"acme"});
  EXPECT_EQ(askServer({"fleet", "--tenant", "other"})["machines"].canonical(), "[]");
  EXPECT_EQ(onServer({"fleet", "--check", "--tenant", "other"}).status, 1);
  EXPECT_THAT(onServer({"fleet", "--check", "--tenant", "acne"}).err, HasSubstr("no key matches"));
  EXPECT_EQ(run({"grep", "-r", "example.com", root + "/server"}).status, 1);
}

TEST_F(Team, AnAddressIsNotTakenForAbsentWithoutTheLinkKeyThatDigestedIt) {
  writeText(root + "/link.key", std::string(64, 'k'));
  serverVariables["TACET_LINK_KEY_FILE"] = root + "/link.key";
  const Strings forAnn{"--tenant", "acme", "--actor", "ann@example.com"};
  join("laptop", "acme", addKey(forAnn));
  flush();
  serverVariables.erase("TACET_LINK_KEY_FILE");
  const Strings hold{"hold", "add", "--reason", "case", "--actor", "ann@example.com"};
  for (const Strings& command :
       {hold, Strings{"erase", "--reason", "asked", "--actor", "ann@example.com"},
        Strings{"sessions", "--actor", "ann@example.com"}, Strings{"fleet", "--actor", "ann@example.com"}}) {
    const RunResult refused = onServer(command);
    EXPECT_EQ(refused.status, 1) << command.front();
    EXPECT_THAT(refused.err, HasSubstr("TACET_LINK_KEY_FILE"));
  }
  EXPECT_EQ(askServer({"hold", "list"}).root().canonical(), "[]");
  const std::string digest = column(askServer({"serve", "key", "list"}).root(), "actorId").at(0);
  EXPECT_EQ(column(askServer({"sessions", "--actor", digest}).root(), "sessionId"), Strings{"laptop"});

  join("desktop", "acme", addKey(forAnn));
  flush();
  const RunResult partial = onServer(hold);
  EXPECT_EQ(partial.status, 1);
  EXPECT_THAT(partial.err, HasSubstr("1 session under another link key"));
  serverVariables["TACET_LINK_KEY_FILE"] = root + "/link.key";
  EXPECT_EQ(onServer(hold).status, 0);
  EXPECT_EQ(askServer({"fleet", "--actor", "ann@example.com"})["machines"].items().size(), 2U);
}

TEST_F(Team, DoctorWantsAHookOnAServerOnlyOnceItHasRecorded) {
  startServer();
  EXPECT_EQ(onServer({"doctor"}).status, 0);
  join("ann");
  flush();
  const JsonDocument report = askServer({"doctor"});
  EXPECT_THAT(column(report["checks"], "status"), ::testing::Each("ok"));

  variables = serverVariables;
  turn();
  EXPECT_THAT(onServer({"doctor"}).out, HasSubstr("the hook is not registered"));
}

TEST_F(Team, AfterAnOutageEachMessageNamesTheStepThatIsLeft) {
  EXPECT_THAT(onServer({"serve", "key", "add", "--tenant", "acme", "--actor", "bob"}).out,
              HasSubstr("TACET_ACTOR_ID"));
  join("ann");
  killServer();
  turn();
  EXPECT_THAT(run({programPath("tacet-manual-clock"), "flush"}).err,
              HasSubstr("could not take a batch (connect)"));
  startServer();
  EXPECT_THAT(tacet({"spool", "drain", "--backfill"}).out, HasSubstr("`tacet flush`"));
  EXPECT_THAT(onServer({"verify"}).out, HasSubstr("`tacet flush` on each machine"));
  EXPECT_THAT(onServer({"export", "--all", "-o", "bundle"}).err, HasSubstr("`tacet flush` on machine"));
  flush();
  EXPECT_EQ(askServer({"export", "--all", "-o", "bundle"})["sessions"].integer(), 1);
  EXPECT_THAT(onServer({"who", root + "/a.c"}).err, HasSubstr("in no git repository"));
}

TEST_F(Team, ABundleAndAReportOfTheSameDatesHoldTheSameSessions) {
  join("ann");
  flush();
  const std::string day = records(logPath()).front().at.text().substr(0, 10);
  for (const char* command : {"export", "report"})
    EXPECT_EQ(askServer({command, "--since", day, "--until", day, "-o", command})["sessions"].integer(), 1);
  EXPECT_EQ(askServer({"sessions", "--until", day}).root().items().size(), 1U);
  EXPECT_EQ(askServer({"sessions", "--until", day + "T00:00"}).root().canonical(), "[]");
}

TEST_F(Team, AMachinesErasureIsARequestAndTheOperatorsIsFinal) {
  join("bob");
  flush();
  join("ann");
  turn();
  flush();
  const Strings lines = linesOf(logPath());
  EXPECT_EQ(tacet({"erase", "--session", "ann", "--reason", "asked", "--yes"}).status, 0);
  flush();
  EXPECT_THAT(onServer({"fleet"}).out,
              ::testing::AllOf(HasSubstr("still kept here: ann@"), HasSubstr("tacet erase --session")));
  askServer({"export", "ann", "-o", "bundle"});

  const std::string hold =
      column(askServer({"hold", "add", "--actor", "ann", "--reason", "case"}).root(), "holdId").at(0);
  EXPECT_EQ(onServer({"erase", "--actor", "ann", "--reason", "asked", "--yes"}).status, 1);
  EXPECT_EQ(askServer({"prune", "--older-than", "0s", "--yes"})["erased"].integer(), 1);
  askServer({"hold", "release", hold, "--reason", "closed"});
  EXPECT_THAT(askServer({"erase", "--actor", "ann", "--reason", "asked", "--yes"})["beyondReach"].canonical(),
              HasSubstr("each ingest key"));
  EXPECT_EQ(JsonDocument(post("/api/ingest", bodyOf(lines)).body)["dropped"].integer(), std::ssize(lines));
  EXPECT_EQ(askServer({"verify"})["sessions"].integer(), 0);

  use("bob");
  turn();
  flush();
  use("ann");
  turn();
  flush();
  EXPECT_EQ(column(askServer({"sessions"}).root(), "sessionId"), Strings{"ann"});
  EXPECT_EQ(askServer({"verify", "--witness", witness})["level"].text(), "witnessed");
}

TEST_F(Team, WhoAsksAcrossMachinesThatShareALinkKeyAndFleetNamesTheRest) {
  writeText(root + "/link.key", std::string(64, 'k'));
  serverVariables["TACET_LINK_KEY_FILE"] = variables["TACET_LINK_KEY_FILE"] = root + "/link.key";
  for (const std::string name : {"ann", "bob"}) {
    join(name);
    const std::string write = R"("tool_name":"Write","tool_use_id":"w","tool_input":{"file_path":)" +
                              jsonString(project + "/a.c") + "}";
    send("PreToolUse", write);
    writeText(project + "/a.c", name);
    send("PostToolUse", write + R"(,"tool_response":{})");
    flush();
  }
  EXPECT_EQ(column(askServer({"who", "a.c"}).root(), "actorId"), (Strings{"ann", "bob"}));
  EXPECT_EQ(flagsOf("ann", {"--silence", "0s"}), R"(["silent"])");
  variables.erase("TACET_LINK_KEY_FILE");
  join("cat");
  hook("not JSON");
  tacet({"install"});
  tacet({"uninstall"});
  flush();
  EXPECT_EQ(flagsOf("cat"), R"(["gaps","hooks_disabled","other_link_key"])");
}

TEST_F(Team, OneClientThatWouldNotRunTheHookFlagsItsMachineUntilThatIsMended) {
  join("ann");
  const auto flagsAfter = [this](const Strings& command) {
    EXPECT_EQ(tacet(command).status, 0);
    flush();
    return flagsOf("ann");
  };
  tacet({"install"});
  EXPECT_EQ(flagsAfter({"audit"}), "");
  tacet({"install", "--codex"});
  EXPECT_EQ(flagsAfter({"audit"}), R"(["hooks_disabled"])");
  EXPECT_EQ(flagsAfter({"uninstall", "--codex"}), "");
}

TEST_F(Team, TwentyMachinesLoseNothingThroughOutagesAndKills) {
  constexpr int kMachines = 20;
  std::mt19937 random(20);
  const auto name = [](int machine) { return "dev" + std::to_string(machine); };
  for (int machine = 0; machine < kMachines; ++machine)
    join(name(machine), machine % 2 == 0 ? "acme" : "other");
  for (int round = 0; round < 4; ++round) {
    std::vector<Process> senders;
    for (int machine = 0; machine < kMachines; ++machine) {
      use(name(machine));
      turn();
    }
    for (int machine = 0; machine < kMachines; ++machine) {
      use(name(machine));
      removeFile(layout().spool() + "/outcome");
      senders.push_back(start(random() % 3 == 0 ? Strings{programPath("tacet"), "spool", "drain"}
                                                : Strings{programPath("tacet"), "settle"}));
    }
    const std::size_t beforeTheKill = random() % 8;
    for (std::size_t done = 0; done < senders.size(); ++done) {
      senders[done].wait();
      if (done == beforeTheKill) killServer();
    }
    startServer();
  }
  Strings expected;
  for (int machine = 0; machine < kMachines; ++machine) {
    use(name(machine));
    flush();
    for (const std::string& path : {layout().ledger(), logPath()})
      std::ranges::copy(linesOf(path), std::back_inserter(expected));
  }
  Strings held = replicated();
  std::ranges::sort(held);
  std::ranges::sort(expected);
  EXPECT_TRUE(held == expected) << held.size() << " of " << expected.size();
  EXPECT_EQ(askServer({"verify", "--witness", witness})["level"].text(), "witnessed");
  EXPECT_EQ(onServer({"fleet", "--check"}).status, 0);
  EXPECT_EQ(run({"grep", "-r", "CANARY", root + "/server"}).status, 1);
}

}  // namespace
}  // namespace tacet::test
