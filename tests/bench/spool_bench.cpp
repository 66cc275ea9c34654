// What delivery adds to a hook, and how fast a backlog drains.

#include <thread>

#include "store/jobs.h"
#include "store/json.h"
#include "tests/bench/large_store.h"
#include "tests/bench/report.h"
#include "tests/support/mock_server.h"

namespace tacet::bench {
namespace {

using test::MockReply;
using test::MockServer;

constexpr int kRounds = 240;  // Under the ceiling, which a hanging target's queue would otherwise reach.
constexpr int kColdRounds = 60;

void deliver(Workbench& bench, const MockServer& server) {
  bench.variables["TACET_INGEST_URL"] = server.url();
  bench.variables["TACET_INGEST_KEY"] = "key";
  bench.variables["TACET_INGEST_TIMEOUT_MS"] = "30000";
}

void awaitSender(const Workbench& bench) {
  require(Job(bench.layout(), JobName::Send).claim(std::chrono::minutes(1)).has_value(), "the sender to end");
}

JsonDocument status(const Workbench& bench) {
  return JsonDocument(execute(bench.tacet({"spool", "status", "--json"})).out);
}

Contender floorIn(const Workbench& bench) {
  Command floor = bench.shellCall("PostToolUse", 0);
  floor.arguments = {programPath("bench-floor"), bench.root + "/floor.log"};
  return {"floor", [floor](int /*round*/) { return execute(floor).milliseconds; }};
}

Contender hookIn(const std::string& name, const Workbench& bench, int firstCall = 1000) {
  return {name, [&bench, firstCall](int round) {
            return execute(bench.shellCall("PostToolUse", firstCall + round)).milliseconds;
          }};
}

void compare(const std::vector<Contender>& contenders, int rounds) {
  const auto timings = interleave(contenders, rounds);
  for (const auto& [name, timing] : timings) printTiming(name, timing);
  for (const auto& [name, timing] : timings) {
    if (name != "floor")
      printFigure(name + " / floor", timing.median / timings.at("floor").median, "x", atMost(1.75));
  }
}

void measureHooks() {
  printHeading("A 1 KB shell event with delivery on, median of " + std::to_string(kRounds));
  MockServer answering;
  MockServer silent;
  silent.answer({MockReply::kHang});
  Workbench healthy;
  Workbench hanging;
  Workbench full;
  deliver(healthy, answering);
  deliver(hanging, silent);
  deliver(full, answering);
  for (int call = 0; call <= 250; ++call) execute(full.shellCall("PreToolUse", call));
  for (Workbench* bench : {&healthy, &hanging, &full}) {
    bench->variables.erase("TACET_BACKGROUND");
    bench->startTurn();
  }
  compare({floorIn(healthy), hookIn("healthy", healthy), hookIn("hanging", hanging), hookIn("full", full)},
          kRounds);
  require(status(hanging)["pending"].integer() > kRounds, "a batch for each event behind the hang");
  require(status(full)["queueFull"].boolean() == true, "a full queue");
  silent.answer({503});
  silent.release();
  awaitSender(hanging);
  awaitSender(healthy);
  require(status(healthy)["total"].integer() == 0 && status(healthy)["unqueuedRecords"].integer() == 0,
          "all delivered");

  printHeading("The same after a pause, when the hook must start the sender, median of " +
               std::to_string(kColdRounds));
  std::vector<Contender> rested{floorIn(healthy), hookIn("healthy", healthy, 2000)};
  for (Contender& contender : rested) {
    contender.measure = [&healthy, measure = contender.measure](int round) {
      awaitSender(healthy);
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      return measure(round);
    };
  }
  compare(rested, kColdRounds);
  awaitSender(healthy);
}

double drainRate(const Workbench& bench, Count least) {
  const Execution run = execute(
      bench.tacet({"spool", "drain", "--backfill", "--json", "--max-batches", "10000", "--max-records",
                   "1000000", "--max-bytes", "1000000000", "--max-elapsed-ms", "600000"}));
  const Count records = JsonDocument(run.out)["deliveredRecords"].integer().value();
  require(records >= least, "every record delivered");
  return static_cast<double>(records) / run.milliseconds * 1000;
}

void measureDrain() {
  printHeading("A drain to a server on loopback, the whole command");
  MockServer server;
  Workbench bench;
  bench.startTurn();
  growSession(bench, 100'000);
  deliver(bench, server);
  printFigure("100,000 records from the log", drainRate(bench, 100'000), "records/s", atLeast(10'000));
  server.takeRequests();
  for (int call = 0; call < 250; ++call) execute(bench.shellCall("PreToolUse", 1'000'000 + call));
  printFigure("250 queued batches of one record", drainRate(bench, 250), "records/s", atLeast(10'000));
}

}  // namespace
}  // namespace tacet::bench

int main() {
  return tacet::bench::runBenchmark([] {
    tacet::bench::measureHooks();
    tacet::bench::measureDrain();
  });
}
