// The dashboard of a real server's folder, behind a sign-in proxy.

#include <httplib.h>
#include <sys/stat.h>

#include <fstream>

#include "config/text.h"
#include "tests/support/team_sandbox.h"

namespace tacet::test {
namespace {

using ::testing::AllOf;
using ::testing::Not;

const std::string kSecret = "0123456789abcdef0123456789abcdef";
const Strings kWorkers{"annabel", "bartholomew", "cordelia", "desdemona"};
const Strings kPages{"/",
                     "/sessions",
                     "/sessions?words=Bash",
                     "/session?id=last",
                     "/findings",
                     "/verdict",
                     "/spool",
                     "/fleet",
                     "/acts",
                     "/sessions?words=Dr&sort=cost",
                     "/?since=7d"};

const std::string kEveryField = R"({ sessions { id actorId actorName team machine editedFiles }
  hooks { id sessionId } hooksPaged { pageInfo { endCursor } } errors { toolName } stats { totalSessions }
  projects { path } userSkills { name } search(query: "Bash") { snippet } findings { sessionId actorName }
  inventory { name } session(id: "last") { id } transcript(sessionId: "last") { type } })";

class SignIn : public TeamSandbox {
 protected:
  SignIn() {
    writeText(root + "/secret", "\xEF\xBB\xBF" + kSecret + "\r\n");
    work("annabel", "acme");
    importRoster("acme", "annabel@example.com,Dr annabel,Payments,,annabel\n" + othersOfAcme);
  }

  void work(const std::string& person, const std::string& tenant) {
    join(person, tenant);
    send("PostToolUse", bashCall("push", "git push --force") + R"(,"tool_response":{})");
    call("mcp__of_" + person + "__read");
  }

  void call(const std::string& tool) {
    send("PostToolUse", R"("tool_name":")" + tool + R"(","tool_use_id":")" + tool +
                            R"(","tool_input":{},"tool_response":{})");
    send("Stop");
    flush();
  }

  /// For no tenant in particular if `tenant` is empty.
  void importRoster(const std::string& tenant, const std::string& rows) const {
    writeText(root + "/roster.csv", "email,name,team,access,actor\n" + rows);
    Strings command{"serve", "roster", "import", root + "/roster.csv"};
    if (!tenant.empty()) command.insert(command.end(), {"--tenant", tenant});
    askServer(command);
  }

  void addOthers() {
    work("bartholomew", "acme");
    work("cordelia", "acme");
    work("desdemona", "globex");
    importRoster(
        "globex",
        "desdemona@example.com,Dr desdemona,Payments,tenant,desdemona\nboth@example.com,,,tenant,\n");
    for (const std::string name : {"bartholomew", "cordelia", "desdemona"})
      askServer({"hold", "add", "--session", name, "--reason", "the case of " + name});
  }

  void startUi(const Strings& options = {}) {
    const std::string pipe = root + "/ui.announcement";
    ::mkfifo(pipe.c_str(), 0600);
    Strings words{"sh",
                  "-c",
                  R"(exec "$@" >"$0")",
                  pipe,
                  programPath("tacet"),
                  "ui",
                  "--json",
                  "--listen",
                  "127.0.0.1:0",
                  "--proxy-secret-file",
                  root + "/secret"};
    words.insert(words.end(), options.begin(), options.end());
    ui.emplace(words, serverVariables, project);
    std::string line;
    std::getline(std::ifstream(pipe), line);
    if (line.empty()) throw Error(ui->wait().err);
    EXPECT_THAT(line, Not(HasSubstr(kSecret)));
    upstream = JsonDocument(line)["url"].text();
  }

  static httplib::Headers as(const std::string& person, httplib::Headers more = {}) {
    more.insert({httplib::make_basic_authentication_header("urn:user", kSecret),
                 {"X-Forwarded-Email", person + "@example.com"},
                 {"Host", "tacet.example.com"}});
    return more;
  }

  /// A stream is read for as long as `goesOn` says, or else to its first event.
  httplib::Response ask(const httplib::Headers& headers, const std::string& route,
                        const std::function<bool(const std::string&)>& goesOn = {}) const {
    httplib::Client client(upstream);
    client.set_read_timeout(120);
    httplib::Request request;
    request.method = route == "/graphql" || route == "/hook" ? "POST" : "GET";
    request.path = route;
    request.headers = headers;
    if (request.method == "POST") request.body = R"({"query":)" + jsonString(kEveryField) + "}";
    httplib::Response reply;
    request.response_handler = [&reply](const httplib::Response& head) {
      reply.status = head.status;
      reply.headers = head.headers;
      return true;
    };
    request.content_receiver = [&](const char* bytes, std::size_t count, auto /*offset*/, auto /*total*/) {
      reply.body.append(bytes, count);
      return goesOn ? goesOn(reply.body) : !route.ends_with("/events");
    };
    // A 304 reaches no handler.
    if (const auto whole = client.send(request)) reply.status = whole->status;
    return reply;
  }

  static Strings everyRoute() {
    Strings routes = kPages;
    routes.insert(routes.end(), {"/graphql", "/runs"});
    for (const std::string& name : kWorkers)
      routes.insert(routes.end(), {"/session?id=" + name.substr(0, 4), "/runs/cc-" + name + "/events"});
    return routes;
  }

  const std::string othersOfAcme =
      "bartholomew@example.com,Dr bartholomew,payments,team,bartholomew\n"
      "cordelia@example.com,Dr cordelia,,team,cordelia\n"
      "auditor@example.com,,Legal,tenant,\nnewcomer@example.com,,Payments,self,\nboth@example.com,,,tenant,"
      "\n";
  std::optional<Process> ui;
  std::string upstream;
};

TEST_F(SignIn, EveryRouteShowsEachVisitorTheirScopeAndNothingElse) {
  startUi();
  std::map<std::string, httplib::Response> alone;
  for (const std::string& route : everyRoute()) alone[route] = ask(as("annabel"), route);
  EXPECT_THAT(alone["/graphql"].body, AllOf(HasSubstr("Dr annabel"), Not(HasSubstr(R"("locations")"))));
  EXPECT_THAT(alone["/"].body, HasSubstr("only your own sessions"));
  addOthers();

  for (const auto& [person, visible] :
       std::vector<std::pair<std::string, Strings>>{{"auditor", {"annabel", "bartholomew", "cordelia"}},
                                                    {"ANNABEL", {"annabel"}},
                                                    {"desdemona", {"desdemona"}},
                                                    {"bartholomew", {"annabel", "bartholomew"}},
                                                    {"cordelia", {"cordelia"}},
                                                    {"newcomer", {}}}) {
    std::map<std::string, httplib::Response> seen;
    for (const std::string& route : everyRoute()) seen[route] = ask(as(person), route);
    for (const std::string& name : kWorkers) {
      SCOPED_TRACE(::testing::Message() << person << " of " << name);
      const bool inScope = std::ranges::count(visible, name) > 0;
      EXPECT_EQ(seen["/session?id=" + name.substr(0, 4)].status, inScope ? 200 : 404);
      EXPECT_EQ(seen["/runs/cc-" + name + "/events"].status, inScope ? 200 : 404);
      for (const char* route : {"/", "/sessions", "/findings", "/acts", "/fleet", "/graphql", "/runs"})
        EXPECT_EQ(contains(seen[route].body, name), inScope) << route;
      for (const auto& [route, reply] : seen) EXPECT_TRUE(inScope || !contains(reply.body, name)) << route;
    }
    for (const auto& [route, reply] : seen) {
      for (const std::string& word : Strings{person == "desdemona" ? "acme" : "globex", root, kSecret})
        EXPECT_FALSE(contains(reply.body, word)) << person << route << word;
      // Not even a count, a cursor or an ETag tells that the others came.
      if (person != "ANNABEL" || route.ends_with("/events")) continue;
      EXPECT_EQ(reply.body, alone[route].body) << route;
    }
    EXPECT_EQ(ask(as(person), "/hook").status, 404);
  }

  const httplib::Headers::value_type auditor{"X-Forwarded-Email", "auditor@example.com"};
  const std::string readKey = addKey({"--read", "--tenant", "acme"});
  for (const auto& [headers, words] : std::vector<std::pair<httplib::Headers, std::string>>{
           {{}, "proxy_needed"},
           {{auditor}, "proxy_needed"},
           {{auditor, httplib::make_basic_authentication_header(kSecret, kSecret.substr(1))}, "proxy_needed"},
           {{auditor, {"Authorization", "Basic !"}}, "proxy_needed"},
           {{auditor, {"Authorization", "Bearer " + readKey}}, "proxy_needed"},
           {{auditor, {"Authorization", "Bearer " + variables.at("TACET_INGEST_KEY")}}, "proxy_needed"},
           {{{"Authorization", "Bearer " + kSecret}}, "user_needed"},
           {as("auditor", {{"Origin", "https://example.invalid"}}), "wrong_origin"},
           {as("stranger"), "not on the roster"},
           {as("both"), "several tenants"}}) {
    for (const std::string& route : everyRoute()) {
      const httplib::Response reply = ask(headers, route);
      EXPECT_EQ(reply.status, 403) << words << route;
      EXPECT_THAT(reply.body, AllOf(HasSubstr(words), Not(HasSubstr("annabel")), Not(HasSubstr("acme"))));
    }
  }
  for (const std::string& route :
       Strings{"/?token=" + kSecret, "/t/" + kSecret + "/", "/style.css", "/live.js", "/icon.svg", "/hook"})
    EXPECT_EQ(ask({auditor}, route).status, 403) << route;
  EXPECT_EQ(ask(as("auditor", {{"Origin", "https://tacet.example.com"}}), "/graphql").status, 200);

  startUi({"--tenant", "globex"});
  EXPECT_THAT(ask(as("both"), "/runs").body, AllOf(HasSubstr("desdemona"), Not(HasSubstr("annabel"))));
  EXPECT_EQ(ask(as("auditor"), "/runs").status, 403);
}

TEST_F(SignIn, LiveUpdatesFollowOnlyTheScopeAndEndWithTheAccess) {
  startUi();
  const auto since = [this](const std::string& tag) {
    return ask(as("annabel", {{"If-None-Match", tag}}), "/session?id=last");
  };
  const std::string tag = since("").get_header_value("ETag");
  EXPECT_EQ(since(tag).status, 304);
  work("cordelia", "acme");
  EXPECT_EQ(since(tag).status, 304);
  EXPECT_EQ(ask(as("cordelia", {{"If-None-Match", tag}}), "/session?id=last").status, 200);
  use("annabel");
  call("mcp__Second__read");
  EXPECT_THAT(since(tag).body, HasSubstr("Second"));

  const Strings steps{"Second", "Third"};
  std::size_t step = 0;
  const auto goesOn = [&](const std::string& body) {
    if (step < steps.size() && contains(body, steps[step])) {
      if (step == 1) importRoster("acme", othersOfAcme);
      call(step++ == 0 ? "mcp__Third__read" : "mcp__Fourth__read");
    }
    // A heartbeat comes only after a long silence.
    return !contains(body, "Fourth") && !body.ends_with("\n\n:\n\n");
  };
  EXPECT_THAT(ask(as("annabel"), "/runs/cc-annabel/events", goesOn).body,
              AllOf(HasSubstr("Third"), Not(HasSubstr("Fourth"))));
  EXPECT_EQ(since(tag).status, 403);
}

TEST_F(SignIn, WideAccessNeedsARowThatNamesItsTenantOnceThereAreSeveral) {
  askServer({"serve", "roster", "clear"});
  importRoster("", "annabel@example.com,,,tenant,annabel\n");
  startUi();
  EXPECT_EQ(ask(as("annabel"), "/runs").status, 200);
  addKey({"--tenant", "globex"});
  EXPECT_THAT(ask(as("annabel"), "/runs").body, HasSubstr("tenant_unknown"));
  writeText(root + "/server/server/roster.json", "{");
  const httplib::Response damaged = ask(as("annabel"), "/");
  EXPECT_EQ(damaged.status, 503);
  EXPECT_THAT(damaged.body, Not(HasSubstr(root)));

  const std::string secret = root + "/secret";
  EXPECT_THAT(tacet({"ui", "--proxy-secret-file", secret}).err, HasSubstr("for a server's folder"));
  EXPECT_THAT(onServer({"ui", "--proxy-secret-file", secret, "--accept-hooks"}).err,
              HasSubstr("cannot be used with"));
  EXPECT_THAT(onServer({"ui", "--tenant", "acme"}).err, HasSubstr("goes with --proxy-secret-file"));
  writeText(secret, "short");
  EXPECT_THAT(onServer({"ui", "--proxy-secret-file", secret}).err,
              HasSubstr("--proxy-secret-file must hold"));
}

TEST_F(SignIn, TheExampleSignsABrowserInThroughOauth2Proxy) {
  const std::string chromium(trimmed(run({"sh", "-c", "command -v chromium"}).out));
  const std::string proxy = sourcePath(".cache/oauth2-proxy/bin/oauth2-proxy");
  REQUIRE_OR_SKIP(!chromium.empty() && pathExists(proxy) &&
                      pathExists(sourcePath("tests/peers/node_modules/oidc-provider")),
                  "Chromium, oauth2-proxy or oidc-provider is not installed; run scripts/deps all");
  work("cordelia", "acme");
  startUi();
  const RunResult walked =
      run({"node", sourcePath("tests/peers/sign-in.mjs"), chromium, proxy,
           sourcePath("config/examples/oauth2-proxy/oauth2-proxy.cfg"), upstream, kSecret,
           "auditor@example.com", "annabel@example.com", "stranger@example.com", "unverified@example.com"});
  ASSERT_EQ(walked.status, 0) << walked.err;
  EXPECT_THAT(walked.out, Not(HasSubstr(kSecret)));
  const JsonDocument seen = walked.json();
  const auto text = [&seen](const std::string& person, const char* what) {
    return std::string(seen[person + "@example.com"][what].text());
  };
  EXPECT_EQ(seen["auditor@example.com"]["before"].integer(), 401);
  for (const char* what : {"html", "graphql"}) {
    EXPECT_THAT(text("auditor", what), AllOf(HasSubstr("annabel"), HasSubstr("cordelia")));
    EXPECT_THAT(text("annabel", what), AllOf(HasSubstr("annabel"), Not(HasSubstr("cordelia"))));
    EXPECT_THAT(text("stranger", what), AllOf(HasSubstr("not on the roster"), Not(HasSubstr("annabel"))));
  }
  EXPECT_THAT(text("annabel", "session"), HasSubstr("Session annabel"));
  EXPECT_EQ(seen["unverified@example.com"]["reached"].boolean(), false);
  EXPECT_THAT(text("unverified", "graphql"), ::testing::StartsWith("401"));
}

}  // namespace
}  // namespace tacet::test
