#include "tests/support/team_sandbox.h"

namespace tacet::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::Not;
using ::testing::UnorderedElementsAre;

class TeamPeople : public TeamSandbox {
 protected:
  TeamPeople() {
    writeText(root + "/link.key", std::string(64, 'a'));
    variables["TACET_LINK_KEY_FILE"] = serverVariables["TACET_LINK_KEY_FILE"] = root + "/link.key";
  }

  RunResult import(const std::string& csv, Strings options = {}) const {
    writeText(root + "/people.csv", csv);
    options.insert(options.begin(), {"serve", "roster", "import", root + "/people.csv"});
    return onServer(options);
  }

  Strings listed(const std::string& key) const {
    return column(askServer({"serve", "roster", "list"}).root(), key);
  }

  /// A machine of NAME@example.com, whose session is NAME.
  void work(const std::string& name, const std::string& tenant = "acme") {
    join(name, tenant, addKey({"--tenant", tenant, "--actor", name + "@example.com"}));
    turn();
    writeText(home + "/.claude/projects/-project/" + session + ".jsonl",
              R"({"type":"assistant","message":{"id":")" + name + R"(","usage":{"output_tokens":)" +
                  std::to_string(name.size()) + "}}}\n");
    hook(payload("Stop"));
    tacet({"settle"});
    flush();
  }

  void setUpTeam() {
    work("one");
    work("second");
    work("outsider", "other");
    ASSERT_EQ(import("email,name,team\none@example.com,Dev <One>,Platform\nsecond@example.com,=Dev Two,Web\n"
                     "absent@example.com,Dev Three,Web\n",
                     {"--tenant", "acme"})
                  .status,
              0);
  }

  /// One person as `kim` and by address in acme, and by address in another tenant.
  void setUpKim() {
    deliver("k1", "acme", "kim");
    deliver("k2", "acme", "kim@example.com");
    deliver("k3", "other", "kim@example.com");
    ASSERT_EQ(import("email,name,team,actor\nkim@example.com,Kim K,Pay,kim\n", {"--tenant", "acme"}).status,
              0);
  }

  void deliver(const std::string& name, const std::string& tenant, const std::string& actor) {
    join(name, tenant, addKey({"--tenant", tenant, "--actor", actor}));
    send("Stop");
    flush();
  }

  Strings sessionsOf(const std::string& actor) const {
    return column(askServer({"sessions", "--actor", actor}).root(), "sessionId");
  }

  RunResult asReader(Strings question) const {
    question.insert(question.end(), {"--server", url});
    return tacet(question);
  }

  Strings filesWith(const std::string& text) const {
    Strings files = filesUnder(root + "/server");
    std::erase_if(files,
                  [&](const std::string& file) { return readText(file).find(text) == std::string::npos; });
    return files;
  }
};

TEST_F(TeamPeople, ASheetGivesTheSamePeopleHoweverItWasSaved) {
  std::string wide = "\xff\xfe";
  for (const char letter : std::string("email\tname\tteam\r\na@example.com\tDev One\tWeb\r\n"))
    wide += {letter, '\0'};
  for (const std::string& csv :
       Strings{"\xef\xbb\xbfTeam;E-mail;Name\r\n\r\n Web ;A@Example.com;\"Dev One\"\r\n;;\r\n", wide,
               "Staff list\n\nFirst Name,Last Name,Salary,Work "
               "Email,Department\nDev,One,\"1,000\",a@example.com,Web",
               "sep=;\nemail;name;team\na@example.com;Dev One;Web\na@example.com;Dev One;web\n"}) {
    ASSERT_EQ(import(csv).status, 0) << csv;
    EXPECT_THAT(onServer({"serve", "roster", "list"}).out,
                ::testing::ContainsRegex("ACCESS\na@example.com +Dev One +Web +self\n$"))
        << csv;
  }
  EXPECT_THAT(filesWith("1,000"), ElementsAre());
}

TEST_F(TeamPeople, ABadSheetIsExplainedAndChangesNothing) {
  ASSERT_EQ(import("email,access\na@example.com,Team\n").status, 0);
  for (const auto& [csv, cause] : std::map<std::string, std::string>{
           {"", "no column is headed `email`"},
           {"email,name\n", "no row"},
           {"email,name\nb@example.com,Ren\xe9\n", "line 2 is not UTF-8"},
           {"email,name\nb@example.com,One, Dev\n", "line 2 has more values"},
           {"email,name\nb@example.com,\"Dev\n", "line 2 has a quotation mark"},
           {"email,name\nb,Dev\n", "line 2 has `b`"},
           {"email\n'b@example.com'\n", "line 2 has `'b@example.com'`"},
           {"email\nb@example.com.\n", "line 2 has `b@example.com.`"},
           {"email\n\u201cb@example.com\u201d\n", "where one email address should be"},
           {"email,name,team\nb@example.com,B,X\nemail,team,name\n", "line 3 has other headings"},
           {"email,access\nb@example.com,all\n", "self, team, tenant"},
           {"email,team\nb@example.com,X\nb@example.com,Y\n", "lines 2 and 3"},
           {"email,name\nb@example.com," + std::string(255, 'n'), "more than 254 bytes"}}) {
    const RunResult result = import(csv);
    EXPECT_EQ(result.status, 2) << csv;
    EXPECT_THAT(result.err, HasSubstr(cause));
  }
  EXPECT_THAT(listed("access"), ElementsAre("team"));
}

TEST_F(TeamPeople, EachQuestionNamesThemAndNarrowsByPersonTeamAndTenant) {
  setUpTeam();
  for (Strings question : std::vector<Strings>{
           {"sessions"}, {"events"}, {"fleet"}, {"show", "last"}, {"usage", "--by", "actor"}}) {
    question.insert(question.end(), {"--team", "platform"});
    EXPECT_THAT(onServer(question).out, AllOf(HasSubstr("Dev <One>"), Not(HasSubstr("Dev Two"))))
        << question[0];
  }
  for (Strings question :
       std::vector<Strings>{{"stats"}, {"findings"}, {"inventory"}, {"missing"}, {"who", "a.c"}}) {
    question.insert(question.end(), {"--team", "sales"});
    EXPECT_THAT(onServer(question).err, HasSubstr("one of: Platform, Web")) << question[0];
  }
  EXPECT_THAT(column(askServer({"sessions", "--actor", "dev <one>"}).root(), "sessionId"),
              ElementsAre("one"));
  EXPECT_THAT(column(askServer({"sessions", "--tenant", "other"}).root(), "sessionId"),
              ElementsAre("outsider"));
  EXPECT_EQ(onServer({"show", "one", "--team", "web"}).status, 1);
  EXPECT_THAT(onServer({"report", "--team", "platform", "-o", "-"}).out,
              AllOf(HasSubstr("Dev &#60;One&#62;"), Not(HasSubstr("Dev Two"))));
  EXPECT_EQ(
      onServer({"query", R"({ sessions(team: "web") { id actorName team } })"}).json()["data"].canonical(),
      R"({"sessions":[{"actorName":"=Dev Two","id":"second","team":"Web"}]})");
  Process mcp({programPath("tacet"), "mcp"}, serverVariables, project);
  mcp.send(
      R"({"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"list_sessions","arguments":{"team":"web"}}})"
      "\n");
  mcp.closeInput();
  EXPECT_THAT(mcp.wait().out, AllOf(HasSubstr("second"), Not(HasSubstr("outsider"))));

  const JsonDocument teams = askServer({"usage", "--by", "team"});
  EXPECT_THAT(column(teams["rows"], "key"), ElementsAre("null", "Web", "Platform"));
  EXPECT_THAT(column(teams["rows"], "output"), ElementsAre("8", "6", "3"));
  EXPECT_EQ(askServer({"usage", "--tenant", "acme"})["totals"]["output"].integer(), 9);

  EXPECT_THAT(column(askServer({"fleet"})["peopleWithoutMachine"], "email"),
              ElementsAre("absent@example.com"));
  EXPECT_EQ(onServer({"fleet", "--check", "--team", "web"}).status, 1);
  EXPECT_EQ(onServer({"fleet", "--check", "--team", "platform"}).status, 0);
}

TEST_F(TeamPeople, TheDashboardAndARemoteReaderSeeOneTeamsNames) {
  setUpTeam();
  const std::string page = root + "/page.html";
  Process browse(
      {"bash", "-c", R"sh(read -r line < <(exec "$0" ui --json --listen 127.0.0.1:0); trap "kill $!" EXIT
                 url=$(jq -r .url <<<"$line"); curl -sfL -b '' -o "$1" "${url%%/\?*}/sessions?team=platform" \
                 -H "Authorization: Bearer $(jq -r .token <<<"$line")")sh",
       programPath("tacet"), page},
      serverVariables, project);
  ASSERT_EQ(browse.wait().status, 0);
  EXPECT_THAT(readText(page), AllOf(HasSubstr("Dev &#60;One&#62;"), Not(HasSubstr("Dev Two"))));

  variables["TACET_READ_KEY"] = addKey({"--read", "--tenant", "acme", "--team", "Platform"});
  for (Strings question :
       std::vector<Strings>{{"usage", "--by", "team"}, {"sessions", "--team", "web"}, {"fleet"}}) {
    question.insert(question.end(), {"--server", url});
    const RunResult result = tacet(question);
    EXPECT_THAT(result.out + result.err, AllOf(HasSubstr(question[0] == "fleet" ? "Dev <One>" : "Platform"),
                                               Not(HasSubstr("Web")), Not(HasSubstr("Dev T"))));
  }
}

TEST_F(TeamPeople, OnlyTheRosterHoldsNamesAndAnErasureTakesTheRow) {
  setUpTeam();
  for (const std::string format : {"tacet", "csv"}) {
    EXPECT_THAT(onServer({"export", "--team", "web", "--format", format, "-o", "-"}).out,
                AllOf(HasSubstr("second"), Not(HasSubstr("Dev Two")), Not(HasSubstr("second@"))));
  }
  EXPECT_THAT(onServer({"export", "--team", "web", "--format", "csv", "--names", "-o", "-"}).out,
              HasSubstr("'=Dev Two"));
  askServer({"sessions"});
  EXPECT_THAT(filesWith("Dev Two"), ElementsAre(root + "/server/server/roster.json"));

  askServer({"erase", "--actor", "=Dev Two", "--reason", "request", "--dry-run"});
  EXPECT_EQ(listed("email").size(), 3);
  for (const std::string person : {"=Dev Two", "absent@example.com"})
    EXPECT_EQ(askServer({"erase", "--actor", person, "--reason", "request", "--yes"})["removedFromRoster"]
                  .boolean(),
              true);
  EXPECT_THAT(listed("email"), ElementsAre("one@example.com"));
  EXPECT_THAT(filesWith("Dev T"), ElementsAre());
}

TEST_F(TeamPeople, AnIdAnAddressAndANameEachStandForTheWholePerson) {
  setUpKim();
  for (const std::string name : {"kim", "kim@example.com", "Kim K"}) {
    EXPECT_THAT(sessionsOf(name), UnorderedElementsAre("k1", "k2", "k3")) << name;
    EXPECT_THAT(
        column(askServer({"erase", "--actor", name, "--reason", "r", "--dry-run"})["sessions"], "sessionId"),
        UnorderedElementsAre("k1", "k2", "k3"))
        << name;
  }
  const Strings holds =
      column(askServer({"hold", "add", "--actor", "kim", "--reason", "case"}).root(), "holdId");
  EXPECT_THAT(onServer({"prune", "--older-than", "0s", "--dry-run"}).out,
              AllOf(HasSubstr("k2"), Not(HasSubstr(" erase\n"))));
  ASSERT_GT(holds.size(), 1);
  EXPECT_THAT(onServer({"hold", "release", holds[0], "--reason", "closed"}).err, HasSubstr(holds[1]));
  const Strings later =
      column(askServer({"hold", "add", "--actor", "Kim K", "--reason", "another"}).root(), "holdId");
  EXPECT_EQ(onServer({"hold", "release", later[0], "--all-ids", "--reason", "closed"}).err, "");
  EXPECT_THAT(column(askServer({"hold", "list"}).root(), "holdId"),
              ::testing::UnorderedElementsAreArray(holds.begin() + 1, holds.end()));

  addKey({"--read", "--tenant", "acme", "--actor", "kim@example.com"});
  EXPECT_EQ(askServer({"serve", "link-key", "rotate", "--without", "kim"})["revokedKeys"].items().size(), 4);
}

TEST_F(TeamPeople, AnIdThatIsSomeoneElsesInAnotherTenantIsNotTakenForThePerson) {
  setUpKim();
  deliver("stranger", "third", "kim");
  const RunResult both = onServer({"erase", "--actor", "Kim K", "--reason", "r", "--yes"});
  EXPECT_EQ(both.status, 2);
  EXPECT_THAT(both.err, HasSubstr("give --tenant"));
  ASSERT_EQ(import("email,name,actor\nlee@example.com,Lee L,kim\n", {"--tenant", "third"}).status, 0);
  EXPECT_THAT(sessionsOf("Lee L"), ElementsAre("stranger"));
  EXPECT_THAT(onServer({"sessions", "--actor", "kim"}).err, HasSubstr("several people have that id"));
}

TEST_F(TeamPeople, AKeyOrInvitationForANameIsForThatPersonOrIsRefused) {
  startServer();
  ASSERT_EQ(import("email,name\nsam@example.com,Sam Roe\n").status, 0);
  const auto invite = [this](const std::string& name) {
    return onServer({"serve", "invite", "--tenant", "acme", "--url", url, "--actor", name});
  };
  EXPECT_EQ(invite("Sam Ro").status, 2);
  const RunResult joining = tacet({"join", "--actor", "Sam Roe"}, invite("Sam Roe").out);
  EXPECT_EQ(joining.status, 2);
  EXPECT_THAT(joining.err, HasSubstr("not by a name"));
  invite("sam@example.com");
  const Strings invited = column(askServer({"serve", "invitations"}).root(), "actorId");
  EXPECT_THAT(invited, ElementsAre(invited.at(1), invited.at(0)));
  deliver("s1", "acme", "Sam Roe");
  EXPECT_THAT(sessionsOf("sam@example.com"), ElementsAre("s1"));
  EXPECT_THAT(onServer({"serve", "key", "add", "--tenant", "acme", "--actor", "Sam Ro"}).err,
              HasSubstr("no roster can name"));
}

TEST_F(TeamPeople, ANameThatMatchesNobodyIsNeverACleanNone) {
  deliver("one", "acme", "one");
  variables["TACET_READ_KEY"] = addKey({"--read", "--tenant", "acme"});
  const auto warns = HasSubstr("check the spelling");
  for (Strings question :
       std::vector<Strings>{{"who", "a.c"}, {"missing"}, {"usage"}, {"report", "-o", "-"}}) {
    question.insert(question.end(), {"--actor", "one"});
    EXPECT_THAT(onServer(question).err, Not(warns)) << question[0];
    question.back() = "On E";
    const RunResult result = onServer(question);
    EXPECT_EQ(result.status, 0) << question[0];
    EXPECT_THAT(result.err, warns) << question[0];
    EXPECT_THAT(asReader(question).err, warns) << question[0];
  }
  EXPECT_THAT(onServer({"export", "--tenant", "acm", "-o", "-"}).err, warns);
  EXPECT_THAT(onServer({"query", R"({ sessions(tenant: "acm") { id } })"}).out, warns);
  EXPECT_THAT(
      tacet(
          {"mcp", "--server", url},
          R"({"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"list_findings","arguments":{"actor":"on"}}})")
          .out,
      warns);
}

TEST_F(TeamPeople, AReadKeyWhoseScopeIsEmptyPassesNoCheck) {
  deliver("one", "acme", "one@example.com");
  ASSERT_EQ(import("email,team\none@example.com,Infra\n").status, 0);
  const std::string ofTeam = addKey({"--read", "--tenant", "acme", "--team", "Infra"});
  EXPECT_THAT(import("email,team\none@example.com,Platform\n").err,
              HasSubstr("a team that the roster no longer has"));
  const RunResult misspelt = onServer({"serve", "key", "add", "--read", "--tenant", "acm", "--json"});
  EXPECT_THAT(misspelt.err, HasSubstr("reads nothing"));
  for (const std::string& key : {ofTeam, std::string(misspelt.json()["key"].text())}) {
    variables["TACET_READ_KEY"] = key;
    for (const std::string question : {"findings", "fleet"}) {
      const RunResult result = asReader({question, "--check"});
      EXPECT_EQ(result.status, 1) << question;
      EXPECT_THAT(result.err, HasSubstr("nothing was checked"));
    }
    EXPECT_THAT(asReader({"who", "a.c"}).err, HasSubstr("no machine is within this key's scope"));
  }
}

TEST_F(TeamPeople, ATeamSeesItsMembersErasureUntilTheMachineHasDoneIt) {
  deliver("nia", "acme", "nia@example.com");
  const std::string rest = "email,name,team\nmax@example.com,Max M,Ops\n";
  ASSERT_EQ(import(rest + "nia@example.com,Nia N,Ops\n").status, 0);
  variables["TACET_READ_KEY"] = addKey({"--read", "--tenant", "acme", "--team", "Ops"});
  askServer({"erase", "--actor", "Nia N", "--on-machines", "--reason", "asked", "--yes"});
  EXPECT_THAT(filesWith("Nia N"), ElementsAre());
  EXPECT_THAT(filesWith("nia@"), ElementsAre());
  EXPECT_THAT(onServer({"sessions", "--team", "Ops"}).err, HasSubstr("1 session was erased"));
  ASSERT_EQ(import(rest).status, 0);
  EXPECT_THAT(onServer({"fleet", "--team", "Ops"}).out, HasSubstr("Not yet erased on its machine: nia@"));
  EXPECT_THAT(asReader({"fleet"}).out, HasSubstr("Not yet erased on its machine: nia@"));
  tacet({"settle"});
  flush();
  ASSERT_EQ(import(rest).status, 0);
  EXPECT_EQ(JsonDocument(readText(root + "/server/server/roster.json")).root().items().size(), 1);
}

class Cost : public Sandbox {
 protected:
  void respond(const std::string& at, const std::string& model, const std::string& usage) {
    transcript += R"({"type":"assistant","sessionId":"s","timestamp":")" + at + R"(Z","message":{"id":")" +
                  at + R"(","model":")" + model + R"(","usage":{)" + usage + "}}}\n";
  }

  RunResult usage(Strings options) const {
    const std::string path = home + "/.claude/projects/-project/s.jsonl";
    writeText(path, transcript);
    options.insert(options.begin(), {"usage", "--from", path});
    return tacet(options);
  }

  void setPrices(const std::string& list) {
    writeText(variables["TACET_PRICES_FILE"] = root + "/prices.json", list);
  }

  std::string transcript;
};

TEST_F(Cost, DaysAndDatesAreThoseOfTheTimeZoneAcrossAChangeOfClocks) {
  REQUIRE_OR_SKIP(pathExists("/usr/share/zoneinfo/Europe/Berlin"), "tzdata is not installed");
  respond("2025-03-29T22:59:59.000", "m", R"("output_tokens":1)");
  respond("2025-03-29T23:00:00.000", "m", R"("output_tokens":10)");
  respond("2025-03-30T21:59:59.000", "m", R"("output_tokens":100)");
  respond("2025-03-30T22:00:00.000", "m", R"("output_tokens":1000)");
  const auto days = [this](Strings options) {
    options.emplace_back("--json");
    return column(usage(options).json()["rows"], "output");
  };
  EXPECT_THAT(days({}), ElementsAre("11", "1100"));
  EXPECT_THAT(days({"--until", "2025-03-29"}), ElementsAre("11"));
  EXPECT_THAT(days({"--timezone", "Europe/Berlin"}), ElementsAre("1", "110", "1000"));
  EXPECT_THAT(days({"--timezone", "Europe/Berlin", "--since", "2025-03-30", "--until", "2025-03-30"}),
              ElementsAre("110"));
  EXPECT_THAT(days({"--timezone", "Europe/Berlin", "--until", "2025-03-29T23:00:00Z"}), ElementsAre("1"));
  for (const std::string zone : {"Europe/Nowhere", "Europe", "../zoneinfo/UTC", ""})
    EXPECT_EQ(usage({"--timezone", zone}).status, 2) << zone;
}

TEST_F(Cost, WhatNoClientReportedIsEstimatedAndMarked) {
  setPrices(R"({"sample_spec":{"max_tokens":"words"},
    "m":{"input_cost_per_token":1e-6,"output_cost_per_token":1e-5,"cache_read_input_token_cost":1e-7,
         "input_cost_per_token_above_200k_tokens":2e-6},
    "gemini/g":{"input_cost_per_token":0,"output_cost_per_token":1e-3}})");
  respond("2025-01-01T10:00:00.000", "m", R"("output_tokens":900000)");
  transcript += R"({"type":"cost-state","startTime":1735725000000,"modelUsage":{"m":{"costUSD":5}}})"
                "\n";
  respond(
      "2025-01-02T10:00:00.000", "m",
      R"("input_tokens":50000,"cache_creation_input_tokens":50000,"cache_read_input_tokens":100000,"output_tokens":1000)");
  respond("2025-01-03T10:00:00.000", "m", R"("input_tokens":250000)");
  respond("2025-01-04T10:00:00.000", "g", R"("output_tokens":1000)");
  respond("2025-01-05T10:00:00.000", "m-new", R"("output_tokens":1)");
  const JsonDocument report = usage({"--json"}).json();
  EXPECT_THAT(column(report["rows"], "costUsd"), ElementsAre("5", "null", "null", "null", "null"));
  EXPECT_THAT(column(report["rows"], "estimatedCostUsd"), ElementsAre("null", "0.12", "0.5", "1", "null"));
  EXPECT_EQ(report["unpricedModels"].canonical(), R"(["m-new"])");
  EXPECT_THAT(usage({}).out, AllOf(HasSubstr(" $5.00"), HasSubstr("~$6.62"), HasSubstr("no price: m-new.")));
}

TEST_F(Cost, ABadPriceListIsExplained) {
  respond("2025-01-01T10:00:00.000", "m", R"("output_tokens":1)");
  for (const auto& [list, cause] : std::map<std::string, std::string>{
           {"model,price", "is not JSON"},
           {"[]", "not in LiteLLM's format"},
           {std::string((32 << 20) + 1, ' '), "longer than 32 MiB"},
           {R"({"m":{"input_cost_per_token":3,"output_cost_per_token":15}})", "dollars for one token"}}) {
    setPrices(list);
    const RunResult result = usage({});
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace tacet::test
