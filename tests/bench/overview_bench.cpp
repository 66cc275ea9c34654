// How soon the dashboard answers after one more record in a large store, beside `verify` of that store.

#include <sys/stat.h>

#include <fstream>
#include <thread>

#include "config/settings.h"
#include "config/text.h"
#include "store/json.h"
#include "store/log.h"
#include "tests/bench/history.h"
#include "tests/bench/report.h"
#include "tests/support/run.h"

namespace tacet::bench {
namespace {

constexpr int kSessions = 100'000;
constexpr int kRounds = 21;

class OpenDashboard {
 public:
  explicit OpenDashboard(const Workbench& bench)
      : bench_(bench), process_(command(bench), bench.variables, bench.project) {
    std::string line;
    std::getline(std::ifstream(bench.root + "/announcement"), line);
    address_ = JsonDocument(line)["api"].text();
  }

  Execution get(const std::string& route) const {
    return execute(bench_.command({"curl", "--silent", "--fail", "--noproxy", "*", address_ + route}));
  }

  double peakMegabytes() const {
    std::ifstream status("/proc/" + std::to_string(process_.pid()) + "/status");
    for (std::string word; status >> word && word != "VmHWM:";) {
    }
    double kilobytes = 0;
    status >> kilobytes;
    return kilobytes / 1000;
  }

 private:
  static std::vector<std::string> command(const Workbench& bench) {
    const std::string pipe = bench.root + "/announcement";
    ::mkfifo(pipe.c_str(), 0600);
    return {"sh", "-c",     R"(exec "$@" >"$0")", pipe,         programPath("tacet"),
            "ui", "--json", "--listen",           "127.0.0.1:0"};
  }

  const Workbench& bench_;
  test::Process process_;
  std::string address_;
};

/// In one write, where `settle` would sync each log. It is left only the signing.
void sealEveryLog(const Layout& layout) {
  std::vector<Body> seals;
  for (const SessionFile& session : layout.listSessions()) {
    const File file = File::openToRead(session.path).value();
    LineReader(file).backwards([&](std::string_view line) {
      const Record last = decodeRecord(line).value();
      seals.emplace_back(SessionSealed{leafHash(line), last.seq, last.log, session.id});
      return false;
    });
  }
  LogWriter(layout.ledger(), std::nullopt, Identifier::of("local")).append(seals, Timestamp::now());
}

void measure() {
  const Workbench bench;
  addHistory(bench, std::max(200, static_cast<int>(kSessions *
                                                   std::stod(processVariable("BENCH_SCALE").value_or("1")))));
  sealEveryLog(bench.layout());
  bench.startTurn();
  execute(bench.tacet({"settle"}));
  const Execution verified = execute(bench.tacet({"verify", "--json"}));
  const JsonDocument verdict(verified.out);
  printHeading(verdict["records"].canonical() + " records in " + verdict["sessions"].canonical() +
               " sessions, median of " + std::to_string(kRounds));
  execute(bench.tacet({"sessions", "--limit", "1"}));  // Builds the index.

  const OpenDashboard dashboard(bench);
  const double first = dashboard.get("/").milliseconds;
  while (contains(dashboard.get("/").out, "Not verified yet"))
    std::this_thread::sleep_for(std::chrono::seconds(1));
  int calls = 0;
  const auto afterARecord = [&](const char* route) {
    return [&, route](int /*round*/) {
      execute(bench.shellCall("PostToolUse", ++calls));
      const Execution page = dashboard.get(route);
      require(contains(page.out, bench.session) &&
                  contains(page.out, R"(<td class="extra number">)" + std::to_string(calls) + "<"),
              "the new call on the page");
      return page.milliseconds;
    };
  };
  const auto timings = interleave(
      {{"the overview", afterARecord("/")}, {"the Sessions page", afterARecord("/sessions")}}, kRounds);
  require(contains(dashboard.get("/").out, "Verified: "), "a good verdict");
  for (const auto& [name, timing] : timings) printTiming(name, timing);
  const double overview = timings.at("the overview").median;
  printFigure("tacet verify", verified.milliseconds, "ms");
  printFigure("the overview after one more record", overview, "ms", atMost(200));
  printFigure("the overview / verify", overview / verified.milliseconds, "x");
  printFigure("the first overview", first, "ms");
  printFigure("peak memory", dashboard.peakMegabytes(), "MB");
}

}  // namespace
}  // namespace tacet::bench

int main() {
  return tacet::bench::runBenchmark(tacet::bench::measure);
}
