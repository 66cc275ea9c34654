#include <sqlite3.h>

#include "config/text.h"
#include "hook/identifiers.h"
#include "store/hex.h"
#include "store/keys.h"
#include "tests/transcript/transcript_sandbox.h"

namespace tacet::test {
namespace {

class Hermes : public TranscriptSandbox {
 protected:
  /// The connection stays open, as Hermes's does, with its rows still in the write-ahead log.
  void execute(const std::string& sql) {
    if (!database_) {
      makeFolders(home + "/.hermes");
      sqlite3* handle = nullptr;
      sqlite3_open((home + "/.hermes/state.db").c_str(), &handle);
      database_.reset(handle, sqlite3_close);
      execute(R"(PRAGMA journal_mode = WAL;
        CREATE TABLE sessions (id, model, started_at, input_tokens, output_tokens, cache_read_tokens,
                               estimated_cost_usd, parent_session_id);
        CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content, tool_call_id, tool_calls,
                               tool_name, timestamp, reasoning, compacted))");
    }
    EXPECT_EQ(sqlite3_exec(database_.get(), sql.c_str(), nullptr, nullptr, nullptr), SQLITE_OK)
        << sqlite3_errmsg(database_.get());
  }

  /// Each row is "ROLE TEXT", "call ID" or "tool ID".
  void insertRows(const std::string& sessionId, const Strings& rows) {
    for (std::string_view text : rows) {
      const std::string role(takeUntil(text, ' '));
      const std::string rest(text);
      std::string values = "'" + role + "', '" + rest + "', NULL, NULL";
      if (role == "tool") values = "'tool', 'fine', '" + rest + "', NULL";
      if (role == "call") values = R"('assistant', '', NULL, '[{"name":"terminal","id":")" + rest + R"("}]')";
      execute(
          "INSERT INTO messages (session_id, role, content, tool_call_id, tool_calls, timestamp) VALUES ('" +
          sessionId + "', " + values + ", 1772359200 + (SELECT count(*) FROM messages))");
    }
  }

 private:
  std::shared_ptr<sqlite3> database_;
};

TEST_F(Hermes, LinesPairCallsByIdAndDetectErrors) {
  const Strings results{R"({"error":"x"})", R"({"error":null,"output":"failed"})", "Permission denied",
                        std::string(400, 'x') + " error"};
  std::string text =
      R"({"role":"assistant","reasoning":"hm","timestamp":"2026-03-01T12:00:00.014566","tool_calls":[)";
  std::string answers;
  for (std::size_t i = 0; i < results.size(); ++i) {
    text += (i == 0 ? R"({"id":"c)" : R"(,{"id":"c)") + std::to_string(i) +
            R"(","function":{"name":"terminal","arguments":"{}"}})";
    answers.insert(0, R"({"role":"tool","tool_call_id":"c)" + std::to_string(i) + R"(","content":)" +
                          jsonString(results[i]) + "}\n");
  }
  session = "20260301_120000_0a1b2c3d";
  variables["TZ"] = "EET-2";
  writeText(home + "/.hermes/sessions/" + session + ".jsonl", text + "]}\n" + answers);
  succeed({"import"});
  EXPECT_THAT(calls(),
              ElementsAre("terminal failed", "terminal succeeded", "terminal failed", "terminal succeeded"));
  EXPECT_EQ(show()["startedAt"].text(), "2026-03-01T10:00:00.014Z");
  EXPECT_EQ(view(session).front(), "thinking: hm");
}

TEST_F(Hermes, DatabaseIsReadWhileInUse) {
  session = "h1";
  execute(R"(INSERT INTO sessions (id, model, started_at, input_tokens, output_tokens, cache_read_tokens,
                                   estimated_cost_usd)
               VALUES ('h1', 'model-h', 1772359200.0, 10, 5, 100, 0.25);
             INSERT INTO messages (session_id, role, content, tool_call_id, tool_calls, timestamp) VALUES
               ('h1', 'user', 'CANARY', NULL, NULL, 1772359201.5),
               ('h1', 'assistant', NULL, NULL, '[{"id":"c","function":{"name":"terminal","arguments":"{}"}}]', 1772359202))");
  succeed({"import"});
  EXPECT_THAT(calls(), ElementsAre("terminal unknown"));
  execute(
      R"(INSERT INTO messages (session_id, role, content, tool_call_id) VALUES ('h1', 'tool', 'fine', 'c');
             UPDATE sessions SET output_tokens = 9; BEGIN IMMEDIATE; UPDATE sessions SET output_tokens = 99)");
  succeed({"import"});
  EXPECT_THAT(calls(), ElementsAre("terminal succeeded"));
  EXPECT_EQ(show()["prompts"].integer(), 1);
  EXPECT_EQ(usage(), (Totals{10, 0, 100, 9}));
  EXPECT_EQ(succeed({"usage"})["costUsd"].number(), 0.25);
  EXPECT_TRUE(storeLacks("CANARY"));
}

TEST_F(Hermes, ASessionIsNotSaidToBeDeletedWhenItsDatabaseCannotBeRead) {
  writeText(home + "/.hermes/state.db", "SQLite format 3" + std::string(4096, '?'));
  const RunResult result = tacet({"transcript", "show", "h1"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, ::testing::AllOf(HasSubstr("/.hermes/state.db"), Not(HasSubstr("deleted"))));
}

TEST_F(Hermes, CallsArePairedAsAnotherProjectPairsThem) {
  REQUIRE_OR_SKIP(!sharedPath("public").empty(), "the reference folder ../shared is absent");
  for (const std::string name :
       {"hermes/letta/cleanup", "hermes/letta/tool-calls", "codex/letta/tool-calls"}) {
    const std::string folder = sharedPath("public/" + name);
    variables["TACET_DIR"] += "x";
    if (name.starts_with("hermes")) {
      const JsonDocument input(readText(folder + "/input.json"));
      execute("DELETE FROM messages; DELETE FROM sessions; INSERT INTO sessions (id) VALUES ('h')");
      for (const Json row : (input.root().isArray() ? input.root() : input["messages"]).items()) {
        std::string values = row["id"].canonical() + ", 'h'";
        for (const char* member :
             {"role", "content", "tool_call_id", "tool_calls", "tool_name", "timestamp", "reasoning"}) {
          const std::string text =
              row[member].isArray() ? row[member].canonical() : std::string(row[member].text());
          values += ", CAST(x'" + toHex({reinterpret_cast<const std::uint8_t*>(text.data()), text.size()}) +
                    "' AS TEXT)";
        }
        execute("INSERT INTO messages VALUES (" + values + ", 0)");
      }
    }
    succeed({"import", name.starts_with("hermes") ? home : folder});
    const JsonDocument model(readText(folder + "/expected.json"));
    const Layout store(variables["TACET_DIR"]);
    const SessionKey key(ensureKeyFile(store.sessionKey(store.listSessions().at(0).id)));
    Strings expected;
    for (const Json record : model["records"].items()) {
      for (const Json call : record["tool_calls"].items())
        expected.push_back(callIdentifier(call["id"].text(), key).text());
    }
    session = "last";
    EXPECT_EQ(column(show()["toolCalls"], "id"), expected) << name;
    EXPECT_EQ(column(show()["toolCalls"], "status"), Strings(expected.size(), "succeeded")) << name;
  }
}

TEST_F(Hermes, RowsThatCompactionInsertsAgainCountOnceHoweverOftenItRuns) {
  session = "h1";
  execute("INSERT INTO sessions (id, started_at) VALUES ('h1', 1772359200)");
  insertRows("h1", {"user one", "call a", "tool a", "user two", "call b", "tool b"});
  const auto compactAndImport = [this](const Strings& rows) {
    execute("UPDATE messages SET compacted = 1");
    insertRows("h1", rows);
    succeed({"import"});
  };
  compactAndImport(
      {"user one", "user [CONTEXT COMPACTION] 1", "call b", "tool b", "user two", "call c", "tool c"});
  EXPECT_EQ(show()["prompts"].integer(), 3);
  compactAndImport({"user one", "user [CONTEXT COMPACTION] 2", "call c", "tool c", "user three"});
  EXPECT_EQ(show()["prompts"].integer(), 4);
  EXPECT_THAT(column(show()["toolCalls"], "id"), ElementsAre("a", "b", "c"));
  EXPECT_EQ(succeed({"usage"})["compactions"].items().size(), 2U);
  const std::string call = "call terminal succeeded: ";
  const std::string compaction = "compaction: context compacted";
  EXPECT_THAT(view("h1", {"--brief"}), ElementsAre("user: one", call, "user: two", call, compaction,
                                                   "user: two", call, compaction, "user: three"));
}

TEST_F(Hermes, WhatAChildCopiedFromItsParentIsNotNewWork) {
  execute("INSERT INTO sessions (id, parent_session_id) VALUES ('p', NULL), ('branch', 'p'), ('next', 'p')");
  insertRows("p", {"user one", "assistant yes", "user two", "assistant no"});
  insertRows("branch", {"user one", "assistant yes", "user other"});
  insertRows("next", {"user one", "user [CONTEXT SUMMARY]: x", "assistant no", "user one"});
  EXPECT_THAT(view("branch"), ElementsAre("user: other"));
  EXPECT_THAT(view("next"), ElementsAre("compaction: context compacted", "user: one"));
  EXPECT_EQ(succeed({"import"})["prompts"].integer(), 4);
}

TEST_F(Hermes, AnIdThatAProviderUsesAgainIsAnotherCall) {
  session = "h1";
  execute("INSERT INTO sessions (id) VALUES ('h1')");
  insertRows("h1", {"call call_0", "tool call_0", "call call_0", "tool call_0", "call call_0"});
  succeed({"import"});
  EXPECT_THAT(calls(), ElementsAre("terminal succeeded", "terminal succeeded", "terminal unknown"));
  EXPECT_EQ(succeed({"import"})["records"].integer(), 0);
}

TEST_F(Hermes, OnlyAShortResultIsSearchedAndACallThatNeverRanIsRefused) {
  const auto status = [this](const std::string& result) {
    writeText(root + "/one.jsonl", R"({"role":"assistant","tool_calls":[{"id":"c","name":"CANARY"}]})"
                                   "\n"
                                   R"({"role":"tool","tool_call_id":"c","content":)" +
                                       jsonString(result) + "}\n");
    return column(succeed({"transcript", "show", root + "/one.jsonl", "--brief"}).root(), "status").at(0);
  };
  EXPECT_EQ(status(std::string(295, 'x') + "error"), "failed");
  EXPECT_EQ(status(std::string(296, 'x') + "error"), "succeeded");
  EXPECT_EQ(status("Error executing tool 'x': " + std::string(400, 'x')), "failed");
  EXPECT_EQ(status("[Tool execution skipped - x was not started]"), "refused");
  EXPECT_EQ(status("Tool 'CANARY' does not exist. Available tools: " + std::string(400, 'x')), "refused");
  EXPECT_EQ(succeed({"import", root + "/one.jsonl"})["toolCalls"].integer(), 1);
  EXPECT_TRUE(storeLacks("CANARY"));
}

TEST_F(Hermes, ProfilesAreFoundAndASessionInBothFormsIsReadOnce) {
  const std::string line = R"({"role":"user","content":"one","timestamp":1772359100})"
                           "\n";
  execute("INSERT INTO sessions (id) VALUES ('h1')");
  insertRows("h1", {"user one"});
  writeText(home + "/.hermes/sessions/h1.jsonl", line);
  writeText(home + "/.hermes/profiles/work/sessions/h2.jsonl", line);
  EXPECT_THAT(view("h1"), ElementsAre("user: one"));
  EXPECT_THAT(view("h2"), ElementsAre("user: one"));
  EXPECT_EQ(succeed({"import"})["prompts"].integer(), 2);
}

TEST_F(Hermes, ARowWithAnUnknownRoleIsABadLine) {
  execute("INSERT INTO sessions (id) VALUES ('h')");
  insertRows("h", {"system rules", "user go", "Assistant done"});
  EXPECT_THAT(tacet({"import"}).err, HasSubstr("skipped 1 bad line: line 3\n"));
}

TEST_F(Hermes, AnEstimateOfZeroIsNoCost) {
  execute("INSERT INTO sessions (id, input_tokens, estimated_cost_usd) VALUES ('h1', 10, 0.0)");
  const JsonDocument report = succeed({"usage", "--from", home});
  EXPECT_EQ(report["totals"]["input"].integer(), 10);
  EXPECT_FALSE(report["costUsd"].given());
}

}  // namespace
}  // namespace tacet::test
