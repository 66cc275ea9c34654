// What it costs to build the index.

#include "tests/bench/history.h"
#include "tests/bench/report.h"
#include "tests/bench/workbench.h"

namespace tacet::bench {
namespace {

constexpr int kSessions = 10'000;
constexpr int kRebuilds = 3;

void measureRebuild(const Workbench& bench) {
  printHeading("Rebuilding the index of a million records in 10,000 sessions, median of " +
               std::to_string(kRebuilds));
  const std::string index = bench.layout().cache() + "/index.sqlite";
  const Command newest = bench.tacet({"sessions", "--limit", "1"});
  const auto rebuild = [&](int /*round*/) {
    removeFile(index);
    return execute(newest).milliseconds;
  };
  printFigure("time", interleave({{"rebuild", rebuild}}, kRebuilds).at("rebuild").median / 1000, "s",
              atMost(20));
  removeFile(index);
  printFigure("peak memory", peakMegabytes(newest), "MB", atMost(200));
  printFigure("index", static_cast<double>(bytesUnder(bench.layout().cache())) / 1e6, "MB", atMost(200));
  printFigure("logs", static_cast<double>(bytesUnder(bench.layout().sessions())) / 1e6, "MB");
}

void measure() {
  const Workbench bench;
  commitFiles(bench);
  addHistory(bench, kSessions);
  bench.shell("sync -f .");
  measureRebuild(bench);
}

}  // namespace
}  // namespace tacet::bench

int main() {
  return tacet::bench::runBenchmark(tacet::bench::measure);
}
