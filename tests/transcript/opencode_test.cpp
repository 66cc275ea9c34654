#include "tests/transcript/transcript_sandbox.h"

namespace tacet::test {
namespace {

/// The database stays open, as the client's does, with its rows still in the write-ahead log.
class OpenCodeDatabase : public TranscriptSandbox {
 protected:
  OpenCodeDatabase() {
    database.execute(R"(CREATE TABLE session (id, parent_id, directory, version, time_created, time_updated);
                        CREATE TABLE message (id, session_id, time_created, time_updated, data);
                        CREATE TABLE part (id, message_id, session_id, time_created, data))");
    begin("ses_main");
  }

  /// What follows is this session's.
  void begin(const std::string& id, const std::optional<std::string>& parent = {}) {
    session = id;
    database.prepare("INSERT INTO session VALUES (?1, ?2, '/home/dev/project', '1.2.3', ?3, ?3)")
        .run({id, parent ? SqlValue(*parent) : SqlValue(std::nullopt), ++now});
  }
  /// Returns its time.
  Count message(const std::string& role, Count createdAt = 0,
                const std::string& more = R"(,"completed":1})") {
    ++now;
    if (createdAt == 0) createdAt = now;
    message_ = "msg_" + std::to_string(++rows_);
    database.prepare("INSERT INTO message VALUES (?1, ?2, ?3, ?3, ?4)")
        .run({message_, session, createdAt,
              R"({"modelID":"m","role":")" + role + R"(","time":{"created":)" + std::to_string(createdAt) +
                  more + "}"});
    return createdAt;
  }
  void part(const std::string& data) {
    database.prepare("INSERT INTO part VALUES (?, ?, ?, ?, ?)")
        .run({"prt_" + std::to_string(++rows_), message_, session, ++now, data});
  }
  Count prompt(const std::string& text, Count createdAt = 0) {
    createdAt = message("user", createdAt);
    part(R"({"type":"text","text":)" + jsonString(text) + "}");
    return createdAt;
  }
  void call(const std::string& id, const std::string& state) {
    part(R"({"type":"tool","tool":"bash","callID":")" + id + R"(","state":{"input":{"command":"make"},)" +
         state + "}}");
  }
  void step() {
    part(
        R"({"type":"step-finish","cost":0.5,"tokens":{"input":1,"output":5,"reasoning":2,"cache":{"write":10,"read":100}}})");
  }

  void tell(const std::string& event, const std::string& members) const {
    const std::string text =
        R"({"hook_event_name":")" + event + R"(","cwd":)" + jsonString(cwd) + "," + members + "}";
    EXPECT_EQ(run({programPath("tacet-hook"), "--client", "opencode"}, text).status, 0);
  }
  void tellPrompt(const std::string& text) const {
    tell("chat.message", R"("input":{"sessionID":")" + session +
                             R"("},"output":{"parts":[{"type":"text","text":")" + text + "\"}]}");
  }

  Count now = Timestamp::now().ms;
  const std::string path = home + "/.local/share/opencode/opencode.db";
  const Database database = openDatabase(path);
  const std::string worked = R"("status":"completed","output":"exit 3","metadata":{"exit":0})";

 private:
  std::string message_;
  int rows_ = 1000;
};

TEST_F(OpenCodeDatabase, EachSessionGetsItsOwnRowsAndItsSubagents) {
  prompt("one");
  begin("ses_child", "ses_main");
  prompt("brief");
  begin("ses_grandchild", "ses_child");
  message("assistant");
  call("a", worked);
  step();
  begin("ses_other");
  prompt("two");
  message("assistant");
  call("b", R"("status":"completed","output":"exit 0","metadata":{"exit":2})");

  session = "ses_main";
  tellPrompt("one");
  const std::string before = readText(path) + readText(path + "-wal");
  succeed({"settle"});
  EXPECT_THAT(calls(), ElementsAre("bash succeeded"));
  EXPECT_EQ(show()["prompts"].integer(), 1);
  EXPECT_EQ(usage(), (Totals{1, 10, 100, 7}));
  EXPECT_EQ(succeed({"usage"})["costUsd"].number(), 0.5);

  EXPECT_EQ(succeed({"import"})["found"].integer(), 2);
  session = "ses_other";
  EXPECT_THAT(calls(), ElementsAre("bash failed"));
  EXPECT_TRUE(readText(path) + readText(path + "-wal") == before);
}

TEST_F(OpenCodeDatabase, ARowThatChangesIsReadAgain) {
  tellPrompt("go");
  prompt("go");
  message("assistant", 0, "}");
  call("a", R"("status":"running")");
  call("b", R"("status":"pending")");
  tell("tool.execute.before",
       R"("input":{"tool":"bash","sessionID":"ses_main","callID":"a"},"output":{"args":{"command":"make"}})");
  succeed({"settle"});
  EXPECT_THAT(calls(), ElementsAre("bash unknown"));
  database.execute(R"(UPDATE part SET data = replace(data, '"running"',
                      '"error","error":"The user rejected permission to use this specific tool call."'))");
  succeed({"settle"});
  EXPECT_THAT(calls(), ElementsAre("bash refused"));
  EXPECT_THAT(gaps(), Not(Contains("hook_missed")));
}

TEST_F(OpenCodeDatabase, WorkAfterAnUndoIsTakenIn) {
  for (const std::string text : {"first", "second"}) {
    database.execute("DELETE FROM part; DELETE FROM message");
    tellPrompt(text);
    prompt(text);
    message("assistant");
    step();
    succeed({"settle"});
  }
  EXPECT_EQ(usage(), (Totals{2, 20, 200, 14}));
  EXPECT_EQ(show()["prompts"].integer(), 2);
}

TEST_F(OpenCodeDatabase, WhatAForkCopiedIsItsParents) {
  Count asked = 0;
  Count answered = 0;
  for (const bool fork : {false, true}) {
    if (fork) begin("ses_fork");
    asked = prompt("go", asked);
    answered = message("assistant", answered);
    call("a", worked);
    step();
  }
  prompt("on");
  message("assistant");
  step();
  expectEverywhere({path}, {2, 20, 200, 14});
  EXPECT_THAT(calls(), ElementsAre());
  EXPECT_EQ(show()["prompts"].integer(), 1);
}

TEST_F(OpenCodeDatabase, AClockThatWasSetBackMakesNoFork) {
  now -= 60'000;
  prompt("go");
  EXPECT_EQ(succeed({"import"})["prompts"].integer(), 1);
}

TEST_F(OpenCodeDatabase, ThePersonsOwnCommandAndASummaryAreNotTheAgentsWork) {
  message("user");
  part(R"({"type":"text","synthetic":true,"text":"The following tool was executed by the user"})");
  message("assistant");
  call("a", worked);
  message("assistant");
  step();
  message("assistant", 0, R"(,"completed":1},"summary":true,"tokens":{"output":3})");
  succeed({"import"});
  EXPECT_THAT(calls(), ElementsAre());
  EXPECT_EQ(show()["prompts"].integer(), 0);
  EXPECT_EQ(usage(), (Totals{1, 10, 100, 10}));
  EXPECT_THAT(column(succeed({"usage"})["compactions"], "peakContextDepth"), ElementsAre("111"));
}

TEST_F(OpenCodeDatabase, ABadRowIsAGapAndTheRestIsRead) {
  message("assistant");
  part(R"({"type":"tool")");
  call("a", worked);
  EXPECT_THAT(tacet({"import"}).err, HasSubstr("opencode.db: skipped 1 bad line: line 2"));
  EXPECT_THAT(gaps(), ElementsAre("transcript_line_unread"));
  EXPECT_THAT(calls(), ElementsAre("bash succeeded"));
}

TEST_F(OpenCodeDatabase, OtherDatabasesAreFoundAndDamagedOnesNamed) {
  prompt("go");
  database.execute("PRAGMA wal_checkpoint(TRUNCATE)");
  const std::string whole = readText(path);
  database.execute("DELETE FROM session");
  writeText(root + "/elsewhere", whole);
  variables["OPENCODE_DB"] = root + "/elsewhere";
  EXPECT_EQ(succeed({"import"})["prompts"].integer(), 1);

  for (const std::string& damaged : {whole.substr(0, whole.size() / 2), std::string(whole.size(), '\0')}) {
    writeText(parentOf(path) + "/opencode-dev.db", damaged);
    const RunResult result = tacet({"audit"});
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err,
                ::testing::ContainsRegex("opencode-dev.db: .*(malformed|not an SQLite database)"));
  }
}

}  // namespace
}  // namespace tacet::test
