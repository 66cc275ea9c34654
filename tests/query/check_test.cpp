#include "config/joining.h"
#include "config/text.h"
#include "ops/team/roster.h"
#include "store/file.h"
#include "store/sha256.h"
#include "tests/support/mock_server.h"
#include "tests/support/repository_sandbox.h"
#include "tests/support/team_sandbox.h"

namespace tacet::test {
namespace {

/// The branch `topic` is a pull request against `main`.
class PullRequest : public TeamSandbox {
 protected:
  PullRequest() {
    writeText(root + "/link.key", std::string(64, 'a'));
    variables["TACET_LINK_KEY_FILE"] = serverVariables["TACET_LINK_KEY_FILE"] = root + "/link.key";
    variables["TACET_LINE_EVIDENCE"] = "true";
    shell(
        "git init -q -b main && git remote add origin https://example.invalid/secret-project && "
        "echo 'int first_line;' >app.c && git add . && git commit -qm 0 && git checkout -qb topic");
  }

  void begin(const std::string& name) {
    session = name;
    send("SessionStart", R"("source":"startup","model":"claude-test")");
  }

  /// A turn in which the agent appends three lines.
  void append(const std::string& path, const std::string& word) {
    const std::string file = project + "/" + path;
    const std::string edit = R"("tool_name":"Edit","tool_use_id":")" + word +
                             R"(","tool_input":{"file_path":)" + jsonString(file) + "}";
    send("UserPromptSubmit", R"("prompt":"go")");
    send("PreToolUse", edit);
    std::string text = readFile(file).value_or("");
    for (const char* name : {"_alpha", "_beta", "_gamma"}) text += "int " + word + name + " = compute();\n";
    writeText(file, text);
    send("PostToolUse", edit);
    send("Stop");
  }

  void forcePush() const {
    send("PostToolUse", bashCall("push", "git push --force") + R"(,"tool_response":{})");
    send("Stop");
  }

  void commit() const { shell("git add -A && git commit -qm next"); }

  /// The causes of its failures, once it is seen that each has a remedy and that the exit status agrees.
  static std::string causesIn(const RunResult& result) {
    if (result.out.empty()) return result.err;
    const JsonDocument answer = result.json();
    const Json failures = answer["check"]["failures"];
    for (const std::string& remedy : column(failures, "remedy")) EXPECT_THAT(result.err, HasSubstr(remedy));
    EXPECT_EQ(result.status, failures.items().empty() ? 0 : 1);
    EXPECT_EQ(answer["check"]["ok"].boolean(), result.status == 0);
    return joined(column(failures, "cause"), " ");
  }

  RunResult checkHere(const std::string& range = "main..topic") const {
    return tacet({"coverage", range, "--check", "--json"});
  }

  /// Of a machine with no store and no link key.
  Variables readerWith(Strings keyOptions = {"--tenant", "acme"}) const {
    keyOptions.emplace_back("--read");
    Variables reader = serverVariables;
    reader.erase("TACET_LINK_KEY_FILE");
    reader["TACET_DIR"] = root + "/reader";
    reader["TACET_READ_KEY"] = addKey(keyOptions);
    return reader;
  }

  static RunResult runIn(const std::string& folder, const Variables& given, const Strings& command) {
    Process process(command, given, folder);
    process.closeInput();
    return process.wait();
  }

  RunResult checkAs(const Variables& reader, const std::string& address) const {
    return runIn(project, reader,
                 {programPath("tacet"), "coverage", "main..topic", "--check", "--json", "--server", address});
  }

  /// On the server, and the same from a reader.
  std::string causesForTeam(const Variables& reader) const {
    const RunResult there = onServer({"coverage", "main..topic", "--check", "--json"});
    EXPECT_EQ(checkAs(reader, url).out, there.out);
    return causesIn(there);
  }
};

TEST_F(PullRequest, FailsForAnOpenFindingOfAnySessionThatHadAHandInItAndOfNoOther) {
  begin("bystander");
  forcePush();
  begin("earlier");
  append("app.c", "one");
  forcePush();
  // Nothing of the earlier session's is left for a line to show.
  variables["TACET_LINE_EVIDENCE"] = "false";
  begin("later");
  const std::string write = R"("tool_name":"Write","tool_use_id":"w","tool_input":{"file_path":)" +
                            jsonString(project + "/app.c") + "}";
  send("PreToolUse", write);
  writeText(project + "/app.c", "int all_new;\n");
  send("PostToolUse", write);
  send("Stop");
  commit();

  const RunResult open = checkHere();
  ASSERT_EQ(causesIn(open), "open_finding");
  const JsonDocument answer = open.json();
  EXPECT_EQ(answer["files"].at(0)["sessionId"].text(), "later");
  EXPECT_EQ(column(answer["check"]["sessions"], "sessionId"), (Strings{"earlier", "later"}));
  EXPECT_EQ(tacet({"coverage", "main..topic"}).status, 0);
  shell("git checkout -qb touched && echo 'int by_hand;' >>app.c && git commit -qam more");
  EXPECT_EQ(causesIn(checkHere("main..touched")), "open_finding");

  const std::string review = std::string(answer["check"]["failures"].at(0)["findingId"].text()) + ":1";
  EXPECT_THAT(tacet({"coverage", "main..topic", "--check"}).out,
              HasSubstr("tacet findings review " + review));
  EXPECT_EQ(tacet({"findings", "review", review, "--note", "agreed"}).status, 0);
  EXPECT_EQ(causesIn(checkHere()), "");
  EXPECT_THAT(
      tacet({"coverage", "main..topic", "--check"}).out,
      HasSubstr("The check passed. Every file has a known answer. The evidence of 2 sessions verifies,"));

  // A lost session fails even a file that another left as it is, until an operator closes the doubt.
  shell("rm " + layout().sessionLog(Identifier::of("earlier")));
  EXPECT_EQ(causesIn(checkHere()), "evidence_missing");
  EXPECT_EQ(causesIn(checkHere("main..touched")), "unknown_file evidence_missing");
  EXPECT_EQ(tacet({"missing", "close", "--all", "--reason", "the disk failed"}).status, 0);
  EXPECT_EQ(causesIn(checkHere("main..touched")), "");
}

TEST_F(PullRequest, InvolvesASessionWhoseFileWasRenamedAndRebasedButNotOneThatIsAlreadyMerged) {
  variables["TACET_LINE_EVIDENCE"] = "false";
  begin("merged");
  append("app.c", "one");
  forcePush();
  commit();
  shell("git branch -f main");
  begin("next");
  append("app.c", "two");
  begin("drafter");
  append("draft.c", "three");
  commit();
  shell("git mv draft.c final.c && echo 'int by_hand;' | tee -a final.c >>app.c");
  commit();
  shell(
      "git checkout -q main && GIT_COMMITTER_DATE=\"$(($(date +%s) + 600)) +0000\" && export "
      "GIT_COMMITTER_DATE && "
      "git commit -qm later --allow-empty && git rebase -q main topic");
  const RunResult result = checkHere();
  EXPECT_EQ(causesIn(result), "");
  EXPECT_EQ(column(result.json()["check"]["sessions"], "sessionId"), (Strings{"next", "drafter"}));
}

TEST_F(PullRequest, AFindingOutlastsARenameWithReindentingAndADateThatIsSetBack) {
  begin("agent");
  append("draft.c", "one");
  forcePush();
  shell("mv draft.c final.c && sed -i 's/^/  /' final.c");
  commit();
  EXPECT_EQ(causesIn(checkHere()), "open_finding");
  EXPECT_EQ(checkHere().json()["lines"]["agent"].integer(), 3);

  shell(
      "git checkout -qb dated main && echo 'int by_hand;' >>app.c && git commit -qam mine --date '1 hour "
      "ago'");
  append("app.c", "two");
  awaitFileClock(root);
  shell("git commit -qa --amend -m both && git rebase -qf --committer-date-is-author-date main");
  EXPECT_EQ(causesIn(checkHere("main..dated")), "unknown_file open_finding");
  EXPECT_EQ(checkHere("main..dated").json()["lines"]["unknown"].integer(), 3);
}

TEST_F(PullRequest, InvolvesASessionWhoseScriptChangedAFileThatAnotherThenEdited) {
  begin("scripter");
  forcePush();
  send("UserPromptSubmit", R"("prompt":"go")");
  send("PreToolUse", bashCall("script", "./generate"));
  awaitFileClock(root);
  shell("echo 'int generated;' >>app.c");
  awaitFileClock(root);
  send("PostToolUse", bashCall("script", "./generate"));
  begin("editor");
  append("app.c", "one");
  session = "scripter";
  send("Stop");
  commit();
  EXPECT_EQ(causesIn(checkHere()), "open_finding");
}

TEST_F(PullRequest, PassesOnceAPersonHasReviewedTheVeryChangeThatNoEvidenceExplains) {
  join("ann");
  const auto saveDuringATurn = [this] {
    send("UserPromptSubmit", R"("prompt":"go")");
    shell("echo 'int by_hand;' >>app.c");
    send("Stop");
    commit();
    flush();
  };
  saveDuringATurn();
  const Variables reader = readerWith();
  ASSERT_EQ(causesForTeam(reader), "unknown_file");
  const std::string remedy = column(checkAs(reader, url).json()["check"]["failures"], "remedy").at(0);
  const std::string id = remedy.substr(remedy.find(" r_") + 1, 30);
  EXPECT_NE(onServer({"missing", "close", id.substr(0, 29), "--reason", "cut short"}).status, 0);
  EXPECT_EQ(onServer({"missing", "close", id, "--reason", "read it"}).status, 0);
  EXPECT_EQ(causesForTeam(reader), "");
  saveDuringATurn();
  EXPECT_EQ(causesForTeam(reader), "unknown_file");
}

TEST_F(PullRequest, DoesNotPassOnNothingOrOnEvidenceThatFailsToVerify) {
  shell("echo 'int by_hand;' >>app.c");
  commit();
  EXPECT_EQ(checkHere().status, 1);
  cwd = home;
  begin("elsewhere");
  EXPECT_EQ(causesIn(checkHere()), "unknown_repository");
  cwd = project;
  begin("here");
  EXPECT_EQ(causesIn(checkHere()), "");
  EXPECT_EQ(causesIn(checkHere("topic..main")), "no_commits");
  for (const Strings& wrong :
       {Strings{"coverage", "--check", "--actor", "ann"}, Strings{"coverage", "--format", "xml"},
        Strings{"coverage", "--json", "--format", "git-ai"}})
    EXPECT_EQ(tacet(wrong).status, 2) << wrong.back();

  append("new.c", "one");
  commit();
  tacet({"settle"});
  EXPECT_EQ(causesIn(checkHere()), "");
  // Only a signature shows this, which no other question looks at.
  std::string checkpoint = readText(layout().checkpoint());
  char& ofSignature = checkpoint[checkpoint.size() - 20];
  ofSignature = ofSignature == 'A' ? 'B' : 'A';
  writeText(layout().checkpoint(), checkpoint);
  EXPECT_EQ(causesIn(checkHere()), "not_verified");
}

TEST_F(PullRequest, NeedsWitnessedEvidenceAndAKeyForEveryoneAndSendsOnlyDigests) {
  join("ann");
  append("app.c", "one");
  commit();
  const Variables reader = readerWith();
  EXPECT_EQ(tacet({"spool", "drain", "--backfill"}).status, 0);
  EXPECT_EQ(causesForTeam(reader), "not_witnessed");
  flush();
  EXPECT_EQ(causesForTeam(reader), "");
  // The session's next turn has not been sealed, and the commit does not rest on it.
  send("UserPromptSubmit", R"("prompt":"more")");
  EXPECT_EQ(tacet({"spool", "drain", "--backfill"}).status, 0);
  EXPECT_EQ(causesForTeam(reader), "");
  send("Stop");
  flush();

  join("bartholomew");
  append("hidden name.c", "two");
  forcePush();
  commit();
  flush();
  EXPECT_EQ(causesForTeam(reader), "open_finding");
  const RunResult narrow = checkAs(readerWith({"--tenant", "acme", "--actor", "ann"}), url);
  EXPECT_EQ(causesIn(narrow), "narrow_scope");
  EXPECT_FALSE(contains(narrow.out + narrow.err, "bartholomew"));
  const Variables outsider = readerWith({"--tenant", "globex"});
  EXPECT_EQ(causesIn(checkAs(outsider, url)), "unknown_repository");

  const auto forward = [this](const std::string& key, const std::string& body) {
    return HttpClient({.url = url})
        .post({url + "/api/read", {"Authorization: Bearer " + key}, body}, std::chrono::minutes(1));
  };
  EXPECT_EQ(forward(outsider.at("TACET_READ_KEY"),
                    R"({"question":"x","lookup":"checkedSessions","arguments":{"sessions":[{"id":"ann"}]}})")
                .body,
            "{\"end\":true}\n");

  // Between the reader and the real server, it keeps all that is sent.
  MockServer tap;
  tap.respond([&](const MockRequest& request) {
    const HttpResponse response = forward(reader.at("TACET_READ_KEY"), request.body);
    return MockReply{static_cast<int>(response.status), response.body, {}, response.contentType};
  });
  EXPECT_EQ(causesIn(checkAs(reader, tap.url())), "open_finding");
  std::string sent;
  for (const MockRequest& request : tap.requests()) {
    sent += request.path + request.body;
    for (const auto& [name, value] : request.headers) sent += value;
  }
  EXPECT_THAT(sent, HasSubstr("checkedSessions"));
  for (const std::string& word :
       Strings{"app.c", "hidden name", root, "secret-project", "topic", "compute", "_alpha", "first_line",
               shell("git rev-parse HEAD:app.c"), sha256(readText(project + "/app.c")).text()})
    EXPECT_FALSE(contains(sent, word)) << word;

  shell("sed -i s/startup/resume/ ../server/machines/acme/*/sessions/*/ann.jsonl");
  EXPECT_THAT(causesForTeam(reader), HasSubstr("not_verified"));
}

TEST_F(PullRequest, IsCheckedByTheShippedJobInAShallowCloneOfAMerge) {
  const RunResult parsed = run(
      {"/usr/bin/python3", "-c", "import json, sys, yaml; json.dump(yaml.safe_load(sys.stdin), sys.stdout)"},
      readText(sourcePath("config/examples/ci/pull-request.yml")));
  REQUIRE_OR_SKIP(parsed.status == 0, "python3-yaml is not installed");
  const JsonDocument workflow = parsed.json();

  join("ann");
  append("app.c", "one");
  forcePush();
  commit();
  shell("echo 'int by_hand;' >mine.c");
  commit();
  flush();
  shell(
      "git checkout -q main && echo 1 >other && git add . && git commit -qm other && git checkout -q "
      "--detach && "
      "git merge -q --no-ff -m merge topic && git update-ref refs/pull/1/merge HEAD");
  Variables runner = readerWith();
  const Variables contexts{{"${{ vars.TACET_SERVER }}", url},
                           {"${{ secrets.TACET_READ_KEY }}", runner.extract("TACET_READ_KEY").mapped()}};
  const std::string workspace = runner["GITHUB_WORKSPACE"] = root + "/workspace";
  const std::string summary = runner["GITHUB_STEP_SUMMARY"] = root + "/summary.md";
  runner["GITHUB_SHA"] = shell("git rev-parse HEAD");
  runner["PATH"] = parentOf(programPath("tacet")) + ":" + runner["PATH"];
  runner["GIT_CONFIG_GLOBAL"] = root + "/runner.gitconfig";

  // As actions/checkout does it. The remote has another name than on the developer's machine.
  const auto checkOut = [&](const std::string& depth) {
    shell("rm -rf " + workspace + " " + summary + " && git init -q " + workspace + " && cd " + workspace +
          " && git remote add origin file://" + project + " && git fetch -q --no-tags --depth=" + depth +
          " origin +" + runner["GITHUB_SHA"] +
          ":refs/remotes/pull/1/merge && git checkout -q --force refs/remotes/pull/1/merge");
  };
  const auto runJob = [&] {
    RunResult last;
    for (const Json step : workflow["jobs"]["evidence"]["steps"].items()) {
      if (step["uses"].given()) {
        EXPECT_FALSE(step["with"].given());
        checkOut("1");
      } else if (last.status == 0) {
        Variables given = runner;
        for (const auto& [name, value] : step["env"].members())
          given[std::string(name)] = contexts.at(std::string(value.text()));
        last = runIn(workspace, given, {"sh", "-e", "-c", std::string(step["run"].text())});
      }
    }
    return last;
  };

  const RunResult failed = runJob();
  EXPECT_EQ(failed.status, 1);
  EXPECT_THAT(failed.err, HasSubstr("session ann has an open finding: history_rewritten"));
  EXPECT_THAT(readText(summary), HasSubstr("the check failed"));

  Variables reader = runner;
  reader["TACET_READ_KEY"] = contexts.at("${{ secrets.TACET_READ_KEY }}");
  for (const char* depth : {"1", "2"}) {
    checkOut(depth);
    const RunResult shallow =
        runIn(workspace, reader, {programPath("tacet"), "coverage", "--check", "--server", url});
    EXPECT_EQ(shallow.status, 1);
    EXPECT_THAT(shallow.out + shallow.err, HasSubstr("git fetch --unshallow"));
  }

  askServer({"findings", "review", std::string(askServer({"findings"}).root().at(0)["id"].text()), "--note",
             "agreed"});
  const RunResult passed = runJob();
  EXPECT_EQ(passed.status, 0) << passed.err;
  for (const char* part :
       {"the check passed", "2 files changed", "agents wrote 3 of 4 added lines (75%)",
        "verifies as witnessed", "| `app.c` | modified | as the agent left it | 3 | 3 | 0 |"})
    EXPECT_THAT(readText(summary), HasSubstr(part));
}

TEST_F(PullRequest, HasItsAddedLinesCountedAndGivenInTheOpenFormats) {
  begin("s[1]");
  append("app.c", "one");
  append("two words.c", "two");
  append("old.c", "three");
  shell("echo 'int a_person_wrote_this;' >>app.c; printf 'a\\nb\\n' >mine.c; printf '\\0\\n' >binary");
  commit();
  variables["TACET_LINE_EVIDENCE"] = "false";
  begin("unmarked");
  append("plain.c", "four");
  commit();
  shell("git mv old.c renamed.c && echo 'int after_the_rename;' >>renamed.c");
  commit();

  const JsonDocument answer = tacet({"coverage", "main..topic", "--json"}).json();
  Strings counts;
  for (const Json file : answer["files"].items()) {
    const Json lines = file["lines"];
    counts.push_back(joined(Strings{std::string(file["path"].text()), lines["added"].canonical(),
                                    lines["agent"].canonical(), lines["unknown"].canonical()},
                            " "));
  }
  EXPECT_EQ(counts, (Strings{"app.c 4 3 0", "binary 0 0 0", "mine.c 2 0 0", "plain.c 3 0 3",
                             "renamed.c 4 3 0", "two words.c 3 3 0"}));
  EXPECT_EQ(answer["lines"].canonical(), R"({"added":16,"agent":9,"unknown":3})");
  EXPECT_THAT(tacet({"coverage", "main..topic"}).out, HasSubstr("0 of 3, 3 unknown"));

  const RunResult note = tacet({"coverage", "main..topic", "--format", "git-ai"});
  const std::string key = "s_" + shell("printf 'claude:s[1]' | sha256sum | cut -c1-14");
  const std::string edit = "  " + key + "::t_[0-9a-f]{14} ";
  const auto divider = note.out.find("---\n");
  EXPECT_THAT(note.out.substr(0, divider),
              ::testing::MatchesRegex("app.c\n" + edit + "2-4\nrenamed.c\n" + edit +
                                      "1-3\n\"two words.c\"\n" + edit + "1-3\n"));
  EXPECT_EQ(JsonDocument(note.out.substr(divider + 4)).root().canonical(),
            R"({"base_commit_sha":")" + shell("git rev-parse HEAD") +
                R"(","prompts":{},"schema_version":"authorship/3.0.0","sessions":{")" + key +
                R"(":{"agent_id":{"id":"s[1]","model":"claude-test","tool":"claude"}}}})");
  EXPECT_THAT(note.err, HasSubstr("leaves out 3 unknown lines"));

  const RunResult traced = tacet({"coverage", "main..topic", "--format", "agent-trace"});
  const JsonDocument trace = traced.json();
  EXPECT_EQ(column(trace["files"], "path"), (Strings{"app.c", "plain.c", "renamed.c", "two words.c"}));
  EXPECT_EQ(trace["files"].at(0)["conversations"].canonical(),
            R"([{"contributor":{"model_id":"anthropic/claude-test","type":"ai"},)"
            R"("ranges":[{"end_line":4,"start_line":2}],"url":"urn:tacet:session:s%5B1%5D"}])");
  EXPECT_EQ(trace["files"].at(1)["conversations"].canonical(),
            R"([{"contributor":{"type":"unknown"},"ranges":[{"end_line":3,"start_line":1}]}])");

  const std::string schema = sharedPath("public/agent-trace/trace-record.json");
  if (schema.empty()) GTEST_SKIP() << "Agent Trace's schema is not beside the source tree";
  REQUIRE_OR_SKIP(pathExists(sourcePath("tests/peers/node_modules/ajv-formats")), "Ajv is not installed");
  const Strings validate{"node", sourcePath("tests/peers/validate-json.js"), schema};
  const RunResult valid = run(validate, traced.out);
  EXPECT_EQ(valid.status, 0) << valid.err;
  EXPECT_THAT(run(validate, R"({"version":"0.1.0","id":"x","timestamp":"now","files":[]})").err,
              HasSubstr("uuid"));
}

TEST_F(PullRequest, SummaryKeepsUsersTextAsText) {
  REQUIRE_OR_SKIP(pathExists("/usr/bin/cmark-gfm"), "cmark-gfm is not installed");
  begin("lost");
  append("app.c", "one");
  begin("_a_");
  const Strings names{
      "a|b", "a\\|b", "`", "a``b`", "**b** @team #1", "<img src=x>", "[a](b) www.example.com"};
  for (const std::string& name : names) writeText(project + "/" + name, "x\n");
  append("line\n# break", "two");
  forcePush();
  commit();
  Roster::amend(layout(), [this](std::vector<RosterRow>& rows) {
    rows.push_back({.email = "a@example.com",
                    .name = "<b>Ann</b> | `x`",
                    .actor = Identifier::of(show()["actorId"].text())});
  });
  shell("rm " + layout().sessionLog(Identifier::of("lost")));
  const auto page = [this](Strings options) {
    options.insert(options.begin(), {"coverage", "--format", "markdown"});
    return run({"/usr/bin/cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink"}, tacet(options).out).out;
  };
  const std::string failed = page({"--check"});
  tacet({"missing", "close", "--all", "--reason", "<b>see</b> [this](x)"});
  const std::string html = page({});
  for (const char* text :
       {"a|b", "a\\|b", "`", "a``b`", "**b** @team #1", "&lt;img src=x&gt;", "[a](b) www.example.com",
        "line\\x0a# break", "&lt;b&gt;Ann&lt;/b&gt; | `x`", "_a_", "history_rewritten"})
    EXPECT_THAT(html, HasSubstr("<td><code>" + std::string(text) + "</code></td>"));
  EXPECT_THAT(html, HasSubstr("&lt;b&gt;see&lt;/b&gt; [this](x)</code></li>"));
  EXPECT_THAT(failed, HasSubstr("<li><code>&lt;img src=x&gt; is unknown"));
  for (const char* tag : {"<a ", "<img", "<b>", "<em>", "<strong>", "<h1>"})
    EXPECT_FALSE(contains(html + failed, tag)) << tag;
  EXPECT_THAT(tacet({"coverage", "--format", "git-ai"}).err, HasSubstr("cannot hold the name"));
}

}  // namespace
}  // namespace tacet::test
