#include "config/text.h"
#include "store/keys.h"
#include "tests/transcript/transcript_sandbox.h"

namespace tacet::test {
namespace {

class Import : public TranscriptSandbox {
 protected:
  /// Adds an envelope to one of the two chains of a Veritio store.
  void chain(const std::string& kind, const std::string& body) {
    auto& [sequence, previous] = heads_[kind];
    const std::string members = '"' + kind + "\":" + body + R"(,"sequence":)" + std::to_string(++sequence) +
                                R"(,"previousHash":)" + (previous.empty() ? "null" : jsonString(previous)) +
                                R"(,"hashAlgorithm":"sha256","canonicalization":"veritio-json-v1")";
    previous = JsonDocument("{" + members + "}").root().contentHash().text();
    append(veritio + "/" + kind + "s.jsonl", "{" + members + R"(,"hash":")" + previous + "\"}\n");
  }

  void event(const std::string& action, int second, const std::string& metadata,
             const std::string& call = "") {
    const std::string id =
        action == "change.files.changed" ? "evt_filechange__" + call : "evt_" + std::to_string(second);
    const Timestamp at{(1'772'359'200 + Count{second}) * 1000};
    chain("event", R"({"id":")" + id + R"(","occurredAt":")" + at.text() + R"(","action":")" + action +
                       R"(","target":{"id":")" + call + R"("},"metadata":{"sessionId":")" + session + "\"," +
                       metadata + "}}");
  }

  static std::string hashOf(std::string_view text) { return "\"sha256:" + sha256(text).text() + '"'; }

  void writeVeritioStore() {
    const std::string files = R"("files":[{"action":"upsert","pathHash":)" + hashOf(project + "/a") +
                              R"(,"afterHash":)" + hashOf("content") + "}]";
    event("agent.session.started", 1, R"("branch":"CANARY_BRANCH","repository":{"id":"acme/CANARY_REPO"})");
    event("agent.prompt.recorded", 1, R"("promptHash":)" + hashOf("go"));
    event("agent.tool.called", 3, R"("tool":"Edit","status":"succeeded")", "tc_0");
    event("change.files.changed", 3, files, "tc_0");
    event("agent.tool.called", 5, R"("tool":"Edit","status":"failed")", "tc_1");
    event("change.files.changed", 5, files, "tc_1");
    chain("edge", R"({"from":{"type":"agent_session","id":")" + session +
                      R"("},"relation":"caused_by","to":{"type":"actor","id":"usr_7"}})");
  }

  void writeSameSessionsTranscript() {
    const std::string edit = R"({"file_path":)" + jsonString(project + "/a") + "}";
    append(transcriptPath(), lines.prompt("go"));
    append(transcriptPath(), lines.call("toolu_1", "Edit", edit));
    append(transcriptPath(), lines.result("toolu_1"));
    append(transcriptPath(), lines.call("toolu_2", "Edit", edit));
    append(transcriptPath(), lines.result("toolu_2", "no", true));
  }

  ClaudeLines lines;
  std::string veritio = root + "/veritio";

 private:
  std::map<std::string, std::pair<int, std::string>> heads_;
};

TEST_F(Import, GivesMinimizedEvidenceThatIsMarkedAndAddsNothingTheSecondTime) {
  place("claude-full");
  place("codex-full");
  EXPECT_EQ(succeed({"import"})["toolCalls"].integer(), 37);
  const JsonDocument shown = show();
  EXPECT_EQ(shown["imported"].boolean(), true);
  EXPECT_EQ(shown["prompts"].integer(), 1);
  EXPECT_THAT(std::string(shown["startedAt"].text()), HasSubstr("2026-12-25T16:4"));
  EXPECT_THAT(gaps(), ElementsAre());
  for (const char* text : {"CANARY", "/home/dev", "NoSuchTool"}) EXPECT_TRUE(storeLacks(text));
  EXPECT_TRUE(verifies());

  const std::string before = evidence();
  EXPECT_EQ(succeed({"import"})["records"].integer(), 0);
  EXPECT_EQ(evidence(), before);
}

TEST_F(Import, DoublesNothingThatHooksRecorded) {
  for (const std::string name : {"claude-full", "codex-full"}) {
    replay(name);
    const JsonDocument before = show();
    succeed({"import", captured(name)});
    const JsonDocument after = show();
    for (const char* member : {"prompts", "fileChanges", "gaps", "imported"}) {
      EXPECT_EQ(after[member].canonical(), before[member].canonical()) << name << " " << member;
    }
    EXPECT_EQ(column(after["toolCalls"], "id"), column(before["toolCalls"], "id"));
  }
}

TEST_F(Import, ReachesTheOutcomesThatHooksReach) {
  for (const std::string name : {"claude-full", "claude-shell-edges"}) {
    const auto outcomes = [this] {
      const JsonDocument shown = show();
      std::map<std::string, std::string> byId;
      for (const Json call : shown["toolCalls"].items()) {
        byId[std::string(call["id"].text())] =
            call["status"].canonical() + call["exitCode"].canonical() + call["risk"].canonical();
      }
      return byId;
    };
    replay(name);
    const auto hooked = outcomes();
    variables["TACET_DIR"] += "x";
    succeed({"import", captured(name)});
    EXPECT_EQ(outcomes(), hooked) << name;
  }
}

TEST_F(Import, AnImportedEditAnswersWho) {
  shell("git init -q");
  writeSameSessionsTranscript();
  succeed({"import"});
  EXPECT_THAT(column(succeed({"who", "a"}).root(), "at"), ElementsAre("2026-03-01T10:00:02.000Z"));
}

TEST_F(Import, ProjectKeepsToTheSessionsThatRanInIt) {
  for (const auto& [id, folder] :
       Variables{{"in", project}, {"below", project + "/sub"}, {"beside", project + "2"}}) {
    writeText(home + "/.codex/sessions/2026/03/01/rollout-" + id + ".jsonl",
              codexLine("session_meta", R"("id":")" + id + R"(","cwd":)" + jsonString(folder)) +
                  codexLine("event_msg", R"("type":"user_message","message":"go")"));
  }
  succeed({"import", "--project", "."});
  EXPECT_THAT(column(succeed({"sessions"}).root(), "sessionId"), ElementsAre("below", "in"));
}

TEST_F(Import, AMissingPathIsAnErrorBeforeAnythingIsWritten) {
  const RunResult result = tacet({"import", captured("claude-full"), "nowhere"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("nowhere: there is no such file"));
  EXPECT_FALSE(pathExists(layout().root()));
}

TEST_F(Import, AVeritioStoresNamesAndHashesAreDigestedAgain) {
  writeVeritioStore();
  succeed({"import", veritio});
  EXPECT_THAT(calls(), ElementsAre("Edit succeeded", "Edit failed"));
  EXPECT_THAT(column(succeed({"who", "a"}).root(), "actorId"), ElementsAre("usr_7"));
  const LinkKey key(ensureKeyFile(layout().linkKey()));
  EXPECT_THAT(column(show()["fileChanges"], "after"),
              ElementsAre(key.digest(Linkable::Content, "content").text()));
  EXPECT_EQ(show()["branch"].text(), key.digest(Linkable::Branch, "CANARY_BRANCH").text());
  for (const std::string& text : {std::string("CANARY"), sha256("go").text(), sha256("content").text()}) {
    EXPECT_TRUE(storeLacks(text));
  }
  EXPECT_EQ(succeed({"import", veritio + "/events.jsonl"})["records"].integer(), 0);
  EXPECT_TRUE(verifies());
  erase();
  EXPECT_EQ(succeed({"import", veritio})["records"].integer(), 0);
}

TEST_F(Import, AVeritioStoreAndItsTranscriptCountOnceInEitherOrder) {
  writeVeritioStore();
  writeSameSessionsTranscript();
  for (const Strings& order : {Strings{veritio, home, veritio, home}, Strings{home, veritio}}) {
    variables["TACET_DIR"] += "x";
    for (const std::string& path : order) succeed({"import", path});
    EXPECT_THAT(calls(), ElementsAre("Edit succeeded", "Edit failed"));
    EXPECT_EQ(show()["prompts"].integer(), 1);
    EXPECT_EQ(show()["fileChanges"].items().size(), 1U);
  }
}

TEST_F(Import, ACallThatOnlyVeritioTakesForASuccessCountsOnce) {
  append(transcriptPath(),
         joined({lines.call("toolu_1"), lines.result("toolu_1", "Command running in background with ID: b1."),
                 lines.call("toolu_2"), lines.result("toolu_2", "Interrupted", true)}));
  event("agent.tool.called", 2, R"("tool":"Bash","status":"succeeded")", "tc_0");
  event("agent.tool.called", 4, R"("tool":"Bash","status":"succeeded")", "tc_1");
  succeed({"import", veritio, home});
  EXPECT_THAT(column(show()["toolCalls"], "id"), ElementsAre("tc_0", "tc_1"));
}

TEST_F(Import, ASubagentsCallInAVeritioStoreCountsOnce) {
  for (int second = 0; second < 50; second += 10) {
    const std::string id = std::to_string(second);
    ClaudeLines later({(1'772'359'200 + Count{second}) * 1000});
    append(second == 0 ? transcriptPath(session + "/subagents/agent-a") : transcriptPath(),
           joined({later.line(R"("type":"system","sessionId":)" + jsonString(session)),
                   later.call("toolu_" + id), later.result("toolu_" + id)}));
    event("agent.tool.called", second + 3, R"("tool":"Bash","status":"succeeded")", "tc_" + id);
  }
  succeed({"import", veritio, home});
  EXPECT_THAT(column(show()["toolCalls"], "id"), ElementsAre("tc_0", "tc_10", "tc_20", "tc_30", "tc_40"));
}

TEST_F(Import, ANotebookEditThatVeritioSawNoChangeForAnswersWho) {
  append(transcriptPath(), joined({lines.call("toolu_1", "NotebookEdit",
                                              R"({"notebook_path":)" + jsonString(project + "/n") + "}"),
                                   lines.result("toolu_1")}));
  event("agent.tool.called", 2, R"("tool":"NotebookEdit","status":"succeeded")", "tc_0");
  succeed({"import", veritio, home});
  succeed({"import"});
  EXPECT_THAT(column(succeed({"who", "n"}).root(), "toolCallId"), ElementsAre("tc_0"));
}

TEST_F(Import, AVeritioStoreWithAnEmptiedFileIsNamed) {
  writeVeritioStore();
  const std::string events = readText(veritio + "/events.jsonl");
  writeText(veritio + "/events.jsonl", "");
  EXPECT_THAT(tacet({"import", veritio}).err, HasSubstr("events.jsonl has no line with an event"));
  writeText(veritio + "/events.jsonl", events);
  writeText(veritio + "/edges.jsonl", "");
  EXPECT_THAT(tacet({"import", veritio}).err, HasSubstr("names no person, so 1 session is put down"));
}

TEST_F(Import, ABrokenVeritioChainIsRefusedAndATornEndIsNot) {
  writeVeritioStore();
  const std::string events = veritio + "/events.jsonl";
  const std::string whole = readText(events);
  const std::string edited = std::string(whole).replace(whole.find("failed"), 6, "passed");
  for (const auto& [text, cause] :
       Variables{{edited, "line 5 (hash_mismatch)"},
                 {whole.substr(whole.find('\n') + 1), "line 1 (sequence_mismatch)"}}) {
    writeText(events, text);
    const RunResult result = tacet({"import", veritio});
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr(cause));
    EXPECT_FALSE(pathExists(layout().root()));
  }
  writeText(events, whole + R"({"event":{"id)");
  EXPECT_THAT(tacet({"import", veritio}).err, HasSubstr("line 7 was cut short"));
  EXPECT_EQ(calls().size(), 2U);
}

TEST_F(Import, TakesInAStoreThatVeritioWrote) {
  REQUIRE_OR_SKIP(!sharedPath("interop").empty(), "the reference folder ../shared is absent");
  succeed({"import", sharedPath("interop/samples")});
  session = "0b9f6c1e";
  EXPECT_THAT(calls(), ElementsAre("Edit succeeded", "Bash succeeded", "Edit failed"));
  EXPECT_THAT(column(show()["fileChanges"], "source"), ElementsAre("edit", "scan"));
  for (const char* text : {"layoffs", "secret-merger", "f0739789a88de20c"}) EXPECT_TRUE(storeLacks(text));
}

}  // namespace
}  // namespace tacet::test
