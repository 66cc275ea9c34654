#include <unistd.h>

#include "tests/accidents/accident_sandbox.h"

namespace tacet::test {
namespace {

class Root : public AccidentSandbox {
 protected:
  void SetUp() override {
    if (::geteuid() != 0) GTEST_SKIP() << "only root can act as two users";
    // The owner may be unable to reach the build.
    shell("cp '" + programPath("tacet") + "' '" + programPath("tacet-hook") + "' '" + root + "'");
    variables["TACET_DIR"] = home + "/state/store";
    shell("chown -R 4242:4242 '" + root + "'");
  }

  RunResult asOwner(const std::string& program, Strings arguments, std::string_view input = {}) const {
    arguments.insert(arguments.begin(),
                     {"setpriv", "--reuid=4242", "--regid=4242", "--clear-groups", root + "/" + program});
    return run(arguments, input);
  }

  void ownersTurn() const {
    for (const char* event : {"SessionStart", "Stop"}) said(asOwner("tacet-hook", {}, payload(event)));
  }

  std::string rootsFiles() const { return shell("find \"$HOME\" ! -user 4242"); }
};

TEST_F(Root, EachWritingCommandIsRefusedWithTheRemedyAndLeavesNothing) {
  ownersTurn();
  variables["TACET_INGEST_URL"] = "http://127.0.0.1:9/api/ingest";
  variables["TACET_INGEST_KEY"] = "unused";
  const std::string ledger = readText(layout().ledger());
  for (const Strings& command :
       std::vector<Strings>{{"settle"},
                            {"flush", "--timeout", "1"},
                            {"audit"},
                            {"install"},
                            {"key", "rotate"},
                            {"hold", "add", "--all", "--reason", "case"},
                            {"erase", "--session", session, "--reason", "asked", "--yes"},
                            {"spool", "pause", "--reason", "test"},
                            {"spool", "drain", "--backfill"},
                            {"serve", "key", "add", "--tenant", "acme"}}) {
    SCOPED_TRACE(command.front());
    EXPECT_THAT(said(tacet(command), 1), HasSubstr("sudo -u '#4242'"));
    EXPECT_EQ(rootsFiles(), "");
  }
  EXPECT_EQ(readText(layout().ledger()), ledger);
}

TEST_F(Root, MayReadAndExportWithoutLeavingACache) {
  ownersTurn();
  said(asOwner("tacet", {"settle"}));
  for (const Strings& command : std::vector<Strings>{{"sessions"},
                                                     {"show", "last"},
                                                     {"verify"},
                                                     {"usage"},
                                                     {"export", "--all", "-o", root + "/bundle"}}) {
    said(tacet(command));
  }
  EXPECT_THAT(diagnosed("warning"), HasSubstr("as user 4242"));
  EXPECT_EQ(rootsFiles(), "");
}

TEST_F(Root, TheHookRecordsAsTheOwner) {
  ownersTurn();
  session = "under-sudo";
  recordSession();
  EXPECT_EQ(show()["toolCalls"].items().size(), 1U);
  EXPECT_EQ(rootsFiles(), "");
  said(asOwner("tacet", {"settle"}));
  said(asOwner("tacet", {"verify", "--require", "sealed"}));
}

TEST_F(Root, SudoDoesNotMakeTheUsersStoreButAContainersRootMakesItsOwn) {
  variables["SUDO_UID"] = "4242";
  EXPECT_THAT(said(tacet({"install"}), 1), HasSubstr("sudo -u"));
  said(tacet({"install", "--settings", root + "/managed.json"}));
  EXPECT_EQ(rootsFiles(), "");
  variables.erase("SUDO_UID");
  sealedSession("container");
  EXPECT_TRUE(verifies());
}

TEST_F(Root, DoctorNamesWhatAnEarlierReleaseLeft) {
  ownersTurn();
  said(asOwner("tacet", {"settle"}));
  shell("chown 0 $TACET_DIR/checkpoint");
  EXPECT_THAT(findingsIn(asOwner("tacet", {"doctor", "--json"}), "problem"), HasSubstr("sudo chown -R 4242"));
}

}  // namespace
}  // namespace tacet::test
