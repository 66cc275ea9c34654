// The adapters, through the commands that show what they read.

#include <sqlite3.h>

#include <set>

#include "config/text.h"
#include "store/hex.h"
#include "tests/transcript/transcript_sandbox.h"

namespace tacet::test {
namespace {

class Reading : public TranscriptSandbox {
 protected:
  /// Each line as "kind[ tool][ status]: text".
  Strings view(const std::string& name, const Strings& options = {}) const {
    Strings arguments{"transcript", "show", name};
    arguments.insert(arguments.end(), options.begin(), options.end());
    const JsonDocument shown = succeed(arguments);
    Strings found;
    for (const Json line : shown.root().items()) {
      std::string& text = found.emplace_back(line["kind"].text());
      for (const char* member : {"tool", "status"}) {
        if (line[member].given()) text.append(" ").append(line[member].text());
      }
      text.append(": ").append(line["text"].text());
    }
    return found;
  }

  Strings viewOf(const std::string& text, const Strings& options = {}) const {
    writeText(transcriptPath(), text);
    return view(transcriptPath(), options);
  }

  /// The connection stays open, as Hermes's does, with its rows still in the write-ahead log.
  void execute(const std::string& sql) {
    if (!database_) {
      makeFolders(home + "/.hermes");
      sqlite3* handle = nullptr;
      sqlite3_open((home + "/.hermes/state.db").c_str(), &handle);
      database_.reset(handle, sqlite3_close);
      execute(
          "PRAGMA journal_mode = WAL; CREATE TABLE sessions (id, model, started_at, input_tokens, "
          "output_tokens,"
          " cache_read_tokens, estimated_cost_usd); CREATE TABLE messages (id INTEGER PRIMARY KEY, "
          "session_id,"
          " role, content, tool_call_id, tool_calls, tool_name, timestamp, reasoning)");
    }
    EXPECT_EQ(sqlite3_exec(database_.get(), sql.c_str(), nullptr, nullptr, nullptr), SQLITE_OK)
        << sqlite3_errmsg(database_.get());
  }

  ClaudeLines lines;

 private:
  std::shared_ptr<sqlite3> database_;
};

TEST_F(Reading, ABadLineIsNamedAndTheRestIsRead) {
  writeText(transcriptPath(), joined({lines.reply("msg_1", 5), "{oops\n\n[1]\n", lines.reply("msg_2", -1),
                                      lines.reply("msg_3", 7), "{\"half"}));
  const RunResult result = tacet({"usage", "--json", "--from", transcriptPath()});
  EXPECT_EQ(result.json()["totals"]["output"].integer(), 12);
  EXPECT_THAT(result.err, HasSubstr("skipped 3 bad lines: line 2, 4, 5\n"));
  succeed({"import"});
  succeed({"import"});
  EXPECT_THAT(column(show()["gaps"], "line"), ElementsAre("2", "4", "5"));
}

TEST_F(Reading, HowAFileWasSavedChangesNothing) {
  const std::string path = filesUnder(captured("codex-full") + "/sessions").front();
  std::string saved = "\xef\xbb\xbf";
  const std::string original = readText(path);
  for (const auto line : split(original, '\n')) saved.append(line).append("\r\n \r\n{\"type\":\"ping\"}\r\n");
  EXPECT_EQ(viewOf(std::string(trimmed(saved))), view(path));
  EXPECT_THAT(viewOf(lines.user(R"("x\ud83d")")), ElementsAre("user: x\xef\xbf\xbd"));
}

TEST_F(Reading, TimesAreReadInEachSpelling) {
  for (const std::string time :
       {R"("2026-03-01T12:00:00+02:00")", R"("2026-03-01 10:00:00")", "1772359200", "1772359200000"}) {
    writeText(transcriptPath(), R"({"type":"user","message":{"content":"x"},"timestamp":)" + time + "}\n");
    EXPECT_THAT(column(succeed({"transcript", "show"}).root(), "at"), ElementsAre("2026-03-01T10:00:00.000Z"))
        << time;
  }
}

TEST_F(Reading, ATimeThatCannotBeReadIsNamedAndItsLineCountsOnce) {
  writeText(transcriptPath(), R"({"type":"user","message":{"content":"x"},"timestamp":"01/03/2026"})"
                              "\n");
  EXPECT_THAT(tacet({"import"}).err, HasSubstr("the timestamp of line 1 is not RFC 3339"));
  shell("touch -d yesterday " + transcriptPath());
  succeed({"import"});
  EXPECT_EQ(show()["prompts"].integer(), 1);
}

TEST_F(Reading, EscapesAndMarkupAreLeftOut) {
  std::string text = lines.prompt(
      "a\x1b[31mb\x1b]0;title\x07\x08\xc2\x9b\xe2\x80\xae"
      "c<system-reminder>x\ny</system-reminder><b>");
  text += lines.call("toolu_1");
  text += lines.result("toolu_1", "<tool_use_error>no\r\nway</tool_use_error>", true);
  EXPECT_THAT(viewOf(text),
              ElementsAre("user: abc<b>", "call Bash: true", "result Bash refused: no", "result Bash: way"));
  EXPECT_THAT(tacet({"transcript", "show"}).out, HasSubstr("    1  10:00:01  user        abc<b>\n"));
}

TEST_F(Reading, ImagesAreReferencesAndStartUpTextIsHidden) {
  std::string text = lines.line(R"("type":"user","isMeta":true,"message":{"content":"context"})");
  text += lines.user(R"([{"type":"image","source":{"media_type":"image/png","data":"QUJDREVG"}}])");
  EXPECT_THAT(viewOf(text), ElementsAre("artifact: image, image/png, 6 bytes"));
  EXPECT_THAT(viewOf(text, {"--all"}), Contains("metadata: context"));
}

TEST_F(Reading, TheBriefViewHasALineForEachCall) {
  place("codex-full");
  EXPECT_THAT(
      view("01a2", {"--brief"}),
      ElementsAre(HasSubstr("user: Please do the work"), HasSubstr("assistant: Looking around"),
                  "call Bash succeeded: echo CANARY_CMD_a1b2", HasSubstr("call Bash failed"),
                  HasSubstr("call apply_patch succeeded: Add File: new-"),
                  "call apply_patch failed: Update File: app.txt", HasSubstr("echo succeeded"),
                  HasSubstr("refuse failed"), HasSubstr("die failed"), HasSubstr("assistant: All done")));
}

TEST_F(Reading, SearchPointsAtTheLinesThatShowPrints) {
  place("claude-full");
  place("codex-full");
  const JsonDocument hits = succeed({"transcript", "search", "canary_cmd"});
  std::set<std::string> threads;
  for (const Json hit : hits.root().items()) {
    const std::string thread =
        std::string(hit["sessionId"].text()) + "/" + std::string(hit["agentId"].text());
    if (!threads.insert(thread).second) continue;
    EXPECT_THAT(view(thread, {"--lines", hit["line"].canonical()}),
                ElementsAre(HasSubstr(std::string(hit["text"].text()))));
  }
  EXPECT_EQ(threads.size(), 3U);
  EXPECT_THAT(tacet({"transcript", "search", "canary", "--limit", "2"}).err,
              HasSubstr("more than 2 matches"));
  EXPECT_FALSE(pathExists(layout().root()));
}

TEST_F(Reading, ContentAccessTurnsOffEveryView) {
  place("claude-full");
  variables["TACET_CONTENT_ACCESS"] = "false";
  for (const RunResult& result : {tacet({"transcript", "show"}), tacet({"transcript", "search", "CANARY"})}) {
    EXPECT_EQ(result.status, 2);
    EXPECT_EQ(result.out, "");
    EXPECT_THAT(result.err, HasSubstr("content_access"));
  }
}

TEST_F(Reading, AnOlderRolloutsMirroredItemsCountOnce) {
  const std::string text =
      codexLine("session_meta", R"("id":"old")") +
      codexLine(
          "response_item",
          R"("type":"message","role":"user","content":[{"text":"<environment_context>x</environment_context>"}])") +
      codexLine("response_item", R"("type":"message","role":"user","content":[{"text":"go"}])") +
      codexLine("event_msg", R"("type":"user_message","message":"go")") +
      codexLine(
          "response_item",
          R"("type":"function_call","name":"shell","call_id":"c","arguments":"{\"command\":[\"ls\",\"a b\"]}")") +
      codexLine("event_msg",
                R"("type":"exec_command_end","call_id":"c","exit_code":2,"aggregated_output":"no")") +
      codexLine("response_item", R"("type":"function_call_output","call_id":"c","output":"no")") +
      codexLine("event_msg", R"("type":"agent_message","message":"done")") +
      codexLine("response_item", R"("type":"message","role":"assistant","content":[{"text":"done"}])");
  EXPECT_THAT(viewOf(text),
              ElementsAre("user: go", "call Bash: ls 'a b'", "result Bash failed: no", "assistant: done"));
}

TEST_F(Reading, AScriptsOutcomeIsNotGivenToOneOfSeveralCalls) {
  const auto script = [](const std::string& id, const std::string& source) {
    return codexLine("response_item", R"("type":"custom_tool_call","name":"exec","call_id":")" + id +
                                          R"(","input":)" + jsonString(source)) +
           codexLine("response_item", R"("type":"custom_tool_call_output","call_id":")" + id +
                                          R"(","output":"Script failed")");
  };
  EXPECT_THAT(viewOf(script("one", R"(tools.apply_patch("a"))") +
                         script("two", R"(tools.apply_patch("a"); tools.apply_patch("b"))"),
                     {"--brief"}),
              ElementsAre("call apply_patch failed: a", HasSubstr("call exec failed")));
}

TEST_F(Reading, HermesLinesPairCallsByIdAndDetectErrors) {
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

TEST_F(Reading, HermesDatabaseIsReadWhileInUse) {
  session = "h1";
  execute(R"(INSERT INTO sessions VALUES ('h1', 'model-h', 1772359200.0, 10, 5, 100, 0.25);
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

TEST_F(Reading, CallsArePairedAsAnotherProjectPairsThem) {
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
        execute("INSERT INTO messages VALUES (" + values + ")");
      }
    }
    succeed({"import", name.starts_with("hermes") ? home : folder});
    const JsonDocument model(readText(folder + "/expected.json"));
    Strings expected;
    for (const Json record : model["records"].items()) {
      for (const Json call : record["tool_calls"].items()) expected.emplace_back(call["id"].text());
    }
    session = "last";
    EXPECT_EQ(column(show()["toolCalls"], "id"), expected) << name;
    EXPECT_EQ(column(show()["toolCalls"], "status"), Strings(expected.size(), "succeeded")) << name;
  }
}

}  // namespace
}  // namespace tacet::test
