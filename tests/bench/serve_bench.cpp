// How fast `tacet serve` takes records in over TLS, durably, and in how much memory.

#include "spool/send/protocol.h"
#include "store/hex.h"
#include "tests/bench/large_store.h"
#include "tests/bench/load_client.h"
#include "tests/bench/report.h"
#include "tests/bench/running_server.h"

namespace tacet::bench {
namespace {

/// A new key's requests for the first `records` records of the log, as the spool encodes them.
Script requestsOfAMachine(const Workbench& server, const std::string& path, Count records, Count perRequest) {
  const JsonDocument added(execute(server.tacet({"serve", "key", "add", "--tenant", "acme", "--json"})).out);
  const TargetSettings target{
      .name = "ingest", .url = "https://127.0.0.1/api/ingest", .key = std::string(added["key"].text())};
  const EncodingContext context{Delivery::Live, Identifier::of(randomHex(12))};
  const auto file = File::openToRead(path);
  std::deque<LogSlice> slices{{path, firstRecord(LineReader(*file))->log, 1, records}};
  Script made;
  while (!slices.empty()) {
    made.push_back({"records", wireForm(protocolOf(target).encode(target, cutBatch(slices, {perRequest}).text,
                                                                  context))});
  }
  return made;
}

Count recordsStored(const Workbench& server) {
  Count records = 0;
  const JsonDocument fleet(execute(server.tacet({"fleet", "--json"})).out);
  for (const Json machine : fleet["machines"].items()) records += machine["records"].integer().value();
  return records;
}

void measure(const Workbench& source, int clients, Count recordsEach, Count perRequest, Target target) {
  printHeading(std::to_string(clients) + " at once, each sending " + std::to_string(recordsEach) +
               " records, " + std::to_string(perRequest) + " a request");
  const std::string log = source.layout().sessionLog(Identifier::of(source.session));
  const Workbench folder;
  // A machine's first request also connects and enrols it, and is not timed.
  std::vector<Script> first;
  std::vector<Script> rest;
  while (std::ssize(rest) < clients) {
    Script& script = rest.emplace_back(requestsOfAMachine(folder, log, perRequest + recordsEach, perRequest));
    first.push_back({script.front()});
    script.erase(script.begin());
  }
  const RunningServer server(folder);
  LoadClient client(server.url, rest.size());
  client.play(first);
  const double before = server.processorSeconds();
  const Played played = client.play(rest);
  const double processor = server.processorSeconds() - before;
  require(recordsStored(folder) == clients * (perRequest + recordsEach), "every record stored once");

  const auto records = static_cast<double>(clients * recordsEach);
  constexpr int kFloorAppends = 1000;
  const double floor = static_cast<double>(kFloorAppends * perRequest) /
                       syncedAppendSeconds(source, kFloorAppends, perRequest * 500);
  printFigure("stored durably", records / played.seconds, "records/s", target);
  printFigure("against one writer's synced appends", records / played.seconds / floor, "x");
  printFigure("an answer, median", percentile(played.milliseconds.at("records"), 0.5), "ms");
  printFigure("an answer, 99th percentile", percentile(played.milliseconds.at("records"), 0.99), "ms");
  printFigure("the server's processor time for a record", processor / records * 1e6, "us");
  printFigure("resident", server.peakMegabytes(), "MB", atMost(200));
}

}  // namespace
}  // namespace tacet::bench

int main() {
  using namespace tacet::bench;
  return runBenchmark([] {
    const Workbench source;
    source.startTurn();
    growSession(source, 100'100);
    measure(source, 1, 100'000, 100, atLeast(20'000));
    measure(source, 8, 20'000, 100, atLeast(20'000));
    // Long enough to include the syncs of the logs that follow the intake journal's.
    measure(source, 200, 1000, 1, atLeast(10'000));
  });
}
