#include <csignal>
#include <thread>

#include "config/text.h"
#include "ops/team/alert_history.h"
#include "store/store.h"
#include "tests/serve/ingest_sandbox.h"
#include "tests/support/mock_server.h"

namespace tacet::test {
namespace {

using ::testing::ElementsAre;
using ::testing::Not;
using ::testing::UnorderedElementsAre;

constexpr const char* kWebhookSecret = "whsec_dGhpcnR5LXR3byBieXRlcyBmb3IgdGhlIHRlc3RzISE=";

/// False if it has not come true within a minute.
bool comesTrue(const std::function<bool()>& condition) {
  for (int tries = 0; tries < 1200; ++tries) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  return false;
}

class Lookouts : public Ingest {
 protected:
  Lookouts() {
    serverVariables["TACET_POLICY_FILE"] = root + "/policy.toml";
    setPolicy("allowed_mcp_servers = []\nreview = [\"secret_read\"]\n");
  }

  void setPolicy(std::string_view text) const {
    replaceFile(root + "/policy.toml", text, Durability::Unsynced);
  }

  /// Each is a finding.
  void callServers(const std::string& prefix, int count) {
    for (int i = 0; i < count; ++i) {
      const std::string name = prefix + std::to_string(i);
      send("PostToolUse", R"("tool_name":"mcp__)" + name + R"(__get","tool_use_id":"toolu_)" + name +
                              R"(","tool_input":{"q":"CANARY"},"tool_response":{})");
    }
    hook(payload("Stop"));
    flush();
  }

  ::testing::AssertionResult metricsCome(const std::string& line) const {
    if (comesTrue([&] { return contains(get("/metrics"), "\n" + line + "\n"); }))
      return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << get("/metrics");
  }

  RunResult stopServer() {
    ::kill(server->pid(), SIGTERM);
    return server->wait();
  }

  Layout serverLayout() const { return Layout(root + "/server"); }
};

class Alerts : public Lookouts {
 protected:
  void SetUp() override {
    REQUIRE_OR_SKIP(pathExists(sourcePath("tests/peers/node_modules/standardwebhooks")),
                    "standardwebhooks is not installed; run scripts/deps test");
    writeText(root + "/receiver/requests", "");
    receiver_.emplace(
        start({"node", sourcePath("tests/peers/webhook-receiver.js"), kWebhookSecret, root + "/receiver"}));
    ASSERT_TRUE(comesTrue([&] { return pathExists(root + "/receiver/port"); }));
    serverVariables["TACET_WEBHOOK_URL"] =
        "http://127.0.0.1:" + readText(root + "/receiver/port") + "/URLSECRET";
    serverVariables["TACET_WEBHOOK_KEY"] = kWebhookSecret;
  }

  /// Of each request that got this status.
  Strings received(int status, const std::function<std::string(Json request)>& part) const {
    Strings found;
    for (const std::string& line : linesOf(root + "/receiver/requests")) {
      const auto request = JsonDocument::tryParse(line);
      if (request && (*request)["status"].integer() == status) found.push_back(part(request->root()));
    }
    return found;
  }
  static std::string idOf(Json request) { return std::string(request["headers"]["webhook-id"].text()); }
  static std::string gistOf(Json request) {
    const Json data = request["body"]["data"];
    return std::string(request["body"]["type"].text()) + " " + std::string(data["subject"].text()) +
           std::string(data["flag"].text());
  }

  /// What has been taken, once there are this many and the queue is empty.
  Strings taken(std::size_t count) const {
    EXPECT_TRUE(comesTrue([&] { return received(200, idOf).size() >= count; }));
    EXPECT_TRUE(metricsCome(R"(tacet_target_batches{target="webhook"} 0)"));
    return received(200, gistOf);
  }

 private:
  std::optional<Process> receiver_;
};

TEST_F(Alerts, AFindingIsSentOnceSignedAndWithoutContentAcrossARestart) {
  join("dev");
  send("PostToolUse", bashCall("toolu_1", "cat CANARY/.env") + R"(,"tool_response":{})");
  turn();
  flush();
  ASSERT_THAT(taken(1), ElementsAre("tacet.finding secret_read"));
  const std::string line = linesOf(root + "/receiver/requests").front();
  const JsonDocument request(line);
  EXPECT_EQ(request["body"]["data"]["actorId"].text(), "dev");
  EXPECT_THAT(
      std::string(request["body"]["text"].text()),
      HasSubstr("`secret_read` under the rule `review`, in session `dev` of `dev` in tenant `acme`."));
  for (const char* word : {"CANARY", "authorization", "whsec_"}) EXPECT_THAT(line, Not(HasSubstr(word)));

  killServer();
  startServer();
  callServers("next", 1);
  EXPECT_THAT(taken(2), ElementsAre("tacet.finding secret_read", "tacet.finding next0"));
  EXPECT_EQ(stopServer().err, "");
  EXPECT_EQ(onServer({"verify"}).status, 0);
  EXPECT_EQ(onServer({"spool", "status", "--check"}).status, 0);

  // An operator's resend and drain carry alerts alone, under the same ids.
  EXPECT_EQ(askServer({"spool", "backfill", "--resend", "--reason", "lost"})["queuedBatches"].integer(), 2);
  EXPECT_EQ(askServer({"spool", "drain", "--backfill"})["deliveredRecords"].integer(), 2);
  const Strings ids = received(200, idOf);
  EXPECT_THAT(ids, ElementsAre(ids.at(0), ids.at(1), ids.at(0), ids.at(1)));
  EXPECT_NE(ids.at(0), ids.at(1));
}

TEST_F(Alerts, AFindingThatIsOpenAgainIsSentOnceMore) {
  join("dev");
  const auto readSecret = [this](const char* id) {
    send("PostToolUse", bashCall(id, "cat .env") + R"(,"tool_response":{})");
    hook(payload("Stop"));
    flush();
  };
  readSecret("toolu_a");
  ASSERT_EQ(taken(1).size(), 1);
  ASSERT_EQ(onServer({"findings", "review", "f_", "--note", "seen"}).status, 0);
  readSecret("toolu_b");
  ASSERT_EQ(taken(2).size(), 2);
  readSecret("toolu_c");
  callServers("next", 1);
  EXPECT_THAT(taken(3),
              ElementsAre("tacet.finding secret_read", "tacet.finding secret_read", "tacet.finding next0"));
}

TEST_F(Alerts, AnOutageThatFillsTheQueueAndOutlastsTheServerLosesNone) {
  serverVariables["TACET_SPOOL_HARD_BATCHES"] = "2";
  writeText(root + "/receiver/down", "");
  join("dev");
  callServers("db", 4);
  ASSERT_TRUE(metricsCome(R"(tacet_open_findings{rule="allowed_mcp_servers"} 4)"));
  ASSERT_TRUE(comesTrue([&] { return !received(503, idOf).empty(); }));
  killServer();
  const JsonDocument status = onServer({"spool", "status", "--json"}).json();
  EXPECT_EQ(status["total"].integer(), 2);
  EXPECT_EQ(status["unqueuedRecords"].integer(), 2);

  startServer();
  removeFile(root + "/receiver/down");
  EXPECT_THAT(taken(4), UnorderedElementsAre("tacet.finding db0", "tacet.finding db1", "tacet.finding db2",
                                             "tacet.finding db3"));
  EXPECT_THAT(received(200, idOf), ::testing::Contains(received(503, idOf).front()));
}

TEST_F(Alerts, AWrongSecretPausesAndHoldsThemUntilTheOperatorResumes) {
  serverVariables["TACET_WEBHOOK_KEY"] = "whsec_" + std::string(32, 'A');
  join("dev");
  callServers("db", 2);
  ASSERT_TRUE(metricsCome(R"(tacet_target_stopped{target="webhook"} 1)"));
  ASSERT_TRUE(metricsCome(R"(tacet_target_batches{target="webhook"} 2)"));
  const std::string log = stopServer().err;
  EXPECT_THAT(log, HasSubstr("http_401"));
  EXPECT_EQ(received(401, idOf).size(), 1);
  const RunResult status = onServer({"spool", "status", "--json"});
  EXPECT_EQ(status.json()["held"].integer(), 2);
  EXPECT_THAT(log + status.out + onServer({"doctor"}).out, Not(HasSubstr("URLSECRET")));

  serverVariables["TACET_WEBHOOK_KEY"] = kWebhookSecret;
  startServer();
  askServer({"spool", "resume", "--target", "webhook", "--acknowledge", "the secret is mended"});
  EXPECT_THAT(taken(2), UnorderedElementsAre("tacet.finding db0", "tacet.finding db1"));
}

TEST_F(Alerts, ANoisyMachineGetsOneOverflowAndLeavesRoomForOthers) {
  setPolicy("");
  join("noisy");
  callServers("db", 14);
  setPolicy("allowed_mcp_servers = []\n");
  EXPECT_EQ(taken(11).size(), 11);
  EXPECT_THAT(received(200, [](Json request) { return request["body"]["data"].canonical(); }),
              ::testing::Contains(R"({"count":4})"));

  killServer();
  startServer();
  callServers("more", 1);
  join("quiet");
  callServers("other", 1);
  const Strings all = taken(12);
  EXPECT_EQ(all.size(), 12);
  EXPECT_EQ(all.back(), "tacet.finding other0");
  EXPECT_TRUE(metricsCome(R"(tacet_open_findings{rule="allowed_mcp_servers"} 16)"));
}

TEST_F(Alerts, AFlagIsClearedAndRaisedAgainAndABadPolicyIsOne) {
  join("dev");
  turn();
  flush();
  setPolicy("reviw = []\n");
  EXPECT_EQ(taken(1).back(), "tacet.flag bad_policy");
  setPolicy("review = []\n");
  EXPECT_EQ(taken(2).back(), "tacet.flag_cleared bad_policy");
  setPolicy("reviw = []\n");
  EXPECT_EQ(taken(3).back(), "tacet.flag bad_policy");

  const std::string held = linesOf(logPath()).back();
  EXPECT_EQ(answerTo(bodyOf({edited(held, R"("at":"2)", R"("at":"1)")})), "409 conflict");
  EXPECT_EQ(taken(4).back(), "tacet.flag conflict");
  EXPECT_TRUE(metricsCome(R"(tacet_flags{flag="conflict"} 1)"));

  EXPECT_THAT(stopServer().err, HasSubstr("policy.toml line 1"));
  const RunResult refused = onServer({"serve", "--listen", "127.0.0.1:0"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("policy.toml line 1"));
}

TEST_F(Lookouts, WithoutASecretNothingIsSignedAndARejectedAlertCanBeRequeued) {
  MockServer slack;
  slack.answer({400, "invalid_payload"});
  serverVariables["TACET_WEBHOOK_URL"] = slack.url();
  join("dev");
  callServers("db", 1);
  ASSERT_TRUE(comesTrue([&] { return askServer({"spool", "quarantine"}).root().items().size() == 1; }));
  slack.answer({200, "ok"});
  askServer({"spool", "quarantine", "requeue", "--all", "--target", "webhook"});
  ASSERT_TRUE(metricsCome(R"(tacet_target_batches{target="webhook"} 0)"));
  const auto requests = slack.requests();
  ASSERT_EQ(requests.size(), 2);
  EXPECT_EQ(requests[1].body, requests[0].body);
  EXPECT_FALSE(requests[1].headers.contains("webhook-signature"));
}

TEST_F(Lookouts, ASecretThatIsNotTheConventionsRefusesTheStart) {
  serverVariables["TACET_WEBHOOK_URL"] = "http://127.0.0.1/";
  for (const std::string& key :
       Strings{"hunter2", "whsec_c2hvcnQ=", "whsec_" + std::string(34, 'B') + "=="}) {
    serverVariables["TACET_WEBHOOK_KEY"] = key;
    const RunResult refused = onServer({"serve", "--listen", "127.0.0.1:0"});
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr("TACET_WEBHOOK_KEY must be"));
    EXPECT_THAT(refused.err, Not(HasSubstr(key)));
  }
}

TEST_F(Lookouts, OnADevelopersMachineTheWebhookIsInert) {
  const MockServer webhook;
  variables["TACET_WEBHOOK_URL"] = webhook.url();
  join("dev");
  turn();
  flush();
  EXPECT_EQ(tacet({"spool", "status", "--check"}).status, 0);
  EXPECT_THAT(tacet({"doctor"}).out, HasSubstr("only `tacet serve` sends alerts"));
  EXPECT_EQ(tacet({"spool", "drain", "--backfill", "--target", "webhook"}).status, 2);
  EXPECT_FALSE(pathExists(layout().spool() + "/webhook"));
  EXPECT_TRUE(webhook.requests().empty());
}

TEST_F(Lookouts, TenThousandFindingsAreEnteredOnceAndWhatComesNextWaitsForTheInterval) {
  Settings settings;
  settings.dir = serverLayout().root();
  const Store store(settings);
  AlertHistory history(serverLayout());
  Sightings seen;
  const auto find = [&seen](int count) {
    for (int i = 0; i < count; ++i) {
      const std::string number = std::to_string(seen.findings.size());
      seen.findings.push_back(
          {.count = 1, .findingId = Identifier::of("f" + number), .machineId = Identifier::of("m" + number)});
    }
  };
  const Timestamp now = Timestamp::now();
  find(10'000);
  const std::vector<Body> first = history.alertsFor(seen, now);
  ASSERT_EQ(first.size(), 10'001);
  EXPECT_EQ(std::get<AlertRaised>(first[0]).findingId, Identifier::of("f9999"));
  EXPECT_EQ(std::get<AlertRaised>(first[20]).count, 9980);
  store.openLedger().append(first, now);
  EXPECT_EQ(history.catchUp().size(), 21);

  find(3);
  EXPECT_EQ(history.alertsFor(seen, {now.ms + 599'000}).size(), 0);
  EXPECT_EQ(history.alertsFor(seen, {now.ms + 600'000}).size(), 3);
}

TEST_F(Lookouts, PromtoolAcceptsTheMetricsAndTheExampleRules) {
  std::string promtool = sourcePath(".cache/promtool/usr/bin/promtool");
  if (!pathExists(promtool)) promtool = trimmed(run({"sh", "-c", "command -v promtool"}).out);
  REQUIRE_OR_SKIP(!promtool.empty(), "promtool is not installed; run scripts/deps all");
  const MockServer webhook;
  serverVariables["TACET_WEBHOOK_URL"] = webhook.url();
  join("somebody");
  callServers("db", 1);
  setPolicy("reviw = []\n");
  ASSERT_TRUE(metricsCome(R"(tacet_flags{flag="bad_policy"} 1)"));
  ASSERT_TRUE(metricsCome(R"(tacet_open_findings{rule="allowed_mcp_servers"} 1)"));
  const std::string response = get("/metrics");
  const std::string page = response.substr(response.find("# HELP"));
  for (const char* name : {"somebody", "acme", "db0"}) EXPECT_THAT(page, Not(HasSubstr(name)));

  const std::string rules = sourcePath("config/examples/prometheus/tacet.rules.yml");
  for (const RunResult& checked :
       {run({promtool, "check", "metrics"}, page), run({promtool, "check", "rules", rules}),
        run({promtool, "test", "rules", sourcePath("tests/serve/prometheus_rules_test.yml")})})
    EXPECT_EQ(checked.status, 0) << checked.out << checked.err;
  const std::string text = readText(rules);
  for (auto at = text.find("tacet_"); at != std::string::npos; at = text.find("tacet_", at + 1)) {
    EXPECT_THAT(page, HasSubstr("\n" + text.substr(at, text.find_first_of(" [", at) - at)));
  }
}

}  // namespace
}  // namespace tacet::test
