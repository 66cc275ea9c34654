#include <gmock/gmock.h>

#include "store/store.h"
#include "tests/support/repository_sandbox.h"
#include "tests/support/team_sandbox.h"

namespace tacet::test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Not;

std::string statusOf(const RunResult& coverage) {
  const JsonDocument answer = coverage.json();
  return std::string(answer["files"].at(0)["status"].text()) + " " + std::to_string(coverage.status);
}

/// The session `work` has written `a`, and is sealed.
class Missing : public RepositorySandbox {
 protected:
  Missing() {
    begin("work");
    edit("a", "echo agent >a");
    send("Stop");
    tacet({"settle"});
  }

  void begin(const std::string& id) {
    session = id;
    send("SessionStart", R"("source":"startup")");
    prompt();
  }
  void onLog(const std::string& script) const { shell(script + " " + logPath()); }
  Strings causes(Strings options = {}) const {
    options.insert(options.begin(), {"missing", "--json"});
    return column(tacet(options).json().root(), "cause");
  }
  /// Of a commit that has only this file, made so many days from now.
  std::string coverageOf(const std::string& file, int days = 0) const {
    const std::string date = "'" + std::to_string(Timestamp::now().ms / 1000 + days * 86'400L) + " +0000'";
    shell("git add " + file + "; GIT_AUTHOR_DATE=" + date + " GIT_COMMITTER_DATE=" + date +
          " git commit -qm next");
    return statusOf(tacet({"coverage", "--json"}));
  }
  void moveToAnotherRepository() {
    cwd = project = root + "/other";
    writeText(project + "/x", "x");
    shell("git init -q; git add -A; git commit -qm unrelated");
  }
  Store store() const {
    Settings settings;
    settings.dir = layout().root();
    return Store(settings);
  }
  /// Lists a session of one record, by a clock that is so many days off.
  void recordMisdated(const std::string& id, int days) const {
    const Identifier name = Identifier::of(id);
    const Timestamp at{Timestamp::now().ms + days * kDayMs};
    LogWriter(layout().sessionLog(name), name, Identifier::of("local"))
        .open({.actorId = name, .environment = name, .linkKeyId = linkKey().id(), .version = name}, at);
    store().openLedger().append(SessionListed{records(layout().sessionLog(name)).front().log, name}, at);
  }
  void addGap(GapReason reason) const {
    store()
        .openSession(Identifier::of(session), kDefaultRuntime)
        .append(Gap{.reason = reason}, Timestamp::now());
  }
};

TEST_F(Missing, AHealthyStoreLacksNothingAndAPersonsFileIsABareNone) {
  shell("echo person >b");
  EXPECT_EQ(coverageOf("b"), "none 0");
  for (const Strings& command : {Strings{"sessions"}, {"who", "b"}, {"coverage"}, {"usage"}, {"missing"}}) {
    const RunResult result = tacet(command);
    EXPECT_EQ(result.status, 0) << command.front();
    EXPECT_EQ(result.err, "") << command.front();
  }
  EXPECT_EQ(tacet({"stats", "--json"}).json()["missing"].canonical(), "[]");
}

TEST_F(Missing, EveryFrontSaysInTheSameWordsThatALogIsLost) {
  EXPECT_THAT(causes(), IsEmpty());
  onLog("rm");
  const std::string words = "1 session was recorded, and its log is lost (work)";
  EXPECT_EQ(coverageOf("a"), "unknown 1");
  for (const Strings& command : {Strings{"sessions"},
                                 {"events"},
                                 {"stats"},
                                 {"usage"},
                                 {"who", "a"},
                                 {"coverage"},
                                 {"show", "work"},
                                 {"show", "wo"},
                                 {"export", "--all", "-o", root + "/bundle"}}) {
    const RunResult result = tacet(command);
    EXPECT_EQ(result.status, 1) << command.front();
    EXPECT_THAT(result.err, HasSubstr(words)) << command.front();
  }
  EXPECT_THAT(tacet({"who", "a"}).out, HasSubstr("is unknown"));
  EXPECT_THAT(tacet({"report", "-o", "-"}).out, HasSubstr(words));
  EXPECT_THAT(tacet({"report", "--actor", "someone", "-o", "-"}).out,
              AllOf(HasSubstr("its log is lost"), Not(HasSubstr(words))));
  EXPECT_THAT(column(tacet({"query", "{ sessions { id } }"}).json()["extensions"]["missing"], "message"),
              ElementsAre(HasSubstr(words)));
  for (const std::string tool : {"list_sessions", "stats", "veritio.list_sessions"}) {
    const std::string request =
        R"({"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":")" + tool + "\"}}\n";
    EXPECT_THAT(tacet({"mcp"}, request).out, HasSubstr(words)) << tool;
  }
  EXPECT_THAT(tacet({"show", "never"}).err, AllOf(HasSubstr("no session matches"), Not(HasSubstr("lost"))));
}

TEST_F(Missing, ALostSessionsIdIsNotTakenForThePrefixOfAnother) {
  onLog("rm");
  begin("work2");
  EXPECT_THAT(tacet({"show", "work"}).err, HasSubstr("its log is lost"));
}

TEST_F(Missing, EachKindOfHarmHasItsCauseAndGoesWhenItIsMended) {
  const std::string ledger = layout().ledger();
  const std::vector<Strings> harms{{"sed -i '$d'", logPath(), "cut"},
                                   {"sed -i 3d", logPath(), "cut"},
                                   {"truncate -s 0", logPath(), "deleted"},
                                   {"sed -i 3s/^/x/", logPath(), "unreadable"},
                                   {"sed -i 2s/startup/compact/", logPath(), "edited"},
                                   {"sed -i '$s/Tasks\":0/Tasks\":1/'", logPath(), "edited"},
                                   {"sed -i '$d'", ledger, "ledger_damaged"},
                                   {"sed -i 2d", ledger, "ledger_damaged"},
                                   {"sed -i 1s/local/locax/", ledger, "ledger_damaged"},
                                   {"rm", ledger, "ledger_damaged"}};
  for (const Strings& harm : harms) {
    const std::string whole = readText(harm[1]);
    shell(harm[0] + " " + harm[1]);
    EXPECT_THAT(causes(), ElementsAre(harm[2])) << harm[0];
    EXPECT_EQ(tacet({"who", "b"}).status, 1) << harm[0];
    writeText(harm[1], whole);
    EXPECT_THAT(causes(), IsEmpty()) << harm[0];
  }
}

TEST_F(Missing, ALossTouchesOnlyItsRepositoryAndPeriod) {
  onLog("sed -i '$d'");
  shell("echo person >b");
  EXPECT_EQ(coverageOf("b", 40), "none 0");
  EXPECT_EQ(tacet({"sessions", "--until", "2020-01-01"}).err, "");
  EXPECT_EQ(tacet({"sessions", "--actor", "another"}).err,
            "tacet: no key or session here is known to be of that person or tenant; check the spelling\n");
  EXPECT_EQ(tacet({"sessions", "--project", "."}).status, 1);
  moveToAnotherRepository();
  EXPECT_EQ(tacet({"who", "x"}).status, 0);
  EXPECT_EQ(tacet({"sessions", "--project", "."}).err, "");
}

TEST_F(Missing, ASessionUnderAnotherKeyTouchesOnlyItsOwnRepository) {
  const std::string first = project;
  const std::string tag = shell("git rev-parse HEAD").substr(0, 4);
  moveToAnotherRepository();
  if (shell("git rev-parse HEAD").starts_with(tag)) shell("git commit -q --amend -m again");
  writeText(root + "/job.key", std::string(64, 'j'));
  variables["TACET_LINK_KEY_FILE"] = root + "/job.key";
  begin("job");
  edit("x", "echo agent >x");
  variables.erase("TACET_LINK_KEY_FILE");
  EXPECT_EQ(coverageOf("x"), "unknown 1");
  EXPECT_EQ(tacet({"who", "x"}).status, 1);

  project = first;
  shell("echo person >b");
  EXPECT_EQ(coverageOf("b"), "none 0");
  EXPECT_EQ(tacet({"who", "b"}).status, 0);
  EXPECT_EQ(tacet({"sessions", "--project", "."}).err, "");
}

TEST_F(Missing, OnlyAGapThatCouldHideAChangeMakesItUnknown) {
  addGap(GapReason::InventoryTooLong);
  shell("echo 1 >one; echo 2 >two");
  EXPECT_EQ(coverageOf("one"), "none 0");
  addGap(GapReason::ScanFailed);
  EXPECT_EQ(coverageOf("two"), "unknown 1");
  EXPECT_THAT(tacet({"who", "two"}).err, HasSubstr("scan_failed in session work"));
  EXPECT_EQ(coverageOf("a"), "exact 0");
  EXPECT_EQ(tacet({"who", "a"}).status, 0);

  moveToAnotherRepository();
  EXPECT_EQ(tacet({"who", "x"}).status, 0);
  addGap(GapReason::WorkNotFollowed);
  EXPECT_EQ(tacet({"who", "x"}).status, 1);
}

TEST_F(Missing, AnErasureLeavesItsPeriodAndNoNameInTheIndex) {
  tacet({"erase", "--session", "work", "--reason", "asked", "--yes"});
  EXPECT_EQ(coverageOf("a"), "unknown 1");
  EXPECT_THAT(tacet({"show", "work"}).err, HasSubstr("1 session was erased (work)"));
  EXPECT_EQ(tacet({"sessions"}).status, 0);
  EXPECT_THAT(readText(layout().ledger()), HasSubstr("activeUntil"));
  EXPECT_EQ(shell("grep -c '\"work\"' " + layout().cache() + "/index.sqlite || true"), "0");
  shell("echo person >b");
  EXPECT_EQ(coverageOf("b", 40), "none 0");
}

TEST_F(Missing, PruningPutsOldCommitsInDoubtAndNotTodays) {
  const Timestamp then{Timestamp::now().ms - 10 * kDayMs + kDayMs / 2};
  store().openLedger().append(
      SessionErased{Identifier::of("ops"), ErasureCause::Retention, Identifier::of("log"), std::nullopt,
                    Identifier::of("old"), then, then},
      Timestamp::now());
  shell("echo 1 >one; echo 2 >two; echo 3 >three");
  EXPECT_EQ(coverageOf("one", -12), "none 0");
  EXPECT_EQ(coverageOf("two"), "none 0");
  EXPECT_EQ(tacet({"coverage"}).err, "");
  EXPECT_EQ(coverageOf("three", -9), "unknown 1");
  const RunResult who = tacet({"who", "three"});
  EXPECT_EQ(who.status, 0);
  EXPECT_THAT(who.err, HasSubstr("1 session was pruned"));

  for (const Strings& command : {Strings{"sessions"}, {"usage"}, {"who", "a"}, {"events", "--since", "5d"}})
    EXPECT_EQ(tacet(command).err, "") << command.front();
  for (const Strings& command : {Strings{"sessions", "--since", "11d"}, {"events", "--tool", "Absent"}})
    EXPECT_THAT(tacet(command).err, HasSubstr("1 session was pruned")) << command.front();
}

TEST_F(Missing, AShellCallIsInDoubtInItsRepositoryUntilAScanFollowsIt) {
  prompt();
  edit("sub/c", "echo agent >sub/c");
  EXPECT_THAT(causes(), IsEmpty());
  call("echo agent >b");
  EXPECT_THAT(causes(), ElementsAre("unscanned"));
  EXPECT_EQ(tacet({"missing"}).status, 0);
  EXPECT_EQ(tacet({"sessions"}).err, "");
  EXPECT_EQ(tacet({"who", "b"}).status, 1);
  EXPECT_EQ(coverageOf("b"), "unknown 1");
  EXPECT_THAT(causes({"--since", Timestamp{Timestamp::now().ms + kDayMs}.text()}), IsEmpty());
  const std::string first = project;
  moveToAnotherRepository();
  EXPECT_EQ(tacet({"who", "x"}).status, 0);
  cwd = project = first;
  send("Stop");
  EXPECT_THAT(causes(), IsEmpty());
}

TEST_F(Missing, AnImportedShellCallWasNeverScanned) {
  const Identifier name = Identifier::of("toolu_1");
  store()
      .openSession(Identifier::of(session), kDefaultRuntime)
      .append(ToolCalled{.category = Category::Shell,
                         .status = CallStatus::Succeeded,
                         .tool = name,
                         .toolCallId = name,
                         .recovered = Recovered{Timestamp::now(), RecoveredBy::Import, name}},
              Timestamp::now());
  turn("true");
  EXPECT_THAT(causes(), ElementsAre("unscanned"));
  EXPECT_EQ(tacet({"who", "b"}).status, 1);
}

TEST_F(Missing, WhatTheLedgerKnowsToBeUnrecordedFailsADenial) {
  const auto audit = [this](Count missed) {
    store().openLedger().append(AuditCompleted{.neverRecorded = missed, .version = Identifier::of("1")},
                                Timestamp::now());
  };
  audit(2);
  EXPECT_EQ(tacet({"who", "b"}).status, 1);
  EXPECT_THAT(tacet({"sessions"}).err, HasSubstr("2 sessions ran and were never recorded"));
  tacet({"missing", "close", "--all", "--reason", "known"});
  audit(2);
  EXPECT_EQ(tacet({"who", "b"}).status, 0);
  audit(0);
  EXPECT_THAT(causes(), IsEmpty());
  hook(R"({"session_id":"zz","hook_ev)");
  EXPECT_THAT(causes(), ElementsAre("gap"));
  EXPECT_EQ(tacet({"who", "b"}).status, 1);
}

TEST_F(Missing, ALogThatStaysEmptyAndUnlistedIsASessionThatWasNeverRecorded) {
  session = "full";
  onLog("touch");
  EXPECT_THAT(causes(), IsEmpty());
  onLog("touch -t 202501010000");
  EXPECT_THAT(causes(), ElementsAre("unrecorded"));
  EXPECT_EQ(tacet({"who", "b"}).status, 1);
}

TEST_F(Missing, AWrongClockRulesOutNoPeriod) {
  shell("echo person >b; git add b; git commit -qm next");
  for (const int days : {-1100, 1100}) {
    session = "off" + std::to_string(days);
    recordMisdated(session, days);
    const RunResult period =
        tacet({"sessions", "--since", "1d", "--until", Timestamp{Timestamp::now().ms + kDayMs}.text()});
    EXPECT_EQ(period.status, 1) << days;
    EXPECT_THAT(period.err, HasSubstr("dated by a wrong clock")) << days;
    EXPECT_EQ(statusOf(tacet({"coverage", "--json"})), "none 0") << days;
    onLog("rm");
    EXPECT_EQ(statusOf(tacet({"coverage", "--json"})), "unknown 1") << days;
    shell("sed -i '$d' " + layout().ledger());
  }
}

TEST_F(Missing, ALostSessionIsNamedAsShowTakesItOnEveryFront) {
  onLog("rm");
  EXPECT_THAT(causes({"--session", "wo"}), ElementsAre("deleted"));
  EXPECT_THAT(tacet({"missing", "--session", "never"}).err, HasSubstr("no session matches"));
  EXPECT_THAT(
      column(tacet({"query", R"({ session(id: "work") { id } })"}).json()["extensions"]["missing"], "cause"),
      ElementsAre("deleted"));
  shell("rm -r " + layout().sessions() + " " + layout().ledger());
  EXPECT_THAT(tacet({"who", "a"}).out, HasSubstr("is unknown"));
}

TEST_F(Missing, WhoPutsAScannedChangeAtItsCall) {
  prompt();
  call("echo shell >b");
  const std::string between = Timestamp::now().text();
  byHand("true");
  send("Stop");
  EXPECT_THAT(column(tacet({"who", "b", "--json"}).json().root(), "callAt"),
              ElementsAre(::testing::Lt(between)));
}

TEST_F(Missing, ARenamedRepositoryIsOneProjectAndItsShallowCloneCannotTell) {
  shell("git remote add origin https://example.invalid/new");
  begin("renamed");
  edit("b", "echo agent >b");
  send("Stop");
  const JsonDocument answer =
      tacet({"query", "{ projects { sessionCount } stats { hooksByCwd { sessionCount } } }"}).json();
  EXPECT_THAT(column(answer["data"]["projects"], "sessionCount"), ElementsAre("3"));
  EXPECT_THAT(column(answer["data"]["stats"]["hooksByCwd"], "sessionCount"), ElementsAre("3"));
  for (const char* id : {"work", "renamed"}) {
    session = id;
    store()
        .openSession(Identifier::of(id), kDefaultRuntime)
        .append(UsageRecorded{.counts = {.output = 7},
                              .project = bodies<SessionStarted>().at(0).repository,
                              .responseId = Identifier::of(id)},
                Timestamp::now());
  }
  EXPECT_THAT(column(tacet({"usage", "--by", "project", "--json"}).json()["rows"], "output"),
              ElementsAre("14"));

  shell("git commit -qam agent; echo person >b; git commit -qam person; git commit -q --allow-empty -m more");
  shell("git clone -q --depth 4 file://" + project + " ../shallow");
  project = root + "/shallow";
  EXPECT_EQ(statusOf(tacet({"coverage", "HEAD~2", "--json"})), "unknown 1");
  EXPECT_EQ(statusOf(tacet({"coverage", "HEAD~1", "--json"})), "none 0");
}

TEST_F(Missing, AnErasureWithoutAPeriodGoesByTheListingAndTheSeal) {
  store().openLedger().append(
      SessionErased{Identifier::of("ops"), ErasureCause::Retention, records(logPath()).front().log,
                    std::nullopt, Identifier::of("work")},
      {Timestamp::now().ms + 20 * kDayMs});
  onLog("rm");
  EXPECT_EQ(coverageOf("a"), "unknown 1");
  shell("echo person >b");
  EXPECT_EQ(coverageOf("b", 20), "none 0");
}

TEST_F(Missing, AClosedDoubtIsStillToldButFailsNothingUntilMoreIsLost) {
  onLog("sed -i '$d'");
  shell("echo person >b");
  EXPECT_EQ(coverageOf("b"), "unknown 1");
  EXPECT_EQ(tacet({"missing", "close", "--reason", "no id"}).status, 2);
  EXPECT_EQ(tacet({"missing", "close", "d_000000000000", "--reason", "wrong id"}).status, 1);
  const std::string id = column(tacet({"missing", "--json"}).json().root(), "doubtId").at(0);
  variables["TACET_ACTOR_ID"] = "lead";
  ASSERT_EQ(tacet({"missing", "close", id, "--reason", "bad disk"}).status, 0);

  EXPECT_EQ(statusOf(tacet({"coverage", "--json"})), "unknown 0");
  for (const Strings& command : {Strings{"sessions"}, {"who", "b"}, {"show", "work"}}) {
    const RunResult result = tacet(command);
    EXPECT_EQ(result.status, 0) << command.front();
    EXPECT_THAT(result.err, HasSubstr("closed by lead: bad disk")) << command.front();
  }
  EXPECT_THAT(tacet({"who", "b"}).out, HasSubstr("is unknown"));
  EXPECT_THAT(tacet({"report", "-o", "-"}).out, HasSubstr(id));
  onLog("sed -i '$d'");
  EXPECT_EQ(tacet({"sessions"}).status, 1);
}

TEST_F(Missing, NoCheckPassesWithoutAStoreButANewUsersListDoes) {
  shell("mkdir " + root + "/unmounted");
  for (const char* folder : {"/mistyped", "/unmounted"}) {
    variables["TACET_DIR"] = root + folder;
    for (const Strings& command : {Strings{"verify"},
                                   {"fleet", "--check"},
                                   {"coverage"},
                                   {"audit"},
                                   {"missing"},
                                   {"who", "a"},
                                   {"spool", "status", "--check"}}) {
      EXPECT_EQ(tacet(command).status, 1) << folder << " " << command.front();
    }
    const RunResult sessions = tacet({"sessions", "--json"});
    EXPECT_EQ(sessions.status, 0);
    EXPECT_THAT(sessions.err, HasSubstr("there is no store at " + root + folder));
  }
  EXPECT_FALSE(pathExists(root + "/mistyped"));
}

/// Ann and Bob have each delivered a session.
class MissingOnAServer : public TeamSandbox {
 protected:
  MissingOnAServer() {
    for (const char* name : {"bob", "ann"}) {
      join(name);
      turn();
      flush();
    }
  }

  Strings causes() const { return column(onServer({"missing", "--json"}).json().root(), "cause"); }
  /// Records a session of which the server gets only the ledger's part, or only what follows that.
  void recordOffline(std::size_t ledgerRecordsToSkip) {
    const std::size_t before = linesOf(layout().ledger()).size();
    session = "offline";
    send("SessionStart", R"("source":"startup")");
    turn();
    Variables online = variables;
    variables.erase("TACET_INGEST_URL");
    variables.erase("TACET_INGEST_KEY");
    variables.erase("TACET_WITNESS_VKEY");
    tacet({"settle"});
    variables = std::move(online);
    const Strings ledger = linesOf(layout().ledger());
    const auto first = ledger.begin() + static_cast<std::ptrdiff_t>(before + ledgerRecordsToSkip);
    ASSERT_EQ(post("/api/ingest", bodyOf({first, ledger.end()})).status, 200);
  }
};

TEST_F(MissingOnAServer, ASessionThatIsListedAndNotDeliveredIsAwaitedUntilItsMachineFlushes) {
  EXPECT_THAT(causes(), IsEmpty());
  recordOffline(0);
  EXPECT_THAT(causes(), ElementsAre("undelivered"));
  EXPECT_THAT(onServer({"show", "offline"}).err, HasSubstr("have not arrived (in session offline)"));
  EXPECT_EQ(onServer({"sessions", "--actor", "ann"}).status, 1);
  EXPECT_EQ(onServer({"sessions", "--actor", "bob"}).err, "");
  flush();
  EXPECT_THAT(causes(), IsEmpty());
}

TEST_F(MissingOnAServer, AHoleInAMachinesLedgerMayHideAnySession) {
  recordOffline(1);
  EXPECT_THAT(onServer({"show", "unheard-of"}).err, HasSubstr("one may have been recorded"));
  flush();
  EXPECT_THAT(causes(), IsEmpty());
}

TEST_F(MissingOnAServer, RetiringAMachineClosesWhatItHasNotDelivered) {
  recordOffline(0);
  const std::string machine = column(onServer({"missing", "--json"}).json().root(), "machineId").at(0);
  askServer({"fleet", "retire", machine, "--reason", "stolen"});
  const RunResult sessions = onServer({"sessions"});
  EXPECT_EQ(sessions.status, 0);
  EXPECT_THAT(sessions.err, AllOf(HasSubstr("not arrived"), HasSubstr("stolen")));
}

TEST_F(MissingOnAServer, ARetirementKeepsWhatItGaveUpAndExcusesNoLaterLoss) {
  const std::string folder = shell("echo ../server/machines/acme/*/sessions/*/ann.jsonl | cut -d/ -f1-5");
  shell("cp -a " + folder + " ../old");
  turn();
  flush();
  shell("rm -r " + folder + "; cp -a ../old " + folder);
  askServer({"fleet", "retire", std::string(lastPartOf(folder)), "--reason", "stolen"});
  const RunResult sessions = onServer({"sessions"});
  EXPECT_EQ(sessions.status, 0);
  EXPECT_THAT(sessions.err, AllOf(HasSubstr("more than the server now holds"), HasSubstr("stolen")));
  shell("rm -r " + folder);
  EXPECT_EQ(onServer({"sessions"}).status, 1);
}

TEST_F(MissingOnAServer, AClosedLossOfAFolderDoesNotExcuseTheNext) {
  const std::string folder = shell("echo ../server/machines/acme/*/sessions/*/ann.jsonl | cut -d/ -f1-5");
  shell("rm -r " + folder);
  askServer({"missing", "close", "--all", "--reason", "old disk"});
  turn();
  flush();
  flush();
  shell("rm -r " + folder);
  EXPECT_EQ(onServer({"sessions"}).status, 1);
}

TEST_F(MissingOnAServer, AnAcknowledgedRestoreStaysAsAClosedDoubtAboutItsPeriod) {
  askServer({"serve", "backup", root + "/backup"});
  // A head's time is in whole seconds.
  for (const Count second = Timestamp::now().ms / 1000; Timestamp::now().ms / 1000 == second;)
    awaitFileClock(root);
  // An operator's act is signed at once, so the laptop gets a head that the backup lacks.
  addKey({"--tenant", "acme", "--actor", "eve"});
  turn();
  flush();
  killServer();
  shell("rm -r ../server; cp -a ../backup ../server");
  startServer();
  tacet({"flush"});
  ASSERT_THAT(causes(), Contains("server_restored"));
  askServer({"serve", "acknowledge", "--reason", "disk replaced"});
  const JsonDocument doubts = askServer({"missing", "--cause", "server_restored"});
  EXPECT_EQ(doubts.root().at(0)["closed"]["reason"].text(), "disk replaced");
  EXPECT_THAT(onServer({"sessions"}).err, HasSubstr("restore of the server"));
  EXPECT_EQ(onServer({"sessions", "--until", "2d"}).err, "");
  EXPECT_THAT(onServer({"sessions", "--since", Timestamp::now().text()}).err, Not(HasSubstr("restore")));
}

TEST_F(MissingOnAServer, WorkInASessionThatWasPrunedFailsADenial) {
  askServer({"prune", "--older-than", Timestamp::now().text(), "--yes"});
  EXPECT_EQ(onServer({"who", "a"}).status, 0);
  turn();
  flush();
  EXPECT_THAT(causes(), ElementsAre("dropped", "pruned"));
  EXPECT_EQ(onServer({"who", "a"}).status, 1);
  EXPECT_THAT(onServer({"show", "ann"}).err,
              AllOf(HasSubstr("went on after"), Not(HasSubstr("last active"))));
}

TEST_F(MissingOnAServer, AnErasedLogThatAnOldFolderBringsBackIsNotListed) {
  shell("cp -a ../server/machines ../old");
  askServer({"erase", "--session", "ann", "--reason", "asked", "--yes"});
  shell("rm -r ../server/machines; cp -a ../old ../server/machines");
  EXPECT_THAT(column(onServer({"sessions", "--json"}).json().root(), "sessionId"), ElementsAre("bob"));
  EXPECT_THAT(causes(), Contains("erased"));
}

TEST_F(MissingOnAServer, WhatWasCosignedIsLostAndNotAwaited) {
  shell("rm ../server/machines/acme/*/sessions/*/ann.jsonl");
  EXPECT_THAT(causes(), ElementsAre("deleted"));
  shell("rm -r ../server/machines/acme/*");
  EXPECT_THAT(causes(), Contains("machine_gone").Times(2));
  EXPECT_EQ(onServer({"sessions"}).status, 1);
}

TEST_F(MissingOnAServer, AnErasureIsOneDoubtAboutOnePerson) {
  askServer({"erase", "--session", "ann", "--reason", "asked", "--yes"});
  EXPECT_THAT(causes(), ElementsAre("erased"));
  EXPECT_THAT(onServer({"sessions", "--actor", "ann"}).err, HasSubstr("1 session was erased"));
  EXPECT_EQ(onServer({"sessions", "--actor", "bob"}).err, "");
}

TEST_F(MissingOnAServer, ALaptopTellsItsUserOnceOfWhatWaitsAndSendsNoneOfIt) {
  killServer();
  session = "offline";
  turn();
  tacet({"settle"});
  startServer();
  session = "later";
  const JsonDocument told = hook(payload("SessionStart")).json();
  EXPECT_EQ(told.root().members().size(), 1U);
  EXPECT_THAT(std::string(told["systemMessage"].text()), HasSubstr("tacet flush"));
  EXPECT_EQ(hook(payload("SessionStart")).out, "");
  EXPECT_THAT(replicated(), Not(Contains(HasSubstr("offline"))));
  flush();
  session = "last";
  EXPECT_EQ(hook(payload("SessionStart")).out, "");
}

}  // namespace
}  // namespace tacet::test
