// Headless Chromium on a real client's session, and on a team's week. With TACET_TEST_SCREENSHOTS naming a
// folder, it saves the pages.

#include "config/joining.h"
#include "config/settings.h"
#include "config/text.h"
#include "hook/worktree/repository.h"
#include "ops/query/repository_names.h"
#include "store/clock.h"
#include "store/store.h"
#include "tests/support/mock_server.h"
#include "tests/support/team_sandbox.h"
#include "tests/ui/ui_sandbox.h"

namespace tacet::test {
namespace {

constexpr const char* kNoBrowser = "Chromium or playwright-core is not installed; run scripts/deps all";

/// Empty if it cannot be driven.
std::string chromiumPath() {
  if (!pathExists(sourcePath("tests/peers/node_modules/playwright-core"))) return {};
  Process search({"sh", "-c", "command -v chromium"}, {{"PATH", processVariable("PATH").value_or("")}}, "/");
  return std::string(trimmed(search.wait().out));
}

using Browser = UiSandbox;

TEST_F(Browser, WalksThePagesOfARealSessionAndSeesItGoOn) {
  REQUIRE_OR_SKIP(!chromiumPath().empty(), kNoBrowser);
  REQUIRE_OR_SKIP(driverObstacle().empty(), driverObstacle());
  const JsonDocument manifest = drive(Client::Claude, "full", {"--hook", programPath("tacet-hook")});
  const Strings tools = column(show()["toolCalls"], "tool");
  ASSERT_EQ(tools.size(), manifest["toolCalls"].items().size());

  // Another session, with names that are too long for a column.
  const std::string longName(100, 'w');
  const std::string real = std::exchange(session, longName);
  variables["TACET_ACTOR_ID"] = longName;
  send("SessionStart", R"("source":"startup")");
  send("PostToolUse", R"("tool_name":"mcp__w__)" + longName +
                          R"(","tool_use_id":"long","tool_input":{},"tool_response":{})");
  send("PostToolUse", bashCall("risky", "sudo git push --force"));
  variables.erase("TACET_ACTOR_ID");
  session = real;

  shell("git checkout -qb '<marquee>branch'");
  send("SessionStart", R"("source":"resume")");
  send("UserPromptSubmit", R"("prompt":"go on")");
  writeText(project + "/<img src=x onerror=alert(1)>\x1b[31m.txt", "new");
  send("Stop");
  hook(R"({"hook_event_name":"PostToolUse"})");
  operate({"hold", "add", "--all", "--reason", kOddReason});
  operate({"settle"});
  const std::string printed = report({"--since", "1d"});
  startUi();

  Strings command{
      "node",
      sourcePath("tests/peers/browser.js"),
      chromiumPath(),
      url,
      session,
      root + "/report.html",
      programPath("tacet-hook"),
      payload("PostToolUse",
              R"("tool_name":"LiveTool","tool_use_id":"live","tool_input":{},"tool_response":{})")};
  if (const auto folder = processVariable("TACET_TEST_SCREENSHOTS")) command.push_back(*folder);
  const JsonDocument seen = run(command).json();
  const auto text = [&seen](std::string_view page) {
    return std::string(seen["pages"][page]["text"].text());
  };
  const auto calls = [&seen](std::string_view page) {
    Strings names;
    for (const Json name : seen["pages"][page]["calls"].items()) names.emplace_back(name.text());
    return names;
  };

  EXPECT_EQ(seen["problems"].canonical(), "[]");
  EXPECT_EQ(seen["pages"].members().size(), 9U);
  for (const auto& [name, page] : seen["pages"].members()) {
    EXPECT_EQ(page["planted"].integer(), 0) << name;
    EXPECT_EQ(page["themed"].boolean(), true) << name;
    EXPECT_EQ(page["overflows"].boolean(), false) << name;
    EXPECT_THAT(text(name), AllOf(Not(HasSubstr("\x1b")), Not(HasSubstr("\u009b")), Not(HasSubstr(root))))
        << name;
  }
  EXPECT_EQ(seen["pages"]["overview"]["charts"].integer(), 4);
  EXPECT_THAT(text("overview"), AllOf(HasSubstr("Verified: sealed"),
                                      HasSubstr("Tool calls\n" + std::to_string(tools.size() + 2) + "\n")));
  EXPECT_THAT(text("sessions"), AllOf(HasSubstr(session.substr(0, 8)), HasSubstr("<marquee>branch")));
  EXPECT_EQ(calls("session"), tools);
  EXPECT_EQ(seen["pages"]["session"]["charts"].integer(), 1);
  EXPECT_THAT(text("session"),
              AllOf(HasSubstr("src/app.txt"), HasSubstr("delete-me.txt"), HasSubstr("demo/die"),
                    HasSubstr(R"(<img src=x onerror=alert(1)>\u001b[31m.txt)")));
  const Strings statuses = column(show()["toolCalls"], "status");
  EXPECT_EQ(std::ssize(calls("errors")),
            std::ranges::count(statuses, "failed") + std::ranges::count(statuses, "refused"));
  EXPECT_EQ(calls("live").size(), tools.size() + 1);
  EXPECT_THAT(text("verdict"), AllOf(HasSubstr(kOddReasonShown), HasSubstr("Gap in no known session")));
  EXPECT_THAT(text("spool"), HasSubstr("No target is set up"));

  EXPECT_THAT(text("report"),
              AllOf(HasSubstr(kOddReasonShown), HasSubstr("Verified: sealed"), HasSubstr(session)));
  EXPECT_THAT(printed, AllOf(Not(HasSubstr("CANARY")), Not(HasSubstr("app.txt")),
                             Not(HasSubstr("&#62;branch")), Not(HasSubstr(root))));
  EXPECT_EQ(seen["runsOffPaper"].boolean(), false);
  EXPECT_GT(seen["printedBytes"].integer(), 10'000);
}

/// The process's clock while it lives.
class ClockSetBack : public TimeSource {
 public:
  explicit ClockSetBack(Count ms) : ms_(ms) { useTimeSource(this); }
  ~ClockSetBack() override { useTimeSource(nullptr); }
  Timestamp now() const override { return {TimeSource::now().ms - ms_}; }

 private:
  Count ms_;
};

/// Four people's week, on a real server. Person P's session of D days ago is `devP-dayD`.
class BrowserOnATeam : public TeamSandbox {
 protected:
  static constexpr int kPeople = 4;

  void work(int person, int daysAgo, const std::string& id, int calls) const {
    const ClockSetBack clock(daysAgo * kDayMs + Count{4} * 3'600'000 - Count{person} * 600'000);
    const Store store(loadSettings([this](const std::string& name) {
      return variables.contains(name) ? std::optional(variables.at(name)) : std::nullopt;
    }));
    const auto name = [&](int number) {
      return Identifier::of(id + "-" + std::to_string(daysAgo) + "-" + std::to_string(number));
    };
    const auto model = Identifier::of("model-large");
    LogWriter log = store.openSession(Identifier::of(id), person == 3 ? Runtime::Codex : Runtime::ClaudeCode);
    std::vector<Body> records{
        SessionStarted{
            .actorId = store.actor(),
            .branch = store.linkKey().digest(Linkable::Branch, person == 2 ? "read" : "main"),
            .model = model,
            .repository = *digestsOfRepository(*Repository::containing(project), {store.linkKey()}).begin(),
            .source = StartSource::Startup},
        PromptRecorded{.prompt = store.linkKey().digest(Linkable::Content, id)}};
    for (int call = 0; call < calls; ++call) {
      const Identifier tool =
          Identifier::of(std::array{"Read", "Bash", "Read", "Edit", "Grep", "Bash", "Read"}.at(call % 7));
      ToolCalled called{.durationMs = 40 + call * 37 % 900,
                        .status = call % 13 == 12 ? CallStatus::Failed : CallStatus::Succeeded,
                        .tool = tool,
                        .toolCallId = name(call)};
      if (call == 1)
        called.reasons = {daysAgo % 2 == 0 ? CallReason::PackageInstalled : CallReason::SecretRead};
      if (call == 5 && id == "dev1-long") {
        called.risk = Risk::Destructive;
        called.reasons = {CallReason::DataDestroyed};
      }
      records.emplace_back(ToolRequested{
          .risk = called.risk, .tool = tool, .toolCallId = name(call), .reasons = called.reasons});
      records.emplace_back(called);
      if (call % 5 > 0) continue;
      records.emplace_back(UsageRecorded{
          .contextDepth = 20'000 + 400 * call,
          .costMicroUsd = id == "dev3-day4" ? 2'500'000 : 110'000 * person,
          .counts = {.input = 900, .cacheWrite = 4000, .cacheRead = 15'100 + 400 * call, .output = 1500},
          .model = model,
          .responseId = name(call)});
    }
    if (id == "dev4-day1") records.emplace_back(Gap{.reason = GapReason::ScanFailed});
    log.append(records, Timestamp::now());
    TurnEnded ended;
    if (id == "dev2-day0") ended.error.emplace();
    log.append(std::vector<Body>{ended, SessionEnded{}}, {Timestamp::now().ms + Count{calls} * 1700});
  }

  /// Leaves the sandbox on the first person's machine.
  void recordTheWeek() {
    shell(
        "git init -q && git commit -q --allow-empty -m first && git branch read && openssl rand -hex 32 "
        ">../link.key && "
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ../key.pem -out "
        "../cert.pem "
        "-subj /CN=test -addext subjectAltName=IP:127.0.0.1");
    variables["TACET_LINK_KEY_FILE"] = serverVariables["TACET_LINK_KEY_FILE"] = root + "/link.key";
    startServer({"--tls-cert", root + "/cert.pem", "--tls-key", root + "/key.pem"});
    variables["TACET_WITNESS_VKEY"] = serverVariables["TACET_WITNESS_VKEY"] = witness;
    variables["TACET_INGEST_URL"] = url + "/api/ingest";
    variables["TACET_INGEST_CA_FILE"] = root + "/cert.pem";
    for (int person = kPeople; person > 0; --person) {
      const std::string name = "dev" + std::to_string(person);
      variables["TACET_DIR"] = root + "/" + name;
      variables["TACET_TENANT_ID"] = person == kPeople ? "globex" : "acme";
      variables["TACET_INGEST_KEY"] =
          addKey({"--tenant", variables["TACET_TENANT_ID"], "--actor", name + "@example.com"});
      if (person == 1) work(person, 9, "dev1-long", 299);
      for (int day = 8; day >= 0; --day) {
        if ((day + person) % 4 > 0)
          work(person, day, name + "-day" + std::to_string(day), 8 + (day * 7 + person * 5) % 23);
      }
      if (person == 1) work(person, 0, "dev1-day8", 7);
      flush();
    }
    writeText(root + "/roster.csv",
              "email,name,team\ndev1@example.com,Dev One,Payments\ndev2@example.com,Dev Two,Payments\n"
              "dev3@example.com,Dev Three,Platform\ndev4@example.com,Dev Four,Web\ndev5@example.com,Dev "
              "Five,Web\n");
    askServer({"serve", "roster", "import", root + "/roster.csv"});
  }
};

TEST_F(BrowserOnATeam, AnswersTheQuestionsOfADeveloperAndAComplianceLead) {
  REQUIRE_OR_SKIP(!chromiumPath().empty(), kNoBrowser);
  recordTheWeek();
  ASSERT_EQ(tacet({"hold", "add", "--session", "dev1-long", "--reason", "an old case"}).status, 0);
  addPauses(layout(), 101);

  MockServer targets(root + "/cert.pem", root + "/key.pem");
  targets.respond([this](const MockRequest& request) -> MockReply {
    if (request.path.starts_with("/otlp")) return {401};
    if (request.path.starts_with("/loki")) return {pathExists(root + "/loki-mended") ? 204 : 400, ""};
    return {200, ""};
  });
  for (const std::string name : {"CLICKHOUSE", "LOKI", "OTLP"}) {
    variables["TACET_" + name + "_URL"] = targets.url() + "/" + lowercased(name);
    variables["TACET_" + name + "_CA_FILE"] = root + "/cert.pem";
  }
  tacet({"flush"});

  const auto asJson = [](const Variables& given) {
    return "{" +
           joined(given, ",",
                  [](const auto& one) { return jsonString(one.first) + ":" + jsonString(one.second); }) +
           "}";
  };
  Strings command{"node",
                  sourcePath("tests/peers/dashboard-questions.js"),
                  chromiumPath(),
                  programPath("tacet"),
                  root,
                  asJson(serverVariables),
                  asJson(variables)};
  if (const auto folder = processVariable("TACET_TEST_SCREENSHOTS")) command.push_back(*folder);
  const RunResult asked = run(command);
  ASSERT_EQ(asked.status, 0) << asked.err;
  const JsonDocument failures = asked.json();
  EXPECT_EQ(failures.root().members().size(), 20U);
  for (const auto& [check, failure] : failures.root().members()) EXPECT_EQ(failure.text(), "") << check;
}

}  // namespace
}  // namespace tacet::test
