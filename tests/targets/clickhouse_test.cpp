#include <gmock/gmock-matchers.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <csignal>
#include <fstream>
#include <future>

#include "config/text.h"
#include "spool/send/http.h"
#include "store/json_writer.h"
#include "store/store.h"
#include "tests/support/mock_server.h"
#include "tests/support/sandbox.h"

namespace tacet::test {
namespace {

using ::testing::HasSubstr;

constexpr const char* kServerProgram = "/usr/sbin/clickhouse-server";

/// Stays bound without listening, so the server can take it and no other test's connection is given it.
struct ReservedPort {
  ReservedPort() {
    const int on = 1;
    ::setsockopt(socket.fd(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    EXPECT_EQ(::bind(socket.fd(), reinterpret_cast<sockaddr*>(&address), size), 0);
    ::getsockname(socket.fd(), reinterpret_cast<sockaddr*>(&address), &size);
    number = std::to_string(ntohs(address.sin_port));
  }

  File socket{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "a socket"};
  std::string number;
};

Strings statementsOf(const std::string& name) {
  const std::string file = readText(sourcePath("config/examples/clickhouse/" + name + ".sql"));
  std::string text;
  for (const std::string_view line : split(file, '\n'))
    text += line.starts_with("--") ? "" : std::string(line) + "\n";
  Strings statements;
  for (const std::string_view statement : split(trimmed(text), ';'))
    statements.emplace_back(trimmed(statement));
  return statements;
}

Strings dashboardQueries() {
  Strings queries;
  const JsonDocument dashboard(readText(sourcePath("config/examples/grafana/dashboard.json")));
  for (const Json panel : dashboard["panels"].items()) {
    std::string sql(panel["targets"].at(0)["rawSql"].text());
    constexpr std::string_view kRange = "${__from} AND ${__to}";
    queries.push_back(sql.replace(sql.find(kRange), kRange.size(), "0 AND 9000000000000"));
  }
  return queries;
}

/// Debian's server, on loopback.
class Node {
 public:
  explicit Node(std::string folder) : folder_(std::move(folder)) {}

  std::string url() const { return "http://127.0.0.1:" + http_.number + "/"; }
  std::string shard() const {
    return "<shard><replica><host>127.0.0.1</host><port>" + tcp_.number + "</port></replica></shard>";
  }

  void start(const std::string& shards = {}) {
    const std::string login =
        "<networks><ip>127.0.0.1</ip></networks><profile>default</profile>"
        "<quota>default</quota>";
    std::string config = R"(<yandex>
      <logger><level>information</level><console>1</console></logger>
      <listen_host>127.0.0.1</listen_host><timezone>UTC</timezone><mark_cache_size>10000000</mark_cache_size>
      <users_config>config.xml</users_config><quotas><default/></quotas>
      <profiles><default>
        <background_pool_size>1</background_pool_size>
        <background_schedule_pool_size>1</background_schedule_pool_size>
      </default></profiles>)";
    config += "<http_port>" + http_.number + "</http_port><tcp_port>" + tcp_.number + "</tcp_port>";
    config += "<path>" + folder_ + "/</path><users><default><password/>" + login + "</default>";
    config += "<writer><password>right one</password>" + login + "</writer></users>";
    if (!shards.empty()) config += "<remote_servers><tacet>" + shards + "</tacet></remote_servers>";
    writeText(folder_ + "/config.xml", config + "</yandex>");
    const std::string pipe = folder_ + "/log";
    ::mkfifo(pipe.c_str(), 0600);
    process_.emplace(Strings{"/bin/sh", "-c", R"(exec "$@" >"$0" 2>&1)", pipe, kServerProgram,
                             "--config-file=" + folder_ + "/config.xml"},
                     Variables(), folder_);
    std::ifstream log(pipe);
    for (std::string line, before; !contains(line, "Ready for connections"); before += line + "\n")
      ASSERT_TRUE(std::getline(log, line)) << before;
    // The server would stall on a full pipe.
    reading_ = std::async(std::launch::async, [rest = std::move(log)]() mutable {
      rest.ignore(std::numeric_limits<std::streamsize>::max());
    });
  }

  void kill() { process_.reset(); }

  HttpResponse post(const std::string& sql) const {
    return HttpClient({.url = url()}).post({url(), {}, sql}, std::chrono::minutes(1));
  }

  std::string query(const std::string& sql) const {
    const HttpResponse response = post(sql.starts_with("SELECT") ? sql + " FORMAT JSONEachRow" : sql);
    EXPECT_EQ(response.status, 200) << sql << "\n" << response.body;
    return response.body;
  }

  void load(const std::string& name) const {
    for (const std::string& statement : statementsOf(name)) query(statement);
  }

 private:
  std::string folder_;
  ReservedPort http_;
  ReservedPort tcp_;
  std::future<void> reading_;  ///< Ends with the process, which is destroyed first.
  std::optional<Process> process_;
};

class ClickHouse : public Sandbox {
 protected:
  void record() {
    variables["TACET_CLICKHOUSE_URL"] = node.url();
    for (const char* name :
         {"claude-full", "claude-mcp", "claude-subagent-default", "claude-slash-skill", "claude-sigterm"})
      replay(name);
    send("PostToolUseFailure",
         R"("tool_name":"mcp__db__query","tool_use_id":"lost","error":"Connection closed")");
    const Store store(loadSettings([this](const std::string& name) {
      return variables.contains(name) ? std::optional(variables.at(name)) : std::nullopt;
    }));
    const auto usage = [](const char* id, Count output) {
      return UsageRecorded{.contextDepth = 3'000'000'030,
                           .counts = {10, 20, 3'000'000'000, output},
                           .responseId = Identifier::of(id)};
    };
    const std::vector<Body> bodies{usage("a", 1), usage("a", 9), usage("b", 5), ContextCompacted{},
                                   CapabilitiesListed{{{CapabilityKind::Skill, Identifier::of("review")}}}};
    for (const char* fork : {"parent", "fork"})
      store.openSession(Identifier::of(fork), Runtime::ClaudeCode).append(bodies, Timestamp::now());
  }

  void deliverTwice() const {
    EXPECT_EQ(tacet({"spool", "drain", "--backfill"}).status, 0);
    EXPECT_EQ(tacet({"spool", "backfill", "--resend"}).status, 0);
    EXPECT_EQ(tacet({"spool", "drain", "--backfill"}).status, 0);
  }

  /// Given the results of stats.sql.
  void expectTheFiguresOfStats(const Strings& results) const {
    const JsonDocument stats = tacet({"stats", "--json"}).json();
    ASSERT_EQ(results.size(), 7U);
    ASSERT_GT(stats["toolCalls"].integer(), 35);
    const auto expectRow = [](std::string_view line, Json ours) {
      const JsonDocument row{std::string(line)};
      for (const auto& [name, value] : row.root().members()) {
        const Json our = ours[name == "gone" ? "lost" : name];
        const std::string expected = our.isArray()  ? std::to_string(our.items().size())
                                     : our.string() ? std::string(our.text())
                                                    : std::to_string(our.integer().value_or(0));
        EXPECT_EQ(value.string() ? std::string(value.text()) : value.canonical(), expected)
            << name << " in " << line;
      }
    };
    for (std::size_t index = 0; index < 4; ++index) expectRow(results[index], stats.root());
    expectRow(results[4], stats["tokens"]);
    expectRow(results[5], stats["capabilities"]);
    const auto tools = split(results[6], '\n');
    ASSERT_EQ(tools.size(), stats["tools"].items().size());
    for (std::size_t index = 0; index < tools.size(); ++index)
      expectRow(tools[index], stats["tools"].at(index));
  }

  void expectTheSameFigures() const {
    Strings results;
    for (const std::string& sql : statementsOf("stats")) results.push_back(node.query(sql));
    expectTheFiguresOfStats(results);
    const JsonDocument verdict = tacet({"verify", "--json"}).json();
    EXPECT_EQ(
        JsonDocument(node.query("SELECT toUInt32(count()) AS n FROM tacet.records FINAL"))["n"].integer(),
        *verdict["records"].integer() + *verdict["ledgerRecords"].integer());
  }

  Node node{root + "/first"};
};

class RealClickHouse : public ClickHouse {
 protected:
  void SetUp() override {
    REQUIRE_OR_SKIP(pathExists(kServerProgram), "clickhouse-server is not installed; run scripts/deps all");
  }
};

TEST_F(RealClickHouse, HasTheFiguresOfStatsAfterDuplicateDeliveries) {
  node.start();
  node.load("schema");
  node.load("views");
  record();
  deliverTwice();
  expectTheSameFigures();
  for (const std::string& sql : dashboardQueries()) EXPECT_NE(node.query(sql), "") << sql;
  EXPECT_EQ(node.query("SELECT record FROM tacet.records WHERE record LIKE '%CANARY%'"), "");
}

TEST_F(RealClickHouse, TwoShardsLoseNothingWhenOneStopsMidDrain) {
  Node second(root + "/second");
  const std::string shards = node.shard() + second.shard();
  for (Node* each : {&node, &second}) {
    each->start(shards);
    for (const char* name : {"schema", "sharded", "views"}) each->load(name);
  }
  record();
  for (int more = 0; more < 24; ++more) {
    session = "spread-" + std::to_string(more);
    send("SessionStart");
  }
  // The drain goes through a relay that stops a shard after the first insert. Before that insert, this
  // old server refuses the setting that it lacks.
  MockServer relay;
  relay.respond([&, inserts = 0](const MockRequest& request) mutable {
    if (++inserts == 3) second.kill();
    const std::string url = node.url() + request.path.substr(1);
    const HttpResponse response =
        HttpClient({.url = url}).post({url, {}, request.body}, std::chrono::minutes(1));
    return MockReply{static_cast<int>(response.status), response.body};
  });
  variables["TACET_CLICKHOUSE_URL"] = relay.url();
  EXPECT_EQ(tacet({"spool", "drain", "--backfill", "--json"}).json()["stoppedBy"].text(), "retry");
  ASSERT_EQ(relay.requests().size(), 3U);
  second.start(shards);
  deliverTwice();
  expectTheSameFigures();
  for (const Node* each : {&node, &second})
    EXPECT_NE(each->query("SELECT seq FROM tacet.records_shard LIMIT 1"), "");
}

TEST_F(RealClickHouse, AMissingTableOrABadLoginIsAPause) {
  node.start();
  variables.insert({{"TACET_CLICKHOUSE_URL", node.url()},
                    {"TACET_CLICKHOUSE_USER", "writer"},
                    {"TACET_CLICKHOUSE_KEY", "wrong one"}});
  send("SessionStart");
  for (const char* code : {"clickhouse_193", "clickhouse_81"}) {
    EXPECT_EQ(tacet({"spool", "drain"}).status, 1);
    EXPECT_EQ(tacet({"spool", "status", "--json"}).json()["circuit"]["code"].text(), code);
    variables["TACET_CLICKHOUSE_KEY"] = "right one";
    tacet({"spool", "resume", "--acknowledge", "mended"});
  }
  node.load("schema");
  EXPECT_EQ(tacet({"spool", "drain"}).status, 0);
}

TEST_F(ClickHouse, ACurrentEngineTakesTheSameSchemaRowsAndSql) {
  const std::string folder = sourcePath("tests/targets/chdb");
  REQUIRE_OR_SKIP(pathExists(folder + "/node_modules"), "chdb is not installed; run scripts/deps all");
  record();
  const MockServer capture;
  variables["TACET_CLICKHOUSE_URL"] = capture.url();
  deliverTwice();
  EXPECT_LE(capture.requests().size(), 8U) << "inserts must be batched";

  Strings statements = statementsOf("schema");
  const auto add = [&statements](const Strings& more) {
    statements.insert(statements.end(), more.begin(), more.end());
  };
  add(statementsOf("views"));
  for (const MockRequest& request : capture.requests()) add({request.body});
  add(dashboardQueries());
  add(statementsOf("stats"));
  JsonWriter input;
  input.value(statements);
  const RunResult ran = run({"node", folder + "/run.js", root + "/chdb"}, input.text());
  ASSERT_EQ(ran.status, 0) << ran.err;
  Strings results;
  const JsonDocument output = ran.json();
  for (const Json result : output.root().items()) results.emplace_back(result.text());
  expectTheFiguresOfStats({results.end() - 7, results.end()});
}

TEST_F(ClickHouse, WaitsForAnAsynchronousInsertUnlessTheServerLacksThatSetting) {
  MockServer mock;
  variables["TACET_CLICKHOUSE_URL"] = mock.url();
  const auto waits = [&](const std::string& refusal) {
    mock.respond([refusal](const MockRequest& request) {
      return contains(request.path, "wait_for") ? MockReply{404, refusal} : MockReply();
    });
    EXPECT_EQ(hook(payload("Stop")).status, 0);
    tacet({"spool", "canary"});
    std::vector<bool> asked;
    for (const MockRequest& request : mock.takeRequests())
      asked.push_back(request.path.ends_with("&wait_for_async_insert=1"));
    return asked;
  };
  EXPECT_EQ(waits("Code: 115, Unknown setting wait_for_async_insert"), (std::vector{true, false}));
  EXPECT_EQ(waits("Code: 452. Setting wait_for_async_insert should not be changed"), std::vector{true});
  EXPECT_EQ(tacet({"spool", "status", "--json"}).json()["circuit"]["code"].text(), "clickhouse_452");
}

TEST_F(ClickHouse, TheExceptionCodeDecidesWhateverTheStatus) {
  MockServer mock;
  variables["TACET_CLICKHOUSE_URL"] = mock.url();
  const std::vector<std::pair<MockReply, std::string>> answers{
      {{500, "Code: 252. DB::Exception: Too many parts (300)."}, "retry"},
      {{200, "Code: 241. DB::Exception: Memory limit exceeded"}, "retry"},
      {{500, "Code: 27, e.displayText() = DB::Exception: Cannot parse input"}, "reject"},
      {{500, "Code: 16. DB::Exception: No such column"}, "pause"}};
  for (const auto& [reply, disposition] : answers) {
    EXPECT_EQ(hook(payload("Stop")).status, 0);
    mock.answer(reply);
    tacet({"spool", "canary"});
    EXPECT_EQ(tacet({"spool", "status", "--json"}).json()["lastOutcome"]["disposition"].text(), disposition)
        << reply.body;
  }
  variables["TACET_CLICKHOUSE_TABLE"] = "x; DROP TABLE y";
  EXPECT_THAT(tacet({"spool", "drain"}).err, HasSubstr("TACET_CLICKHOUSE_TABLE"));
}

}  // namespace
}  // namespace tacet::test
