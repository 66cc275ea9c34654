// How much longer a whole session of the real client takes. The model is a mock that answers at once, so
// nothing hides the hooks' cost.

#include "store/json.h"
#include "tests/bench/report.h"
#include "tests/bench/workbench.h"

namespace tacet::bench {
namespace {

constexpr int kRounds = 11;

void measureSessions() {
  printHeading("The driver's `full` scenario in Claude Code, median of " + std::to_string(kRounds));
  const Workbench bench;
  const std::string settings = bench.root + "/settings.json";
  execute(bench.tacet({"install", "--settings", settings}));

  int sessions = 0;
  const auto withOptions = [&](const std::vector<std::string>& options) {
    return [&, options](int /*round*/) {
      Command driver = bench.command({"node", sourcePath("tests/driver/run.js"), "--dir",
                                      bench.root + "/" + std::to_string(++sessions)});
      driver.arguments.insert(driver.arguments.end(), options.begin(), options.end());
      return JsonDocument(execute(driver).out)["runs"].at(0)["wallMs"].number().value();
    };
  };
  const auto timings = interleave(
      {{"no hook", withOptions({})},
       {"tacet", withOptions({"--settings", settings, "--env", "TACET_DIR=" + bench.layout().root()})}},
      kRounds);
  require(bench.layout().listSessions().size() == kRounds + 1, "a log for each session");
  for (const auto& [name, timing] : timings) printTiming(name, timing);
  printFigure("tacet / no hook", timings.at("tacet").median / timings.at("no hook").median, "x");
}

}  // namespace
}  // namespace tacet::bench

int main() {
  return tacet::bench::runBenchmark(tacet::bench::measureSessions);
}
