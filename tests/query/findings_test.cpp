// `findings`, `inventory` and the filters of a review, over sessions that the hook recorded.

#include <gmock/gmock.h>

#include "store/log.h"
#include "tests/support/team_sandbox.h"

namespace tacet::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::UnorderedElementsAre;

/// Adds what a review's tests share to a sandbox.
template <class Base>
class Reviewing : public Base {
 protected:
  void setPolicy(const std::string& text) {
    writeText(this->variables["TACET_POLICY_FILE"] = this->root + "/policy.toml", text);
  }

  void begin(const std::string& name, const std::string& model = "claude-opus-5") {
    this->session = name;
    this->send("SessionStart", R"("source":"startup","model":)" + jsonString(model));
  }

  void act(const std::string& command, const std::string& more = "", const char* end = "PostToolUse") {
    const std::string members = Base::bashCall("c" + std::to_string(++calls_), command) + more;
    this->send("PreToolUse", members);
    this->send(end, members);
  }

  void callServer(const std::string& server, const char* event = "PostToolUse") {
    this->send(event, R"("tool_name":"mcp__)" + server + R"(__get","tool_input":{},"tool_use_id":"c)" +
                          std::to_string(++calls_) + '"');
  }

  Strings listed(Strings arguments, std::string_view key) const {
    arguments.emplace_back("--json");
    return column(this->tacet(arguments).json().root(), key);
  }

  int check() const { return this->tacet({"findings", "--check"}).status; }

 private:
  int calls_ = 0;
};

using PolicyReview = Reviewing<Sandbox>;
using TeamsReview = Reviewing<TeamSandbox>;

TEST_F(PolicyReview, EachRuleGivesOneFindingForEachSubjectAndSession) {
  begin("good");
  callServer("github");
  act("rm -rf dist");
  begin("bad", "gpt-9");
  send("UserPromptSubmit", R"("prompt":"go","permission_mode":"bypassPermissions")");
  callServer("pastebin", "PreToolUse");
  act("cat .env");
  act("cat .env", "", "PermissionDenied");
  act("git push");
  EXPECT_THAT(listed({"findings"}, "subject"), ElementsAre("secret_read"));

  setPolicy(R"(allowed_mcp_servers = ["github"]
allowed_models = ["Claude-*"]
forbidden_modes = ["bypassPermissions"]
review = ["secret_read"])");
  EXPECT_THAT(listed({"findings"}, "subject"),
              ElementsAre("gpt-9", "bypassPermissions", "pastebin", "secret_read"));
  EXPECT_THAT(listed({"findings"}, "rule"),
              ElementsAre("allowed_models", "forbidden_modes", "allowed_mcp_servers", "review"));
  EXPECT_THAT(listed({"findings", "--reason", "secret_read"}, "count"), ElementsAre("2"));
  EXPECT_THAT(listed({"findings", "--reason", "secret_read"}, "seq"),
              ElementsAre(show()["toolCalls"].at(1)["seq"].canonical()));
  EXPECT_THAT(tacet({"findings"}).out, HasSubstr("1 succeeded, 1 refused"));
  EXPECT_THAT(listed({"findings", "--session", "good"}, "id"), IsEmpty());
  EXPECT_THAT(listed({"findings", "--until", "2001-01-01"}, "id"), IsEmpty());

  setPolicy(R"(allowed_clients = ["codex"])");
  EXPECT_THAT(listed({"findings"}, "sessionId"), ElementsAre("good", "bad"));
}

TEST_F(PolicyReview, WhatCannotBeNamedDoesNotPass) {
  setPolicy("allowed_mcp_servers = [\"*a*\"]\nallowed_models = [\"*n*\"]\nforbidden_modes = [\"auto\"]\n");
  send("SessionStart", R"("source":"startup")");
  act("ls", R"(,"permission_mode":"reckless")");
  callServer("a server");
  send("Stop");
  EXPECT_THAT(listed({"findings"}, "subject"),
              ElementsAre("unknown", "other", ::testing::StartsWith("hmac-sha256:")));
}

TEST_F(PolicyReview, AModelIsAllowedAsVertexSpellsItButNoAddressIsKept) {
  setPolicy("allowed_models = [\"claude-*\"]\n");
  send("SessionStart", R"("source":"startup","model":"claude-opus-4@20250514")");
  EXPECT_THAT(listed({"findings"}, "subject"), IsEmpty());
  session = "other";
  send("SessionStart", R"("source":"startup","model":"claude-ann@example.com")");
  EXPECT_THAT(listed({"findings"}, "subject"), ElementsAre(::testing::StartsWith("hmac-sha256:")));
}

TEST_F(PolicyReview, AModelIsNotUnknownUntilTheFirstTurnEnds) {
  setPolicy("allowed_models = [\"claude-*\"]\n");
  send("SessionStart", R"("source":"startup")");
  act("ls");
  EXPECT_THAT(listed({"findings"}, "subject"), IsEmpty());
  send("Stop");
  EXPECT_THAT(listed({"findings"}, "subject"), ElementsAre("unknown"));
}

TEST_F(PolicyReview, ReadingAResourceIsAUseOfItsServer) {
  setPolicy("allowed_mcp_servers = [\"github\"]\n");
  begin("one");
  for (const std::string server : {"github", "pastebin"}) {
    send("PostToolUse", R"("tool_name":"ReadMcpResourceTool","tool_response":{},"tool_use_id":"r_)" + server +
                            R"(","tool_input":{"uri":"x","server":")" + server + R"("})");
  }
  EXPECT_THAT(listed({"findings"}, "subject"), ElementsAre("pastebin"));
  send("PostToolUseFailure", R"("tool_name":"ReadMcpResourceTool","tool_use_id":"r3",)"
                             R"("tool_input":{"uri":"x","server":"made_up"},"error":"none")");
  EXPECT_THAT(listed({"findings"}, "subject"), ElementsAre("pastebin", "unknown"));
}

TEST_F(PolicyReview, ACheckOfNobodyFails) {
  variables["TACET_ACTOR_ID"] = "bob";
  begin("one");
  EXPECT_EQ(tacet({"findings", "--check", "--actor", "bob"}).status, 0);
  EXPECT_EQ(tacet({"findings", "--check", "--actor", "bobb"}).status, 1);
  EXPECT_EQ(tacet({"findings", "--check", "--tenant", "acm"}).status, 1);
}

TEST_F(PolicyReview, AReviewOfACountThatHasGrownIsRefused) {
  begin("one");
  act("cat .env");
  const std::string id = listed({"findings"}, "id").at(0);
  act("cat .env");
  EXPECT_EQ(tacet({"findings", "review", id + ":1", "--note", "seen"}).status, 1);
  EXPECT_EQ(tacet({"findings", "review", id + ":x", "--note", "seen"}).status, 2);
  EXPECT_EQ(check(), 1);
  EXPECT_THAT(tacet({"findings", "review", id + ":2", "--note", "seen"}).out, HasSubstr("2 times"));
  EXPECT_EQ(check(), 0);
}

TEST_F(PolicyReview, AReviewIsSignedAndCoversOnlyWhatHadHappened) {
  EXPECT_EQ(check(), 1);
  const std::string policy = "review = [\"secret_read\", \"pushed\"]\n";
  setPolicy(policy);
  begin("one");
  EXPECT_EQ(check(), 0);
  act("cat .env");
  act("git push");
  EXPECT_EQ(check(), 1);
  const Strings ids = listed({"findings"}, "id");
  ASSERT_EQ(ids.size(), 2);
  variables["TACET_ACTOR_ID"] = "lead";
  EXPECT_EQ(tacet({"findings", "review", "f_", "--note", "both"}).status, 2);
  EXPECT_EQ(tacet({"findings", "review", ids[0], "f_none", "--note", "one"}).status, 1);
  EXPECT_EQ(tacet({"findings", "review", ids[0], "--note", ""}).status, 2);
  EXPECT_THAT(listed({"findings"}, "review"), ElementsAre("null", "null"));

  EXPECT_EQ(tacet({"findings", "review", ids[0].substr(0, 11), ids[1], "--note", "<a test>"}).status, 0);
  EXPECT_THAT(listed({"findings"}, "review").at(0),
              AllOf(HasSubstr(R"("lead")"), HasSubstr("<a test>"), HasSubstr(sha256(policy).text())));
  EXPECT_EQ(check(), 0);
  EXPECT_TRUE(verifies());
  EXPECT_THAT(tacet({"query", "{ findings { id session { id } review { note } } inventory { name } }"}).out,
              AllOf(HasSubstr(ids[1]), HasSubstr("<a test>"), HasSubstr("claude-opus-5")));

  act("cat .env");
  EXPECT_EQ(listed({"findings"}, "id"), ids);
  EXPECT_THAT(listed({"findings"}, "review"), ElementsAre("null", HasSubstr("lead")));
  EXPECT_EQ(check(), 1);
  EXPECT_THAT(tacet({"report", "-o", "-"}).out,
              AllOf(HasSubstr("open again"), HasSubstr("1 of 2 findings"), HasSubstr("&#60;a test&#62;")));
  EXPECT_THAT(tacet({"report", "-o", "-", "--actor", "another"}).out,
              AllOf(Not(HasSubstr(ids[0])), Not(HasSubstr("a test"))));
}

TEST_F(PolicyReview, ErasingASessionDoesNotPassTheCheckAndABadPolicyNamesItsLine) {
  begin("one");
  act("cat .env");
  ASSERT_EQ(tacet({"erase", "--session", "one", "--reason", "asked", "--yes"}).status, 0);
  const RunResult erased = tacet({"findings", "--check"});
  EXPECT_EQ(erased.status, 1);
  EXPECT_THAT(erased.err, HasSubstr("erased"));
  EXPECT_EQ(tacet({"missing", "close", "--all", "--reason", "it was asked for"}).status, 0);
  EXPECT_EQ(check(), 0);

  setPolicy("\nreview = [\"secrets\"]\n");
  const RunResult refused = tacet({"findings"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("line 2"));
}

TEST_F(PolicyReview, CallsFromBeforeReasonsAreNotCleared) {
  shell("cp -r " + sourcePath("tests/fixtures/stored/0.1.0/store") + " $TACET_DIR; chmod -R go= $TACET_DIR");
  session = "11111111-2222-4333-8444-555555555555";
  const auto early = [](const char* id, Risk risk, const char* program) {
    return ToolCalled{.programs = {*enumNamed<Program>(program)},
                      .risk = risk,
                      .tool = Identifier::of("Bash"),
                      .toolCallId = Identifier::of(id)};
  };
  LogWriter(logPath(), Identifier::of(session), Identifier::of("local"))
      .append(std::vector<Body>{early("a", Risk::Destructive, "git"), early("b", Risk::Permission, "sudo")},
              Timestamp::now());
  EXPECT_THAT(listed({"findings"}, "subject"), ElementsAre("destructive", "privilege_raised"));
  EXPECT_THAT(listed({"events", "--reason", "any"}, "risk"), ::testing::Contains("destructive"));
  EXPECT_THAT(tacet({"events", "--reason", "secret_read"}).err, HasSubstr("without reasons"));
  EXPECT_THAT(tacet({"findings"}).err, HasSubstr("`tacet missing --cause before_reasons`"));
  EXPECT_THAT(tacet({"missing"}).out, Not(HasSubstr("before reasons")));
  EXPECT_EQ(tacet({"missing", "close", "--all", "--cause", "before_reasons", "--reason", "old"}).status, 0);
  EXPECT_THAT(tacet({"findings"}).err, ::testing::ContainsRegex("without reasons.*closed by"));
}

TEST_F(PolicyReview, FiltersChooseByReasonModeModelAndServer) {
  setPolicy("[sensitive.payroll]\nprograms = [\"payctl\"]\n");
  begin("one");
  act("rm -rf dist");
  act("cat .env; payctl", R"(,"permission_mode":"acceptEdits")");
  begin("two", "gpt-9");
  send("UserPromptSubmit", R"("prompt":"go","permission_mode":"plan")");
  callServer("my_db");
  const auto sessions = [this](const char* option, const char* word) {
    return listed({"sessions", option, word}, "sessionId");
  };
  EXPECT_THAT(sessions("--reason", "payroll"), ElementsAre("one"));
  EXPECT_THAT(sessions("--reason", "pushed"), IsEmpty());
  EXPECT_THAT(sessions("--mode", "acceptEdits"), ElementsAre("one"));
  EXPECT_THAT(sessions("--mode", "plan"), ElementsAre("two"));
  EXPECT_THAT(sessions("--model", "claude-*"), ElementsAre("one"));
  EXPECT_THAT(sessions("--mcp-server", "my_db"), ElementsAre("two"));
  EXPECT_THAT(sessions("--mcp-server", "m__db"), IsEmpty());
  EXPECT_THAT(listed({"events", "--reason", "any"}, "labels"), ElementsAre(R"(["payroll"])"));
  EXPECT_THAT(listed({"events", "--mcp-server", "my*"}, "tool"), ElementsAre("mcp__my_db__get"));
  for (const char* option : {"--reason", "--mode", "--model", "--mcp-server"})
    EXPECT_EQ(tacet({"events", option, "no such"}).status, 2) << option;
  EXPECT_EQ(tacet({"events", "--reason", "secret_raed"}).status, 2);

  EXPECT_THAT(tacet({"show", "one"}).out, HasSubstr("secret_read, payroll; acceptEdits mode"));
  EXPECT_THAT(tacet({"query", "{ hooks { reasons labels mode asked } }"}).out,
              AllOf(HasSubstr("secret_read"), HasSubstr("payroll"), HasSubstr("acceptEdits")));
  EXPECT_THAT(tacet({"export", "--all", "--format", "csv", "-o", "-"}).out,
              HasSubstr(",secret_read,payroll,acceptEdits,\r"));
  EXPECT_THAT(tacet({"report", "-o", "-"}).out, HasSubstr(">1 act<"));
}

TEST_F(PolicyReview, TheInventoryCountsPeopleAndSessions) {
  for (const auto& [name, person] : {std::pair("a", "dev-1"), {"b", "dev-1"}, {"c", "dev-2"}}) {
    variables["TACET_ACTOR_ID"] = person;
    begin(name);
    callServer("github");
  }
  send("SubagentStart", R"("agent_id":"a0123456789abcdef","agent_type":"Explore")");
  send("PostToolUse", R"("tool_name":"Skill","tool_use_id":"s","tool_input":{"skill":"deploy"})");
  callServer("refused", "PermissionDenied");
  const JsonDocument all = tacet({"inventory", "--json"}).json();
  EXPECT_THAT(column(all["clients"], "name"), ElementsAre("claude-code"));
  EXPECT_THAT(column(all["models"], "name"), ElementsAre("claude-opus-5"));
  EXPECT_THAT(column(all["mcpServers"], "people"), ElementsAre("2"));
  EXPECT_THAT(column(all["mcpServers"], "sessions"), ElementsAre("3"));
  EXPECT_THAT(column(all["skills"], "name"), ElementsAre("deploy"));
  EXPECT_THAT(column(all["subagents"], "name"), ElementsAre("Explore"));
  EXPECT_LT(all["mcpServers"].at(0)["firstUsedAt"].text(), all["mcpServers"].at(0)["lastUsedAt"].text());
  EXPECT_THAT(tacet({"inventory", "--actor", "dev-1"}).out,
              AllOf(HasSubstr("github"), Not(HasSubstr("deploy"))));
}

TEST_F(TeamsReview, AServerTellsMachinesApartAndGoesByItsOwnReviews) {
  for (const char* person : {"dev-1", "dev-2"}) {
    join(person, "acme");
    begin("same");
    act("cat .env");
    send("Stop");
    ASSERT_EQ(tacet({"findings", "review", "f_", "--note", "by myself"}).status, 0);
    flush();
  }
  const auto onTheServer = [this](std::string_view key) {
    return column(onServer({"findings", "--json"}).json().root(), key);
  };
  EXPECT_THAT(onTheServer("actorId"), UnorderedElementsAre("dev-1", "dev-2"));
  EXPECT_THAT(onTheServer("review"), ElementsAre("null", "null"));
  EXPECT_EQ(onServer({"findings", "review", onTheServer("id").at(0), "--note", "rotated"}).status, 0);
  EXPECT_THAT(onTheServer("review"), ElementsAre(HasSubstr("rotated"), "null"));
  EXPECT_THAT(onServer({"report", "-o", "-", "--actor", "dev-2"}).out,
              AllOf(HasSubstr("on that machine alone"), Not(HasSubstr("rotated")), Not(HasSubstr("dev-1"))));
  EXPECT_EQ(onServer({"verify"}).status, 0);
}

}  // namespace
}  // namespace tacet::test
