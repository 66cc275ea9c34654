// How fast questions are answered over a million records, and whether ten times the sessions slow them.

#include <utility>

#include "config/settings.h"
#include "config/text.h"
#include "store/json.h"
#include "store/log.h"
#include "tests/bench/history.h"
#include "tests/bench/report.h"
#include "tests/bench/workbench.h"

namespace tacet::bench {
namespace {

constexpr int kRounds = 21;

void measureQuestions(int sessions) {
  const Workbench bench;
  commitFiles(bench);
  const Identifier session = addHistory(bench, sessions);
  bench.shell("sync -f .");
  const auto answer = [&bench](std::vector<std::string> arguments) {
    arguments.emplace_back("--json");
    return JsonDocument(execute(bench.tacet(arguments)).out);
  };
  require(std::ssize(answer({"sessions"}).root().items()) == sessions, "every session to be listed");
  require(answer({"stats"})["toolCalls"].integer() == sessions * kCallsInASession,
          "every call to be counted");
  require(!answer({"who", fileName(0)}).root().items().empty(), "a file's changes to be found");
  require(answer({"coverage"})["totals"]["changed"].integer() > 0, "the commit's files to have evidence");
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

  printHeading(std::to_string(sessions) +
               " sessions of 100 records, asked from their repository, median of " + std::to_string(kRounds));
  for (const auto& [name, timing] : interleave(contenders, kRounds))
    printFigure(name, timing.median, "ms",
                targets.contains(name) ? std::optional(targets.at(name)) : std::nullopt);
}

/// Old sessions in one repository, and the same recent work in each store, so that the answers are alike.
void fillStore(Workbench& bench, int sessions) {
  bench.variables["TACET_LINE_EVIDENCE"] = "true";
  bench.shell("seq -f 'line %g of the file' 200 >asked; git add asked; git commit -qm asked");
  addHistory(bench, sessions, SessionLength::OneEdit);
  bench.startTurn();
  const std::string edit = R"("tool_name":"Edit","tool_use_id":"edit","tool_input":{"file_path":")" +
                           bench.project + R"(/asked","old_string":"a","new_string":"a line of an agent"})";
  execute(bench.hook("PreToolUse", edit));
  bench.shell("echo a line of an agent >>asked");
  execute(bench.hook("PostToolUse", edit));
  execute(bench.hook("PostToolUse", R"("tool_name":"Bash","tool_use_id":"push",)"
                                    R"("tool_input":{"command":"git push --force"})"));
  execute(bench.hook("Stop"));
  bench.shell("git commit -qam agent");

  const auto says = [&bench](const std::vector<std::string>& arguments, std::string_view text) {
    require(contains(execute(bench.tacet(arguments)).out, text), arguments.front() + " to find the work");
  };
  says({"who", "asked", "--json"}, bench.session);
  says({"blame", "asked", "--json"}, bench.session);
  says({"findings", "--json"}, bench.session);
  says({"coverage", "--json"}, R"("sessions":)" + std::to_string(sessions + 1));
  bench.shell("sync -f .");
}

void measureGrowth(int sessions) {
  Workbench small;
  Workbench large;
  fillStore(small, sessions);
  fillStore(large, 10 * sessions);

  struct Question {
    std::string name;
    std::vector<std::string> arguments;
    bool flat = true;
    std::function<void(Workbench&, int round)> before = {};
  };
  const auto oneCall = [](Workbench& bench, int round) { execute(bench.shellCall("PostToolUse", round)); };
  const auto newSession = [](Workbench& bench, int round) {
    const std::string usual = std::exchange(bench.session, "new" + std::to_string(round));
    bench.startTurn();
    bench.session = usual;
  };
  const std::vector<Question> questions{{"--version, for the cost of starting", {"--version"}, false},
                                        {"sessions --limit 20", {"sessions", "--limit", "20"}},
                                        {"show ID", {"show", small.session.substr(0, 13)}},
                                        {"show last", {"show", "last"}},
                                        {"who", {"who", "asked"}},
                                        {"who, after a hook", {"who", "asked"}, true, oneCall},
                                        {"who, after a new session", {"who", "asked"}, true, newSession},
                                        {"coverage, of one file", {"coverage"}},
                                        {"blame", {"blame", "asked"}},
                                        {"findings", {"findings"}},
                                        {"who, with no answer: every log", {"who", "untouched"}, false}};

  printHeading(std::to_string(10 * sessions) + " short sessions, and against a tenth as many, median of " +
               std::to_string(kRounds));
  for (const Question& question : questions) {
    const auto asking = [&question](Workbench& bench) {
      return [&question, &bench](int round) {
        if (question.before) question.before(bench, round);
        return execute(bench.tacet(question.arguments)).milliseconds;
      };
    };
    const auto times = interleave({{"small", asking(small)}, {"large", asking(large)}}, kRounds);
    const auto target = [&question](double most) {
      return question.flat ? std::optional(atMost(most)) : std::nullopt;
    };
    printFigure(question.name, times.at("large").median, "ms", target(50));
    printFigure("  against a tenth", times.at("large").median / times.at("small").median, "x", target(1.2));
  }
}

void measure() {
  const int sessions = static_cast<int>(10'000 * std::stod(processVariable("BENCH_SCALE").value_or("1")));
  measureQuestions(sessions);
  measureGrowth(sessions);
}

}  // namespace
}  // namespace tacet::bench

int main() {
  return tacet::bench::runBenchmark(tacet::bench::measure);
}
