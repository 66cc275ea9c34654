// How fast verify.html checks an export in Chromium and draws its report, beside the other two verifiers.

#include "config/text.h"
#include "store/json.h"
#include "tests/bench/large_store.h"
#include "tests/bench/report.h"
#include "tests/support/verify_page.h"

namespace tacet::bench {
namespace {

constexpr int kRounds = 3;

void measurePage(int sessions, int calls) {
  const Workbench bench;
  const std::string key(trimmed(execute(bench.tacet({"key", "show"})).out));
  const std::string file = bench.layout().root() + ".tacet";
  bench.startTurn();
  addSessions(bench, sessions, calls);
  const JsonDocument written(execute(bench.tacet({"export", "--all", "-o", file, "--json"})).out);
  require(written["records"].integer() >= 100'000, "100,000 records");

  const auto inPage = [&](int /*round*/) {
    const JsonDocument seen(execute(bench.command(test::verifyPageCommand({key, file}))).out);
    require(seen["shown"].at(0)["title"].text() == "Verified: sealed", "a good verdict");
    require(seen["shown"].at(0)["progressSteps"].integer() >= 10, "progress on the way");
    return seen["milliseconds"].number().value();
  };
  const auto timeOf = [](const Command& command) {
    return [command](int /*round*/) { return execute(command).milliseconds; };
  };
  printHeading(written["records"].canonical() + " records in " + written["sessions"].canonical() +
               " sessions, median of " + std::to_string(kRounds));
  const auto timings =
      interleave({{"verify.html", inPage},
                  {"verify-bundle.js",
                   timeOf(bench.command({"node", test::sourcePath("scripts/verify-bundle.js"), file, key}))},
                  {"tacet verify", timeOf(bench.tacet({"verify", file, "--key", key}))}},
                 kRounds);
  for (const auto& [name, timing] : timings) printTiming(name, timing);
  const double page = timings.at("verify.html").median;
  printFigure("verify.html / verify-bundle.js", page / timings.at("verify-bundle.js").median, "x");
  printFigure("from choosing the file to the report", page / 1000, "s", atMost(10));
}

void measure() {
  require(test::verifyPageObstacle().empty(), "Chromium and playwright-core");
  measurePage(200, 250);
  measurePage(2000, 25);
}

}  // namespace
}  // namespace tacet::bench

int main() {
  return tacet::bench::runBenchmark(tacet::bench::measure);
}
