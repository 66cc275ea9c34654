// The shipped questions on a current ClickHouse engine, over real sessions that are multiplied inside it.

#include <algorithm>

#include "config/settings.h"
#include "store/file.h"
#include "store/json.h"
#include "store/json_writer.h"
#include "tests/bench/report.h"
#include "tests/bench/workbench.h"
#include "tests/support/mock_server.h"
#include "tests/targets/shipped_sql.h"

namespace tacet::bench {
namespace {

using Strings = std::vector<std::string>;
using test::withAllReplaced;

constexpr double kRecords = 100e6;
constexpr double kLoadSeconds = 240;
constexpr int kRecordsInAnInsert = 200'000;
constexpr int kVariantsOfAPath = 1000;
constexpr int kRounds = 5;
constexpr const char* kClock = "SELECT toFloat64(toUnixTimestamp64Micro(now64(6))) / 1000 AS ms";

Strings statementsOf(const std::string& name) {
  return test::statementsIn(readFile(sourcePath("config/examples/clickhouse/" + name + ".sql")).value_or(""));
}

/// The inserts of the real clients' captured sessions, and of one with an edit and risky calls.
Strings realInserts(Workbench& bench) {
  for (const std::string name : {"claude-full", "codex-full", "gemini-full", "copilot-full"}) {
    const std::string folder = sourcePath("tests/fixtures/payloads/" + name + "/");
    Strings files = listFolder(folder);
    std::ranges::sort(files);
    for (const std::string& file : files) {
      execute(bench.command({programPath("tacet-hook")}, readFile(folder + file).value_or("")));
    }
    execute(bench.tacet({"import", sourcePath("tests/fixtures/transcripts/" + name)}));
  }
  bench.startTurn();
  int calls = 0;
  for (const std::string command : {"git push --force", "cat .env", "npm install left-pad", "sudo ls"}) {
    const std::string call = R"("tool_name":"Bash","tool_use_id":")" + toolCallId(++calls) +
                             R"(","tool_input":{"command":")" + command + "\"}";
    for (const char* event : {"PreToolUse", "PostToolUse"}) execute(bench.hook(event, call));
  }
  const std::string edit =
      R"("tool_name":"Write","tool_use_id":"edit","tool_input":{"file_path":")" + bench.project + "/app.c\"}";
  execute(bench.hook("PreToolUse", edit));
  bench.shell("echo 1 >app.c");
  execute(bench.hook("PostToolUse", edit));
  execute(bench.hook("Stop"));

  const test::MockServer capture;
  bench.variables["TACET_CLICKHOUSE_URL"] = capture.url();
  execute(bench.tacet({"spool", "drain", "--backfill"}));
  Strings inserts;
  for (const test::MockRequest& request : capture.requests())
    inserts.push_back(withAllReplaced(request.body, "INSERT INTO tacet.records", "INSERT INTO tacet.real"));
  return inserts;
}

/// Copies of every real session, with new ids and paths, in one month of 2026. After the deadline it adds
/// none.
std::string multiplication(int number, int copies) {
  const std::string second = "(seq + cityHash64(n) % (27 * 86400) + toUnixTimestamp(toDateTime('2026-" +
                             std::to_string(112 - (number % 12)).substr(1) + "-01 06:00:00', 'UTC')))";
  return "INSERT INTO tacet.records SELECT * EXCEPT (n) REPLACE ("
         "lower(left(hex(sipHash128(seed.log, n)), 24)) AS log, "
         "toString(reinterpretAsUUID(sipHash128(seed.log, n))) AS session, "
         "toInt64(" +
         second + " * 1000) AS at_ms, toDateTime(" + second + ", 'UTC') AS at, " +
         "if(response_id = '', '', concat(response_id, toString(n))) AS response_id, "
         "if(files_count = 0, record, replaceAll(record, '\"path\":\"', concat('\"path\":\"', toString(n % " +
         std::to_string(kVariantsOfAPath) +
         ")))) AS record) "
         "FROM (SELECT number AS n FROM numbers(" +
         std::to_string(number * copies) + ", " + std::to_string(copies) +
         ") WHERE now() < (SELECT at FROM tacet.deadline)) AS copies CROSS JOIN tacet.seed AS seed";
}

/// The statements of one run of the engine, and then their results.
class Script {
 public:
  /// Returns its place.
  std::size_t add(std::string sql) {
    statements_.push_back(std::move(sql));
    return statements_.size() - 1;
  }
  void addAll(const Strings& statements) {
    statements_.insert(statements_.end(), statements.begin(), statements.end());
  }

  std::size_t addTimed(const std::string& sql) {
    addAll({kClock, sql});
    return add(kClock) - 1;
  }

  void run(const Workbench& bench) {
    JsonWriter input;
    input.value(statements_);
    const JsonDocument output(
        execute(bench.command({"node", sourcePath("tests/targets/chdb/run.js"), bench.root + "/chdb"},
                              input.take()))
            .out);
    for (const Json result : output.root().items()) results_.emplace_back(result.text());
  }

  const std::string& result(std::size_t place) const { return results_.at(place); }
  double number(std::size_t place) const {
    return JsonDocument(result(place)).root().members().at(0).second.number().value_or(0);
  }
  double milliseconds(std::size_t place) const { return number(place + 1) - number(place - 1); }

 private:
  Strings statements_;
  Strings results_;
};

void measureQuestions() {
  require(pathExists(sourcePath("tests/targets/chdb/node_modules")), "chdb, which scripts/deps all installs");
  const double scale = std::stod(processVariable("BENCH_SCALE").value_or("1"));
  Workbench bench;
  Script seeding;
  for (const char* name : {"schema", "answers", "usage"}) seeding.addAll(statementsOf(name));
  seeding.add("CREATE TABLE tacet.real AS tacet.records");
  seeding.addAll(realInserts(bench));
  seeding.add("CREATE TABLE tacet.seed ENGINE = Log AS SELECT * FROM tacet.real WHERE session != ''");
  const std::size_t seeds = seeding.add("SELECT toUInt32(count()) FROM tacet.seed");
  seeding.run(bench);

  Script script;
  const int copies = static_cast<int>(kRecordsInAnInsert / seeding.number(seeds));
  script.add("CREATE TABLE tacet.deadline ENGINE = Memory AS SELECT now() + " +
             std::to_string(static_cast<int>(kLoadSeconds)) + " AS at");
  script.add("SET max_insert_threads = 2, parallel_view_processing = 1");
  const std::size_t began = script.add(kClock);
  for (int number = 0; number * double{kRecordsInAnInsert} < kRecords * scale; ++number)
    script.add(multiplication(number, copies));
  const std::size_t loaded = script.add(kClock);
  // The tables stay in as many parts as the load left them.
  script.add("SYSTEM STOP MERGES");
  const std::size_t records = script.add("SELECT toUInt32(count()) FROM tacet.records");
  const std::size_t sessions = script.add("SELECT toUInt32(count()) FROM tacet.session_starts");
  const std::size_t responses = script.add("SELECT toUInt32(count()) FROM tacet.readings");
  const std::size_t derivedBytes = script.add(
      "SELECT sumIf(bytes_on_disk, table != 'records') / sumIf(rows, table = 'records') FROM system.parts "
      "WHERE active AND database = 'tacet'");

  const std::string digests =
      withAllReplaced(execute(bench.tacet({"who", "app.c", "--digests"})).out, "', 'hmac", "', '7hmac");
  const Strings names{"the latest 50 sessions", "who changed one file", "a month's usage by model",
                      "a month's risky calls by reason"};
  const Strings questions = statementsOf("questions");
  std::vector<std::vector<std::size_t>> places(names.size());
  for (int round = 0; round < kRounds; ++round) {
    for (std::size_t index = 0; index < names.size(); ++index)
      places[index].push_back(script.addTimed(withAllReplaced(questions.at(index), "DIGESTS", digests)));
  }
  const std::size_t scan = script.addTimed(
      "SELECT toUInt32(count()) FROM tacet.records WHERE position(record, '\"path\":\"7hmac') > 0");
  script.run(bench);

  const double loadSeconds = std::min(kLoadSeconds, (script.number(loaded) - script.number(began)) / 1000);
  printHeading("ClickHouse, median of " + std::to_string(kRounds));
  printFigure("records", script.number(records) / 1e6, "million");
  printFigure("sessions", script.number(sessions) / 1e3, "thousand");
  printFigure("readings of responses", script.number(responses) / 1e3, "thousand");
  printFigure("loading, through the views' tables", script.number(records) / loadSeconds, "records/s");
  printFigure("those tables' bytes a record", script.number(derivedBytes), "B");
  require(script.number(scan) > 0, "the scan to find the file");
  printFigure("a full scan of the records", script.milliseconds(scan), "ms");
  for (std::size_t index = 0; index < names.size(); ++index) {
    std::vector<double> times;
    for (const std::size_t place : places[index]) times.push_back(script.milliseconds(place));
    std::ranges::sort(times);
    const auto rows = std::ranges::count(script.result(places[index].front()), '\n');
    require(index == 0 ? rows == 50 : rows > 0, "an answer to " + names[index]);
    printFigure(names[index] + ", " + std::to_string(rows) + " rows", times[kRounds / 2], "ms", atMost(1000));
    printFigure("  against the full scan", times[kRounds / 2] / script.milliseconds(scan), "x");
  }
}

}  // namespace
}  // namespace tacet::bench

int main() {
  return tacet::bench::runBenchmark(tacet::bench::measureQuestions);
}
