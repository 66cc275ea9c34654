#include "ops/serve/witness.h"

#include <random>

#include "config/text.h"
#include "store/proof/ledger_audit.h"
#include "store/store.h"
#include "tests/serve/team_sandbox.h"

namespace tacet::test {
namespace {

class Witness : public TeamSandbox {
 protected:
  void SetUp() override {
    join("ann");
    turn();
    EXPECT_EQ(tacet({"settle"}).status, 0);
  }

  std::string level(Strings options = {}) const {
    options.insert(options.begin(), {"verify", "--json"});
    return std::string(tacet(options).json()["level"].text());
  }

  Checkpoint checkpoint() const { return Checkpoint::parse(readText(layout().checkpoint())).value(); }

  /// Appends to the ledger and signs it, as the machine's owner could, past the signer's own checks.
  void forge(const Body& body) const {
    Settings settings;
    settings.dir = layout().root();
    Store(settings).openLedger().append(body, Timestamp::now());
    MerkleFrontier tree;
    for (const std::string& line : linesOf(layout().ledger())) tree.add(leafHash(line));
    writeText(
        layout().checkpoint(),
        Checkpoint::sign({tree.size(), tree.root()}, *SigningKey::load(layout().signingKey())).note.text());
  }
};

TEST_F(Witness, SettleFetchesACosignatureThatVerifyAndBundlesGoBy) {
  EXPECT_EQ(level({"--witness", witness, "--online"}), "witnessed");
  turn();
  EXPECT_EQ(level(), "chained");
  tacet({"spool", "pause", "--reason", "offline"});
  tacet({"settle"});
  EXPECT_EQ(level(), "sealed");
  EXPECT_EQ(tacet({"verify", "--require", "witnessed"}).status, 1);
  tacet({"spool", "resume", "--acknowledge", "online"});
  flush();
  tacet({"hold", "add", "--all", "--reason", "moves the checkpoint on"});
  tacet({"export", "--all", "-o", "bundle"});
  EXPECT_EQ(level({"bundle", "--witness", witness}), "witnessed");
  const std::string other = SigningKey::generate("other", KeyRole::Witness).verifier().text();
  EXPECT_EQ(column(tacet({"verify", "bundle", "--witness", other, "--json"}).json()["problems"], "reason"),
            Strings{"not_witnessed"});
}

TEST_F(Witness, AnswersAsC2spSaysAndRetriesUntilItHoldsTheRecords) {
  const Count old = checkpoint().tree.size;
  turn();
  variables.erase("TACET_INGEST_URL");
  tacet({"settle"});
  MerkleTree tree;
  for (const std::string& line : linesOf(layout().ledger())) tree.add(leafHash(line));
  const CosignRequest request{old, tree.consistencyProof(old, tree.size()), checkpoint()};
  const auto answer = [this](const CosignRequest& asked) { return post("/add-checkpoint", asked.text()); };

  EXPECT_EQ(answer(request).status, 503);
  post("/api/ingest", bodyOf(linesOf(layout().ledger())));
  EXPECT_EQ(answer(request).status, 503);
  post("/api/ingest", bodyOf(linesOf(logPath())));
  const HttpResponse stale = answer({0, {}, request.checkpoint});
  EXPECT_EQ(std::to_string(stale.status) + " " + stale.contentType + " " + stale.body,
            "409 text/x.tlog.size " + std::to_string(old) + "\n");
  EXPECT_EQ(answer({99, {}, request.checkpoint}).status, 400);
  EXPECT_EQ(answer({old, {Hash()}, request.checkpoint}).status, 422);
  EXPECT_EQ(post("/add-checkpoint", "old x\n\n").status, 400);
  Note note = request.checkpoint.note;
  note.add(NoteSignature::parse(trimmed(answer(request).body)).value());
  EXPECT_TRUE(note.cosignedAt(VerifierKey::parse(witness).value()));
  EXPECT_EQ(flagsOf("ann"), "");
}

TEST_F(Witness, FollowsARotationButNotAFreshSigner) {
  EXPECT_EQ(tacet({"key", "rotate"}).status, 0);
  flush();
  EXPECT_EQ(level(), "witnessed");
  removeFile(layout().signingKey());
  EXPECT_EQ(tacet({"key", "reset", "--reason", "lost"}).status, 0);
  EXPECT_THAT(tacet({"flush"}).err, HasSubstr("foreign_signer"));
  EXPECT_EQ(flagsOf("ann"), R"(["foreign_signer"])");
}

TEST_F(Witness, RefusesARewrittenSessionThatIsSealedAnewOnAGrowingLedger) {
  turn();
  tacet({"spool", "drain", "--backfill"});
  const Record last = records(logPath()).back();
  forge(SessionSealed{leafHash("the head of another history"), last.seq, last.log, *last.session});
  tacet({"spool", "drain", "--backfill"});
  EXPECT_THAT(tacet({"settle"}).err, HasSubstr("http_422:fork"));
  EXPECT_EQ(flagsOf("ann"), R"(["damaged","fork"])");
  EXPECT_EQ(onServer({"fleet", "--check"}).status, 1);
}

TEST_F(Witness, CatchesAHistoryThatIsRolledBackAndThenRewrittenAndShowsTheWayOn) {
  shell("cp -a ../ann ../backup");
  turn();
  flush();
  shell("rm -r ../ann; cp -a ../backup ../ann; rm ../ann/witnessed");
  EXPECT_EQ(tacet({"verify"}).status, 0);
  EXPECT_EQ(column(tacet({"verify", "--online", "--json"}).json()["problems"], "reason"),
            Strings{"not_extended"});
  EXPECT_THAT(tacet({"settle"}).err, HasSubstr("rolled back"));
  EXPECT_EQ(flagsOf("ann"), R"(["rollback"])");
  turn();
  EXPECT_EQ(tacet({"flush"}).status, 1);
  EXPECT_THAT(flagsOf("ann"), HasSubstr(R"("conflict","fork")"));

  shell("mv ../ann ../restored");
  turn();
  EXPECT_THAT(tacet({"flush"}).err, HasSubstr("other_store"));
  const std::string machine = column(askServer({"fleet"})["machines"], "machineId").at(0);
  askServer({"fleet", "retire", machine.substr(0, 8), "--reason", "restored from backup"});
  shell("rm -r ../ann");
  join("ann");
  flush();
  EXPECT_EQ(onServer({"fleet", "--check"}).status, 0);
  EXPECT_THAT(readText(root + "/server/ledger.jsonl"), HasSubstr("restored from backup"));
  EXPECT_EQ(askServer({"show", "ann@" + machine})["toolCalls"].items().size(), 2U);
}

TEST_F(Witness, TamperingWithTheServersOwnCopyIsNamed) {
  shell("cp -a ../server/machines ../kept");
  for (const auto& [script, reason] : Variables{{"sed -i 3d sessions/*/*", "removed"},
                                                {"sed -i '$d' sessions/*/*", "truncated"},
                                                {"sed -i s/succeeded/failed/ sessions/*/*", "edited"},
                                                {"rm sessions/*/*", "missing_session"},
                                                {"sed -i '$d' ledger.jsonl", "ledger_shortened"},
                                                {"sed -i 2d ledger.jsonl", "ledger_shortened"}}) {
    shell("cd ../server; rm -r machines; cp -a ../kept machines; cd machines/acme/*; " + script);
    const JsonDocument verdict = onServer({"verify", "--json"}).json();
    EXPECT_THAT(column(verdict["problems"], "reason"), ::testing::Contains(reason)) << script;
    EXPECT_EQ(verdict["level"].text(), "none") << script;
  }
}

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
  EXPECT_EQ(tacet({"flush", "--timeout", "1"}).status, 1);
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
  EXPECT_THAT(onServer({"fleet"}).out, HasSubstr("still held here: ann@"));
  askServer({"export", "ann", "-o", "bundle"});

  const std::string hold =
      column(askServer({"hold", "add", "--actor", "ann", "--reason", "case"}).root(), "holdId").at(0);
  EXPECT_EQ(onServer({"erase", "--actor", "ann", "--reason", "asked", "--yes"}).status, 1);
  EXPECT_EQ(askServer({"prune", "--older-than", "0s", "--yes"})["erased"].integer(), 1);
  askServer({"hold", "release", hold, "--reason", "closed"});
  askServer({"erase", "--actor", "ann", "--reason", "asked", "--yes"});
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
