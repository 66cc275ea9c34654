// Every command once at ten times the usual size. This writes the stores, and `every-command` does the rest.

#include <iostream>

#include "tests/bench/history.h"
#include "tests/bench/large_store.h"
#include "tests/bench/report.h"

namespace tacet::bench {
namespace {

constexpr int kSessions = 10'000;
constexpr Count kRecordsInALongSession = 100'000;
constexpr int kMachines = 200;

void measure() {
  Workbench bench;
  commitFiles(bench);
  addHistory(bench, kSessions);
  bench.startTurn();
  growSession(bench, kRecordsInALongSession);

  const Command everyCommand =
      bench.command({sourcePath("tests/bench/every-command"), programPath(""), bench.session});
  for (int machine = 0; machine < kMachines; ++machine) {
    bench.variables["TACET_DIR"] = bench.root + "/machines/" + std::to_string(machine);
    addHistory(bench, kSessions / kMachines);
  }
  printHeading("Every command at ten times the usual size");
  std::cout << execute(everyCommand).out;
}

}  // namespace
}  // namespace tacet::bench

int main() {
  return tacet::bench::runBenchmark(tacet::bench::measure);
}
