#include "tests/accidents/accident_sandbox.h"

namespace tacet::test {
namespace {

class Image : public AccidentSandbox {
 protected:
  void startJob(const std::string& name, const std::string& key) {
    shell("cp -a '" + image + "' '" + root + "/" + name + "'");
    join(name, "acme", key);
    turn();
  }

  const std::string image = layout().root();
};

TEST_F(Image, EachJobFromAnInstalledImageIsAStoreOfItsOwn) {
  startServer();
  const std::string key = addKey({"--tenant", "acme", "--ephemeral"});
  variables["TACET_INGEST_URL"] = url + "/api/ingest";
  variables["TACET_INGEST_KEY"] = key;
  said(tacet({"install"}));
  said(tacet({"install", "--codex"}));
  tacet({"doctor"});
  for (const char* job : {"first", "second", "third"}) {
    startJob(job, key);
    flush();
    const auto ledger = records(layout().ledger());
    EXPECT_EQ(ledger.at(1).as<HooksChanged>()->runtime, Runtime::ClaudeCode);
    EXPECT_EQ(ledger.at(2).as<HooksChanged>()->runtime, Runtime::Codex);
    EXPECT_FALSE(pathExists(layout().installs()));
  }
  EXPECT_EQ(askServer({"fleet", "--check"})["machines"].items().size(), 3U);
  EXPECT_EQ(askServer({"export", "--all", "-o", root + "/bundle"})["sessions"].integer(), 3);
}

TEST_F(Image, AnInstallIsTakenOverOnceEvenAfterACrash) {
  said(tacet({"install"}));
  const std::string installs = readText(layout().installs());
  sealedSession("first");
  writeText(layout().installs(), installs);
  sealedSession("second");
  EXPECT_EQ(shell("grep -c hooks.changed $TACET_DIR/ledger.jsonl"), "1");
  EXPECT_TRUE(verifies());
}

TEST_F(Image, AJobFromAnImageThatHasRecordedIsToldWhatToDo) {
  sealedSession("smoke");
  const std::string key = addKey({"--tenant", "acme", "--ephemeral"});
  startJob("first", key);
  flush();
  startJob("second", key);
  EXPECT_THAT(said(tacet({"flush", "--timeout", "30"}), 1), HasSubstr("leave it out of any image"));
  turn();
  EXPECT_THAT(said(tacet({"flush", "--timeout", "30"}), 1),
              HasSubstr("in quarantine. The server holds another"));
}

}  // namespace
}  // namespace tacet::test
