#include <gmock/gmock-matchers.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <future>
#include <random>
#include <set>
#include <thread>

#include "config/text.h"
#include "spool/send/http.h"
#include "store/json_writer.h"
#include "store/store.h"
#include "tests/support/mock_server.h"
#include "tests/support/repository_sandbox.h"
#include "tests/support/team_sandbox.h"
#include "tests/targets/shipped_sql.h"

namespace tacet::test {
namespace {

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

std::string sqlFile(const std::string& name) {
  return sourcePath("config/examples/clickhouse/" + name + ".sql");
}

Strings statementsOf(const std::string& name) {
  return statementsIn(readText(sqlFile(name)));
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

/// Runs them in a current engine that keeps its data in `folder`.
Strings runInChdb(const Strings& statements, const Variables& variables, const std::string& folder) {
  JsonWriter input;
  input.value(statements);
  Process process({"node", sourcePath("tests/targets/chdb/run.js"), folder + "/chdb"}, variables, folder);
  process.send(input.text());
  process.closeInput();
  const RunResult ran = process.wait();
  if (ran.status != 0) throw Error(ran.err);
  Strings results;
  const JsonDocument output = ran.json();
  for (const Json result : output.root().items()) results.emplace_back(result.text());
  return results;
}

bool hasChdb() {
  return pathExists(sourcePath("tests/targets/chdb/node_modules"));
}

void append(Strings& statements, const Strings& more) {
  statements.insert(statements.end(), more.begin(), more.end());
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
    return HttpClient({.url = url()}).post({url(), {}, sql, {}, 8 << 20}, std::chrono::minutes(1));
  }

  std::string query(const std::string& sql) const {
    const HttpResponse response = post(sql.starts_with("SELECT") ? sql + " FORMAT JSONEachRow" : sql);
    EXPECT_EQ(response.status, 200) << sql << "\n" << response.body;
    return response.body;
  }

  Strings run(const Strings& statements) const {
    Strings results;
    for (const std::string& statement : statements) results.push_back(query(statement));
    return results;
  }

  void load(const std::string& name) const { run(statementsOf(name)); }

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
    expectTheFiguresOfStats(node.run(statementsOf("stats")));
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
  REQUIRE_OR_SKIP(hasChdb(), "chdb is not installed; run scripts/deps all");
  record();
  const MockServer capture;
  variables["TACET_CLICKHOUSE_URL"] = capture.url();
  deliverTwice();
  EXPECT_LE(capture.requests().size(), 8U) << "inserts must be batched";

  Strings statements = statementsOf("schema");
  append(statements, statementsOf("views"));
  for (const MockRequest& request : capture.requests()) statements.push_back(request.body);
  append(statements, dashboardQueries());
  append(statements, statementsOf("stats"));
  const Strings results = runInChdb(statements, variables, root);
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

/// Records in any order that a log could hold, with few enough ids and contents that they collide.
class RandomHistory {
 public:
  /// With `reusesIds`, calls share ids and have no reasons, as release 0.1.0 recorded them.
  RandomHistory(unsigned seed, bool reusesIds, std::vector<std::pair<std::optional<Digest>, Digest>> files)
      : random_(seed), seed_(seed), reusesIds_(reusesIds), files_(std::move(files)) {}

  /// A day of March or April.
  Timestamp start() const { return {kMarch + ((seed_ * 7 % 60) * kDayMs)}; }

  Body next() {
    switch (below(20)) {
      case 0:
        return SessionStarted{.actorId = name("person", 3), .model = maybeModel(), .recovered = recovered()};
      case 1:
        return below(2) == 0 ? Body(SessionEnded{}) : Gap{.reason = GapReason::HookMissed};
      case 2:
        return PromptRecorded{.recovered = recovered()};
      case 3:
        return TurnEnded{.error = below(2) == 0 ? std::optional(Detail::Other) : std::nullopt,
                         .model = maybeModel()};
      case 4:
        return TaskNotified{.status = static_cast<CallStatus>(below(3)), .toolCallId = callId(below(3) * 3)};
      case 5:
      case 6:
      case 7:
        return call<ToolRequested>(below(8));
      case 8:
      case 9:
      case 10:
      case 11:
        return outcome(below(8));
      case 12:
      case 13:
        return reading();
      default:
        return change();
    }
  }

 private:
  static constexpr std::int64_t kMarch = 1'772'366'400'000;  // 2026-03-01, at noon.

  Count below(std::size_t bound) { return static_cast<Count>(random_() % bound); }
  Identifier name(const std::string& stem, unsigned bound) {
    return Identifier::of(stem + std::to_string(below(bound)));
  }
  std::optional<Identifier> maybeModel() {
    return seed_ % 3 != 0 && below(2) == 0 ? std::optional(name("model", 3)) : std::nullopt;
  }
  Identifier callId(Count number) const {
    return Identifier::of((reusesIds_ && seed_ % 2 == 0 ? "call_" : "toolu_") + std::to_string(number));
  }

  static Digest digest(Count number) {
    Digest made;
    made.value.bytes[0] = static_cast<std::uint8_t>(number);
    return made;
  }

  static std::optional<Recovered> recoveredAt(std::int64_t ms) {
    return Recovered{{ms}, RecoveredBy::Reconcile, Identifier::of("r1")};
  }
  std::optional<Recovered> recovered() {
    return below(3) == 0 ? recoveredAt(start().ms - below(9000)) : std::nullopt;
  }

  template <class T>
  T call(Count number) {
    T body;
    body.input = digest(reusesIds_ && below(8) == 0 ? 100 : number);
    body.tool = Identifier::of("Bash");
    body.toolCallId = callId(number);
    if (reusesIds_) return body;
    if (number < 4) body.reasons = {static_cast<CallReason>(number), CallReason::Pushed};
    if (number % 3 == 1) body.labels = {Identifier::of("payroll")};
    return body;
  }

  /// Only a call that was not refused goes on in the background.
  ToolCalled outcome(Count number) {
    auto body = call<ToolCalled>(number);
    body.status = static_cast<CallStatus>(below(number % 3 == 0 ? 3 : 4));
    body.recovered = recovered();
    if (body.status == CallStatus::Refused) body.reasons.clear();
    return body;
  }

  /// Logs share responses, and a marked copy is dated a month after the response.
  UsageRecorded reading() {
    const Count number = below(30);
    UsageRecorded body{.contextDepth = number, .counts = {number, 2 * number, 3 * number, number * below(3)}};
    if (number % 5 == 0) body.agentId = Identifier::of("helper");
    if ((number + seed_) % 3 == 0) body.inherited = true;
    if (number % 7 != 0) body.model = Identifier::of("model" + std::to_string(number % 3));
    body.responseId = Identifier::of("random" + std::to_string(number));
    body.recovered = recoveredAt(kMarch + ((number + (body.inherited ? 31 : 0)) * kDayMs));
    return body;
  }

  FilesChanged change() {
    const auto& [repository, path] = files_.at(below(files_.size()));
    FilesChanged body{.linkKeyId = Identifier::of("key"), .repository = repository};
    body.source = static_cast<ChangeSource>(below(2) == 0 ? 0 : below(6));
    body.files = {{FileAction::Modified, digest(below(5) / 4), digest(9), path}};
    if (below(6) == 0)
      body.files = {{FileAction::Created, digest(9), {}, digest(below(3))},
                    {FileAction::Deleted, {}, digest(9), path}};
    if (below(3) != 0) body.toolCallId = callId(below(8));
    return body;
  }

  std::minstd_rand random_;
  unsigned seed_;
  bool reusesIds_;
  std::vector<std::pair<std::optional<Digest>, Digest>> files_;
};

/// A value as the views give it.
std::string cell(Json value) {
  if (value.boolean()) return *value.boolean() ? "1" : "0";
  if (!value.given()) return "";
  if (const auto time = Timestamp::parse(value.text()); time && value.text().ends_with('Z'))
    return std::to_string(time->ms);
  return value.string() ? std::string(value.text()) : value.canonical();
}

/// These members of a row of a command or of a view. A view adds `Ms` to a time's name, and has 0 for none.
std::string rowOf(Json row, const Strings& names) {
  std::string text;
  for (const std::string& name : names) {
    const std::string value = cell(row[name].present() ? row[name] : row[name + "Ms"]);
    text += name + "=" + (value == "0" ? "" : value) + " ";
  }
  return text;
}

std::vector<JsonDocument> documentsIn(const std::string& result) {
  std::vector<JsonDocument> rows;
  for (const std::string_view line : split(result, '\n')) rows.emplace_back(std::string(line));
  return rows;
}

using Rows = std::multiset<std::string>;

Rows rowsOf(const std::string& result, const Strings& names) {
  Rows rows;
  for (const JsonDocument& row : documentsIn(result)) rows.insert(rowOf(row.root(), names));
  return rows;
}

Rows rowsOf(Json items, const Strings& names) {
  Rows rows;
  for (const Json row : items.items()) rows.insert(rowOf(row, names));
  return rows;
}

void expectSameRows(const Rows& view, const Rows& command, const std::string& sql) {
  Strings onlyView;
  Strings onlyCommand;
  std::ranges::set_difference(view, command, std::back_inserter(onlyView));
  std::ranges::set_difference(command, view, std::back_inserter(onlyCommand));
  EXPECT_FALSE(command.empty()) << sql;
  EXPECT_EQ(onlyView, onlyCommand) << sql;
}

/// A server that release 0.1.0 began, two more machines, and what the server sends to ClickHouse.
class ClickHouseAnswers : public TeamSandbox {
 protected:
  /// A statement, and what must be true of its result.
  struct Question {
    std::string sql;
    std::function<void(const std::string& result)> check;
  };

  void gatherEvidence() {
    const std::string stored = sourcePath("tests/fixtures/stored/0.1.0");
    std::filesystem::copy(stored + "/server", root + "/server", std::filesystem::copy_options::recursive);
    std::filesystem::copy(stored + "/link.key", root);
    variables["TACET_LINK_KEY_FILE"] = serverVariables["TACET_LINK_KEY_FILE"] = root + "/link.key";
    shell(
        "chmod -R go= .. && git init -q && git remote add origin https://example.invalid/project && "
        "echo 1 >old && git add -A && git commit -qm first");
    join("ann");
    changeFiles();
    for (const char* name : {"claude-full", "claude-denied", "claude-api-error", "claude-sigterm",
                             "codex-full", "gemini-full", "opencode-full"})
      replay(name);
    importAll({"claude-full", "claude-resume-compact", "codex-full", "codex-resume"});
    writeRandomLogs(1, 12);
    flush();
    // This key names no person, and these sessions have the ids of the first machine's.
    join("bob", "acme", addKey({"--tenant", "acme"}));
    replay("claude-denied");
    importAll({"claude-shell-edges", "copilot-full"});
    writeRandomLogs(10, 24);
    flush();
    join("cy", "other");
    writeRandomLogs(25, 27);
    flush();
    killServer();

    const MockServer capture;
    serverVariables["TACET_CLICKHOUSE_URL"] = capture.url();
    askServer({"spool", "drain", "--backfill"});
    // In small parts and backwards, so that no log arrives whole or in order.
    for (const MockRequest& request : capture.requests()) {
      const auto lines = split(request.body, '\n');
      Strings parts(3, std::string(lines.front()) + "\n");
      for (std::size_t line = lines.size() - 1; line > 0; --line)
        parts[line % 3].append(lines[line]).push_back('\n');
      append(inserts, parts);
    }
    asked = askTheCommands();
  }

  std::vector<Question> askTheCommands() const {
    const Strings shipped = statementsOf("questions");
    const JsonDocument sessions = askServer({"sessions"});
    // Of two that began at once, either could end the page.
    std::size_t page = 20;
    while (sessions.root().at(page - 1)["startedAt"].text() == sessions.root().at(page)["startedAt"].text())
      --page;
    const std::string limit = std::to_string(page);
    std::vector<Question> all{
        aboutSessions("SELECT * FROM tacet.sessions", {}),
        aboutSessions(withAllReplaced(shipped.at(0), "LIMIT 50", "LIMIT " + limit), {"--limit", limit})};
    all.push_back(sameRows("SELECT * FROM tacet.session_starts", sessions.root(), {"startedAt", "actorId"}));
    for (const char* path : {"old", "new", "greeting.txt"}) all.push_back(aboutFile(shipped.at(1), path));
    for (const auto& [by, key, view] : {std::tuple("day", "day", "usage"),
                                        {"model", "model", "usage"},
                                        {"session", "sessionId", "session_usage"},
                                        {"actor", "actorId", "session_usage"}}) {
      all.push_back(
          sameRows(std::string("SELECT key, responses, i AS input, w AS cacheWrite, r AS cacheRead, o AS "
                               "output, peakContextDepth FROM (SELECT ") +
                       key +
                       " AS key, count() AS responses, sum(input) AS i, sum(cacheWrite) AS w, sum(cacheRead) "
                       "AS r, sum(output) AS o, "
                       "max(contextDepth) AS peakContextDepth FROM tacet." +
                       view + " GROUP BY key)",
                   askServer({"usage", "--by", by})["rows"],
                   {"key", "responses", "input", "cacheWrite", "cacheRead", "output", "peakContextDepth"}));
    }
    const auto inApril = [](const std::string& sql) {
      return withAllReplaced(sql, "'2026-12-01' AND '2026-12-31'", "'2026-04-01' AND '2026-04-30'");
    };
    all.push_back(sameRows(
        "SELECT model AS key, responses, generated AS output FROM (" + inApril(shipped.at(2)) + ")",
        askServer({"usage", "--by", "model", "--since", "2026-04-01", "--until", "2026-04-30"})["rows"],
        {"key", "responses", "output"}));
    all.push_back(aboutRiskyCalls());
    all.push_back(aboutAprilsReasons(inApril(shipped.at(3))));
    return all;
  }

  /// `engine` runs the questions after `before`.
  void expectTheCommandsRows(const std::function<Strings(const Strings&)>& engine,
                             Strings before = {}) const {
    const std::size_t first = before.size();
    for (const Question& question : asked) before.push_back(question.sql);
    const Strings results = engine(before);
    for (std::size_t index = 0; index < asked.size(); ++index) asked[index].check(results.at(first + index));
  }

  /// Erases a session that is in every table, and returns the statements that tacet prints.
  Strings erase() const {
    const std::string out = onServer({"erase", "--session", "random-2", "--reason", "asked", "--yes"}).out;
    const std::string_view printed = std::string_view(out).substr(out.find("ALTER TABLE"));
    return statementsIn(printed.substr(0, printed.find('\n')));
  }

  /// A count of that session's rows in each table that these statements make.
  Strings countsOfErased(const Strings& statements, const std::string& suffix = {}) const {
    constexpr std::string_view kCreate = "CREATE TABLE IF NOT EXISTS ";
    const std::string log =
        records(Layout(root + "/ann").sessionLog(Identifier::of("random-2"))).front().log.text();
    Strings counts;
    for (const std::string& statement : statements) {
      if (!statement.starts_with(kCreate)) continue;
      std::string_view rest = std::string_view(statement).substr(kCreate.size());
      counts.push_back("SELECT count() > 0 AS held FROM " + std::string(takeUntil(rest, ' ')) + suffix +
                       " WHERE log = '" + log + "'");
    }
    return counts;
  }

  static Strings statementsOfAll(const Strings& names) {
    Strings statements;
    for (const std::string& name : names) append(statements, statementsOf(name));
    return statements;
  }

  Strings inserts;
  std::vector<Question> asked;

 private:
  void importAll(const Strings& captures) const {
    for (const std::string& name : captures)
      EXPECT_EQ(tacet({"import", sourcePath("tests/fixtures/transcripts/" + name)}).status, 0) << name;
  }

  /// A rename by a call, an edit, and a change that is nobody's.
  void changeFiles() const {
    const auto call = [this](const std::string& members, const std::string& script) {
      send("PreToolUse", members);
      awaitFileClock(root);
      shell(script);
      awaitFileClock(root);
      send("PostToolUse", members);
    };
    send("UserPromptSubmit", R"("prompt":"go")");
    call(bashCall("move", "mv old new && git push --force"), "mv old new");
    send("Stop");
    send("UserPromptSubmit", R"("prompt":"go")");
    call(R"("tool_name":"Edit","tool_use_id":"edit","tool_input":{"file_path":)" +
             jsonString(project + "/new") + "}",
         "echo 2 >new");
    shell("echo typed >greeting.txt");
    send("Stop");
  }

  void writeRandomLogs(unsigned first, unsigned last) const {
    std::vector<std::pair<std::optional<Digest>, Digest>> files;
    const JsonDocument names = tacet({"who", "new", "--digests", "--json"}).json();
    for (const Json name : names.root().items())
      files.emplace_back(Digest::parse(name["repository"].text()),
                         Digest::parse(name["path"].text()).value());
    // The same path in another repository is another file.
    files.emplace_back(Digest(), files.back().second);
    const Store store(loadSettings([this](const std::string& name) {
      return variables.contains(name) ? std::optional(variables.at(name)) : std::nullopt;
    }));
    for (unsigned seed = first; seed <= last; ++seed) {
      const bool reusesIds = seed % 5 == 0;
      RandomHistory history(seed + (first * 60), reusesIds, files);
      LogWriter log = store.openSession(
          Identifier::of((reusesIds ? "reused-" : "random-") + std::to_string(seed)), Runtime::Codex);
      for (int step = 0; step < (seed % 2 == 0 ? 12 : 2); ++step) {
        std::vector<Body> bodies(6);
        for (Body& body : bodies) body = history.next();
        log.append(bodies, {history.start().ms + (step * std::int64_t{1000})});
      }
    }
  }

  static Question sameRows(const std::string& sql, Json command, const Strings& names) {
    return {sql, [=, rows = rowsOf(command, names)](const std::string& result) {
              expectSameRows(rowsOf(result, names), rows, sql);
            }};
  }

  /// Where a view has NULL, it must be of a session whose calls share ids. The command's value stands in.
  static Question sameWhereKnown(const std::string& sql, const JsonDocument& command, const Strings& names,
                                 const Strings& doubtful) {
    Strings all = names;
    append(all, doubtful);
    return {sql, [=, text = command.root().canonical()](const std::string& result) {
              const JsonDocument expected(text);
              expectSameRows(rowsOf(result, names), rowsOf(expected.root(), names), sql);
              const Rows whole = rowsOf(expected.root(), all);
              for (const JsonDocument& row : documentsIn(result)) {
                if (row[doubtful.front()].given()) {
                  EXPECT_TRUE(whole.contains(rowOf(row.root(), all))) << rowOf(row.root(), all);
                } else {
                  EXPECT_THAT(std::string(row["sessionId"].text()), HasSubstr("reused-"));
                }
              }
            }};
  }

  Question aboutSessions(const std::string& sql, Strings options) const {
    options.insert(options.begin(), "sessions");
    return sameWhereKnown(
        sql, askServer(options),
        {"sessionId", "machineId", "runtime", "actorId", "model", "startedAt", "lastSeenAt", "ended",
         "imported", "prompts", "filesChanged", "gaps", "apiErrors", "missingRecords"},
        {"toolCalls", "errors"});
  }

  Question aboutFile(const std::string& sql, const std::string& path) const {
    return sameWhereKnown(withAllReplaced(sql, "DIGESTS", onServer({"who", path, "--digests"}).out),
                          onServer({"who", path, "--json"}).json(),
                          {"sessionId", "actorId", "at", "action", "source", "toolCallId", "seq", "inDoubt"},
                          {"callSeq", "callAt"});
  }

  /// Each reason and label of each call that `events` lists.
  void forEachReason(Strings options,
                     const std::function<void(Json event, const std::string& reason)>& visit) const {
    options.insert(options.begin(), {"events", "--reason", "any"});
    const JsonDocument events = askServer(options);
    for (const Json event : events.root().items()) {
      if (!event["callSeq"].given()) continue;
      for (const char* list : {"reasons", "labels"}) {
        for (const Json reason : event[list].items()) visit(event, std::string(reason.text()));
      }
    }
  }

  Question aboutRiskyCalls() const {
    Rows rows;
    forEachReason({}, [&rows](Json event, const std::string& reason) {
      rows.insert(rowOf(event["record"], {"log"}) + rowOf(event, {"sessionId", "tool"}) +
                  rowOf(event["record"]["data"], {"toolCallId"}) + "reason=" + reason +
                  " refused=" + (event["status"].text() == "refused" ? "1 " : " "));
    });
    const std::string sql = "SELECT * FROM tacet.risky_calls";
    return {sql, [=](const std::string& result) {
              expectSameRows(rowsOf(result, {"log", "sessionId", "tool", "toolCallId", "reason", "refused"}),
                             rows, sql);
            }};
  }

  Question aboutAprilsReasons(const std::string& sql) const {
    std::map<std::string, int> calls;
    forEachReason({"--since", "2026-04-01", "--until", "2026-04-30"},
                  [&calls](Json /*event*/, const std::string& reason) { ++calls[reason]; });
    Rows rows;
    for (const auto& [reason, count] : calls)
      rows.insert("reason=" + reason + " calls=" + std::to_string(count) + " ");
    return {sql, [=](const std::string& result) {
              expectSameRows(rowsOf(result, {"reason", "calls"}), rows, sql);
            }};
  }
};

class RealClickHouseAnswers : public ClickHouseAnswers {
 protected:
  void SetUp() override {
    REQUIRE_OR_SKIP(pathExists(kServerProgram), "clickhouse-server is not installed; run scripts/deps all");
    REQUIRE_OR_SKIP(hasChdb(), "chdb is not installed; run scripts/deps all");
    gatherEvidence();
  }
};

TEST_F(RealClickHouseAnswers, AreTheCommandsAfterAnUpgradeAndRepeatsAndAnErasure) {
  // The tables of release 0.1.0 have received everything before the views are made.
  Strings upgrade = statementsOfAll({"schema", "views"});
  append(upgrade, inserts);
  append(upgrade, statementsOfAll({"answers", "usage", "upgrade"}));
  Node single(root + "/single");
  single.start();
  expectTheCommandsRows([&](const Strings& statements) { return single.run(statements); }, upgrade);
  single.kill();

  const auto current = [this](const Strings& statements) { return runInChdb(statements, variables, root); };
  upgrade.emplace_back("SYSTEM STOP MERGES");
  append(upgrade, inserts);
  expectTheCommandsRows(current, upgrade);

  Node first(root + "/first");
  Node second(root + "/second");
  const Strings local = statementsIn(shell(R"(sed -E 's/tacet\.[a-z_]+/&_shard/g' )" + sqlFile("answers")));
  for (Node* each : {&first, &second}) {
    each->start(first.shard() + second.shard());
    each->run(statementsOfAll({"schema", "sharded", "views"}));
  }
  const auto deliver = [&](const Node& node, const Strings& statements) {
    const std::string address = node.url() + "?insert_distributed_sync=1";
    for (const std::string& sql : statements)
      EXPECT_EQ(HttpClient({.url = address}).post({address, {}, sql}, std::chrono::minutes(1)).body, "");
  };
  deliver(first, {inserts.front()});
  for (const Node* each : {&first, &second}) {
    each->run(local);
    each->run(statementsOfAll({"answers-sharded", "usage"}));
    each->query("SYSTEM STOP MERGES");
  }
  deliver(first, statementsOf("upgrade"));
  for (const Node* each : {&first, &second}) deliver(*each, {inserts.begin() + 1, inserts.end()});
  expectTheCommandsRows([&](const Strings& statements) { return second.run(statements); });

  const Strings tables = statementsOfAll({"schema", "answers", "usage"});
  const Strings counts = countsOfErased(tables);
  const Strings shardCounts = countsOfErased(tables, "_shard");
  const Strings deletions = erase();
  Strings erasure = counts;
  erasure.emplace_back("SET mutations_sync = 1");
  append(erasure, deletions);
  append(erasure, counts);
  const Strings results = current(erasure);
  const auto held = [](const char* flag) {
    return ::testing::Each(std::string(R"({"held":)") + flag + "}\n");
  };
  ASSERT_EQ(counts.size(), deletions.size());
  EXPECT_THAT(Strings(results.begin(), results.begin() + std::ssize(counts)), held("1"));
  EXPECT_THAT(Strings(results.end() - std::ssize(counts), results.end()), held("0"));
  for (const Node* each : {&first, &second}) {
    EXPECT_NE(each->query("SELECT log FROM tacet.steps_shard LIMIT 1"), "");
    each->query("SYSTEM START MERGES");
    for (const std::string& sql : deletions) each->query(withAllReplaced(sql, " DELETE", "_shard DELETE"));
  }
  for (const Node* each : {&first, &second}) {
    // This old server cannot be asked to wait for a deletion.
    while (!each->query("SELECT table FROM system.mutations WHERE NOT is_done").empty())
      std::this_thread::yield();
    EXPECT_THAT(each->run(shardCounts), held("0"));
  }
}

using PathDigests = RepositorySandbox;

TEST_F(PathDigests, AreThoseOfTheRecordsUnderAnEarlierRemoteToo) {
  shell("git remote add origin https://example.invalid/before");
  edit("a", "echo 2 >a");
  const FilesChanged changed = bodies<FilesChanged>().at(0);
  shell("git remote set-url origin https://example.invalid/after");
  ASSERT_EQ(tacet({"who", "a", "--json"}).json().root().items().size(), 1U);
  EXPECT_THAT(tacet({"who", "a", "--digests"}).out,
              HasSubstr("('" + changed.repository->text() + "', '" + changed.files.at(0).path.text() + "')"));
  EXPECT_EQ(tacet({"who", "sub", "--digests"}).status, 2);
}

}  // namespace
}  // namespace tacet::test
