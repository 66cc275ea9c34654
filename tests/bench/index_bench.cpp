// What it costs to build the index, to count all its events, and to follow a long session.

#include "config/settings.h"
#include "store/json.h"
#include "store/log.h"
#include "tests/bench/history.h"
#include "tests/bench/report.h"
#include "tests/bench/workbench.h"

namespace tacet::bench {
namespace {

constexpr int kRebuilds = 3;
constexpr int kCounts = 5;
constexpr int kRounds = 21;
constexpr int kRecordsInASession = 100;
constexpr int kLongSessionsCalls = 20'000;

Contender timed(const std::string& name, const Command& command) {
  return {name, [command](int /*round*/) { return execute(command).milliseconds; }};
}

void measureRebuild(const Workbench& bench, int sessions) {
  printHeading("Rebuilding the index of " + std::to_string(sessions) +
               " sessions of 100 records, median of " + std::to_string(kRebuilds));
  const std::string index = bench.layout().cache() + "/index.sqlite";
  const Command newest = bench.tacet({"sessions", "--limit", "1"});
  const auto rebuild = [&](int /*round*/) {
    removeFile(index);
    return execute(newest).milliseconds;
  };
  const Command hashing =
      bench.command({"bash", "-ec", R"(find "$TACET_DIR/sessions" -type f -exec cat {} + | cksum)"});
  const auto timings = interleave({{"rebuild", rebuild}, timed("read", hashing)}, kRebuilds);
  const double seconds = timings.at("rebuild").median / 1000;
  printFigure("time", seconds, "s");
  printFigure("rate", sessions * kRecordsInASession / seconds, "records/s", atLeast(300'000));
  printFigure("against piping the logs to cksum", timings.at("rebuild").median / timings.at("read").median,
              "x");
  removeFile(index);
  printFigure("peak memory", peakMegabytes(newest), "MB", atMost(200));
  printFigure("index", static_cast<double>(bytesUnder(bench.layout().cache())) / 1e6, "MB", atMost(200));
  printFigure("logs", static_cast<double>(bytesUnder(bench.layout().sessions())) / 1e6, "MB");
}

void measureHookTypes(const Workbench& bench, int sessions) {
  printHeading("Counting its hooks in GraphQL, median of " + std::to_string(kCounts));
  const Command byType = bench.tacet({"query", "{ stats { hooksByEventType { eventType count } } }"});
  const JsonDocument answer(execute(byType).out);
  Count requests = 0;
  for (const Json entry : answer["data"]["stats"]["hooksByEventType"].items()) {
    if (entry["eventType"].text() == "PreToolUse") requests = entry["count"].integer().value_or(0);
  }
  require(requests == Count{sessions} * kCallsInASession, "every request to be counted");
  const auto timings = interleave(
      {timed("types", byType), timed("total", bench.tacet({"query", "{ stats { totalHooks } }"}))}, kCounts);
  printFigure("hooksByEventType", timings.at("types").median, "ms", atMost(1000));
  printFigure("against totalHooks", timings.at("types").median / timings.at("total").median, "x");
}

void measureLongSession() {
  const Workbench bench;
  bench.startTurn();
  const Identifier session = Identifier::of(bench.session);
  const Identifier tool = Identifier::of("Bash");
  std::vector<Body> bodies;
  for (int call = 0; call < kLongSessionsCalls; ++call) {
    const Identifier id = Identifier::of(toolCallId(call));
    const Digest input{sha256(id.text())};
    bodies.emplace_back(
        ToolRequested{.category = Category::Shell, .input = input, .tool = tool, .toolCallId = id});
    bodies.emplace_back(ToolCalled{.category = Category::Shell,
                                   .durationMs = call % 900,
                                   .input = input,
                                   .output = input,
                                   .status = CallStatus::Succeeded,
                                   .tool = tool,
                                   .toolCallId = id});
  }
  LogWriter(bench.layout().sessionLog(session), session, Identifier::of("local"))
      .append(bodies, Timestamp::now());
  bench.shell("echo text >file");
  execute(
      bench.hook("PostToolUse", R"("tool_name":"Write","tool_use_id":"write","tool_input":{"file_path":")" +
                                    bench.project + "/file\"}"));

  printHeading("Asking after one more record in a session of 40,000, median of " + std::to_string(kRounds));
  int calls = kLongSessionsCalls;
  for (const auto& question : {std::vector<std::string>{"sessions", "--limit", "10"}, {"who", "file"}}) {
    const Command ask = bench.tacet(question);
    const auto afterAHook = [&](int /*round*/) {
      execute(bench.shellCall("PostToolUse", calls++));
      return execute(ask).milliseconds;
    };
    const auto rebuild = [&](int /*round*/) {
      removeFile(bench.layout().cache() + "/index.sqlite");
      return execute(ask).milliseconds;
    };
    execute(ask);
    const auto timings =
        interleave({timed("unchanged", ask), {"after", afterAHook}, {"rebuild", rebuild}}, kRounds);
    const double after = timings.at("after").median;
    printFigure(question.front(), after, "ms");
    printFigure(question.front() + ", against an unchanged store", after / timings.at("unchanged").median,
                "x", atMost(1.2));
    printFigure(question.front() + ", against a rebuild", after / timings.at("rebuild").median, "x");
  }
  const JsonDocument listed(execute(bench.tacet({"sessions", "--json"})).out);
  require(listed.root().at(0)["toolCalls"].integer() == calls + 1, "every call to be counted");
}

void measure() {
  measureLongSession();
  const Workbench bench;
  const int sessions = static_cast<int>(10'000 * std::stod(processVariable("BENCH_SCALE").value_or("1")));
  commitFiles(bench);
  addHistory(bench, sessions);
  bench.shell("sync -f .");
  measureRebuild(bench, sessions);
  measureHookTypes(bench, sessions);
}

}  // namespace
}  // namespace tacet::bench

int main() {
  return tacet::bench::runBenchmark(tacet::bench::measure);
}
