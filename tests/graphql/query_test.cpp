#include <gmock/gmock.h>

#include <filesystem>

#include "ops/graphql/endpoint.h"
#include "store/machine.h"
#include "tests/support/sandbox.h"

namespace tacet::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

constexpr const char* kAllContent = R"({
  sessions { cwd prompts gitBranch project { path } transcript { raw } subagents { description }
             errors { errorMessage input } }
  hooks(limit: 1000) { cwd transcriptPath prompt toolInput toolResponse toolResponseFull error
                       lastAssistantMessage parsedInput { ... on BashInput { command } } }
  search(query: "CANARY") { snippet } })";

class Graphql : public Sandbox {
 protected:
  /// Expects no error, and returns the data.
  Json ask(const std::string& query, Strings options = {}) {
    options.insert(options.begin(), {"query", query});
    const RunResult result = tacet(options);
    EXPECT_EQ(result.status, 0) << result.out << result.err;
    return answers_.emplace_back(result.json())["data"];
  }
  Json askContent(const std::string& query) { return ask(query, {"--content"}); }

  /// A real client's hooks and its transcript.
  void capture(const std::string& name) {
    replay(name);
    std::filesystem::copy(sourcePath("tests/fixtures/transcripts/" + name),
                          home + (name.starts_with("codex") ? "/.codex" : "/.claude"),
                          std::filesystem::copy_options::recursive);
  }

  Strings types(const std::string& arguments) {
    return column(ask("{ hooks(" + arguments + ") { eventType } }")["hooks"], "eventType");
  }

  void expectNoContent(const std::string& response) const {
    EXPECT_THAT(response, HasSubstr(R"("toolInput":null)"));
    EXPECT_THAT(response, Not(HasSubstr("CANARY")));
    EXPECT_THAT(response, Not(HasSubstr("/home/dev")));
  }

 private:
  std::vector<JsonDocument> answers_;
};

TEST_F(Graphql, GraphqlJsBuildsOurSchemaAndAgreesOnWhatIsValid) {
  REQUIRE_OR_SKIP(pathExists(sourcePath("tests/peers/node_modules/graphql")), "graphql-js is not installed");
  const RunResult result =
      run({"node", sourcePath("tests/peers/graphql-agreement.js"), programPath("tacet")});
  ASSERT_EQ(result.status, 0) << result.err;
  const JsonDocument report = result.json();
  EXPECT_EQ(report["differences"].canonical(), "[]");
  for (const char* kind : {"good", "bad", "damaged"}) EXPECT_GT(report[kind].integer(), 30) << kind;
}

TEST_F(Graphql, EmptyStoreHasNoFiguresAndIsNotCreated) {
  EXPECT_EQ(ask(R"({ sessions { id } session(id: "x") { id } hooks(filter: {sessionId: "x"}) { id }
                     stats { totalHooks avgHooksPerSession totalTokenUsage { inputTokens } } })")
                .canonical(),
            R"({"hooks":[],"session":null,"sessions":[],)"
            R"("stats":{"avgHooksPerSession":null,"totalHooks":0,"totalTokenUsage":null}})");
  EXPECT_FALSE(pathExists(layout().root()));
}

TEST_F(Graphql, HooksAreFilteredSortedAndCounted) {
  recordSession();
  session = "second";
  send("SessionStart", R"("source":"resume")");
  send("PostToolUseFailure", bashCall("toolu_2") + R"(,"error":"Exit code 3")");
  send("PreCompact", R"("trigger":"auto")");
  send("FromTomorrow");
  send("StopFailure", R"("error":"rate_limit")");
  send("Stop", R"("stop_hook_active":true)");

  EXPECT_THAT(
      types(R"(filter: {sessionId: "sec"}, sort: {field: recordedAt, direction: ASC})"),
      ElementsAre("SessionStart", "PostToolUseFailure", "PreCompact", "Other", "StopFailure", "Stop"));
  EXPECT_THAT(types("limit: 2, offset: 1"), ElementsAre("StopFailure", "Other"));
  EXPECT_THAT(types(R"(filter: {toolName: "Bash"})"),
              ElementsAre("PostToolUseFailure", "PostToolUse", "PreToolUse"));
  EXPECT_THAT(types(R"(filter: {recordedAt: {to: "2020-01-01"}})"), IsEmpty());
  EXPECT_THAT(
      column(ask("{ hooks(filter: {eventType: Stop}, offset: 1) { sessionId } }")["hooks"], "sessionId"),
      ElementsAre("4290b7d3-fb64-43d0-85b9-58d454e05124"));
  EXPECT_EQ(
      ask("{ hooks(limit: 2) { stopHookActive error } errors { toolName status exitCode errorMessage } }")
          .canonical(),
      R"({"errors":[{"errorMessage":null,"exitCode":3,"status":"failed","toolName":"Bash"}],)"
      R"("hooks":[{"error":null,"stopHookActive":true},{"error":"rate_limit","stopHookActive":null}]})");

  const Json stats =
      ask("{ stats { totalHooks hooksByDay { count } hooksByEventType { eventType count } } }")["stats"];
  EXPECT_EQ(stats["totalHooks"].integer(), 12);
  EXPECT_THAT(stats["hooksByDay"].items(), Not(IsEmpty()));
  ASSERT_EQ(stats["hooksByEventType"].items().size(), 10);
  for (const Json entry : stats["hooksByEventType"].items()) {
    const std::string filter = "filter: {eventType: " + std::string(entry["eventType"].text()) + "}";
    const Json page = ask("{ hooksPaged(" + filter + ") { totalCount edges { cursor } } }")["hooksPaged"];
    EXPECT_EQ(page["totalCount"].integer(), entry["count"].integer()) << filter;
    EXPECT_EQ(std::ssize(page["edges"].items()), entry["count"].integer()) << filter;
  }
}

TEST_F(Graphql, CursorsGiveEachHookOnceWhileMoreArrive) {
  recordSession(3);
  const Strings all = column(ask("{ hooks { id } }")["hooks"], "id");
  Strings paged;
  std::string after = "null";
  for (bool more = true; more;) {
    const Json page =
        ask("query($after: String) { hooksPaged(first: 4, after: $after) { edges { node { id } } "
            "pageInfo { hasNextPage endCursor } } }",
            {"--variables", R"({"after":)" + after + "}"})["hooksPaged"];
    for (const Json edge : page["edges"].items()) paged.emplace_back(edge["node"]["id"].text());
    after = page["pageInfo"]["endCursor"].canonical();
    more = page["pageInfo"]["hasNextPage"].boolean().value();
    send("Notification");
  }
  EXPECT_EQ(all.size(), 10);
  EXPECT_EQ(paged, all);
}

TEST_F(Graphql, FiguresAreThoseOfTheOtherCommands) {
  capture("claude-full");
  ASSERT_EQ(tacet({"settle"}).status, 0);
  const JsonDocument stats = tacet({"stats", "--json"}).json();
  const Json data =
      ask(R"({ stats { totalErrors topTools(limit: 1) { name count } totalTokenUsage { outputTokens } }
      session(id: "last") { status errors { id } tokenUsage { outputTokens } subagents { agentType } } })");
  ASSERT_GT(stats["errors"].integer(), 0);
  EXPECT_EQ(data["stats"]["totalErrors"].integer(), stats["errors"].integer());
  EXPECT_EQ(std::ssize(data["session"]["errors"].items()), stats["errors"].integer());
  EXPECT_EQ(data["stats"]["topTools"].at(0)["count"].integer(), stats["tools"].at(0)["toolCalls"].integer());
  EXPECT_EQ(data["stats"]["totalTokenUsage"]["outputTokens"].integer(),
            stats["tokens"]["output"].integer().value());
  EXPECT_EQ(data["session"]["tokenUsage"]["outputTokens"].integer(), stats["tokens"]["output"].integer());
  EXPECT_EQ(data["session"]["status"].text(), "STOPPED");
  EXPECT_THAT(column(data["session"]["subagents"], "agentType"), ElementsAre("general-purpose"));
}

TEST_F(Graphql, TokenCountsMayPass32Bits) {
  writeText(
      root + "/big.jsonl",
      R"({"type":"assistant","sessionId":"big","timestamp":"2026-03-01T10:00:00Z","message":{"id":"m1",)"
      R"("content":[],"usage":{"input_tokens":1,"cache_read_input_tokens":5000000000,"output_tokens":1}}})"
      "\n");
  ASSERT_EQ(tacet({"import", root + "/big.jsonl"}).status, 0);
  EXPECT_EQ(ask("{ stats { totalTokenUsage { cacheReadTokens } } }")["stats"].canonical(),
            R"({"totalTokenUsage":{"cacheReadTokens":5000000000}})");
}

TEST_F(Graphql, RepositoryAtHandNamesItsProjectBranchAndFiles) {
  shell("git init -q && git commit -q --allow-empty -m start");
  send("SessionStart", R"("source":"startup")");
  writeText(project + "/a.txt", "new");
  send("PostToolUse", R"("tool_name":"Write","tool_use_id":"w","tool_input":{"file_path":)" +
                          jsonString(project + "/a.txt") + "}");
  const std::string query = "{ sessions { status gitBranch editedFiles project { path sessionCount } } }";
  EXPECT_EQ(ask(query)["sessions"].at(0).canonical(),
            R"({"editedFiles":["a.txt"],"gitBranch":"main","project":{"path":)" + jsonString(project) +
                R"(,"sessionCount":1},"status":"ACTIVE"})");
  EXPECT_THAT(types(R"(filter: {cwd: "."})"), ElementsAre("PostToolUse", "SessionStart"));

  project = home;
  const Json busiest = ask("{ stats { hooksByCwd { cwd hookCount } } }")["stats"]["hooksByCwd"].at(0);
  EXPECT_THAT(std::string(busiest["cwd"].text()), ::testing::StartsWith("hmac-sha256:"));
  EXPECT_EQ(busiest["hookCount"].integer(), 2);
  EXPECT_EQ(ask("{ project(path: " + busiest["cwd"].canonical() + ") { toolUsage { name } } }").canonical(),
            R"({"project":{"toolUsage":[{"name":"Write"}]}})");
}

TEST_F(Graphql, ProjectUnderAnotherLinkKeyIsUnsearchableAndNotEmpty) {
  shell("git init -q && git commit -q --allow-empty -m start");
  writeText(root + "/link.key", std::string(64, 'a'));
  variables["TACET_LINK_KEY_FILE"] = root + "/link.key";
  recordSession();
  const Strings query{"query", R"({ project(path: ".") { sessionCount } })"};
  EXPECT_EQ(tacet(query).json().root().canonical(), R"({"data":{"project":{"sessionCount":1}}})");
  variables.erase("TACET_LINK_KEY_FILE");
  EXPECT_THAT(tacet(query).out, HasSubstr("1 session is unsearchable"));
}

TEST_F(Graphql, RangeThatEndsOnADayIncludesThatDay) {
  send("SessionStart", R"("source":"startup")");
  const std::string day = records(logPath()).back().at.text().substr(0, 10);
  const auto upTo = [&](const std::string& end) {
    return types("filter: {recordedAt: {from: " + jsonString(day) + ", to: " + jsonString(end) + "}}");
  };
  EXPECT_THAT(upTo(day), ElementsAre("SessionStart"));
  EXPECT_THAT(upTo(day + "T00:00+01:00"), IsEmpty());
}

TEST_F(Graphql, ContentIsReadFromTheTranscriptAndNeverKept) {
  capture("claude-full");
  const Json data = askContent(R"({
    prompt: hooks(filter: {eventType: UserPromptSubmit}, sort: {field: recordedAt, direction: ASC}) { prompt }
    stop: hooks(filter: {eventType: Stop}) { lastAssistantMessage }
    helper: hooks(filter: {eventType: SubagentStop}) { lastAssistantMessage }
    calls: hooks(filter: {eventType: PostToolUse}, sort: {field: recordedAt, direction: ASC}) {
      toolResponse toolResponseFull parsedInput { __typename ... on BashInput { command } } }
    errors { errorMessage }
    session(id: "last") { cwd subagents { description transcript(limit: 1) { isSidechain } }
                          transcript { uuid content contentBlocks { __typename } } } })");
  EXPECT_EQ(data["prompt"].at(0)["prompt"].text(), "Please do the work CANARY_PROMPT_7f3a");
  EXPECT_THAT(column(data["stop"], "lastAssistantMessage"), Contains("All done CANARY_ASSISTANT_9d20"));
  EXPECT_THAT(column(data["helper"], "lastAssistantMessage"), Contains("Note written CANARY_ASSISTANT_5ab7"));
  EXPECT_EQ(data["calls"].at(0)["parsedInput"]["command"].text(),
            "echo CANARY_CMD_a1b2; echo CANARY_STDERR_c3d4 >&2");
  EXPECT_THAT(column(data["calls"], "toolResponse").at(0), HasSubstr(R"("stdout":"CANARY_CMD_a1b2)"));
  EXPECT_THAT(column(data["calls"], "toolResponseFull"),
              Contains(readText(home + "/.claude/projects/-home-dev-project/" + session +
                                "/tool-results/b9phlkcop.txt")));
  for (const char* type : {"ReadInput", "EditInput", "WriteInput", "UnknownInput"})
    EXPECT_THAT(column(data["calls"], "parsedInput"), Contains(HasSubstr(type)));
  EXPECT_THAT(column(data["errors"], "errorMessage"), Contains(HasSubstr("CANARY_OUTPUT_e5f6")));
  EXPECT_EQ(data["session"]["cwd"].text(), "/home/dev/project");
  EXPECT_EQ(data["session"]["subagents"].canonical(),
            R"([{"description":"Helper CANARY_DESC_3b6d","transcript":[{"isSidechain":true}]}])");
  EXPECT_THAT(column(data["session"]["transcript"], "content"),
              Contains("Please do the work CANARY_PROMPT_7f3a"));
  EXPECT_EQ(data["session"]["transcript"].at(0)["uuid"].text().size(), 36);

  EXPECT_THAT(askContent(kAllContent).canonical(), HasSubstr("CANARY"));
  EXPECT_TRUE(storeLacks("CANARY"));
  EXPECT_TRUE(storeLacks("canary"));
  std::filesystem::remove_all(home + "/.claude");
  const RunResult gone = tacet({"query", kAllContent, "--content"});
  expectNoContent(gone.out);
  EXPECT_THAT(gone.out, HasSubstr("the client may have deleted it"));
}

TEST_F(Graphql, CodexContentIsJoinedToItsHooksToo) {
  capture("codex-full");
  const Json data = askContent(R"({ hooks(filter: {eventType: PostToolUse, toolName: "Bash"}) { toolInput }
                                    stop: hooks(filter: {eventType: Stop}) { lastAssistantMessage } })");
  EXPECT_THAT(column(data["hooks"], "toolInput"),
              ::testing::AllOf(Not(IsEmpty()), ::testing::Each(HasSubstr("command"))));
  EXPECT_THAT(column(data["stop"], "lastAssistantMessage"), ElementsAre(HasSubstr("CANARY")));
}

TEST_F(Graphql, ContentNeedsBothTheOptionAndTheSetting) {
  capture("claude-full");
  expectNoContent(tacet({"query", kAllContent}).out);

  Settings settings{.dir = layout().root(), .claudeRoot = home + "/.claude"};
  const std::string body = R"({"query":)" + jsonString(kAllContent) + "}";
  EXPECT_THAT(answerGraphql(settings, ContentAccess::Granted, body).body, HasSubstr("CANARY"));
  expectNoContent(answerGraphql(settings, ContentAccess::Withheld, body).body);
  settings.contentAccess = false;
  expectNoContent(answerGraphql(settings, ContentAccess::Granted, body).body);

  writeText(home + "/.config/tacet/config.toml", "content_access = false\n");
  const RunResult refused = tacet({"query", kAllContent, "--content"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("content_access"));
}

TEST_F(Graphql, SearchFindsMetadataAndWithAccessContent) {
  capture("claude-full");
  const auto search = [](const std::string& text) {
    return "{ search(query: " + jsonString(text) + ") { matchField snippet hook { toolUseId } } }";
  };
  EXPECT_THAT(column(ask(search("git"))["search"], "snippet"), Contains(">>>git<<<"));
  EXPECT_THAT(column(ask(search("bas FAIL"))["search"], "hook"),
              Contains(R"({"toolUseId":"toolu_mock0002"})"));
  for (const char* text : {"canary_prompt", "\" OR * (", "*"})
    EXPECT_THAT(ask(search(text))["search"].items(), IsEmpty());
  EXPECT_THAT(column(askContent(search("canary_prompt_7f3a"))["search"], "snippet"),
              Contains("Please do the work >>>CANARY_PROMPT_7f3a<<<"));
  EXPECT_THAT(column(askContent(search("-m \"Change"))["search"], "matchField"), ElementsAre("toolInput"));
}

TEST_F(Graphql, ServersFolderIsAnsweredButNeverWithATranscriptOfThisMachine) {
  capture("claude-full");
  const auto hooks = ask("{ stats { totalHooks } }")["stats"]["totalHooks"].integer();
  const Layout server(root + "/server");
  const Identifier tenant = Identifier::of("acme");
  const Identifier id = Identifier::of("laptop");
  const Machine machine{Machine::layoutIn(server, tenant, id), tenant, id, Identifier::of("key"),
                        Identifier::of("dev1")};
  writeText(
      machine.layout.sessions() + "/" + records(logPath()).front().log.text() + "/" + session + ".jsonl",
      readText(logPath()));
  machine.save();
  variables["TACET_DIR"] = server.root();

  const Json found = ask("{ sessions { actorId machine hookCount } }")["sessions"].at(0);
  EXPECT_EQ(found["actorId"].text(), "dev1");
  EXPECT_EQ(found["machine"].text(), "laptop");
  EXPECT_EQ(found["hookCount"].integer(), hooks);
  expectNoContent(tacet({"query", kAllContent, "--content"}).out);
}

TEST_F(Graphql, WrongArgumentIsNamed) {
  recordSession();
  for (const auto& [query, name] : std::map<std::string, std::string>{
           {"{ hooks(limit: 10001) { id } }", "limit must be from 0 to 10000"},
           {"{ sessions(offset: -1) { id } }", "offset must"},
           {R"({ hooksPaged(after: "x") { totalCount } })", "after must"},
           {R"({ hooksPaged(eventType: "stop") { totalCount } })", "eventType must"},
           {R"({ hooks(filter: {recordedAt: {from: "3/1/26"}}) { id } })", "from must"},
           {R"({ hooks(filter: {cwd: "/nowhere"}) { id } })", "a project is named"},
           {R"({ search(query: " ") { snippet } })", "query must"}}) {
    const RunResult result = tacet({"query", query});
    EXPECT_EQ(result.status, 1) << query;
    EXPECT_THAT(result.out, HasSubstr(name));
  }
}

TEST_F(Graphql, QueryFileIsReadAsEditorsSaveIt) {
  writeText(root + "/q", "\xef\xbb\xbf# mine\r\n\r\n{\r\n  __typename\r\n}\r\n");
  EXPECT_EQ(tacet({"query", "-f", root + "/q"}).out, "{\"data\":{\"__typename\":\"Query\"}}\n");
  EXPECT_THAT(tacet({"query", "-"}, "\xff\xfe{").err, HasSubstr("UTF-16"));
  EXPECT_EQ(tacet({"query", "{ nothing }"}).status, 2);
  EXPECT_EQ(tacet({"query", "{ __typename }", "--variables", "{"}).status, 2);
  EXPECT_EQ(tacet({"query"}).status, 2);
}

}  // namespace
}  // namespace tacet::test
