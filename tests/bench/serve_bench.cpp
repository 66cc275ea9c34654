// How fast `tacet serve` takes records in, durably, and in how much memory.

#include <sys/stat.h>

#include <fstream>
#include <future>

#include "config/text.h"
#include "spool/send/protocol.h"
#include "store/hex.h"
#include "tests/bench/large_store.h"
#include "tests/bench/report.h"
#include "tests/support/run.h"

namespace tacet::bench {
namespace {

using Clock = std::chrono::steady_clock;
using Requests = std::vector<HttpRequest>;

class Server {
 public:
  Server() : process_(command(), bench_.variables, bench_.project) {
    std::string line;
    std::getline(std::ifstream(bench_.root + "/announcement"), line);
    url_ = JsonDocument(line)["url"].text();
  }

  /// A new key's requests for the first `records` records of the log, as the spool encodes them.
  Requests requests(const std::string& path, Count records, Count perRequest) const {
    const JsonDocument added(
        execute(bench_.tacet({"serve", "key", "add", "--tenant", "acme", "--json"})).out);
    const TargetSettings target{
        .name = "ingest", .url = url_ + "/api/ingest", .key = std::string(added["key"].text())};
    const EncodingContext context{Delivery::Live, Identifier::of(randomHex(12))};
    const auto file = File::openToRead(path);
    std::deque<LogSlice> slices{{path, firstRecord(LineReader(*file))->log, 1, records}};
    Requests made;
    while (!slices.empty())
      made.push_back(protocolOf(target).encode(target, cutBatch(slices, {perRequest}).text, context));
    return made;
  }

  /// Each client on a connection of its own, all at once. Returns the seconds taken.
  double take(const std::vector<Requests>& clients) const {
    const auto started = Clock::now();
    std::vector<std::future<void>> running;
    for (const Requests& requests : clients) {
      running.push_back(std::async(std::launch::async, [&] {
        HttpClient client({.url = url_});
        for (const HttpRequest& request : requests)
          require(client.post(request, std::chrono::minutes(1)).status == 200, "success");
      }));
    }
    for (auto& client : running) client.get();
    return std::chrono::duration<double>(Clock::now() - started).count();
  }

  Count stored() const {
    Count records = 0;
    const JsonDocument fleet(execute(bench_.tacet({"fleet", "--json"})).out);
    for (const Json machine : fleet["machines"].items()) records += machine["records"].integer().value();
    return records;
  }

  double peakMegabytes() const {
    std::ifstream status("/proc/" + std::to_string(process_.pid()) + "/status");
    for (std::string word; status >> word && word != "VmHWM:";) {
    }
    double kilobytes = 0;
    status >> kilobytes;
    return kilobytes * 1024 / 1e6;
  }

 private:
  std::vector<std::string> command() const {
    const std::string pipe = bench_.root + "/announcement";
    ::mkfifo(pipe.c_str(), 0600);
    return {"sh",       "-c", R"(exec "$@" >"$0")", pipe,     programPath("tacet"), "serve", "--json",
            "--listen", "0",  "--max-rate",         "1000000"};
  }

  Workbench bench_;
  test::Process process_;
  std::string url_;
};

/// The same bytes in as many synced appends, with no HTTP and no checks.
double floorSeconds(const Workbench& bench, Count appends, Count bytes) {
  const File file = File::openToAppend(bench.root + "/floor.log");
  const std::string text(bytes / appends, 'x');
  const auto started = Clock::now();
  for (Count done = 0; done < appends; ++done) {
    file.write(text);
    file.sync();
  }
  return std::chrono::duration<double>(Clock::now() - started).count();
}

void measure(const Workbench& source, int clientCount, Count recordsEach, Count perRequest,
             std::optional<Target> target) {
  printHeading(std::to_string(clientCount) + " at once, each sending " + std::to_string(recordsEach) +
               " records, " + std::to_string(perRequest) + " a request");
  const std::string log = source.layout().sessionLog(Identifier::of(source.session));
  const Server server;
  std::vector<Requests> clients;
  while (std::ssize(clients) < clientCount) clients.push_back(server.requests(log, recordsEach, perRequest));
  const Count records = clientCount * recordsEach;
  const double seconds = server.take(clients);
  require(server.stored() == records, "every record stored once");
  printFigure("stored durably", static_cast<double>(records) / seconds, "records/s", target);
  printFigure("time / synced appends alone",
              seconds / floorSeconds(source, records / perRequest, records * 500), "x");
  printFigure("resident", server.peakMegabytes(), "MB", atMost(200));
}

}  // namespace
}  // namespace tacet::bench

int main() {
  using namespace tacet::bench;
  return runBenchmark([] {
    const Workbench source;
    source.startTurn();
    growSession(source, 100'000);
    measure(source, 1, 100'000, 100, atLeast(20'000));
    measure(source, 8, 20'000, 100, atLeast(20'000));
    measure(source, 200, 100, 1, std::nullopt);
  });
}
