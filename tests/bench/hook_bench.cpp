// What one tool event costs, beside the floor and a bash + jq hook.

#include "store/file.h"
#include "store/json.h"
#include "store/json_writer.h"
#include "tests/bench/large_store.h"
#include "tests/bench/report.h"

namespace tacet::bench {
namespace {

constexpr int kRounds = 500;
constexpr int kLargeEditRounds = 30;

/// Another program in the hook's place, with the same input and a log of its own.
Contender rival(const std::string& name, const std::string& program, const Workbench& bench, Command hook) {
  hook.arguments = {program, bench.root + "/" + std::string(lastPartOf(program)) + ".log"};
  return {name, [hook](int /*round*/) { return execute(hook).milliseconds; }};
}

void addShellEvents(const std::string& suffix, const Workbench& bench, std::vector<Contender>& contenders) {
  // An outcome is of the round before, so that it follows its request in whatever order a round is run.
  execute(bench.shellCall("PreToolUse", 0));
  contenders.push_back({"PreToolUse" + suffix, [&bench](int round) {
                          return execute(bench.shellCall("PreToolUse", round + 1)).milliseconds;
                        }});
  contenders.push_back({"PostToolUse" + suffix, [&bench](int round) {
                          return execute(bench.shellCall("PostToolUse", round)).milliseconds;
                        }});
}

Count verifiedRecords(const Workbench& bench) {
  return JsonDocument(execute(bench.tacet({"verify", "--json"})).out)["records"].integer().value();
}

void measureToolEvents() {
  printHeading("A 1 KB shell event, median of " + std::to_string(kRounds) +
               " (large: 100,000 records in the session, 10,000 sessions in the store)");
  const Workbench small;
  const Workbench large;
  small.startTurn();
  large.startTurn();
  growSession(large, 100'000);
  addSessions(large, 9'999, 1);

  const Command sample = small.shellCall("PostToolUse", 0);
  std::vector<Contender> contenders{rival("floor", programPath("bench-floor"), small, sample),
                                    rival("bash + jq", sourcePath("tests/bench/jq-hook"), small, sample)};
  addShellEvents("", small, contenders);
  addShellEvents(", large", large, contenders);
  const Count recordsBefore = verifiedRecords(small) + verifiedRecords(large);
  const std::int64_t bytesBefore = bytesUnder(small.layout().root());
  const auto timings = interleave(contenders, kRounds);
  constexpr Count kCalls = kRounds + 1;
  require(verifiedRecords(small) + verifiedRecords(large) == recordsBefore + 4 * kCalls,
          "a record for each event");
  const std::int64_t stored = bytesUnder(small.layout().root()) - bytesBefore;

  for (const Contender& contender : contenders) printTiming(contender.name, timings.at(contender.name));
  for (const std::string event : {"PreToolUse", "PostToolUse"}) {
    const double median = timings.at(event).median;
    printFigure(event + " / floor", median / timings.at("floor").median, "x", atMost(1.5));
    printFigure(event + ", large / new", timings.at(event + ", large").median / median, "x", atMost(1.1));
    printFigure(event + ", large, resident", peakMegabytes(large.shellCall(event, 2 * kRounds)), "MB",
                atMost(8));
  }
  printFigure("stored for a shell call", static_cast<double>(stored) / kCalls, "bytes", atMost(1200));
}

void measureLargeEdit() {
  printHeading("The outcome of an Edit, with the 5 MB file in its payload, median of " +
               std::to_string(kLargeEditRounds));
  const Workbench bench;
  bench.startTurn();
  std::string content;
  while (content.size() < 5'000'000)
    content += "  total += weigh(items[index], \"default\");  // a line of code\n";
  const auto event = [&](const std::string& name, int round) {
    JsonWriter out;
    out.object([&] {
      out.field("tool_name", std::string_view("Edit")).field("tool_use_id", toolCallId(round));
      out.key("tool_input").object([&] { out.field("file_path", bench.project + "/large.c"); });
      if (name == "PostToolUse") out.key("tool_response").object([&] { out.field("originalFile", content); });
    });
    return bench.hook(name, std::string_view(out.text()).substr(1, out.text().size() - 2));
  };
  const auto edit = [&](int round) {
    execute(event("PreToolUse", round));
    replaceFile(bench.project + "/large.c", content + std::to_string(round), Durability::Synced);
    return event("PostToolUse", round);
  };

  const auto timings =
      interleave({rival("bash + jq", sourcePath("tests/bench/jq-hook"), bench, event("PostToolUse", 0)),
                  {"tacet-hook", [&](int round) { return execute(edit(round)).milliseconds; }}},
                 kLargeEditRounds);
  const JsonDocument shown(execute(bench.tacet({"show", "last", "--json"})).out);
  require(shown["fileChanges"].items().size() == kLargeEditRounds + 1, "a file change for each edit");
  for (const auto& [name, timing] : timings) printTiming(name, timing);
  printFigure("tacet-hook / bash + jq", timings.at("tacet-hook").median / timings.at("bash + jq").median, "x",
              atMost(1));
  printFigure("resident", peakMegabytes(edit(kLargeEditRounds + 1)), "MB");
}

}  // namespace
}  // namespace tacet::bench

int main() {
  return tacet::bench::runBenchmark([] {
    tacet::bench::measureToolEvents();
    tacet::bench::measureLargeEdit();
  });
}
