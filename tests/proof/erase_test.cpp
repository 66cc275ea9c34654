#include "store/store.h"
#include "tests/proof/proof_sandbox.h"
#include "tests/support/mock_server.h"

namespace tacet::test {
namespace {

class Erasing : public ProofSandbox {
 protected:
  static Strings erase(const std::string& option, const std::string& name) {
    return {"erase", option, name, "--reason", "request 17", "--yes"};
  }
  Strings remaining() const {
    Strings ids;
    for (const SessionFile& file : layout().listSessions()) ids.push_back(file.id.text());
    return ids;
  }
  /// The files that mention `text`, in their name or content, besides the ledger and what is derived from it.
  Strings tracesOf(const std::string& text) const {
    const std::string found = shell("cd $TACET_DIR; { grep -rl " + text + " .; find . -name '*" + text +
                                    "*'; } | grep -v 'ledger.jsonl\\|cache/seals' || true");
    return found.empty() ? Strings{} : Strings{found};
  }
  /// Started a year before its last record.
  void sessionEndedDaysAgo(const std::string& id, std::int64_t days) {
    session = id;
    send("SessionStart");
    Strings lines;
    for (Record& record : records(logPath())) {
      record.at.ms -= (days + (record.seq == 1 ? 365 : 0)) * 86'400'000;
      lines.push_back(encodeRecord(record));
    }
    writeLines(logPath(), rechained(lines));
  }
};

TEST_F(Erasing, DestroysOneSessionAndVerifyReportsIt) {
  variables["TACET_TRACE_DIR"] = layout().root() + "/elsewhere";
  variables["SUDO_USER"] = "olga";
  sealedSession("kept");
  sealedSession("doomed");
  ASSERT_THAT(tracesOf("doomed"), ElementsAre(HasSubstr("elsewhere/cc-doomed")));
  EXPECT_THAT(succeed(erase("--session", "doo")), HasSubstr("the client's own transcript"));
  EXPECT_THAT(tracesOf("doomed"), isEmpty());
  EXPECT_THAT(remaining(), ElementsAre("kept"));
  EXPECT_THAT(reasons({"--require", "sealed"}), isEmpty());
  EXPECT_THAT(column(verdict()["erasures"], "reason"), ElementsAre("request 17"));
  EXPECT_THAT(succeed({"verify"}), HasSubstr("doomed erased by olga: request 17"));
  EXPECT_THAT(fail(erase("--session", "doomed"), 0), HasSubstr("erased already"));
}

TEST_F(Erasing, RemovingTheFileFailsVerifyUntilTheLossIsOwnedUpTo) {
  sealedSession("a");
  const Identifier log = records(logPath()).front().log;
  removeFile(logPath());
  EXPECT_THAT(reasons(), ElementsAre("missing_session"));

  const std::string honest = readText(layout().ledger());
  const Store store(Settings{.dir = layout().root()});
  store.openLedger().append(SessionErased{store.actor(), ErasureCause::Request, log, {}, Identifier::of("a")},
                            Timestamp::now());
  EXPECT_THAT(reasons(), ElementsAre("missing_session")) << "an erasure counts only once it is signed";

  writeText(layout().ledger(), honest);
  succeed(erase("--session", "a"));
  EXPECT_THAT(reasons(), isEmpty());
  EXPECT_FALSE(pathExists(layout().sessionKey(Identifier::of("a"))));
}

TEST_F(Erasing, PreviewsAndAsks) {
  sealedSession("a");
  const Strings asking{"erase", "--session", "a", "--reason", "why"};
  EXPECT_THAT(fail(asking), HasSubstr("--yes"));
  EXPECT_THAT(fail(asking, 1, "n\n"), HasSubstr("Nothing was erased"));
  EXPECT_THAT(succeed({"erase", "--session", "a", "--reason", "why", "--dry-run", "--yes"}),
              HasSubstr("RECORDS"));
  fail({"erase", "--session", "a", "--yes"}, 2);
  fail({"erase", "--session", "a", "--yes", "--reason", "two\nlines"}, 2);
  fail(erase("--session", "b"));
  EXPECT_THAT(remaining(), ElementsAre("a"));
  EXPECT_THAT(ledgerActions(), Not(Contains("ledger.session.erased")));
  succeed(asking, "Y\r\n");
  EXPECT_THAT(remaining(), isEmpty());
}

TEST_F(Erasing, TakesEverySessionThatAPersonWasPartOf) {
  sealedSession("other");
  sealedSession("shared");
  variables["TACET_ACTOR_ID"] = "dev@example.invalid";
  send("SessionStart", R"("source":"resume")");
  sealedSession("own");
  variables.erase("TACET_ACTOR_ID");
  succeed(erase("--actor", "Dev@Example.invalid"));
  EXPECT_THAT(remaining(), ElementsAre("other"));
  EXPECT_TRUE(storeLacks("example.invalid"));
  EXPECT_THAT(fail(erase("--actor", "nobody")), HasSubstr("no session"));
}

TEST_F(Erasing, AResumedSessionStartsANewLogAndARestoredOneIsReported) {
  sealedSession("a");
  const std::string old = readText(logPath());
  const std::string oldKey = readText(layout().sessionKey(Identifier::of("a")));
  succeed(erase("--session", "a"));

  writeText(logPath(), old);
  EXPECT_THAT(reasons(), ElementsAre("erased_but_present"));
  EXPECT_THAT(fail({"export", "a", "-o", "bundle"}), HasSubstr("was erased"));
  succeed(erase("--session", "a"));
  writeText(layout().sessionKey(Identifier::of("a")), oldKey);
  EXPECT_THAT(succeed(erase("--session", "a")), HasSubstr("Erased 1 session"));

  sealedSession("a");
  EXPECT_THAT(old, Not(HasSubstr(records(logPath()).front().log.text())));
  EXPECT_NE(readText(layout().sessionKey(Identifier::of("a"))), oldKey);
  EXPECT_THAT(reasons({"--require", "sealed"}), isEmpty());
}

TEST_F(Erasing, HoldsBindEraseAndPrune) {
  sealedSession("a");
  variables["TACET_ACTOR_ID"] = "dev@example.invalid";
  sealedSession("b");
  for (const Strings& scope :
       {Strings{"--session", "b"}, Strings{"--actor", "dev@example.invalid"}, Strings{"--all"}}) {
    Strings add{"hold", "add", "--json", "--reason", "case \"12\""};
    add.insert(add.end(), scope.begin(), scope.end());
    const std::string hold = column(JsonDocument(succeed(add)).root(), "holdId").at(0);
    EXPECT_THAT(column(JsonDocument(succeed({"hold", "list", "--json"})).root(), "reason"),
                ElementsAre("case \"12\""));
    EXPECT_THAT(fail(erase("--session", "b")), HasSubstr("hold " + hold));
    succeed({"prune", "--older-than", "0s", "--yes"});
    EXPECT_THAT(remaining(), ElementsAre("b"));
    succeed({"hold", "release", hold, "--reason", "closed"});
    fail({"hold", "release", hold, "--reason", "closed"});
  }
  succeed(erase("--session", "b"));
  EXPECT_THAT(remaining(), isEmpty());
}

TEST_F(Erasing, AHoldCannotBeEditedOutOfTheLedger) {
  sealedSession("a");
  succeed({"hold", "add", "--session", "a", "--reason", "case"});
  sealedSession("b");
  shell(R"(sed -i '/hold.placed/s/"sessionId":"a"/"sessionId":"x"/' $TACET_DIR/ledger.jsonl)");
  EXPECT_THAT(fail(erase("--session", "a")), HasSubstr("cannot be trusted"));
  EXPECT_THAT(remaining(), ElementsAre("a", "b"));
}

TEST_F(Erasing, PruneGoesByLastActivityAndHonoursTheMinimum) {
  for (const int days : {10, 200, 400}) sessionEndedDaysAgo("d" + std::to_string(days), days);
  variables["TACET_RETENTION_MIN_DAYS"] = "365";
  EXPECT_THAT(succeed({"prune", "--older-than", "180d", "--yes"}), HasSubstr("retention_min_days is 365"));
  EXPECT_THAT(remaining(), ElementsAre("d10", "d200"));
  variables["TACET_RETENTION_MIN_DAYS"] = "a year";
  fail({"prune", "--older-than", "180d", "--yes"}, 2);
  variables.erase("TACET_RETENTION_MIN_DAYS");
  for (const char* slip : {"180", "6m", "2999-01-01"}) fail({"prune", "--older-than", slip, "--yes"}, 2);
  succeed({"prune", "--older-than", "180d", "--yes"});
  EXPECT_THAT(remaining(), ElementsAre("d10"));
  EXPECT_THAT(column(verdict()["erasures"], "cause"), ElementsAre("retention", "retention"));
}

TEST_F(Erasing, AnArchivedLogDoesNotTakeItsResumedSessionWithIt) {
  variables["TACET_ACTOR_ID"] = "first";
  sessionEndedDaysAgo("a", 400);
  shell("cd $TACET_DIR/sessions; mkdir 2025; mv a.jsonl 2025");
  variables["TACET_ACTOR_ID"] = "second";
  sealedSession("a");
  succeed({"prune", "--older-than", "180d", "--yes"});
  const std::string hold =
      column(JsonDocument(succeed({"hold", "add", "--actor", "second", "--reason", "case", "--json"})).root(),
             "holdId")
          .at(0);
  fail(erase("--session", "a"));
  fail(erase("--actor", "first"));
  EXPECT_THAT(remaining(), ElementsAre("a", "a"));
  succeed({"hold", "release", hold, "--reason", "closed"});
  succeed(erase("--actor", "first"));
  EXPECT_THAT(remaining(), isEmpty());
  EXPECT_THAT(reasons(), isEmpty());
}

TEST_F(Erasing, AHoldSaysWhenItMayKeepNothing) {
  writeText(root + "/team.key", std::string(64, 'a'));
  variables["TACET_LINK_KEY_FILE"] = root + "/team.key";
  variables["TACET_ACTOR_ID"] = "dev@example.invalid";
  sealedSession("a");
  variables.erase("TACET_LINK_KEY_FILE");
  EXPECT_THAT(fail({"hold", "add", "--actor", "typo", "--reason", "case"}, 0), HasSubstr("no session"));
  EXPECT_THAT(fail({"hold", "add", "--actor", "dev@example.invalid", "--reason", "case"}),
              HasSubstr("the hold keeps all of those"));
}

TEST_F(Erasing, PruneSparesWhatIsUndeliveredAndErasurePurgesTheSpool) {
  MockServer server;
  variables["TACET_INGEST_URL"] = server.url() + "/api/ingest";
  variables["TACET_INGEST_KEY"] = "test-key";
  sealedSession("sent");
  server.answer({.status = 503});
  session = "queued";
  turn();
  tacet({"settle"});
  const std::string inSpool = "grep -rl '\"session\":\"queued\"' $TACET_DIR/spool || true";
  ASSERT_NE(shell(inSpool), "");

  EXPECT_THAT(succeed({"prune", "--older-than", "0s", "--yes"}), HasSubstr("undelivered"));
  EXPECT_THAT(remaining(), ElementsAre("queued"));
  succeed({"prune", "--older-than", "0s", "--yes", "--include-undelivered"});
  EXPECT_THAT(remaining(), isEmpty());
  EXPECT_EQ(shell(inSpool), "");
}

TEST_F(Erasing, ALogThatABackupBringsBackIsNotDeliveredAgain) {
  MockServer server;
  variables["TACET_INGEST_URL"] = server.url() + "/api/ingest";
  variables["TACET_INGEST_KEY"] = "test-key";
  sealedSession("a");
  const std::string backup = readText(logPath());
  succeed(erase("--session", "a"));
  succeed({"spool", "drain", "--backfill"});
  writeText(logPath(), backup);
  server.takeRequests();
  succeed({"spool", "drain", "--backfill"});
  EXPECT_EQ(server.requests().size(), 0);

  succeed(erase("--session", "a"));
  variables.erase("TACET_INGEST_URL");
  variables.erase("TACET_INGEST_KEY");
  turn();
  variables["TACET_INGEST_URL"] = server.url() + "/api/ingest";
  variables["TACET_INGEST_KEY"] = "test-key";
  succeed({"spool", "drain", "--backfill"});
  std::string sent;
  for (const MockRequest& request : server.requests()) sent += request.body;
  EXPECT_THAT(sent, HasSubstr("agent.tool.called")) << "the resumed session's new log is delivered";
}

}  // namespace
}  // namespace tacet::test
