// How much longer a whole session of the real client takes than with the floor as its hook. The model is a
// mock that answers at once, so nothing hides the hooks' cost.

#include <algorithm>
#include <csignal>
#include <thread>

#include "config/text.h"
#include "spool/inbox.h"
#include "store/json.h"
#include "tests/bench/report.h"
#include "tests/bench/workbench.h"

namespace tacet::bench {
namespace {

constexpr int kRounds = 15;

/// The target has to be in the session's own network, where the driver runs this. A file for its process id
/// follows.
constexpr const char* kStartTarget = R"((node -e '
require("http").createServer((request, response) => request.resume().on("end", () => response.end("{}")))
  .listen(4983, "127.0.0.1", () => console.log(process.pid));
setTimeout(process.exit, 120000)' &) | head -n 1 > )";
constexpr const char* kTargetUrl = "http://127.0.0.1:4983/api/ingest";

/// The same events, each with the floor as its hook.
std::string withFloor(std::string settings, const std::string& log) {
  const std::string hook = "'" + programPath("tacet-hook") + "'";
  require(contains(settings, hook), "the hook in the settings");
  for (auto at = settings.find(hook); at != std::string::npos; at = settings.find(hook, at))
    settings.replace(at, hook.size(), "'" + programPath("bench-floor") + "' '" + log + "'");
  return settings;
}

void awaitDelivery(const Workbench& bench) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  // Twice in a row, with time between for the last turn's seal.
  for (int clean = 0; clean < 2;) {
    require(std::chrono::steady_clock::now() < deadline, "every record delivered");
    std::this_thread::sleep_for(std::chrono::milliseconds(150));
    const JsonDocument status(execute(bench.tacet({"spool", "status", "--json"})).out);
    clean = status["total"].integer() == 0 && status["unqueuedRecords"].integer() == 0 ? clean + 1 : 0;
  }
}

void measureSessions() {
  const int rounds =
      std::max(1, static_cast<int>(kRounds * std::stod(processVariable("BENCH_SCALE").value_or("1"))));
  printHeading(
      "The driver's `full` scenario in Claude Code, with delivery, reasons and line evidence on, median of " +
      std::to_string(rounds));
  Workbench bench;
  const std::string settings = bench.root + "/settings.json";
  const std::string floorSettings = bench.root + "/floor.json";
  const std::string policy = bench.root + "/policy.toml";
  const std::string target = bench.root + "/target.pid";
  // Into a store of its own, since an install's record is never delivered live.
  Command install = bench.tacet({"install", "--settings", settings});
  install.variables["TACET_DIR"] = bench.root + "/installed";
  execute(install);
  replaceFile(floorSettings, withFloor(readFile(settings).value(), bench.root + "/floor.log"),
              Durability::Unsynced);
  replaceFile(policy, "[sensitive.payroll]\npaths = [\"payroll/*\"]\n", Durability::Unsynced);
  bench.variables.insert({{"TACET_INGEST_URL", kTargetUrl},
                          {"TACET_INGEST_KEY", "key"},
                          {"TACET_LINE_EVIDENCE", "1"},
                          {"TACET_POLICY_FILE", policy}});

  const std::string startTarget = kStartTarget + ("'" + target + "'");
  int sessions = 0;
  const auto withSettings = [&](const std::string& file) {
    return [&, file](int /*round*/) {
      Command driver =
          bench.command({"node", sourcePath("tests/driver/run.js"), "--dir",
                         bench.root + "/" + std::to_string(++sessions), "--prepare", startTarget});
      if (!file.empty()) driver.arguments.insert(driver.arguments.end(), {"--settings", file});
      for (const auto& [name, value] : bench.variables) {
        if (name.starts_with("TACET_") && name != "TACET_BACKGROUND")
          driver.arguments.insert(driver.arguments.end(),
                                  {"--env", std::string(name).append("=").append(value)});
      }
      const double taken = JsonDocument(execute(driver).out)["runs"].at(0)["wallMs"].number().value();
      if (file == settings) awaitDelivery(bench);
      dismissSenders(bench.layout());
      ::kill(std::stoi(readFile(target).value()), SIGTERM);
      return taken;
    };
  };
  const auto timings = interleave({{"no hook", withSettings("")},
                                   {"floor", withSettings(floorSettings)},
                                   {"tacet", withSettings(settings)}},
                                  rounds);
  require(std::ssize(bench.layout().listSessions()) == rounds + 1, "a log for each session");
  require(pathExists(bench.root + "/floor.log"), "the floor to have run");
  for (const auto& [name, timing] : timings) printTiming(name, timing);
  printFigure("tacet / floor", timings.at("tacet").median / timings.at("floor").median, "x", atMost(1.05));
  printFigure("tacet / no hook", timings.at("tacet").median / timings.at("no hook").median, "x");
}

}  // namespace
}  // namespace tacet::bench

int main() {
  return tacet::bench::runBenchmark(tacet::bench::measureSessions);
}
