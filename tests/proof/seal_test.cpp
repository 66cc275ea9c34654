#include <algorithm>
#include <filesystem>

#include "config/text.h"
#include "store/proof/ledger_audit.h"
#include "store/store.h"
#include "tests/proof/proof_sandbox.h"

namespace tacet::test {
namespace {

namespace fs = std::filesystem;

class Sealing : public ProofSandbox {
 protected:
  std::string sealFinding() const {
    const JsonDocument report = tacet({"doctor", "--json"}).json();
    for (const Json check : report["checks"].items()) {
      if (check["check"].text() == "seals")
        return std::string(check["status"].text()) + ": " + std::string(check["message"].text());
    }
    return {};
  }

  void rewriteLog() const {
    Strings lines = linesOf(logPath());
    lines[1] = replaced(lines[1], "local_developer", "someone_else");
    writeLines(logPath(), rechained(lines));
  }

  /// Through the library, for sizes that would take the hook minutes.
  Store openStore() const { return Store(Settings{.dir = layout().root()}); }
};

TEST_F(Sealing, TheLevelIsTheWeakestThatAnyRecordHas) {
  turn();
  EXPECT_EQ(verdict()["level"].text(), "chained");
  EXPECT_THAT(reasons({"--require", "sealed"}), ElementsAre("below_level"));
  succeed({"settle"});
  EXPECT_EQ(verdict({"--require", "sealed"})["level"].text(), "sealed");
  EXPECT_THAT(sealFinding(), HasSubstr("ok: "));
  send("UserPromptSubmit", R"("prompt":"more")");
  EXPECT_EQ(verdict()["level"].text(), "chained");
  EXPECT_EQ(verdict()["unsealedRecords"].integer(), 1);
  EXPECT_THAT(fail({"verify", "--require", "signed"}, 2), HasSubstr("chained, sealed"));
}

TEST_F(Sealing, SettlingAgainWritesNothing) {
  sealedSession("a");
  const std::string ledger = readText(layout().ledger());
  fs::remove_all(layout().cache());
  succeed({"settle"});
  EXPECT_EQ(readText(layout().ledger()), ledger);
  EXPECT_EQ(succeed({"checkpoint"}), trimmed(readText(layout().checkpoint())));
}

TEST_F(Sealing, VerifyNamesWhatWasDoneToASession) {
  sealedSession("a", 2);
  const Strings honest = linesOf(logPath());
  const auto finding = [&](const Strings& lines) {
    writeLines(logPath(), lines);
    const JsonDocument found = verdict();
    EXPECT_THAT(column(found["problems"], "sessionId"), ElementsAre("a"));
    return column(found["problems"], "reason").at(0) + " at " + column(found["problems"], "seq").at(0);
  };
  ASSERT_EQ(honest.size(), 8);
  EXPECT_EQ(finding({honest.begin(), honest.end() - 2}), "truncated at 7");
  Strings lines = honest;
  lines[6] = replaced(lines[6], "succeeded", "failed");
  EXPECT_EQ(finding(lines), "edited at 7");
  EXPECT_EQ(finding(rechained(lines)), "rechained at 6");
  lines = honest;
  lines[4] = replaced(lines[4], R"("backgroundTasks":0)", R"("backgroundTasks":1)");
  EXPECT_EQ(finding(lines), "edited at 5");
  EXPECT_EQ(finding({}), "missing_session at null");
}

TEST_F(Sealing, ALogThatDoesNotExtendItsSealIsRefusedAndCaptureGoesOn) {
  sealedSession("a");
  const std::string honest = readText(logPath());
  rewriteLog();
  turn();
  EXPECT_THAT(fail({"settle"}), HasSubstr("does not extend its last seal"));
  session = "b";
  turn();
  fail({"settle"});
  EXPECT_THAT(column(verdict()["refusals"], "cause"), ElementsAre("log_rewritten"));
  EXPECT_THAT(reasons(), ElementsAre("rechained"));
  EXPECT_EQ(verdict()["unsealedRecords"].integer(), 3);
  EXPECT_THAT(sealFinding(), HasSubstr("problem: refused to seal session a"));

  session = "a";
  writeText(logPath(), honest);
  succeed({"settle"});
  EXPECT_THAT(succeed({"verify", "--require", "sealed"}), HasSubstr("1 refused seal"));
  EXPECT_THAT(sealFinding(), HasSubstr("ok: "));
}

TEST_F(Sealing, ALogCutToItsFirstRecordIsNotSealedAfresh) {
  sealedSession("a", 2);
  writeLines(logPath(), {linesOf(logPath()).front()});
  turn();
  EXPECT_THAT(fail({"settle"}), HasSubstr("shorter than its last seal"));
}

TEST_F(Sealing, AStrayCopyOfALogIsRefusedAndLeavesTheLedgerSound) {
  sealedSession("a");
  shell("cd $TACET_DIR; cp sessions/a.jsonl sessions/copy.jsonl; rm -r cache");
  EXPECT_THAT(fail({"settle"}), HasSubstr("belongs to another log"));
  EXPECT_THAT(reasons(), Contains("foreign"));
  shell("rm $TACET_DIR/sessions/copy.jsonl");
  EXPECT_THAT(reasons(), isEmpty());
}

TEST_F(Sealing, NoStateOfTheCacheLetsARewrittenLogBeSealed) {
  sealedSession("other");
  session = "a";
  turn();
  shell("cp -r $TACET_DIR/cache/seals older");
  succeed({"settle"});
  rewriteLog();
  turn();
  shell("cp -r $TACET_DIR honest");
  for (const char* damage : {"rm -r seals", "rm -r seals; cp -r $OLDPWD/older seals", "rm seals/[0-9]*",
                             "sed -i 's/ a 5 / a 0 /' seals/[0-9]*", "echo x > seals/state"}) {
    shell("rm -r $TACET_DIR; cp -r honest $TACET_DIR; cd $TACET_DIR/cache; " + std::string(damage));
    EXPECT_THAT(fail({"settle"}), HasSubstr("does not extend its last seal")) << damage;
  }
}

struct Loss {
  const char* script;
  const char* refusal;
  Strings faults;
};

TEST_F(Sealing, ALostKeyCheckpointOrLedgerIsNeverASilentRestart) {
  sealedSession("a", 2);
  const std::string old = key();
  shell("cp -r $TACET_DIR honest");
  for (const Loss& loss :
       {Loss{"rm checkpoint", "checkpoint_missing", {"missing_signature"}},
        Loss{"rm checkpoint keys/signing.key", "checkpoint_missing", {"missing_signature"}},
        Loss{"echo x > checkpoint", "checkpoint_invalid", {"bad_signature"}},
        Loss{"sed -i '$d' checkpoint", "checkpoint_invalid", {"missing_signature"}},
        Loss{"rm keys/signing.key", "key_missing", {}},
        Loss{"sed -i '$d' ledger.jsonl", "ledger_rewritten", {"ledger_shortened"}},
        Loss{"rm ledger.jsonl", "ledger_rewritten", {"missing_ledger"}},
        Loss{"rm ledger.jsonl checkpoint", "checkpoint_missing", {"missing_signature", "missing_ledger"}}}) {
    SCOPED_TRACE(loss.script);
    shell("rm -r $TACET_DIR; cp -r honest $TACET_DIR; cd $TACET_DIR; " + std::string(loss.script));
    EXPECT_EQ(reasons(), loss.faults);
    const auto checkpoint = readFile(layout().checkpoint());
    turn();
    EXPECT_THAT(fail({"settle"}), HasSubstr("tacet key reset"));
    fail({"settle"});
    EXPECT_EQ(readFile(layout().checkpoint()), checkpoint);
    EXPECT_THAT(column(verdict()["refusals"], "cause"), ElementsAre(loss.refusal));
    EXPECT_THAT(sealFinding(), HasSubstr("problem: "));

    const std::string fresh = succeed({"key", "reset", "--reason", "disk failure"});
    succeed({"settle"});
    EXPECT_THAT(column(verdict({"--key", fresh, "--require", "sealed"})["signerResets"], "reason"),
                ElementsAre("disk failure"));
    EXPECT_THAT(reasons({"--key", fresh, "--require", "sealed"}), isEmpty());
    EXPECT_THAT(reasons({"--key", old}), ElementsAre("foreign_signature"));
  }
  EXPECT_THAT(fail({"key", "reset", "--reason", "none"}), HasSubstr("key rotate"));
}

TEST_F(Sealing, VerifiersFollowRotationsFromAnyKey) {
  Strings keys{key()};
  for (const char* id : {"a", "b"}) {
    sealedSession(id);
    keys.push_back(succeed({"key", "rotate"}));
  }
  EXPECT_NE(keys[0], keys[2]);
  for (const std::string& pinned : keys) {
    const JsonDocument found = verdict({"--key", pinned, "--require", "sealed"});
    EXPECT_EQ(found["ok"].boolean(), true);
    EXPECT_EQ(found["authenticated"].boolean(), true);
    EXPECT_EQ(found["signer"].text(), keys[2]);
  }
  EXPECT_THAT(succeed({"verify"}), HasSubstr("unauthenticated"));
}

TEST_F(Sealing, AForgerWithAKeyOfTheirOwnCannotPassForThePinnedOne) {
  sealedSession("a");
  const std::string pinned = key();
  const SigningKey forger = SigningKey::generate(VerifierKey::parse(pinned)->name);
  forger.save(layout().signingKey());
  signAsOwner();
  EXPECT_THAT(reasons(), ElementsAre("foreign_signature"));

  const Store store = openStore();
  const Identifier actor = Identifier::of("forger");
  const PublicKey& own = forger.verifier().key;
  const Signature signature =
      forger.sign(rotationStatement(*VerifierKey::parse(pinned), own, *store.openLedger().head()));
  const std::string honest = readText(layout().ledger());
  for (const Body& body :
       {Body(SignerRotated{actor, own, signature, signature}), Body(SignerAdopted{actor, own})}) {
    writeText(layout().ledger(), honest);
    store.openLedger().append(body, Timestamp::now());
    signAsOwner();
    EXPECT_THAT(reasons(), ElementsAre("invalid_signer", "foreign_signature"));
  }

  writeText(layout().ledger(), replaced(honest, VerifierKey::parse(pinned)->key.text(), own.text()));
  writeLines(layout().ledger(), rechained(linesOf(layout().ledger())));
  signAsOwner();
  EXPECT_THAT(reasons(), isEmpty());
  EXPECT_THAT(reasons({"--key", pinned}), ElementsAre("foreign_signature"));
}

TEST_F(Sealing, AKeptCheckpointCatchesTheOwnersRollbackAndRewrite) {
  sealedSession("a");
  shell("cp -r $TACET_DIR backup");
  sealedSession("a");
  writeText(project + "/kept", succeed({"checkpoint"}));
  succeed({"key", "rotate"});
  sealedSession("b");
  EXPECT_THAT(succeed({"verify", "--checkpoint", "kept"}), HasSubstr("extends the kept checkpoint"));
  shell(R"({ printf '\xef\xbb\xbf\r\n'; sed 's/$/\r/' kept; printf '\n\r\n'; } > saved)");
  EXPECT_THAT(reasons({"--checkpoint", "saved"}), isEmpty());
  EXPECT_THAT(fail({"verify", "--checkpoint", layout().ledger()}, 2), HasSubstr("is not a checkpoint"));

  shell("rm -r $TACET_DIR; cp -r backup $TACET_DIR");
  EXPECT_THAT(reasons(), isEmpty());
  EXPECT_THAT(reasons({"--checkpoint", "kept"}), ElementsAre("not_extended"));
  sealedSession("a", 2);
  EXPECT_THAT(reasons({"--checkpoint", "kept"}), ElementsAre("not_extended"));
}

TEST_F(Sealing, ASessionIsHeldAgainstEverySealNotOnlyTheLast) {
  sealedSession("a");
  rewriteLog();
  turn();
  const Strings lines = linesOf(logPath());
  const Store store = openStore();
  const Identifier log = records(logPath()).front().log;
  store.openLedger().append(
      SessionSealed{leafHash(lines.back()), std::ssize(lines), log, Identifier::of("a")}, Timestamp::now());
  signAsOwner();
  EXPECT_THAT(reasons(), ElementsAre("rechained"));
  store.openLedger().append(SessionSealed{leafHash(lines[1]), 2, log, Identifier::of("a")}, Timestamp::now());
  EXPECT_THAT(reasons(), Contains("invalid_seal"));
}

TEST_F(Sealing, OnlyTheKeysHolderCanSealAMalformedRecordAndDecodingAllFindsIt) {
  key();
  turn();
  Strings lines = linesOf(logPath());
  lines.back() = replaced(lines.back(), R"("data":{)", R"("data":{{)");
  writeLines(logPath(), lines);
  EXPECT_THAT(fail({"settle"}), HasSubstr("chain is broken"));
  const SessionSealed seal{leafHash(lines.back()), 5, records(logPath()).front().log,
                           Identifier::of(session)};
  openStore().openLedger().append(seal, Timestamp::now());
  EXPECT_THAT(reasons(), ElementsAre("malformed"));
  signAsOwner();
  EXPECT_THAT(reasons(), isEmpty());
  EXPECT_THAT(reasons({"--decode-all"}), ElementsAre("malformed"));
}

TEST_F(Sealing, AReadOnlyCopyWithoutKeysVerifiesAndExports) {
  sealedSession("a");
  const std::string pinned = key();
  shell("rm -r $TACET_DIR/keys $TACET_DIR/cache; chmod -R a-w $TACET_DIR");
  const Strings before = filesUnder(layout().root());
  EXPECT_THAT(reasons({layout().root(), "--key", pinned, "--require", "sealed"}), isEmpty());
  EXPECT_EQ(key(), pinned);
  succeed({"export", "--all", "-o", "bundle"});
  EXPECT_THAT(reasons({"bundle", "--key", pinned}), isEmpty());
  EXPECT_EQ(filesUnder(layout().root()), before);
  shell("chmod -R u+w $TACET_DIR");
}

TEST_F(Sealing, ALongLogGetsTheSameVerdictInStretches) {
  sealedSession("a");
  const Store store = openStore();
  const std::vector<Body> filler(13'000, records(logPath()).at(3).body);
  store.openSession(Identifier::of("a"), Runtime::ClaudeCode).append(filler, Timestamp::now());
  sealedSession("a");
  EXPECT_EQ(verdict({"--require", "sealed"})["records"].integer(), 13'008);

  const std::string honest = readText(logPath());
  ASSERT_GT(honest.size(), (4 << 20) + 4096);
  const std::size_t cut = honest.rfind('\n', (4 << 20) - 1) + 1;
  const auto lastOfStretch =
      std::count(honest.begin(), honest.begin() + static_cast<std::ptrdiff_t>(cut), '\n');
  for (const auto seq : {lastOfStretch, lastOfStretch + 1}) {
    std::string text = honest;
    text[seq == lastOfStretch ? text.rfind("Bash", cut) : text.find("Bash", cut)] = 'D';
    writeText(logPath(), text);
    EXPECT_THAT(column(verdict()["problems"], "seq"), ElementsAre(std::to_string(seq)));
  }
}

TEST_F(Sealing, ReadsNoMoreOfALargeStoreThanOfASmallOne) {
  REQUIRE_OR_SKIP(canTrace(), "strace cannot trace here");
  sealedSession("a");
  const Store store = openStore();
  const auto bytesReadAfter = [&](int listings) {
    std::vector<Body> others;
    for (int i = 0; i < listings; ++i)
      others.emplace_back(SessionListed{Identifier::of(randomHex(12)), Identifier::of(randomHex(16))});
    store.openLedger().append(others, Timestamp::now());
    succeed({"settle"});
    turn();
    const TracedRun run = runTraced(traced({"settle"}));
    EXPECT_EQ(run.status, 0) << run.err;
    std::int64_t bytes = 0;
    for (const Syscall& call : run.syscalls)
      bytes += contains(call.name, "read") ? call.result.value_or(0) : 0;
    return bytes;
  };
  const std::int64_t small = bytesReadAfter(100);
  EXPECT_GT(small, 0);
  EXPECT_LT(bytesReadAfter(10'000), 2 * small);
}

}  // namespace
}  // namespace tacet::test
