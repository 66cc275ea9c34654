#include "tests/accidents/accident_sandbox.h"

namespace tacet::test {
namespace {

class LostKey : public AccidentSandbox, public ::testing::WithParamInterface<const char*> {
 protected:
  void lose(const std::string& path) const { shell(std::string(GetParam()) + " '" + path + "'"); }
  std::string keyPath() const { return layout().sessionKey(Identifier::of(session)); }
  RunResult prove(Count seq, std::string_view text) const {
    return tacet({"prove", session, std::to_string(seq), "prompt"}, text);
  }
  std::string cannotTell(Count seq, std::string_view text) const { return said(prove(seq, text), 1); }
};

INSTANTIATE_TEST_SUITE_P(DeletedOrEmptied, LostKey, ::testing::Values("rm", "truncate -s 0"));

TEST_P(LostKey, ASessionGoesOnAfterAGapAndNoTrueTextIsDenied) {
  sealedSession("a");
  const std::string original = readText(keyPath());
  lose(keyPath());
  EXPECT_THAT(cannotTell(3, "CANARY"), HasSubstr("cannot tell"));
  EXPECT_THAT(diagnosed("warning"), HasSubstr("key is missing or damaged for 1 session"));

  EXPECT_THAT(said(hook(payload("UserPromptSubmit", R"("prompt":"later")"))), HasSubstr("systemMessage"));
  const Count later = records(logPath()).back().seq;
  EXPECT_THAT(column(show()["gaps"], "reason"), ElementsAre("session_key_lost"));
  EXPECT_THAT(cannotTell(3, "CANARY"), HasSubstr("cannot tell"));
  said(prove(later, "later"));
  EXPECT_THAT(said(prove(later, "other"), 1), HasSubstr("NO MATCH"));

  writeText(keyPath(), original);
  said(prove(3, "CANARY"));
  EXPECT_THAT(said(prove(3, "other"), 1), HasSubstr("NO MATCH"));
  EXPECT_THAT(cannotTell(later, "later"), HasSubstr("cannot tell"));
  EXPECT_TRUE(verifies());
}

TEST_F(AccidentSandbox, AnotherSessionsKeyDeniesNothing) {
  sealedSession("a");
  sealedSession("b");
  shell("cd $TACET_DIR/keys/sessions; cp a.key b.key");
  EXPECT_THAT(said(tacet({"prove", "b", "3", "prompt"}, "CANARY"), 1), HasSubstr("cannot tell"));
}

TEST_P(LostKey, ALinkKeyIsReplacedOnlyAfterAGapAndAHoldStillCoversItsPerson) {
  variables["TACET_ACTOR_ID"] = "dev@example.invalid";
  sealedSession("before");
  said(tacet({"hold", "add", "--actor", "dev@example.invalid", "--reason", "case"}));
  lose(layout().linkKey());
  EXPECT_THAT(diagnosed("problem"), HasSubstr("link.key is missing or damaged"));

  session = "after";
  EXPECT_THAT(said(hook(payload("SessionStart"))), HasSubstr("link.key was lost"));
  send("Stop");
  EXPECT_EQ(shell("grep -c link_key_lost $TACET_DIR/ledger.jsonl"), "1");
  EXPECT_THAT(diagnosed("warning"), HasSubstr("link_key_file"));
  said(tacet({"prune", "--older-than", "0s", "--yes"}));
  EXPECT_THAT(sessionIds(), ElementsAre("after", "before"));
}

TEST_P(LostKey, ACommandSaysThatItReplacedTheLinkKey) {
  sealedSession("a");
  lose(layout().linkKey());
  EXPECT_THAT(tacet({"settle"}).err, HasSubstr("link.key was lost"));
}

TEST_P(LostKey, FleetFlagsAMachineThatCannotSignUntilItCanAgain) {
  join("ann");
  turn();
  flush();
  const std::string key = readText(layout().signingKey());
  lose(layout().signingKey());
  turn();
  said(tacet({"flush", "--timeout", "5"}), 1);
  EXPECT_THAT(flagsOf("ann"), HasSubstr("unsealed"));
  writeText(layout().signingKey(), key);
  flush();
  EXPECT_EQ(flagsOf("ann"), "");
}

TEST_F(AccidentSandbox, FleetFlagsATurnThatStaysWithoutASeal) {
  join("ann");
  turn();
  flush();
  turn();
  said(tacet({"spool", "drain", "--backfill"}));
  EXPECT_EQ(flagsOf("ann"), "");
  backdate(replicaOf("ann"), "2 hours");
  EXPECT_THAT(flagsOf("ann"), HasSubstr("unsealed"));
}

TEST_P(LostKey, AWitnessKeyThatWasHandedOutIsNeverReplaced) {
  addKey({"--tenant", "acme"});
  lose(root + "/server/keys/witness.key");
  EXPECT_EQ(askServer({"fleet"})["serverFlags"].canonical(), R"(["witness_key_lost"])");
  EXPECT_THAT(said(onServer({"serve", "key", "add", "--tenant", "acme"}), 1), HasSubstr("from a backup"));
  EXPECT_THAT(findingsIn(onServer({"doctor", "--json"}), "problem"), HasSubstr("witness.key"));
}

TEST_P(LostKey, TheHookRecordsWithoutItsIngestKeyAndSaysSo) {
  writeText(root + "/ingest.key", "secret");
  variables["TACET_INGEST_URL"] = "http://127.0.0.1:9/api/ingest";
  variables["TACET_INGEST_KEY_FILE"] = root + "/ingest.key";
  lose(root + "/ingest.key");
  EXPECT_THAT(said(hook(payload("SessionStart"))), HasSubstr("Delivery is off"));
  EXPECT_EQ(bodies<SessionStarted>().size(), 1U);
  EXPECT_THAT(diagnosed("problem"), HasSubstr("TACET_INGEST_KEY_FILE"));
}

TEST_F(AccidentSandbox, ARetiredMachineIsNotAskedToFlush) {
  join("ann");
  turn();
  flush();
  session = "cut-off";
  turn();
  said(tacet({"spool", "drain", "--backfill"}));
  const Strings exportAll{"export", "--all", "-o", root + "/bundle"};
  EXPECT_THAT(said(onServer(exportAll), 1), HasSubstr("tacet flush"));
  const std::string machine = column(askServer({"fleet"})["machines"], "machineId").at(0);
  askServer({"fleet", "retire", machine});

  const std::string advice = said(onServer(exportAll), 1) + said(onServer({"verify"}));
  EXPECT_THAT(advice, Not(HasSubstr("tacet flush")));
  EXPECT_THAT(advice, HasSubstr("can never be sealed"));
  EXPECT_THAT(advice, HasSubstr("tacet show cut-off@" + machine));
  EXPECT_EQ(askServer({"show", "cut-off@" + machine})["toolCalls"].items().size(), 1U);
}

TEST_P(LostKey, FleetFailsOnAServerThatCannotSign) {
  join("ann");
  flush();
  said(onServer({"fleet", "--check"}));
  lose(root + "/server/keys/signing.key");
  EXPECT_THAT(said(onServer({"fleet", "--check"}), 1), HasSubstr("signing_key_lost"));
}

TEST_P(LostKey, EachRecordOfACallIsJudgedByItsOwnKey) {
  send("SessionStart", R"("source":"startup")");
  const std::string original = readText(keyPath());
  hook(payload("PreToolUse", bashCall("toolu_1", "ls")));
  const std::string call = std::to_string(records(logPath()).back().seq);
  lose(keyPath());
  hook(payload("PostToolUse", bashCall("toolu_1", "ls") + R"(,"tool_response":{"stdout":"hi"})"));
  const auto ask = [&](const char* field, std::string_view text) {
    return tacet({"prove", session, call, field, "--json"}, text).json();
  };
  const std::string input(JsonDocument("{" + bashCall("toolu_1", "ls") + "}")["tool_input"].canonical());
  const JsonDocument same = ask("input", input);
  EXPECT_EQ(same["match"].boolean(), true);
  EXPECT_FALSE(same["differsInRecord"].given());
  EXPECT_EQ(same["uncomparedRecord"].canonical(), call);
  EXPECT_EQ(ask("input", "{}")["match"].canonical(), "null");
  EXPECT_EQ(ask("output", "{}")["match"].boolean(), false);

  writeText(keyPath(), original);
  EXPECT_THAT(std::string(ask("output", R"({"stdout":"hi"})")["cannotTell"].text()),
              HasSubstr("no longer has"));
  lose(keyPath());
  EXPECT_EQ(ask("input", input)["match"].canonical(), "null");
}

TEST_F(AccidentSandbox, AHoldOnAnAddressKeepsWhatItCannotRuleOutAndNoMore) {
  const auto share = [this](char digit) {
    writeText(root + "/shared.key", std::string(64, digit));
    shell("chmod 600 ../shared.key");
  };
  variables["TACET_LINK_KEY_FILE"] = root + "/shared.key";
  share('a');
  variables["TACET_ACTOR_ID"] = "other@example.invalid";
  sealedSession("anothers");
  variables["TACET_ACTOR_ID"] = "dev@example.invalid";
  sealedSession("before");
  said(tacet({"hold", "add", "--actor", "dev@example.invalid", "--reason", "case"}));
  removeFile(root + "/shared.key");
  session = "keyless";
  hook(payload("SessionStart"));
  share('b');
  sealedSession("rekeyed");
  share('a');
  EXPECT_THAT(said(tacet({"prune", "--older-than", "0s", "--yes"})), HasSubstr("cannot be ruled out"));
  EXPECT_THAT(sessionIds(), ::testing::UnorderedElementsAre("before", "keyless", "rekeyed"));
}

}  // namespace
}  // namespace tacet::test
