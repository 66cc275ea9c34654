#include "ops/query/index/index.h"

#include "config/joining.h"
#include "config/text.h"
#include "store/log.h"
#include "store/log_journal.h"
#include "store/machine.h"
#include "tests/support/repository_sandbox.h"
#include "tests/support/team_sandbox.h"

namespace tacet::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

class QueryIndex : public RepositorySandbox {
 protected:
  QueryIndex() {
    edit("a", "echo agent >a");
    shell("git commit -qam next");
    session = "second";
    recordSession(3);
  }

  std::string indexPath() const { return layout().cache() + "/index.sqlite"; }
  Strings sessions(const std::string& member = "sessionId") const {
    return column(tacet({"sessions", "--json"}).json().root(), member);
  }

  /// Of every command that the index answers. `prefix` is a program that runs each.
  std::string answers(const Strings& prefix = {}) const {
    std::string text;
    for (const Strings& question : {Strings{"sessions"}, Strings{"events"}, Strings{"stats"},
                                    Strings{"who", "a"}, Strings{"coverage"}, Strings{"show", "last"}}) {
      Strings command = prefix;
      command.push_back(programPath("tacet"));
      command.insert(command.end(), question.begin(), question.end());
      command.emplace_back("--json");
      const RunResult result = run(command);
      EXPECT_EQ(result.status, 0) << question.front() << ": " << result.err;
      text += result.out;
    }
    return text;
  }

  std::vector<std::string> idsIn(Index& index, const Filter& filter = {}) const {
    Strings ids;
    for (const ListedSession& listed : index.sessions(filter)) ids.push_back(listed.file.id.text());
    return ids;
  }
};

TEST_F(QueryIndex, ItCatchesUpWithLogsThatGrowAppearShrinkMoveAndGo) {
  EXPECT_THAT(sessions("toolCalls"), ElementsAre("3", "1"));
  const std::string before = readText(logPath());
  send("PreToolUse", bashCall("late"));
  EXPECT_THAT(sessions("toolCalls"), ElementsAre("4", "1"));
  writeText(logPath(), before);
  EXPECT_THAT(sessions("toolCalls"), ElementsAre("3", "1"));
  shell("cd ../store/sessions; mkdir old; mv second.jsonl old");
  session = "third";
  recordSession(2);
  EXPECT_THAT(sessions("toolCalls"), ElementsAre("2", "3", "1"));
  shell("rm ../store/sessions/old/second.jsonl");
  EXPECT_THAT(sessions("toolCalls"), ElementsAre("2", "1"));
}

TEST_F(QueryIndex, ARewriteThatKeepsTheSizeAndTheModificationTimeIsSeen) {
  EXPECT_THAT(sessions("actorId"), ElementsAre("local_developer", "local_developer"));
  shell(
      "cd ../store/sessions; cp -p second.jsonl ../old; sed -i s/local_developer/other_developer/ "
      "second.jsonl;"
      "touch -r ../old second.jsonl");
  EXPECT_THAT(sessions("actorId"), ElementsAre("other_developer", "local_developer"));
}

TEST_F(QueryIndex, ARebuildAnswersAsCatchingUpDid) {
  answers();
  send("PreToolUse", bashCall("late"));
  answers();
  send("PostToolUseFailure", bashCall("late") + R"(,"error":"Exit code 3")");
  const std::string caughtUp = answers();
  shell("rm -r ../store/cache");
  EXPECT_EQ(answers(), caughtUp);
}

TEST_F(QueryIndex, OnlyItsOwnerReadsItAndTheHookLeavesItAlone) {
  EXPECT_FALSE(pathExists(indexPath()));
  sessions();
  EXPECT_EQ(shell("stat -c %a " + indexPath()), "600");
  const std::string before = readText(indexPath());
  turn("echo more >b");
  EXPECT_EQ(readText(indexPath()), before);
}

TEST_F(QueryIndex, ADamagedFileIsMadeAgain) {
  const std::string expected = answers();
  const std::string whole = readText(indexPath());
  constexpr std::size_t kPage = 16384;
  for (const std::string& damaged :
       {std::string(), std::string("not a database"), whole.substr(0, whole.size() / 2),
        whole.substr(0, kPage) + std::string(whole.size() - kPage, '\xff')}) {
    writeText(indexPath(), damaged);
    EXPECT_EQ(answers(), expected) << damaged.size();
    EXPECT_TRUE(contains(readText(indexPath()), "second")) << damaged.size();
  }
  // Damage that only a later query comes upon.
  for (std::size_t at = 0; at < whole.size(); at += kPage) {
    writeText(indexPath(), std::string(whole).replace(at, kPage, kPage, '\0'));
    Index index(layout());
    EXPECT_EQ(index.stats({}).calls.calls, 4) << at;
    EXPECT_EQ(index.events({.tool = Identifier::of("Bash")}, {}).size(), 6U) << at;
    EXPECT_THAT(idsIn(index, {.words = "seco"}), ElementsAre("second")) << at;
  }
}

TEST_F(QueryIndex, AnotherVersionsTablesOrImpossibleValuesAreMadeAgain) {
  const std::string expected = answers();
  constexpr int kReadWrite = 2;
  for (const char* change :
       {"UPDATE version SET name = '0'; DELETE FROM sessions", "DROP TABLE turns",
        "UPDATE events SET status = 99", "UPDATE sessions SET actor = char(27) || '[31m'"}) {
    Database(indexPath(), kReadWrite, 0, Database::Pages::Checked).execute(change);
    EXPECT_EQ(answers(), expected) << change;
  }
}

TEST_F(QueryIndex, AChangeThatLeavesItWellFormedIsNoticedToo) {
  const std::string expected = answers();
  constexpr int kReadWrite = 2;
  Database(indexPath(), kReadWrite, 0).execute("UPDATE sessions SET prompts = 77");
  EXPECT_EQ(answers(), expected);

  const std::string whole = readText(indexPath());
  for (auto at = whole.find("local_developer"); at != std::string::npos;
       at = whole.find("local_developer", at + 1)) {
    writeText(indexPath(), std::string(whole).replace(at, 5, "other"));
    EXPECT_EQ(answers(), expected) << at;
  }

  // As an earlier version left it, with no room for checksums.
  removeFile(indexPath());
  writeText(indexPath(), "");
  Database(indexPath(), kReadWrite, 0).execute("CREATE TABLE version(name, generation)");
  EXPECT_EQ(answers(), expected);
  const std::string rebuilt = readText(indexPath());
  EXPECT_TRUE(contains(rebuilt, "second"));
  EXPECT_EQ(answers(), expected);
  EXPECT_EQ(readText(indexPath()), rebuilt);
}

TEST_F(QueryIndex, AReadOnlyStoreIsAnsweredInFullAndLeftAsItIs) {
  // Root may write anywhere, unless it gives that right up.
  const Strings asUser =
      shell("id -u") == "0" ? Strings{"setpriv", "--bounding-set=-dac_override"} : Strings{"env"};
  Strings probe = asUser;
  probe.emplace_back("true");
  REQUIRE_OR_SKIP(run(probe).status == 0, "root cannot drop a capability here");
  sessions();
  send("PreToolUse", bashCall("late"));
  const std::string stale = readText(indexPath());
  shell("chmod -R a-w ../store");
  const std::string readOnly = answers(asUser);
  EXPECT_EQ(readText(indexPath()), stale);
  shell("chmod -R u+w ../store");
  EXPECT_EQ(readOnly, answers());
}

TEST_F(QueryIndex, ACacheThatCannotHoldItCostsOnlyTime) {
  const std::string expected = answers();
  for (const char* obstacle : {"touch cache", "mkdir -p cache/index.sqlite"}) {
    shell(std::string("cd ../store; rm -r cache; ") + obstacle);
    EXPECT_EQ(answers(), expected) << obstacle;
  }
  shell("rm -r ../store/cache");
  EXPECT_EQ(answers({"bash", "-c", R"(set -o pipefail; (ulimit -f 8; exec "$@") | cat)", "bash"}), expected);
}

TEST_F(QueryIndex, ReadersThatRaceToBuildItAgree) {
  std::vector<Process> readers;
  for (int i = 0; i < 8; ++i) readers.push_back(start({programPath("tacet"), "stats", "--json"}));
  const std::string expected = tacet({"stats", "--json"}).out;
  EXPECT_EQ(JsonDocument(expected)["toolCalls"].integer(), 4);
  for (Process& reader : readers) EXPECT_EQ(reader.wait().out, expected);
}

TEST_F(QueryIndex, ALongLivedReaderOutlastsARebuildByAnother) {
  Index index(layout());
  const Strings before = idsIn(index);
  writeText(indexPath(), "damaged");
  session = "0-first-by-name";
  recordSession();
  sessions();
  EXPECT_THAT(idsIn(index), ElementsAre(session, before[0], before[1]));
  shell("rm -r ../store/cache " + logPath());
  index.catchUp();
  EXPECT_EQ(idsIn(index), before);
  EXPECT_TRUE(pathExists(indexPath()));
}

TEST_F(QueryIndex, SearchTakesWordsAndNoSyntax) {
  Index index(layout());
  const std::string built = readText(indexPath());
  EXPECT_THAT(idsIn(index, {.words = "bas seco"}), ElementsAre("second"));
  EXPECT_THAT(idsIn(index, {.words = " BASH  \"second\" "}), ElementsAre("second"));
  for (const char* words :
       {"", "\"", "*", "bash OR edit", "text:bash", "NEAR(bash", "'; DROP TABLE logs", "CANARY"})
    EXPECT_THAT(idsIn(index, {.words = words}), IsEmpty()) << words;
  EXPECT_EQ(readText(indexPath()), built);
}

TEST_F(QueryIndex, VerifyDoesNotTrustIt) {
  sessions();
  const std::string built = readText(indexPath());
  shell("sed -i 3d " + logPath());
  EXPECT_EQ(tacet({"verify"}).status, 1);
  EXPECT_EQ(readText(indexPath()), built);
}

::testing::AssertionResult cacheLacks(const std::string& store, const Strings& traces) {
  for (const std::string& file : filesUnder(store + "/cache")) {
    // This mirrors the ledger, which names an erased session for good.
    if (contains(file, "/cache/seals/")) continue;
    for (const std::string& trace : traces) {
      if (contains(file + readText(file), trace))
        return ::testing::AssertionFailure() << file << " holds " << trace;
    }
  }
  return ::testing::AssertionSuccess();
}

class IndexErasure : public QueryIndex, public ::testing::WithParamInterface<const char*> {};

TEST_P(IndexErasure, NoByteOfTheSessionStaysInTheCache) {
  session = "zqerasedsession";
  variables["TACET_ACTOR_ID"] = "xqerasedactor";
  send("SessionStart", R"("source":"startup","model":"wqerasedmodel")");
  // Each catch-up replaces the session's rows, and leaves older copies behind.
  for (int round = 0; round < 3; ++round) {
    edit("new", "echo " + std::to_string(round) + " >new", "Write");
    send("PostToolUse", R"("tool_name":"vqerasedtool","tool_use_id":"t)" + std::to_string(round) + "\"");
    sessions();
  }
  variables.erase("TACET_ACTOR_ID");
  const Strings traces{"qerasedsession",
                       "qerasedactor",
                       "qerasedmodel",
                       "qerasedtool",
                       records(logPath()).front().log.text(),
                       linkKey().digest(Linkable::Path, "new").value.text(),
                       linkKey().digest(Linkable::Content, "0\n").value.text()};
  for (const std::string& trace : traces) ASSERT_FALSE(cacheLacks(layout().root(), {trace})) << trace;

  shell(std::string("cd ../store/cache; ") + GetParam());
  const RunResult erased = tacet({"erase", "--session", session, "--reason", "asked", "--yes"});
  EXPECT_EQ(erased.status, 0) << erased.err;
  EXPECT_TRUE(cacheLacks(layout().root(), traces));
  EXPECT_THAT(sessions("toolCalls"), ElementsAre("3", "1"));
}

INSTANTIATE_TEST_SUITE_P(WhateverItsState, IndexErasure,
                         ::testing::Values("true",
                                           "printf damaged | dd of=index.sqlite conv=notrunc status=none",
                                           "mv index.sqlite index.sqlite-journal"));

TEST_F(QueryIndex, ASessionCountsOnceForARepositoryHoweverManyOfItsNamesItUsed) {
  shell("git remote add origin https://example.invalid/renamed.git");
  for (const char* name : {"third", "fourth"}) {
    session = name;
    recordSession();
  }
  session = "second";
  edit("b", "echo agent >b");
  const auto counted = [this] { return tacet({"coverage", "--json"}).json()["sessions"].integer(); };
  EXPECT_EQ(counted(), 4);
  turn("true");
  EXPECT_EQ(counted(), 4);
  removeFile(layout().sessionLog(Identifier::of("third")));
  EXPECT_EQ(counted(), 3);
}

/// More old sessions than a question looks at. While the sweep is kept at its start, the ones from `old2100`
/// to `old2149` are seen only if something leads to them.
template <class Base>
class WithManyLogs : public Base {
 protected:
  void addOldLogs(const Layout& indexed, const std::function<std::string(const Identifier&)>& placeOf) {
    store_ = indexed;
    for (int number = 1000; number < 2300; ++number) {
      const Identifier id = Identifier::of("old" + std::to_string(number));
      const Record first{.at = {1'700'000'000'000 + number},
                         .body = LogOpened{.actorId = id, .environment = id, .linkKeyId = id, .version = id},
                         .log = id,
                         .seq = 1,
                         .session = id,
                         .tenant = Identifier::of("acme")};
      writeText(paths[id.text()] = placeOf(id), encodeRecord(first) + "\n");
    }
    // The first builds the index, and the second starts the journal.
    ask();
    ask();
  }

  /// As anything would that keeps no journal.
  void appendByHand(const std::string& id) {
    const std::string text = readText(paths.at(id));
    const std::string_view last = split(text, '\n').back();
    Record next = decodeRecord(last).value();
    next.body = TurnEnded{};
    next.prev = leafHash(last);
    ++next.seq;
    File::openToAppend(paths.at(id)).write(encodeRecord(next) + "\n");
  }

  RunResult ask(Strings question = {"sessions", "--limit", "1", "--json"}) {
    writeText(store_->cache() + "/swept-logs", "0\n");
    question.insert(question.begin(), {"env", "TACET_DIR=" + store_->root(), programPath("tacet")});
    return this->run(question);
  }

  Database openIndex() const {
    constexpr int kReadWrite = 2;
    return {store_->cache() + "/index.sqlite", kReadWrite, 0, Database::Pages::Checked};
  }

  bool isIndexed(const std::string& id) const {
    const Database database = openIndex();
    Statement row = database.prepare("SELECT size FROM logs WHERE session = ?", {id});
    return row.step() && row.integer(0) == std::ssize(readText(paths.at(id)));
  }

  /// Whether the question finds a change by hand that nothing leads to.
  bool looksAtEveryLog(const Strings& question = {"sessions", "--limit", "1"}) {
    appendByHand("old2149");
    ask(question);
    const bool found = isIndexed("old2149");
    ask({"sessions"});
    return found;
  }

  std::map<std::string, std::string> paths;

 private:
  std::optional<Layout> store_;
};

class LargeIndex : public WithManyLogs<RepositorySandbox> {
 protected:
  LargeIndex() {
    variables["TACET_LINE_EVIDENCE"] = "true";
    edit("a", "echo the line of an agent >a");
    shell("git commit -qam next");
    addOldLogs(layout(), [this](const Identifier& id) { return layout().sessionLog(id); });
  }

  std::string journal() const { return layout().cache() + "/changed-logs"; }
  void write(const std::string& id) const {
    LogWriter(paths.at(id), Identifier::of(id), Identifier::of("acme"))
        .append(TurnEnded{}, {1'700'000'000'000});
  }
  void startSession() {
    session += "x";
    send("SessionStart", R"("source":"startup")");
  }
};

TEST_F(LargeIndex, WritersAreFollowedAndOtherLogsAreLookedAtInTurn) {
  write("old2100");
  startSession();
  appendByHand("old2149");
  EXPECT_THAT(column(ask().json().root(), "sessionId"), ElementsAre(session));
  EXPECT_TRUE(isIndexed("old2100"));
  EXPECT_FALSE(isIndexed("old2149"));
  tacet({"sessions", "--limit", "1"});
  EXPECT_TRUE(isIndexed("old2149"));

  // As a hook of release 0.1.0 goes on with a session.
  appendByHand("old2299");
  ask();
  EXPECT_TRUE(isIndexed("old2299"));

  // The first writer dies before its write. A question comes between the second's entry and its write.
  { const LogChange abandoned(layout(), paths.at("old2101"), LogChange::Kind::Writing); }
  {
    const LogChange slow(layout(), paths.at("old2102"), LogChange::Kind::Writing);
    ask();
    appendByHand("old2102");
  }
  EXPECT_FALSE(looksAtEveryLog({"show", "last"}));
  for (const bool journaled : {true, false}) {
    if (!journaled) removeFile(journal());
    {
      const LogChange slow(layout(), paths.at("old2103"), LogChange::Kind::Writing);
      ask();
      appendByHand("old2103");
    }
    ask();
    EXPECT_TRUE(isIndexed("old2103")) << journaled;
  }
}

TEST_F(LargeIndex, EveryLogIsLookedAtWhenTheJournalCannotBeTrusted) {
  const std::map<std::string, std::function<void()>> accidents{
      {"deleted", [this] { removeFile(journal()); }},
      {"cut", [this] { shell("truncate -s -5 " + journal()); }},
      {"replaced", [this] { shell("sed -i 1s/./z/ " + journal()); }},
      {"damaged", [this] { File::openToAppend(journal()).write(std::string(9, '\0')); }},
      {"full",
       [this] {
         shell("yes old2100.jsonl | head -n 80000 >>" + journal());
         write("old2100");
         EXPECT_FALSE(pathExists(journal()));
       }},
      {"another boot",
       [this] { openIndex().execute("UPDATE journals SET journal = substr(journal, 1, 16)"); }},
      {"a log deleted", [this] { removeFile(paths.at("old2120")); }},
      {"a log copied in",
       [this] { shell("cp " + paths.at("old2121") + " ../store/sessions/copied.jsonl"); }}};
  for (const auto& [name, happen] : accidents) {
    write("old2100");
    ask();
    awaitFileClock(layout().root());
    happen();
    // Its entry must not pass for the cause of the folder's change.
    awaitFileClock(layout().root());
    startSession();
    EXPECT_TRUE(looksAtEveryLog()) << name;
  }
  EXPECT_FALSE(looksAtEveryLog());
}

TEST_F(LargeIndex, AnAnswerLooksAtTheLogsItShowsAndANoneOrACheckAtAll) {
  for (const Strings& question : {Strings{"who", "a"}, {"show", "old2100"}, {"coverage"}, {"blame", "a"}})
    EXPECT_FALSE(looksAtEveryLog(question)) << question.front();
  for (const Strings& question : {Strings{"who", "b"},
                                  {"blame", "b"},
                                  {"show", "nobody"},
                                  {"show", "old2149"},
                                  {"sessions", "--limit", "1", "--actor", "old2149"},
                                  {"sessions", "--limit", "1", "--tool", "Unused"},
                                  {"findings"},
                                  {"coverage", "--check"}})
    EXPECT_TRUE(looksAtEveryLog(question)) << joined(question, " ");

  appendByHand("old2130");
  ask({"sessions"});
  shell("printf X | dd conv=notrunc status=none of=" + paths.at("old2130"));
  EXPECT_THAT(ask({"show", "old2130"}).err, HasSubstr("1 record"));

  session = "zqerased";
  recordSession();
  ASSERT_TRUE(contains(readText(journal()), session));
  EXPECT_EQ(tacet({"erase", "--session", session, "--reason", "asked", "--yes"}).status, 0);
  EXPECT_TRUE(cacheLacks(layout().root(), {"qerased"}));
}

using LargeServerIndex = WithManyLogs<TeamSandbox>;

TEST_F(LargeServerIndex, DeliveriesAreFollowedAndALogThatIsPutBackIsFound) {
  join("dev1");
  turn();
  flush();
  const Layout folder(root + "/server");
  const Layout replica = listMachines(folder).at(0).layout;
  addOldLogs(folder, [&replica](const Identifier& id) {
    return replica.sessions() + "/z" + id.text() + "/" + id.text() + ".jsonl";
  });

  turn();
  session = "later";
  turn();
  flush();
  join("dev2");
  turn();
  flush();
  appendByHand("old2149");
  EXPECT_THAT(column(ask({"sessions", "--limit", "3", "--json"}).json().root(), "toolCalls"),
              ElementsAre("1", "1", "2"));
  EXPECT_FALSE(isIndexed("old2149"));

  const std::string log = shell("find " + replica.root() + " -name later.jsonl");
  shell("mv " + log + " ../aside");
  EXPECT_EQ(ask({"sessions", "--limit", "3"}).status, 1);
  shell("mv ../aside " + log);
  EXPECT_EQ(ask({"sessions", "--limit", "3"}).status, 0);
}

using ServerIndex = TeamSandbox;

TEST_F(ServerIndex, ItFollowsDeliveriesAndForgetsAnErasedSession) {
  join("gone");
  session = "zqerased";
  turn();
  flush();
  join("kept");
  turn();
  flush();
  EXPECT_THAT(column(askServer({"sessions"}).root(), "sessionId"),
              UnorderedElementsAre("gone", "zqerased", "kept"));
  turn();
  flush();
  EXPECT_EQ(askServer({"stats", "--actor", "kept"})["toolCalls"].integer(), 2);
  askServer({"erase", "--session", "zqerased", "--reason", "asked", "--yes"});
  EXPECT_TRUE(cacheLacks(root + "/server", {"qerased"}));
  EXPECT_THAT(column(askServer({"events", "--status", "succeeded"}).root(), "actorId"),
              ElementsAre("kept", "kept"));
}

TEST_F(ServerIndex, ARecordCutFromAReplicaIsMentionedByEveryAnswer) {
  join("dev1");
  turn();
  flush();
  shell("find " + root + "/server -name dev1.jsonl -exec sed -i 3d {} +");
  for (const Strings& command :
       {Strings{"sessions"}, Strings{"events"}, Strings{"stats"}, Strings{"who", "a"}})
    EXPECT_THAT(onServer(command).err, HasSubstr("1 record was cut from its log")) << command.front();
}

}  // namespace
}  // namespace tacet::test
