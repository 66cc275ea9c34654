#include "ops/team/witness.h"

#include "config/text.h"
#include "ops/custody/ledger_growth.h"
#include "store/proof/ledger_audit.h"
#include "store/store.h"
#include "tests/support/mock_server.h"
#include "tests/support/team_sandbox.h"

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
  EXPECT_EQ(answer({old, MerkleProof(63), request.checkpoint}).status, 422);
  EXPECT_EQ(answer({old, MerkleProof(64), request.checkpoint}).status, 400);
  EXPECT_EQ(post("/add-checkpoint", "old x\n\n").status, 400);
  Note note = request.checkpoint.note;
  note.add(NoteSignature::parse(trimmed(answer(request).body)).value());
  EXPECT_TRUE(note.cosignedAt(VerifierKey::parse(witness).value()));
  EXPECT_EQ(flagsOf("ann"), "");
}

TEST_F(Witness, OfAnotherWitnessOnlyTheConfiguredKeysCosignatureIsKept) {
  const SigningKey chosen = SigningKey::generate("chosen.example", KeyRole::Witness);
  const SigningKey stranger = SigningKey::generate("stranger.example", KeyRole::Witness);
  MockServer other;
  other.respond([&](const MockRequest& request) {
    if (request.path != "/add-checkpoint") return MockReply{404};
    const Note note = Note::parse(request.body.substr(request.body.find("\n\n") + 2)).value();
    return MockReply{200, note.signatureBy(stranger).text() + "\n" + note.signatureBy(chosen).text() + "\n"};
  });
  variables["TACET_WITNESS_URL"] = other.url();
  variables["TACET_WITNESS_VKEY"] = chosen.verifier().text();
  flush();
  const Note kept = Note::parse(readText(layout().witnessed())).value();
  EXPECT_TRUE(kept.cosignedAt(chosen.verifier()));
  EXPECT_EQ(kept.signedBy(stranger.verifier()), Signed::No);
  EXPECT_THAT(tacet({"verify", "--online"}).err, HasSubstr("tacet's own server"));
}

TEST_F(Witness, AMistypedWitnessKeyIsNamedInTheSpoolsStatus) {
  variables["TACET_WITNESS_VKEY"] = witness.substr(1);
  EXPECT_EQ(tacet({"settle"}).status, 1);
  EXPECT_THAT(tacet({"spool", "status"}).out, HasSubstr("TACET_WITNESS_VKEY must be"));
  variables["TACET_WITNESS_VKEY"] = witness;
  flush();
}

TEST_F(Witness, FollowsARotationButNotAFreshSigner) {
  EXPECT_EQ(tacet({"key", "rotate"}).status, 0);
  flush();
  EXPECT_EQ(level(), "witnessed");
  removeFile(layout().signingKey());
  EXPECT_EQ(tacet({"key", "reset", "--reason", "lost"}).status, 0);
  EXPECT_THAT(tacet({"flush"}).err, ::testing::ContainsRegex("foreign_signer.*start a new store"));
  EXPECT_EQ(flagsOf("ann"), R"(["foreign_signer"])");
}

TEST_F(Witness, PinsTheSignerOfTheFirstContactThoughNothingWasCosigned) {
  const auto replaceSigner = [this] {
    removeFile(layout().signingKey());
    EXPECT_EQ(tacet({"key", "reset", "--reason", "lost"}).status, 0);
  };
  for (const std::string name : {"before", "after"}) {
    join(name);
    const std::string address = variables.extract("TACET_INGEST_URL").mapped();
    const std::string key = variables.extract("TACET_INGEST_KEY").mapped();
    EXPECT_EQ(tacet({"settle"}).status, 0);
    if (name == "before") replaceSigner();
    variables.insert({{"TACET_INGEST_URL", address}, {"TACET_INGEST_KEY", key}});
    EXPECT_EQ(tacet({"spool", "drain", "--backfill"}).status, 0);
    if (name == "after") replaceSigner();
    tacet({"flush"});
  }
  EXPECT_EQ(flagsOf("before"), "");
  EXPECT_EQ(flagsOf("after"), R"(["foreign_signer"])");
}

TEST_F(Witness, NeitherSideReadsAgainWhatWasCosigned) {
  for (int turns = 0; turns < 4; ++turns) {
    turn();
    flush();
  }
  shell("sed -i 1s/acme/acmf/ ../ann/ledger.jsonl ../server/machines/acme/*/ledger.jsonl");
  turn();
  EXPECT_EQ(tacet({"flush", "--json"}).json()["witnessed"].boolean(), true);
  EXPECT_EQ(onServer({"verify"}).status, 1);
}

TEST_F(Witness, ALostStaleOrDamagedCacheChangesNoAnswer) {
  shell("cp -a ../server/machines/acme/*/cache ../stale");
  for (const std::string script :
       {"rm -r cache", "rm -r cache; cp -a ../../../../stale cache", "echo >cache/signer",
        "sed -i s/listed/-/ cache/seals/[0-9]*", "sed -i 2s/^/1/ cache/seals/state"}) {
    shell("sed -i 1y/0123456789/1234567890/ ../ann/cache/witnessed-peaks; cd ../server/machines/acme/*; " +
          script);
    turn();
    flush();
    EXPECT_EQ(level({"--online"}), "witnessed") << script;
  }
  const Record last = records(logPath()).back();
  forge(SessionSealed{leafHash("a shorter history"), last.seq - 1, last.log, *last.session});
  tacet({"spool", "drain", "--backfill"});
  EXPECT_THAT(tacet({"settle"}).err, HasSubstr("http_422:fork"));
}

TEST_F(Witness, AProofFromThePeaksIsTheWholeTreesForEverySize) {
  for (int holds = 0; holds < 12; ++holds) tacet({"hold", "add", "--all", "--reason", "grows the ledger"});
  MerkleTree tree;
  for (const std::string& line : linesOf(layout().ledger())) tree.add(leafHash(line));
  ASSERT_GT(tree.size(), 12);
  for (Count old = 0; old <= tree.size(); ++old) {
    LedgerGrowth(layout(), 0, {old, tree.root(old)}).remember();
    for (Count size = old; size <= tree.size(); ++size)
      EXPECT_EQ(LedgerGrowth(layout(), old, {size, tree.root(size)}).proof(),
                tree.consistencyProof(old, size));
  }
}

TEST_F(Witness, ARestoredStoreIsFoundBeforeItRecordsAgain) {
  shell("cp -a ../ann ../backup");
  turn();
  flush();
  shell("rm -r ../ann; cp -a ../backup ../ann");
  EXPECT_THAT(tacet({"doctor"}).out, HasSubstr("it has cosigned records that this store lacks"));
  const RunResult flushed = tacet({"flush"});
  EXPECT_EQ(flushed.status, 1);
  EXPECT_THAT(flushed.err, HasSubstr("another history of this store"));
  EXPECT_EQ(flagsOf("ann"), R"(["rollback"])");
  EXPECT_EQ(tacet({"spool", "status", "--check"}).status, 1);

  turn();
  turn();
  tacet({"flush"});
  const std::string forked = tacet({"doctor"}).out;
  EXPECT_THAT(forked, ::testing::ContainsRegex("problem +delivery +ingest: the witness refuses"));
  EXPECT_THAT(forked, ::testing::Not(HasSubstr("requeue")));
}

TEST_F(Witness, DoctorFindsAStoreThatIsGoneOrHasGrownBackOtherwise) {
  const auto diverged = HasSubstr("it has cosigned records that this store lacks");
  shell("cp -a ../ann ../backup");
  turn();
  flush();
  EXPECT_THAT(tacet({"doctor"}).out, ::testing::Not(diverged));
  shell("rm -r ../ann");
  EXPECT_THAT(tacet({"doctor"}).out, diverged);
  shell("rm -rf ../ann; cp -a ../backup ../ann");
  for (int holds = 0; holds < 4; ++holds) tacet({"hold", "add", "--all", "--reason", "grows the ledger"});
  EXPECT_THAT(tacet({"doctor"}).out, diverged);
}

TEST_F(Witness, ARestoredStoreThatRanOnLeavesAFolderThatVerifiesOnceItIsRetired) {
  shell("cp -a ../ann ../backup");
  for (int turns = 0; turns < 3; ++turns) turn();
  flush();
  shell("rm -r ../ann; cp -a ../backup ../ann");
  for (int turns = 0; turns < 6; ++turns) {
    hook(payload("Stop"));
    tacet({"flush"});
  }
  EXPECT_EQ(onServer({"verify"}).status, 1);
  askServer({"fleet", "retire", column(askServer({"fleet"})["machines"], "machineId").at(0), "--reason",
             "restored"});
  EXPECT_EQ(askServer({"verify"})["sessions"].integer(), 1);
  EXPECT_EQ(onServer({"fleet", "--check"}).status, 0);
}

TEST_F(Witness, FleetReadsOnlyTheEndsOfAnOldCosignedLog) {
  const Strings later{"fleet", "--since", "2999-01-01"};
  EXPECT_EQ(askServer(later).root().canonical(), askServer({"fleet"}).root().canonical());
  shell("sed -i 3d ../server/machines/acme/*/sessions/*/*");
  EXPECT_EQ(flagsOf("ann"), R"(["damaged"])");
  EXPECT_EQ(askServer(later)["ok"].boolean(), true);
  shell("sed -i '$d' ../server/machines/acme/*/sessions/*/*");
  EXPECT_EQ(askServer(later)["ok"].boolean(), false);
}

TEST_F(Witness, RefusesARewrittenSessionThatIsSealedAnewOnAGrowingLedger) {
  turn();
  tacet({"spool", "drain", "--backfill"});
  const Record last = records(logPath()).back();
  forge(SessionSealed{leafHash("the head of another history"), last.seq, last.log, *last.session});
  tacet({"spool", "drain", "--backfill"});
  EXPECT_THAT(tacet({"settle"}).err, ::testing::ContainsRegex("http_422:fork.*start a new store"));
  EXPECT_EQ(flagsOf("ann"), R"(["damaged","fork","unsealed"])");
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

}  // namespace
}  // namespace tacet::test
