// How fast questions are answered over a million records in 10,000 sessions.

#include "store/json.h"
#include "store/log.h"
#include "tests/bench/history.h"
#include "tests/bench/report.h"
#include "tests/bench/workbench.h"

namespace tacet::bench {
namespace {

constexpr int kSessions = 10'000;
constexpr int kRounds = 21;

void measureQuestions(const Workbench& bench, const Identifier& session) {
  const auto answer = [&bench](std::vector<std::string> arguments) {
    arguments.emplace_back("--json");
    return JsonDocument(execute(bench.tacet(arguments)).out);
  };
  require(answer({"sessions"}).root().items().size() == kSessions, "every session to be listed");
  require(answer({"stats"})["toolCalls"].integer() == kSessions * kCallsInASession,
          "every call to be counted");
  require(answer({"who", fileName(0)}).root().items().size() > 10, "a file's changes to be found");
  require(answer({"coverage"})["totals"]["changed"].integer() == 20, "the commit's files to have evidence");
  require(
      lastRecord(LineReader(File::openToRead(bench.layout().sessionLog(session)).value())).value().seq == 100,
      "100 records in a session");

  std::vector<Contender> contenders;
  std::map<std::string, Target> targets;
  const auto ask = [&](const std::string& name, const std::vector<std::string>& arguments,
                       std::optional<double> mostMs = {}) {
    contenders.push_back(
        {name, [command = bench.tacet(arguments)](int /*round*/) { return execute(command).milliseconds; }});
    if (mostMs) targets.emplace(name, atMost(*mostMs));
  };
  ask("--version, for the cost of starting", {"--version"});
  ask("sessions", {"sessions"}, 100);
  ask("sessions --json", {"sessions", "--json"}, 100);
  ask("sessions --actor --since 30d", {"sessions", "--actor", "usr_7", "--since", "30d"}, 100);
  ask("sessions --status failed", {"sessions", "--status", "failed"}, 100);
  ask("sessions --tool Edit", {"sessions", "--tool", "Edit"}, 100);
  ask("show ID", {"show", session.text()}, 100);
  ask("show last", {"show", "last"}, 100);
  ask("who", {"who", fileName(0)}, 100);
  ask("stats", {"stats"}, 1000);
  ask("events --limit 100", {"events", "--limit", "100"});
  ask("query, the calls of 100 sessions",
      {"query", "{ sessions { hookCount toolUsage { name } errors { id } } }"});
  ask("coverage, of 20 files", {"coverage"});
  bench.startTurn();
  contenders.push_back({"who, after a hook", [&bench](int round) {
                          execute(bench.shellCall("PostToolUse", round));
                          return execute(bench.tacet({"who", fileName(0)})).milliseconds;
                        }});
  targets.emplace(contenders.back().name, atMost(100));

  printHeading("Asking that store from inside its repository, median of " + std::to_string(kRounds));
  for (const auto& [name, timing] : interleave(contenders, kRounds))
    printFigure(name, timing.median, "ms",
                targets.contains(name) ? std::optional(targets.at(name)) : std::nullopt);
}

void measure() {
  const Workbench bench;
  commitFiles(bench);
  const Identifier session = addHistory(bench, kSessions);
  bench.shell("sync -f .");
  measureQuestions(bench, session);
}

}  // namespace
}  // namespace tacet::bench

int main() {
  return tacet::bench::runBenchmark(tacet::bench::measure);
}
