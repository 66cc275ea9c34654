#include <sys/stat.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "config/text.h"
#include "ops/team/invitation.h"
#include "ops/team/server_pin.h"
#include "store/keys.h"
#include "store/store.h"
#include "tests/support/mock_server.h"
#include "tests/support/team_sandbox.h"

namespace tacet::test {
namespace {

using ::testing::Not;

class Joining : public TeamSandbox {
 protected:
  Joining() {
    // No client of this machine is found.
    for (const char* program : {"git", "sh", "bash", "openssl"}) {
      std::filesystem::create_directories(root + "/bin");
      std::filesystem::create_symlink(shell(std::string("command -v ") + program), root + "/bin/" + program);
    }
    shell("git init -q && git commit -q --allow-empty -m first");
    variables["PATH"] = root + "/bin";
    laptop("a");
  }

  void laptop(const std::string& name) {
    variables["HOME"] = root + "/" + name;
    variables["CLAUDE_CONFIG_DIR"] = root + "/" + name + "/.claude";
    variables["TACET_DIR"] = root + "/" + name + "/store";
  }
  std::string config() const { return variables.at("HOME") + "/.config/tacet/config.toml"; }
  std::string clientSettings() const { return variables.at("CLAUDE_CONFIG_DIR") + "/settings.json"; }

  std::string invite(Strings options = {"--actor", "dev-1"}, const std::string& address = {}) const {
    options.insert(options.begin(),
                   {"serve", "invite", "--tenant", "acme", "--url", address.empty() ? url : address});
    return std::string(askServer(options)["invite"].text());
  }
  void joins(Strings arguments, std::string_view input = {}) const {
    arguments.insert(arguments.begin(), "join");
    const RunResult result = tacet(arguments, input);
    EXPECT_EQ(result.status, 0) << result.out << result.err;
  }
  void refused(Strings arguments, const std::string& cause) const {
    arguments.insert(arguments.begin(), "join");
    const RunResult result = tacet(arguments);
    EXPECT_NE(result.status, 0) << cause;
    EXPECT_THAT(result.err, HasSubstr(cause));
  }

  /// One turn of the session `name`, which writes the file `f`.
  void writes(const std::string& name) {
    if (std::exchange(session, name) != name) send("SessionStart", R"("source":"startup")");
    const std::string id = std::to_string(++writes_);
    const std::string call = R"("tool_name":"Write","tool_use_id":"t)" + id +
                             R"(","tool_input":{"file_path":)" + jsonString(project + "/f") + "}";
    send("UserPromptSubmit", R"("prompt":"go")");
    send("PreToolUse", call);
    writeText(project + "/f", id);
    send("PostToolUse", call + R"(,"tool_response":{})");
    send("Stop");
  }
  static Strings changesIn(const RunResult& who, std::string_view member = "sessionId") {
    return column(who.json().root(), member);
  }
  std::string linkKeyInUse() const { return readText(layout().keys() + "/team/link.key"); }

  /// For 127.0.0.1, with a new key. Returns the server's options.
  Strings certificate(const std::string& name) const {
    const std::string path = root + "/" + name;
    shell("openssl req -x509 -newkey ed25519 -nodes -subj /CN=" + name +
          " -addext subjectAltName=IP:127.0.0.1 -keyout " + path + ".key -out " + path + ".pem 2>&1");
    return {"--tls-cert", path + ".pem", "--tls-key", path + ".key"};
  }

 private:
  int writes_ = 0;
};

TEST_F(Joining, OneCommandSetsAMachineUpOverTlsAndLeavingGivesItBackAsItWas) {
  startServer({"--tls"});
  const std::string mine = "\xEF\xBB\xBF# mine\r\n'actor_id' = \"me\" # kept\r\nscan_timeout_ms = 4000";
  writeText(config(), mine);
  writeText(clientSettings(), R"({"model":"mine"})");
  writes("before");
  const std::string invitation =
      invite({"--actor", "dev-1", "--set", "environment=staging", "--set", "line_evidence=true"});

  const RunResult told = tacet({"join", "--dry-run", invitation});
  EXPECT_THAT(told.out, HasSubstr("already recorded here: 1 session"));
  EXPECT_THAT(told.out, HasSubstr("environment = staging"));
  EXPECT_EQ(readText(config()), mine);
  joins({}, "\xEF\xBB\xBF" + invitation.substr(0, 70) + "\r\n  " + invitation.substr(70) + "\r\n");
  EXPECT_THAT(tacet({"doctor"}).out, HasSubstr("scan_timeout_ms = 4000"));
  EXPECT_THAT(readText(clientSettings()), HasSubstr("tacet-hook"));
  EXPECT_TRUE(askServer({"fleet", "--check"})["ok"].boolean().value());

  killServer();
  startServer({"--tls"});
  writes("after");
  EXPECT_TRUE(tacet({"flush", "--json"}).json()["witnessed"].boolean().value());
  EXPECT_EQ(bodies<LogOpened>().at(0).environment.text(), "staging");
  EXPECT_THAT(told.out, HasSubstr("fingerprints of their lines"));
  EXPECT_THAT(tacet({"doctor"}).out, HasSubstr("line_evidence = true"));
  EXPECT_EQ(column(askServer({"sessions"}).root(), "actorId"), (Strings{"dev-1", "dev-1"}));
  const RunResult onTheServer = onServer({"who", "f", "--json"});
  EXPECT_EQ(changesIn(onTheServer), Strings{"after"});
  EXPECT_THAT(onTheServer.err, HasSubstr("1 session is unsearchable"));
  joins({invitation, "--share-earlier"});
  const RunResult shared = onServer({"who", "f", "--json"});
  EXPECT_EQ(shared.status, 0) << shared.err;
  EXPECT_EQ(changesIn(shared), (Strings{"before", "after"}));
  writeText(root + "/own.key", readText(layout().linkKey()));
  writeText(layout().linkKey(), std::string(64, 'a') + "\n");
  refused({invitation, "--share-earlier"}, "has shared another");
  writeText(layout().linkKey(), readText(root + "/own.key"));

  EXPECT_EQ(tacet({"leave"}).status, 0);
  EXPECT_EQ(readText(config()), mine);
  EXPECT_EQ(JsonDocument(readText(clientSettings())).root().canonical(), R"({"model":"mine"})");
  EXPECT_TRUE(storeLacks("tacet_"));
  EXPECT_EQ(changesIn(tacet({"who", "f", "--json"})), (Strings{"before", "after"}));
  EXPECT_TRUE(verifies());
  EXPECT_EQ(flagsOf("dev-1"), R"(["hooks_disabled"])");
  EXPECT_FALSE(tacet({"leave", "--json"}).json()["left"].boolean().value());

  refused({invitation}, "has been used");
  refused({invite({"--actor", "dev-2"})}, "knows this store as another person's");
  ASSERT_EQ(tacet({"install"}).status, 0);
  joins({invite()});
  EXPECT_EQ(flagsOf("dev-1"), "");
  EXPECT_EQ(tacet({"leave"}).status, 0);
  EXPECT_THAT(readText(clientSettings()), HasSubstr("tacet-hook"));
}

TEST_F(Joining, AnInvitationAdmitsNoMoreThanItSays) {
  startServer();
  const std::string two = invite({"--uses", "2"});
  refused({two}, "--actor must say");
  refused({two.substr(0, two.size() - 9), "--actor", "x"}, "cut short");
  refused({"team.invite"}, "no invitation");
  refused({invite(), "--actor", "dev-2"}, "another person's");
  Invitation changed = Invitation::read(invite());
  changed.actor = Identifier::of("boss");
  refused({changed.text()}, "Nothing secret was sent");
  changed.settings["content_access"] = "true";
  refused({changed.text()}, "can set only");
  const std::string revoked = invite();
  askServer({"serve", "invitations", "revoke", Invitation::read(revoked).id.text()});
  refused({revoked}, "was revoked");
  EXPECT_THAT(onServer({"join", two, "--actor", "x"}).err, HasSubstr("is a server's folder"));
  variables["TACET_TENANT_ID"] = "other";
  refused({two, "--actor", "x"}, "TACET_TENANT_ID");
  writes("elsewhere");
  variables.erase("TACET_TENANT_ID");
  refused({two, "--actor", "x"}, "evidence of the tenant other");
  EXPECT_FALSE(pathExists(config()));
  EXPECT_EQ(askServer({"serve", "key", "list"}).root().canonical(), "[]");

  std::vector<Process> racing;
  for (const char* name : {"b", "c", "d"}) {
    laptop(name);
    racing.push_back(start({programPath("tacet"), "join", two, "--actor", name}));
  }
  int admitted = 0;
  for (Process& one : racing) admitted += one.wait().status == 0 ? 1 : 0;
  EXPECT_EQ(admitted, 2);
  EXPECT_EQ(askServer({"serve", "key", "list"}).root().items().size(), 2U);
  EXPECT_EQ(onServer({"verify"}).status, 0);

  for (const Strings& wrong :
       std::vector<Strings>{{"--url", url},
                            {"--uses", "1", "--url", "http://evidence.example.com"},
                            {"--uses", "1", "--url", url, "--expires", "soon"},
                            {"--uses", "1", "--url", url, "--set", "retention_min_days=x"}}) {
    Strings command{"serve", "invite", "--tenant", "acme"};
    command.insert(command.end(), wrong.begin(), wrong.end());
    EXPECT_EQ(onServer(command).status, 2) << wrong.back();
  }
}

TEST_F(Joining, AnInvitationExpiresByTheServersClock) {
  startServer();
  Invitation old = Invitation::read(invite());
  old.id = Identifier::of("i_old");
  const Store store(Settings{.dir = root + "/server"});
  writeText(invitationFile(store.layout(), old.id), sha256(old.text()).text());
  store.openLedger().append(
      InvitationMade{store.actor(), Timestamp::now(), old.id, store.linkKey().id(), old.actor, old.tenant, 1},
      Timestamp::now());
  refused({old.text()}, "has expired");
}

TEST_F(Joining, NothingSecretGoesToAnotherServer) {
  startServer();
  MockServer plain;
  const std::string misaddressed = invite({"--actor", "dev-1"}, plain.url());
  refused({misaddressed}, "Nothing secret was sent");
  ASSERT_EQ(plain.requests().size(), 1U);
  EXPECT_EQ(JsonDocument(plain.requests()[0].body).root().members().size(), 2U);
  EXPECT_THAT(plain.requests()[0].body, Not(HasSubstr(misaddressed)));

  killServer();
  startServer(certificate("first"));
  const Strings second = certificate("second");
  const MockServer other(second[1], second[3]);
  refused({invite({"--actor", "dev-1"}, other.url())}, "another certificate");
  EXPECT_TRUE(other.requests().empty());

  joins({invite()});
  writes("one");
  killServer();
  startServer(second);
  EXPECT_EQ(tacet({"spool", "drain", "--backfill"}).status, 1);
  EXPECT_THAT(tacet({"spool", "status", "--json"}).out, HasSubstr(R"("pin")"));
  variables["TACET_INGEST_PIN"] = serverPin(Layout(root + "/server")).value();
  EXPECT_THAT(tacet({"doctor"}).out, HasSubstr("TACET_INGEST_PIN cannot be used"));
  variables.erase("TACET_INGEST_PIN");
  EXPECT_EQ(askServer({"sessions"}).root().canonical(), "[]");

  // A certificate that an authority vouches for may be renewed, so its pin is not kept.
  writeText(config(), readText(config()) + "ingest_ca_file = " + jsonString(second[1]) + "\n");
  joins({invite()});
  EXPECT_THAT(readText(config()), Not(HasSubstr("ingest_pin")));
  EXPECT_EQ(column(askServer({"sessions"}).root(), "sessionId"), Strings{"one"});
}

TEST_F(Joining, TheSameCommandMendsAFailureAtAnyStep) {
  startServer();
  MockServer relay;
  const std::string invitation = invite({"--uses", "1"}, relay.url());
  const Strings command{invitation, "--actor", "Dev@Example.com"};
  const auto losing = [&](const std::string& lost) {
    relay.respond([this, lost](const MockRequest& request) {
      HttpRequest passed{url + request.path, {}, request.body};
      for (const auto& [name, value] : request.headers) {
        if (name == "authorization" || name.starts_with("x-tacet"))
          passed.headers.push_back(std::string(name).append(": ").append(value));
      }
      const HttpResponse answer = HttpClient({.url = url}).post(passed, std::chrono::minutes(1));
      return MockReply{request.path == lost ? MockReply::kReset : static_cast<int>(answer.status),
                       answer.body,
                       {},
                       answer.contentType};
    });
  };
  for (const char* lost : {"/invitation", "/join", "/link-keys"}) {
    losing(lost);
    refused(command, "run the same command again");
    EXPECT_FALSE(pathExists(config())) << lost;
  }
  losing("");
  writeText(clientSettings(), "{");
  refused(command, clientSettings());
  writeText(clientSettings(), "{}");
  joins(command);
  const std::string written = readText(config());
  removeFile(layout().keys() + "/team/link.key");
  joins(command);
  EXPECT_EQ(readText(config()), written);
  refused({invitation, "--actor", "dev-2"}, "another person's");

  EXPECT_EQ(askServer({"serve", "key", "list"}).root().items().size(), 1U);
  EXPECT_EQ(askServer({"fleet", "--check", "--actor", "dev@example.com"})["machines"].items().size(), 1U);
  for (const MockRequest& request : relay.requests())
    EXPECT_THAT(lowercased(request.body), Not(HasSubstr("example.com")));
}

TEST_F(Joining, ARotationReachesAllButTheLeaverAndQuestionsSearchUnderEveryKey) {
  startServer();
  const std::string team = invite({"--uses", "5"});
  joins({team, "--actor", "leaver"});
  writes("s1");
  flush();
  const std::string first = linkKeyInUse();
  laptop("b");
  joins({team, "--actor", "stays@example.com"});
  writes("s2");
  flush();

  EXPECT_EQ(onServer({"serve", "link-key", "rotate", "--without", "mistyped"}).status, 1);
  EXPECT_EQ(askServer({"serve", "link-key", "show"})["key"].text(), first);
  const JsonDocument rotated = askServer({"serve", "link-key", "rotate", "--without", "leaver"});
  EXPECT_EQ(rotated["revokedKeys"].items().size(), 1U);
  const Strings stays{"--actor", "stays@example.com"};
  const std::string person(askServer({"fleet", stays[0], stays[1]})["machines"].at(0)["actorId"].text());
  EXPECT_EQ(flagsOf(person), R"(["other_link_key"])");
  writes("s2");
  ASSERT_EQ(tacet({"settle"}).status, 0);
  EXPECT_EQ(LinkKey(linkKeyInUse()).id().text(), rotated["linkKeyId"].text());
  EXPECT_EQ(flagsOf(person), "");
  writes("s2");
  EXPECT_EQ(show()["gaps"].canonical(), "[]");
  writes("s3");
  flush();
  EXPECT_EQ(changesIn(tacet({"who", "f", "--json"}), "actorId"), Strings(4, person));

  laptop("a");
  EXPECT_EQ(tacet({"flush", "--timeout", "1"}).status, 1);
  refused({team, "--actor", "leaver"}, "was revoked");
  EXPECT_EQ(keptLinkKeys(layout()).size(), 1U);
  laptop("c");
  refused({team, "--actor", "leaver"}, "was revoked");
  joins({invite(stays)});
  writes("s4");
  flush();
  const RunResult who = onServer({"who", "f", "--json"});
  EXPECT_EQ(who.status, 0) << who.err;
  EXPECT_EQ(changesIn(who, "actorId"), (Strings{"leaver", person, person, person, person, person}));

  variables["TACET_INGEST_KEY"] = addKey({"--tenant", "acme"});
  EXPECT_EQ(post("/link-keys", R"({"own":")" + std::string(64, 'a') + "\"}").status, 403);
  EXPECT_EQ(keptLinkKeys(Layout(root + "/server")).size(), 2U);
  EXPECT_EQ(post("/join", std::string(9000, ' ')).status, 413);
  EXPECT_EQ(post("/join", "[]").status, 400);
}

TEST_F(Joining, TheSampleTeamEndsWithADashboardAndLeavesNothing) {
  const std::string pipe = root + "/output";
  ::mkfifo(pipe.c_str(), 0600);
  variables["PATH"] = "/usr/bin:/bin";
  makeFolders(variables["TMPDIR"] = root + "/tmp");
  Process team = start({"sh", "-c", R"(exec "$@" >"$0")", pipe, sourcePath("config/sample-session/play-team"),
                        programPath("")});
  std::ifstream output(pipe);
  std::string printed;
  for (std::string line; std::getline(output, line) && !line.starts_with("Ctrl-C");) printed += line + "\n";
  ::kill(team.pid(), SIGTERM);
  const RunResult result = team.wait();
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(printed, ::testing::ContainsRegex("2a3b1e00[^\n]* dev-2 "));
  EXPECT_THAT(printed, HasSubstr("The dashboard is at http://127.0.0.1:"));
  EXPECT_TRUE(listFolder(root + "/tmp").empty());
}

}  // namespace
}  // namespace tacet::test
