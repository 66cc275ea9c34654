// What delivery adds to a hook, and how fast a backlog drains.

#include <algorithm>
#include <thread>

#include "spool/inbox.h"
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
constexpr int kPacedRounds = 35;
constexpr int kDrainRounds = 11;

void deliver(Workbench& bench, const MockServer& server) {
  bench.variables["TACET_INGEST_URL"] = server.url();
  bench.variables["TACET_INGEST_KEY"] = "key";
  bench.variables["TACET_INGEST_TIMEOUT_MS"] = "30000";
}

int scaled(int rounds) {
  return std::max(3, static_cast<int>(rounds * std::stod(processVariable("BENCH_SCALE").value_or("1"))));
}

/// Lets it send what it has.
void endSender(const Workbench& bench) {
  awaitHandedOver(bench.layout());
  dismissSenders(bench.layout());
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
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

void requireAllDelivered(const Workbench& bench) {
  endSender(bench);
  const JsonDocument now = status(bench);
  require(now["total"].integer() == 0 && now["unqueuedRecords"].integer() == 0, "all delivered");
}

void compare(const std::vector<Contender>& contenders, int rounds, std::optional<Target> target) {
  const auto timings = interleave(contenders, rounds);
  for (const auto& [name, timing] : timings) printTiming(name, timing);
  for (const auto& [name, timing] : timings) {
    if (name != "floor")
      printFigure(name + " / floor", timing.median / timings.at("floor").median, "x", target);
  }
}

/// As an agent calls: caches have gone cold and the disk has gone idle, for the floor as for the hook.
void measurePacedHooks() {
  const int rounds = scaled(kPacedRounds);
  printHeading("A 1 KB shell event with delivery on, each after a second's pause, median of " +
               std::to_string(rounds));
  MockServer server;
  Workbench bench;
  deliver(bench, server);
  bench.variables.erase("TACET_BACKGROUND");
  bench.startTurn();
  execute(bench.shellCall("PreToolUse", 1000));
  std::vector<Contender> contenders{
      floorIn(bench),
      {"request",
       [&bench](int round) { return execute(bench.shellCall("PreToolUse", 1001 + round)).milliseconds; }},
      hookIn("outcome", bench)};
  for (Contender& contender : contenders) {
    contender.measure = [measure = contender.measure](int round) {
      std::this_thread::sleep_for(std::chrono::seconds(1));
      return measure(round);
    };
  }
  compare(contenders, rounds, atMost(1.25));
  requireAllDelivered(bench);
  require(std::ssize(server.requests()) >= 2 * rounds, "each event sent before the next");
}

void measureHooks() {
  printHeading("The same with no pause, median of " + std::to_string(kRounds));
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
          kRounds, atMost(1.75));
  require(status(hanging)["pending"].integer() > kRounds, "a batch for each event behind the hang");
  require(status(full)["queueFull"].boolean() == true, "a full queue");
  silent.answer({503});
  silent.release();
  endSender(hanging);
  requireAllDelivered(healthy);

  printHeading("The same when the hook must start the sender, median of " +
               std::to_string(scaled(kColdRounds)));
  std::vector<Contender> rested{floorIn(healthy), hookIn("healthy", healthy, 2000)};
  for (Contender& contender : rested) {
    contender.measure = [&healthy, measure = contender.measure](int round) {
      endSender(healthy);
      return measure(round);
    };
  }
  compare(rested, scaled(kColdRounds), {});
  requireAllDelivered(healthy);
}

double drainMilliseconds(const Workbench& bench, Count least) {
  const Execution run = execute(
      bench.tacet({"spool", "drain", "--backfill", "--json", "--max-batches", "10000", "--max-records",
                   "1000000", "--max-bytes", "1000000000", "--max-elapsed-ms", "600000"}));
  require(JsonDocument(run.out)["deliveredRecords"].integer() >= least, "every record delivered");
  return run.milliseconds;
}

void measureDrain() {
  printHeading("A drain to a server on loopback, the whole command");
  MockServer server;
  Workbench bench;
  bench.startTurn();
  growSession(bench, 100'000);
  deliver(bench, server);
  printFigure("100,000 records from the log", 100'000 / drainMilliseconds(bench, 100'000) * 1000, "records/s",
              atLeast(10'000));
  server.takeRequests();
  const auto queueAndDrain = [&](int round) {
    for (int call = 0; call < 250; ++call)
      execute(bench.shellCall("PreToolUse", 2'000'000 + 250 * round + call));
    return drainMilliseconds(bench, 250);
  };
  const auto timings = interleave(
      {{"250 batches of one record", queueAndDrain},
       {"nothing to drain", [&](int /*round*/) { return drainMilliseconds(bench, 0); }},
       {"tacet --version", [&](int /*round*/) { return execute(bench.tacet({"--version"})).milliseconds; }}},
      scaled(kDrainRounds));
  for (const auto& [name, timing] : timings) printTiming(name, timing);
  const double taken = timings.at("250 batches of one record").median;
  printFigure("250 batches of one record", 250 / taken * 1000, "records/s", atLeast(10'000));
  printFigure("that / nothing to drain", taken / timings.at("nothing to drain").median, "x");
}

}  // namespace
}  // namespace tacet::bench

int main() {
  return tacet::bench::runBenchmark([] {
    tacet::bench::measurePacedHooks();
    tacet::bench::measureHooks();
    tacet::bench::measureDrain();
  });
}
