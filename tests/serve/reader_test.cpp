#include <csignal>

#include "config/joining.h"
#include "config/text.h"
#include "ops/cli/remote_questions.h"
#include "ops/query/remote/remote_store.h"
#include "ops/query/scope.h"
#include "ops/team/ingest_keys.h"
#include "store/file.h"
#include "tests/support/mock_server.h"
#include "tests/support/team_sandbox.h"

namespace tacet::test {
namespace {

using ::testing::AllOf;
using ::testing::Not;

struct Question {
  Strings arguments;
  std::string input;
};

std::string toolCalls() {
  std::string lines;
  for (const char* call :
       {R"("list_sessions","arguments":{"project":"."})", R"("get_session","arguments":{"sessionId":"work"})",
        R"("export_session","arguments":{"sessionId":"work-ann"})", R"("stats")", R"("list_findings")",
        R"("who_changed","arguments":{"path":"app.c"})", R"("inventory")", R"("veritio.list_sessions")",
        R"("get_session","arguments":{"sessionId":"lost-cordelia"})"}) {
    lines.append(R"({"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":)")
        .append(call)
        .append("}}\n");
  }
  return lines;
}

/// Each question once, in a form that others' evidence would change.
const std::vector<Question> kEveryQuestion{
    {{"sessions"}},
    {{"show", "work"}},
    {{"events"}},
    {{"who", "app.c"}},
    {{"coverage", "--json", "first"}},
    {{"stats", "--project", "."}},
    {{"usage", "--by", "project"}},
    {{"findings", "--check"}},
    {{"inventory"}},
    {{"missing"}},
    {{"fleet", "--json"}},
    {{"query",
      R"({ sessions { id } hooksPaged(first: 1, sort: {field: recordedAt, direction: DESC}) { pageInfo { endCursor } }
                    search(query: "Bash") { snippet hook { id } } projects { sessionCount } stats { totalSessions } })"}},
    {{"mcp"}, toolCalls()},
    {{"blame", "app.c", "--rev", "first"}},
};

/// Questions that fail, or that name what may be outside a scope.
const std::vector<Question> kProbes{
    {{"show", "last", "--json"}},
    {{"show", "lost-cordelia"}},
    {{"show", "erased-b"}},
    {{"sessions", "--actor", "bartholomew", "--json"}},
    {{"sessions", "--since", "soon"}},
    {{"events", "--json", "--limit", "2", "--project", "."}},
    {{"who", "untouched.c"}},
    {{"who", "app.c", "--team", "payments"}},
    {{"who", "app.c", "--actor", "Dr bartholomew"}},
    {{"show", "--actor", "Dr ann"}},
    {{"sessions", "--team", "Search"}},
    {{"fleet", "--tenant", "globex"}},
    {{"findings", "--check", "--tenant", "globex"}},
};

class Readers : public TeamSandbox {
 protected:
  Readers() {
    variables["TACET_LINE_EVIDENCE"] = "true";
    writeText(root + "/link.key", std::string(64, 'a'));
    variables["TACET_LINK_KEY_FILE"] = serverVariables["TACET_LINK_KEY_FILE"] = root + "/link.key";
    shell(
        "git init -q -b topic && git remote add origin https://example.invalid/app && git commit -qm 0 "
        "--allow-empty");
  }

  /// Changes app.c, commits it, and does something that the default policy wants reviewed.
  void work(const std::string& person, const std::string& tenant, const Strings& otherSessions = {}) {
    join(person, tenant);
    for (const std::string& name : otherSessions) {
      session = name;
      turn();
    }
    session = "work-" + person;
    send("SessionStart", R"("source":"startup")");
    const std::string edit = R"("tool_name":"Write","tool_use_id":"w","tool_input":{"file_path":)" +
                             jsonString(project + "/app.c") + "}";
    send("PreToolUse", edit);
    writeText(project + "/app.c", "by " + person + "\n");
    send("PostToolUse", edit);
    send("PostToolUse", bashCall("push", "git push --force") + R"(,"tool_response":{})");
    send("Stop");
    flush();
  }

  void putOnRoster(const std::string& actor, const std::string& team) const {
    Roster::amend(Layout(root + "/server"), [&](std::vector<RosterRow>& rows) {
      rows.push_back({.email = actor + "@example.com",
                      .name = "Dr " + actor,
                      .team = team,
                      .actor = Identifier::of(actor),
                      .tenant = Identifier::of("acme")});
    });
  }

  std::string readKey(Strings options) const {
    options.emplace_back("--read");
    return addKey(options);
  }

  /// From a machine with no store and no link key.
  RunResult ask(const std::string& key, Question question, const Variables& more = {}) const {
    Variables reader = serverVariables;
    reader.erase("TACET_LINK_KEY_FILE");
    reader["TACET_DIR"] = root + "/reader";
    reader["TACET_READ_KEY"] = key;
    for (const auto& [name, value] : more) reader[name] = value;
    question.arguments.insert(question.arguments.begin() + 1, {"--server", url});
    return runWith(reader, std::move(question));
  }

  RunResult runWith(const Variables& given, Question question) const {
    question.arguments.insert(question.arguments.begin(), programPath("tacet"));
    Process process(question.arguments, given, project);
    process.send(question.input);
    process.closeInput();
    return process.wait();
  }

  static std::string allOf(const RunResult& result) {
    return std::to_string(result.status) + "\n" + result.out + "\n" + result.err;
  }

  HttpResponse lookUp(const std::string& key, const std::string& lookup,
                      const std::string& arguments = "{}") const {
    return postWith(key, "/api/read",
                    R"({"question":"test","lookup":")" + lookup + R"(","arguments":)" + arguments + "}");
  }

  HttpResponse postWith(const std::string& key, const std::string& path, const std::string& body) const {
    return HttpClient({.url = url})
        .post({url + path, key.empty() ? Strings() : Strings{"Authorization: Bearer " + key}, body},
              std::chrono::minutes(1));
  }

  std::string readLog() const { return joined(filesUnder(root + "/server/server/reads"), "", readText); }
};

TEST_F(Readers, GetWhatTheServerPrintsAndNothingOfOthersChangesIt) {
  work("ann", "acme");
  shell("git add app.c && git commit -qm first && git tag first");
  putOnRoster("ann", "Payments");
  const std::string ofTenant = readKey({"--tenant", "acme"});
  const std::string ofTeam = readKey({"--tenant", "acme", "--team", "payments"});
  const std::string ofActor = readKey({"--tenant", "acme", "--actor", "Dr ann"});
  std::vector<Question> questions = kEveryQuestion;
  questions.insert(questions.end(), kProbes.begin(), kProbes.end());
  Strings alone;
  for (const Question& question : questions) {
    alone.push_back(allOf(runWith(serverVariables, question)));
    EXPECT_EQ(allOf(ask(ofTenant, question)), alone.back()) << joined(question.arguments, " ");
  }
  EXPECT_THAT(alone[1], AllOf(HasSubstr("file app.c"), HasSubstr(", on topic"), HasSubstr("Dr ann")));
  EXPECT_THAT(alone[4], HasSubstr(R"("status":"exact")"));
  EXPECT_THAT(alone[13], AllOf(HasSubstr("(work-ann Dr ann"), HasSubstr("1) by ann")));
  EXPECT_THAT(alone[7], HasSubstr("history_rewritten"));
  EXPECT_THAT(alone[11], AllOf(HasSubstr("work-ann"), Not(HasSubstr("errors"))));

  work("bartholomew", "acme", {"erased-bartholomew"});
  putOnRoster("bartholomew", "Search");
  work("cordelia", "globex", {"lost-cordelia", "erased-cordelia"});
  join("desdemona", "globex");
  flush();
  addKey({"--tenant", "globex", "--actor", "unused-key"});
  for (const std::string name : {"erased-bartholomew", "erased-cordelia"})
    askServer({"erase", "--session", name, "--reason", "asked by " + name, "--yes"});
  askServer({"hold", "add", "--actor", "cordelia", "--reason", "fraud inquiry"});
  askServer({"hold", "add", "--all", "--reason", "because of cordelia"});
  askServer({"serve", "pause", "globex", "--reason", "unpaid"});
  shell(
      "cd ../server/machines/globex && rm */sessions/*/lost-cordelia.jsonl && sed -i s/Bash/Dash/ "
      "*/sessions/*/work-cordelia.jsonl && rm -r $(dirname $(grep -l desdemona */machine.json))");

  const std::string ofGlobex = readKey({"--tenant", "globex"});
  const auto withoutTheNote = [](std::string text) {
    const auto note = text.find("tacet: this key reads only some");
    if (note != std::string::npos) text.erase(note, text.find('\n', note) + 1 - note);
    // The hold on every session is on ann's too.
    if (const auto held = text.find(R"("pendingHolds":["h_)"); held != std::string::npos)
      text.replace(held, text.find(']', held) - held, R"("pendingHolds":[)");
    const auto flag = text.find(R"(\"complete\":)");
    return flag == std::string::npos ? text : text.erase(flag, text.find(',', flag) - flag);
  };
  std::string seenByTenant;
  std::string seenByGlobex;
  for (std::size_t i = 0; i < questions.size(); ++i) {
    const bool probe = i >= kEveryQuestion.size();
    for (const std::string& key : probe ? Strings{ofActor} : Strings{ofTeam, ofActor})
      EXPECT_EQ(withoutTheNote(allOf(ask(key, questions[i]))), withoutTheNote(alone[i]))
          << questions[i].arguments[0];
    if (probe) continue;
    const bool namesSessions = !questions[i].input.empty();
    seenByTenant += allOf(ask(ofTenant, namesSessions ? Question{{"show", "erased-b"}} : questions[i]));
    seenByGlobex += allOf(ask(ofGlobex, namesSessions ? Question{{"show", "lost"}} : questions[i]));
  }
  const Question report{{"report", "-o", "-"}};
  const Question verify{{"mcp"},
                        R"({"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"verify"}})"};
  const std::string seenByAnn = allOf(ask(ofActor, report)) + allOf(ask(ofActor, verify));
  seenByTenant += allOf(ask(ofTenant, report)) + allOf(ask(ofTenant, verify));
  seenByGlobex += allOf(ask(ofGlobex, report)) + allOf(ask(ofGlobex, verify));
  for (const char* word : {"cordelia", "desdemona", "globex", "unused-key", "unpaid", "fraud inquiry"}) {
    EXPECT_THAT(seenByGlobex, HasSubstr(std::string(word) == "unpaid" ? "tenant paused" : word));
    EXPECT_EQ((seenByTenant + seenByAnn).find(word), std::string::npos) << word;
  }
  for (const char* word : {"work-ann", "bartholomew", "acme"}) {
    EXPECT_THAT(seenByTenant, HasSubstr(word));
    EXPECT_EQ(seenByGlobex.find(word), std::string::npos) << word;
  }
  EXPECT_EQ(seenByAnn.find("bartholomew"), std::string::npos);
  EXPECT_THAT(seenByAnn,
              AllOf(HasSubstr("Verified: "), HasSubstr(R"(\"ok\":true)"), HasSubstr(R"(\"sessions\":2,)")));
  EXPECT_THAT(seenByTenant, HasSubstr("asked by erased-bartholomew"));
  EXPECT_THAT(seenByGlobex, AllOf(HasSubstr("Failed: "), HasSubstr("missing_machine")));
  EXPECT_THAT(ask(ofActor, {{"who", "untouched.c"}}).err, HasSubstr("says nothing of anyone else's"));
  EXPECT_FALSE(pathExists(root + "/reader"));

  // A reader that writes its own requests gets no further.
  const std::string log = shell("ls " + root + "/server/machines/globex/*/sessions/*/work-cordelia.jsonl");
  for (const char* lookup : {"log", "events", "sessions", "doubts"})
    EXPECT_EQ(lookUp(ofTenant, lookup, R"({"filter":{"log":)" + jsonString(log) + "}}").body,
              "{\"end\":true}\n");
  EXPECT_THAT(lookUp(ofGlobex, "log", R"({"filter":{"log":)" + jsonString(log) + "}}").body,
              HasSubstr("Dash"));

  putOnRoster("bartholomew", "payments");
  EXPECT_THAT(ask(ofTeam, {{"sessions", "--json"}}).out, HasSubstr("work-bartholomew"));
}

TEST_F(Readers, NoOtherKeyReadsAndAReadKeyWritesNothing) {
  const std::string expired = readKey({"--tenant", "acme", "--expires", "1s"});
  const Timestamp expiry{Timestamp::now().ms + 1000};
  work("ann", "acme");
  const std::string good = readKey({"--tenant", "acme", "--expires", "90d"});
  const std::string revoked = readKey({"--tenant", "acme"});
  askServer({"serve", "key", "revoke", revoked});
  const std::string ingest = variables.at("TACET_INGEST_KEY");
  const std::string wrong = good.substr(0, good.size() - 8) + "00000000";

  const Strings before = replicated();
  for (const std::string path :
       {"/api/ingest", "/add-checkpoint", "/latest-checkpoint", "/holdings", "/link-keys", "/orders"}) {
    for (const std::string& key : {good, revoked, expired, "tacet" + good.substr(good.find('_'))})
      EXPECT_EQ(postWith(key, path, bodyOf(linesOf(logPath()))).status, 401) << path;
  }
  EXPECT_EQ(replicated(), before);
  EXPECT_TRUE(askServer({"fleet", "--check"})["ok"].boolean() == true);
  const JsonDocument listed = askServer({"serve", "key", "list"});
  EXPECT_EQ(std::ranges::count(column(listed.root(), "read"), "true"), 3);
  EXPECT_THAT(readText(root + "/server/ledger.jsonl"), HasSubstr(R"("read":true)"));
  askServer({"verify"});

  struct Refused {
    std::string key;
    int status;
    int exitStatus;
    std::string words;
  };
  std::vector<Question> questions = kEveryQuestion;
  questions.push_back({{"report", "-o", "-"}});
  for (const Refused& row :
       std::vector<Refused>{{"", 401, 2, "needs a read key"},
                            {ingest, 401, 2, "ingest key, which reads nothing"},
                            {"tacet-read" + ingest.substr(ingest.find('_')), 401, 1, "no key"},
                            {wrong, 401, 1, "no key of this server"},
                            {revoked, 403, 1, "was revoked"},
                            {expired, 403, 1, "has expired"}}) {
    while (row.key == expired && Timestamp::now() <= expiry) {
    }
    for (const auto& [lookup, answer] : allLookups())
      EXPECT_EQ(lookUp(row.key, lookup).status, row.status) << lookup;
    for (const Question& question : questions) {
      const RunResult result = ask(row.key, question);
      EXPECT_EQ(std::pair(result.status, result.out), std::pair(row.exitStatus, std::string())) << row.words;
      EXPECT_THAT(result.err, HasSubstr(row.words));
    }
  }
  EXPECT_THAT(readLog(), AllOf(HasSubstr(R"("refused":"key_revoked")"), Not(HasSubstr("lookup"))));

  // Whatever a request says, the server reads none of its own files for it, and changes none.
  for (const std::string arguments : {R"({"command":"erase","options":{"--session":["ann"]}})",
                                      R"({"command":"usage","options":{"--from":["."]}})",
                                      R"({"command":"usage","options":{"PATH":["."]}})",
                                      R"({"command":"stats","options":{"--project":["."]}})"})
    EXPECT_GE(lookUp(good, "output", arguments).status, 400) << arguments;
  EXPECT_EQ(lookUp(good, "filter", R"({"options":{"--project":["."]}})").status, 400);
  EXPECT_EQ(lookUp(good, "log", R"({"filter":{"log":"/"}})").status, 400);
  EXPECT_EQ(lookUp(good, "tool", R"({"name":"who_changed","options":{"--path":["app.c"]}})").status, 422);
  for (const auto& [lookup, answer] : allLookups()) {
    for (const char* arguments : {"{}", R"({"filter":[],"options":{"--by":[]},"digests":7,"name":{}})"})
      EXPECT_LT(lookUp(good, lookup, arguments).status, 500) << lookup;
  }
  EXPECT_EQ(postWith(good, "/api/read", "{").status, 400);
  EXPECT_EQ(lookUp(good, "sessions", R"({"filter":{"model":")" + std::string(60'000, '*') + "\"}}").status,
            400);
  EXPECT_THAT(ask(good, {{"query", R"({ project(path: ".") { path } })"}}).out,
              HasSubstr("named by its digest"));
  EXPECT_THAT(ask(good, {{"query", R"({ transcript(sessionId: "ann") { type } })"}}).out,
              HasSubstr("serves no content"));
  for (const Strings& arguments :
       {Strings{"query", "--content", "{ stats { totalSessions } }"}, Strings{"usage", "--from", "."},
        Strings{"missing", "close", "--all", "--reason", "no"}})
    EXPECT_EQ(ask(good, {arguments}).status, 2) << arguments[0];
  for (const Strings& options :
       {Strings{"--read", "--team", "nobody"}, Strings{"--read", "--expires", "2020-01-01"},
        Strings{"--read", "--quota", "5"}, Strings{"--expires", "1d"}}) {
    Strings arguments{"serve", "key", "add", "--tenant", "acme"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    EXPECT_EQ(onServer(arguments).status, 2) << options.back();
  }
}

TEST_F(Readers, AreLoggedAndLimitedAndSendOnlyDigests) {
  startServer({"--max-rate", "50"});
  work("ann", "acme");
  shell("git add app.c && git commit -qm first");
  const JsonDocument made = askServer({"serve", "key", "add", "--read", "--tenant", "acme"});
  const std::string key(made["key"].text());
  writeText(root + "/read.key", "\xef\xbb\xbf" + key + "\r\n");
  EXPECT_THAT(ask("", {{"who", "app.c"}}, {{"TACET_READ_KEY_FILE", root + "/read.key"}}).out,
              HasSubstr("work-ann"));
  EXPECT_EQ(ask(key, {{"sessions", "--actor", "private@example.com"}}).status, 0);
  EXPECT_THAT(readLog(), AllOf(HasSubstr(R"("keyId":")" + std::string(made["id"].text())),
                               HasSubstr(R"("question":"who","lookup":"changesTo")"),
                               Not(HasSubstr("private")), Not(HasSubstr("hmac"))));

  const std::string welcome = lookUp(key, "welcome").body;
  std::int64_t status = 0;
  for (int tries = 0; tries < 100'000 && status != 429; ++tries) status = lookUp(key, "none").status;
  EXPECT_EQ(status, 429);

  // A stand-in that welcomes the reader and has no evidence keeps what it is sent.
  MockServer listener;
  listener.respond([&welcome](const MockRequest& request) {
    return MockReply{
        200, contains(request.body, "welcome") ? welcome : "{\"end\":true}\n", {}, "application/x-ndjson"};
  });
  url = listener.url();
  for (const Strings& arguments :
       {Strings{"who", "app.c"}, Strings{"blame", "app.c"}, Strings{"coverage"},
        Strings{"stats", "--project", project}, Strings{"sessions", "--project", project}})
    ask(key, {arguments});
  const std::string sent = joined(listener.requests(), "\n", &MockRequest::body);
  EXPECT_THAT(sent, AllOf(HasSubstr("changesLeaving"), HasSubstr("--project-digests")));
  for (const std::string& word : Strings{"app.c", root, "example.invalid", "topic", "by ann"})
    EXPECT_EQ(sent.find(word), std::string::npos) << word;
}

TEST_F(Readers, TrustThePinnedCertificateOrAnAuthoritysAndNoOther) {
  startServer({"--tls"});
  const std::string key = readKey({"--tenant", "acme"});
  const RunResult pinned = ask(key, {{"sessions", "--json"}});
  EXPECT_EQ(std::pair(pinned.status, pinned.out), std::pair(0, std::string("[]\n")));
  ::kill(server->pid(), SIGTERM);
  server->wait();

  shell(
      "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem "
      "-subj /CN=test -addext subjectAltName=IP:127.0.0.1");
  startServer({"--tls-cert", "cert.pem", "--tls-key", "key.pem"});
  const std::string logged = readLog();
  EXPECT_THAT(ask(key, {{"sessions"}}).err, HasSubstr("not the one that the read key pins"));
  EXPECT_EQ(readLog(), logged);
  EXPECT_EQ(ask(key, {{"sessions"}}, {{"TACET_READ_CA_FILE", project + "/cert.pem"}}).status, 0);
}

TEST_F(Readers, AreHandedNoLinkKeyOfOthersNorOneMadeAfterTheyLeft) {
  startServer();
  variables.erase("TACET_LINK_KEY_FILE");
  turn();
  const std::string own(trimmed(readText(layout().linkKey())));
  const JsonDocument made =
      askServer({"serve", "invite", "--tenant", "acme", "--actor", "ann", "--url", url});
  tacet({"join", std::string(made["invite"].text()), "--share-earlier"});
  const std::string ofAnn = readKey({"--tenant", "acme", "--actor", "ann"});
  const std::string ofBob = readKey({"--tenant", "acme", "--actor", "bob"});
  EXPECT_THAT(lookUp(ofAnn, "welcome").body, HasSubstr(own));
  for (const std::string& key : {ofBob, readKey({"--tenant", "globex"})})
    EXPECT_THAT(lookUp(key, "welcome").body, AllOf(HasSubstr(std::string(64, 'a')), Not(HasSubstr(own))));

  askServer({"serve", "link-key", "rotate", "--without", "ann", "--reason", "left"});
  EXPECT_EQ(lookUp(ofAnn, "welcome").status, 403);
  EXPECT_EQ(lookUp(ofBob, "welcome").status, 200);
}

TEST_F(Readers, EachQuestionOfOneProcessSeesWhatHasArrivedAndNoOtherKeysReading) {
  work("ann", "acme");
  const auto sessionsFor = [this](const std::string& key) {
    return postWith(key, "/api/read", R"({"question":"test","reading":"same","lookup":"sessions"})").body;
  };
  Settings settings;
  settings.read.key = readKey({"--tenant", "acme"});
  const std::string other = readKey({"--tenant", "globex"});
  EXPECT_THAT(sessionsFor(settings.read.key), HasSubstr("work-ann"));
  EXPECT_EQ(sessionsFor(other), "{\"end\":true}\n");

  RemoteStore::leaveOutLocalStore(settings);
  const RemoteStore remote(settings, url, "test");
  Index index{Layout(settings.dir)};
  const std::size_t before = index.sessions().size();
  session = "later";
  turn();
  flush();
  index.catchUp();
  EXPECT_EQ(index.sessions().size(), before + 1);
}

TEST_F(Readers, AnIndexThatIsKeptFollowsTheScopeOfWhoeverAsksIt) {
  work("ann", "acme");
  work("cordelia", "globex");
  Index index{Layout(root + "/server")};
  const auto people = [&index] {
    std::set<std::string> found;
    for (const ListedSession& listed : index.sessions()) found.insert(listed.summary.actorId.text());
    return joined(found) + " " + std::to_string(index.stats({}).sessions);
  };
  for (const auto& [tenant, expected] :
       {std::pair("acme", "ann 2"), {"globex", "cordelia 2"}, {"other", " 0"}}) {
    const ScopedReading reading({Identifier::of(tenant)});
    EXPECT_EQ(people(), expected);
  }
  index.catchUp();
  EXPECT_EQ(people(), "ann, cordelia 4");
}

}  // namespace
}  // namespace tacet::test
