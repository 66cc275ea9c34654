// How fast `verify` checks a sealed store, beside the cost of only hashing it; what a seal costs there;
// and how much memory an export in Veritio's format takes.

#include "store/json.h"
#include "store/log.h"
#include "store/proof/vevb.h"
#include "tests/bench/large_store.h"
#include "tests/bench/report.h"

namespace tacet::bench {
namespace {

constexpr Count kRecords = 1'000'000;
constexpr int kRounds = 5;
constexpr int kSealRounds = 31;

/// Seals every `interval` records, as if each turn had been that long. `settle` adds the last seal and signs.
void sealTurns(const Layout& layout, Count interval) {
  for (const SessionFile& session : layout.listSessions()) {
    const File file = File::openToRead(session.path).value();
    std::vector<Body> seals;
    forEachRecord(LineReader(file), [&](const Record& record, std::string_view line) {
      if (record.seq % interval == 0)
        seals.emplace_back(SessionSealed{leafHash(line), record.seq, record.log, session.id});
    });
    LogWriter(layout.ledger(), std::nullopt, Identifier::of("local")).append(seals, Timestamp::now());
  }
}

void fill(const Workbench& bench, const std::function<void()>& grow) {
  constexpr Count kRecordsInATurn = 25;
  execute(bench.tacet({"key", "show"}));
  bench.startTurn();
  grow();
  sealTurns(bench.layout(), kRecordsInATurn);
  execute(bench.tacet({"settle"}));
}

void measureVerify(const Workbench& bench, const std::string& shape) {
  const Layout layout = bench.layout();
  const Command verify = bench.tacet({"verify", "--json", "--require", "sealed"});
  const JsonDocument verdict(execute(verify).out);
  const auto records = verdict["records"].number().value();
  require(records >= kRecords, "a million records");
  const Command decodeAll = bench.tacet({"verify", "--decode-all"});
  Command digest = bench.command({"openssl", "dgst", "-sha256", layout.ledger()});
  for (const SessionFile& session : layout.listSessions()) digest.arguments.push_back(session.path);

  printHeading("A million records in " + shape + " and " + verdict["ledgerRecords"].canonical() +
               " in the ledger, median of " + std::to_string(kRounds));
  const auto timings =
      interleave({{"tacet verify", [&](int /*round*/) { return execute(verify).milliseconds; }},
                  {"with --decode-all", [&](int /*round*/) { return execute(decodeAll).milliseconds; }},
                  {"openssl dgst -sha256", [&](int /*round*/) { return execute(digest).milliseconds; }}},
                 kRounds);
  for (const auto& [name, timing] : timings) printTiming(name, timing);
  const double milliseconds = timings.at("tacet verify").median;
  printFigure("logs", static_cast<double>(bytesUnder(layout.sessions())) / 1e6, "MB");
  printFigure("verify / openssl", milliseconds / timings.at("openssl dgst -sha256").median, "x");
  printFigure("verified", records / milliseconds * 1000, "records/s", atLeast(1e6));
  printFigure("with --decode-all", records / timings.at("with --decode-all").median * 1000, "records/s");
  printFigure("peak memory", peakMegabytes(verify), "MB", atMost(100));
}

void measureSeal(const Workbench& large) {
  printHeading("Sealing one turn, median of " + std::to_string(kSealRounds));
  const Workbench small;
  small.startTurn();
  const auto sealIn = [](const Workbench& bench) {
    return [&bench](int round) {
      execute(bench.shellCall("PostToolUse", round));
      return execute(bench.tacet({"settle"})).milliseconds;
    };
  };
  const auto timings =
      interleave({{"a new store", sealIn(small)}, {"that store", sealIn(large)}}, kSealRounds);
  for (const auto& [name, timing] : timings) printTiming(name, timing);
  printFigure("that store / a new store", timings.at("that store").median / timings.at("a new store").median,
              "x");
}

void measureVevbExport(int sessions) {
  const Workbench bench;
  fill(bench, [&] { addSessions(bench, sessions, 249); });
  execute(bench.tacet({"sessions", "--limit", "1"}));  // Builds the index.
  const std::string file = bench.root + "/out";
  const auto exportAs = [&](const char* format) {
    return peakMegabytes(bench.tacet({"export", "--all", "--format", format, "-o", file}));
  };
  const double own = exportAs("tacet");
  const double vevb = exportAs("vevb");
  const std::int64_t bytes = File::openToRead(file).value().size();
  if (bytes <= kMaxVevbBytes) execute(bench.tacet({"verify", file}));
  printHeading("Exporting " + std::to_string(sessions) + " sessions of 500 records in Veritio's format");
  printFigure("written", static_cast<double>(bytes) / 1e6, "MB");
  printFigure("peak memory", vevb, "MB", atMost(100));
  printFigure("against tacet's own format", vevb / own, "x");
}

void measure() {
  for (const int sessions : {100, 1000}) measureVevbExport(sessions);
  {
    const Workbench many;
    fill(many, [&many] { addSessions(many, 2000, 249); });
    measureVerify(many, "2,000 sessions");
    measureSeal(many);
  }
  const Workbench one;
  fill(one, [&one] { growSession(one, kRecords); });
  measureVerify(one, "one session");
}

}  // namespace
}  // namespace tacet::bench

int main() {
  return tacet::bench::runBenchmark(tacet::bench::measure);
}
