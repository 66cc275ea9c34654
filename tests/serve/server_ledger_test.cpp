// A server goes by its own ledger, whatever the files beside it say.

#include <filesystem>

#include "store/server_state.h"
#include "tests/serve/restore_sandbox.h"
#include "tests/support/fault_injection.h"

namespace tacet::test {
namespace {

class ServersLedger : public RestoreSandbox {
 protected:
  std::string keyId() const { return column(askServer({"serve", "key", "list"}).root(), "id").at(0); }
  Count entered(ServerAct act) const {
    return std::ranges::count(inServersLedger<ServerOperated>(), act, &ServerOperated::act);
  }
  std::string refusal() const {
    return std::string(
        JsonDocument(post("/api/ingest", bodyOf(linesOf(layout().ledger()))).body)["code"].text());
  }
  void restart() {
    killServer();
    startServer();
  }
};

TEST_F(ServersLedger, AnEditedMachineFileChangesNoAnswerAndFailsUntilItIsRewritten) {
  join("ann");
  work("ann");
  const std::string before = askServer({"fleet"})["machines"].at(0).canonical();
  for (const std::string edit :
       {"sed -i s/ann/bob/", R"(sed -i 's/"ephemeral":false/"ephemeral":true/')", "truncate -s 9", "rm"}) {
    SCOPED_TRACE(edit);
    shell("cd ../server; rm -f cache/index.sqlite*; " + edit + " machines/acme/*/machine.json");
    EXPECT_EQ(column(onServer({"sessions", "--json"}).json().root(), "actorId"), Strings{"ann"});
    EXPECT_EQ(faultsOnServer(), Strings{"not_as_ledgered"});
    EXPECT_EQ(flagsOf("ann"), R"(["not_as_ledgered"])");
    EXPECT_EQ(onServer({"doctor"}).status, 1);
    restart();
    EXPECT_EQ(askServer({"fleet", "--check"})["machines"].at(0).canonical(), before);
  }
}

TEST_F(ServersLedger, AHoldOnAPersonStandsThoughTheirMachineFileNamesAnother) {
  join("ann");
  flush();
  askServer({"hold", "add", "--actor", "ann", "--reason", "case"});
  shell("sed -i s/ann/bob/ ../server/machines/acme/*/machine.json");
  EXPECT_EQ(onServer({"erase", "--session", "ann", "--reason", "asked", "--yes"}).status, 1);
  EXPECT_EQ(sessionsOnServer(), Strings{"ann"});
}

TEST_F(ServersLedger, PuttingBackFilesUndoesNoRevocationPauseOrRetirement) {
  join("job", "acme", addKey({"--tenant", "acme", "--actor", "ci", "--ephemeral"}));
  flush();
  shell("cp -a ../server ../before");
  const std::vector<std::pair<Strings, std::string>> acts{
      {{"fleet", "retire", storeId()}, "machine_retired"},
      {{"serve", "pause", "acme"}, "operator_pause"},
      {{"serve", "key", "revoke", keyId()}, "key_revoked"}};
  for (const auto& [act, code] : acts) {
    askServer(act);
    EXPECT_EQ(faultsOnServer(), Strings());
    shell(
        "cd ../server; rm -rf server/paused; cp -a ../before/server/keys server; cp -a ../before/machines .");
    EXPECT_EQ(refusal(), code);
    EXPECT_THAT(faultsOnServer(), ::testing::Contains("not_as_ledgered"));
    EXPECT_EQ(onServer({"fleet", "--check"}).status, 1);
    restart();
    EXPECT_EQ(faultsOnServer(), Strings());
  }
}

TEST_F(ServersLedger, PuttingBackTheLedgerAloneUndoesNoRevocationPauseOrRetirement) {
  join("job", "acme", addKey({"--tenant", "acme", "--actor", "ci", "--ephemeral"}));
  flush();
  const std::vector<std::pair<Strings, std::string>> acts{
      {{"fleet", "retire", storeId()}, "machine_retired"},
      {{"serve", "pause", "acme"}, "operator_pause"},
      {{"serve", "key", "revoke", keyId()}, "key_revoked"}};
  for (const auto& [act, code] : acts) {
    killServer();
    shell("cp ../server/ledger.jsonl ../server/checkpoint .");
    askServer(act);
    shell("cp ledger.jsonl checkpoint ../server");
    EXPECT_EQ(faultsOnServer(), Strings{"not_as_ledgered"}) << code;
    startServer();
    EXPECT_EQ(refusal(), code);
    EXPECT_EQ(inServersLedger<ServerOperated>().back().actorId.text(), "unknown");
    EXPECT_EQ(faultsOnServer(), Strings());
  }
}

TEST_F(ServersLedger, AKeysFileDoesNotDecideWhoseANewMachineIs) {
  join("ann");
  shell("sed -i s/ann/bob/ ../server/server/keys/*.json");
  flush();
  EXPECT_EQ(column(onServer({"sessions", "--json"}).json().root(), "actorId"), Strings{"ann"});
}

TEST_F(ServersLedger, AKeyThatItDoesNotListLetsNobodyIn) {
  join("ann");
  backUp();
  join("bob");
  shell("cp ../server/server/keys/*.json ../backup/server/keys");
  putBack();
  EXPECT_EQ(refusal(), "unknown_key");
}

TEST_F(ServersLedger, AFolderThatWasPutBackDoesNotLetItsMachineGoBackToo) {
  join("ann");
  flush();
  shell("cp -a ../ann ../ann-before; cp -a ../server/machines ../before");
  work("later");
  shell("cd ..; rm -r ann server/machines; cp -a ann-before ann; cp -a before server/machines");
  EXPECT_EQ(faultsOnServer(), Strings{"machine_rolled_back"});
  EXPECT_EQ(flagsOf("ann"), R"(["machine_rolled_back"])");
  turn();
  EXPECT_EQ(tacet({"flush"}).status, 1);
  EXPECT_THAT(faultsOnServer(), ::testing::Contains("machine_rolled_back"));
  EXPECT_EQ(askServer({"fleet", "retire", storeId(), "--reason", "no backup"})["givenUp"].boolean(), true);
  EXPECT_EQ(faultsOnServer(), Strings());
}

TEST_F(ServersLedger, ARetiredMachinesFolderIsStillHeldToWhatWasCosigned) {
  join("ann");
  flush();
  shell("cp -a ../server/machines ../before");
  work("later");
  EXPECT_EQ(askServer({"fleet", "retire", storeId()})["givenUp"].boolean(), false);
  shell("rm -r ../server/machines; cp -a ../before ../server/machines");
  restart();
  EXPECT_EQ(faultsOnServer(), Strings{"machine_rolled_back"});
  EXPECT_EQ(onServer({"fleet", "--check"}).status, 1);
}

TEST_F(ServersLedger, AConflictStaysFlaggedWhenItsFileIsDeleted) {
  join("ann");
  flush();
  std::string line = linesOf(logPath()).back();
  line.replace(line.find("startup"), 7, "resume");
  for (int tries = 0; tries < 2; ++tries) EXPECT_EQ(post("/api/ingest", bodyOf({line})).status, 409);
  shell("rm -r ../server/machines/acme/*/incidents");
  EXPECT_EQ(flagsOf("ann"), R"(["conflict"])");
  EXPECT_EQ(inServersLedger<MachineFlagged>().size(), 1U);
}

TEST_F(ServersLedger, FleetFailsWhenTheLedgerThatItGoesByIsCutOrGone) {
  join("ann");
  flush();
  killServer();
  for (const std::string loss : {"sed -i '3,$d' ledger.jsonl", "rm ledger.jsonl checkpoint"}) {
    shell("cd ../server; " + loss);
    EXPECT_EQ(onServer({"fleet", "--check"}).status, 1) << loss;
  }
}

TEST_F(ServersLedger, OnlyANewCosignatureAddsARecord) {
  join("ann");
  flush();
  const std::size_t before = linesOf(root + "/server/ledger.jsonl").size();
  removeFile(layout().witnessed());
  flush();
  tacet({"doctor"});
  restart();
  EXPECT_EQ(linesOf(root + "/server/ledger.jsonl").size(), before);
  work("later");
  EXPECT_EQ(linesOf(root + "/server/ledger.jsonl").size(), before + 1);
  EXPECT_EQ(inServersLedger<MachineCosigned>().back().size, std::ssize(linesOf(layout().ledger())));
}

TEST_F(ServersLedger, NoMachineWaitsForTheSigner) {
  join("ann");
  const File signer = openLocked(root + "/server/keys/signing.lock", std::chrono::minutes(1));
  work("ann");
  EXPECT_EQ(entered(ServerAct::MachineAdmitted), 1);
}

TEST_F(ServersLedger, TheCacheOfItsStateChangesNoAnswer) {
  join("ann");
  flush();
  restart();
  shell("cp ../server/cache/server-state ../stale");
  work("later");
  askServer({"fleet", "retire", storeId()});
  restart();
  for (const std::string edit :
       {"true", "cp ../../stale server-state", "sed -i '$d' server-state", "rm server-state"}) {
    shell("cd ../server/cache; " + edit);
    const ServerState state(Layout(root + "/server"), ServerState::Reading::Cached);
    const ListedMachine* ann = state.machine(Identifier::of("acme"), Identifier::of(storeId()));
    ASSERT_NE(ann, nullptr) << edit;
    EXPECT_TRUE(ann->retiredAt && ann->description) << edit;
    EXPECT_EQ(ann->cosigned.value().size, std::ssize(linesOf(layout().ledger()))) << edit;
  }
}

TEST_F(ServersLedger, ActsNameWhoeverRanTheCommand) {
  const auto operatorOf = [this] {
    addKey({"--tenant", "acme"});
    return inServersLedger<ServerOperated>().back().actorId.text();
  };
  serverVariables["LOGNAME"] = "tacet";
  EXPECT_EQ(operatorOf(), "tacet");
  serverVariables["SUDO_USER"] = "olga";
  EXPECT_EQ(operatorOf(), "olga");
  serverVariables["TACET_ACTOR_ID"] = "ops-{user}";
  EXPECT_EQ(operatorOf(), "ops-olga");
  serverVariables["TACET_ACTOR_ID"] = "duty";
  EXPECT_EQ(operatorOf(), "duty");
}

TEST_F(ServersLedger, ARevocationThatIsKilledAnywhereIsInTheLedgerOrHasNotHappened) {
  REQUIRE_OR_SKIP(canTrace(), "strace cannot trace here");
  addKey({"--tenant", "acme", "--actor", "ann"});
  const Strings revoke{"serve", "key", "revoke", keyId()};
  Strings command = revoke;
  command.insert(command.begin(), programPath("tacet"));
  const auto writes = [](const Syscall& call) {
    return call.name == "write" || call.name.starts_with("rename") || call.name == "flock";
  };
  injectAtEachFileSyscall(
      {command, serverVariables, project, root + "/server"}, InjectedFault::Kill,
      [&](const TracedRun&) {
        const bool revoked = askServer({"serve", "key", "list"}).root().at(0)["revokedAt"].given();
        EXPECT_EQ(entered(ServerAct::KeyRevoked), revoked ? 1 : 0);
        askServer(revoke);
        EXPECT_EQ(entered(ServerAct::KeyRevoked), 1);
        EXPECT_EQ(faultsOnServer(), Strings());
      },
      writes);
}

TEST_F(ServersLedger, AnActThatCannotBeLedgeredDoesNotHappen) {
  join("ann");
  flush();
  const std::string id = keyId();
  shell("cd ../server; mv ledger.jsonl kept; mkdir ledger.jsonl");
  for (const Strings& act : {Strings{"serve", "key", "revoke", id}, Strings{"serve", "pause", "acme"},
                             Strings{"fleet", "retire", storeId()}})
    EXPECT_EQ(onServer(act).status, 1);
  shell("cd ../server; rmdir ledger.jsonl; mv kept ledger.jsonl");
  expectAllGreen();
}

TEST_F(ServersLedger, AFolderOfTheFirstReleaseIsMigratedOnceWithTheActsThatOnlyItsFilesShow) {
  std::filesystem::copy(sourcePath("tests/fixtures/stored/0.1.0/server"), root + "/server",
                        std::filesystem::copy_options::recursive);
  shell(R"(cd ../server; mkdir server/paused; touch server/paused/acme
           sed -i 's/"revokedAt":null/"revokedAt":"2026-12-27T00:00:00.000Z"/' server/keys/*.json)");
  const std::string before = askServer({"fleet"})["machines"].canonical();
  for (int starts = 0; starts < 2; ++starts) restart();
  EXPECT_EQ(askServer({"fleet"})["machines"].canonical(), before);
  EXPECT_EQ(askServer({"verify", "--witness", witness})["level"].text(), "witnessed");
  EXPECT_EQ(entered(ServerAct::KeyRevoked), 1);
  EXPECT_EQ(entered(ServerAct::TenantPaused), 1);
  EXPECT_EQ(inServersLedger<MachineDescribed>().size(), 1U);

  shell("cd ../server/machines/acme/*; rm checkpoint; sed -i s/false/true/ machine.json");
  EXPECT_EQ(faultsOnServer(), (Strings{"not_as_ledgered", "machine_rolled_back"}));
}

}  // namespace
}  // namespace tacet::test
