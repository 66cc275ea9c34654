// Adding up tokens beside ccusage, and what a turn costs `settle` as its transcript grows.

#include <filesystem>

#include "config/text.h"
#include "store/file.h"
#include "store/json.h"
#include "store/timestamp.h"
#include "tests/bench/report.h"
#include "tests/bench/workbench.h"

namespace tacet::bench {
namespace {

constexpr std::int64_t kHistoryBytes = 440'000'000;
constexpr std::int64_t kLongTranscriptBytes = 100'000'000;
constexpr int kTurnsInASession = 10;
constexpr int kUsageRounds = 7;
constexpr int kSettleRounds = 30;
constexpr std::string_view kCapturedSession = "4290b7d3-fb64-43d0-85b9-58d454e05124";

std::string replaced(std::string_view text, std::string_view from, const std::string& to) {
  std::string result;
  for (auto at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

/// The real client's `full` scenario, with new ids for its calls and responses.
std::string capturedTurn(const std::string& session, int number) {
  static const std::string kCaptured =
      readFile(sourcePath("tests/fixtures/transcripts/claude-full/projects/-home-dev-project/") +
               std::string(kCapturedSession) + ".jsonl")
          .value_or("");
  require(!kCaptured.empty(), "the captured transcript");
  return replaced(replaced(kCaptured, "_mock", "_" + std::to_string(number) + "x"), kCapturedSession,
                  session);
}

std::string transcriptPath(const Workbench& bench, const std::string& session) {
  return bench.variables.at("CLAUDE_CONFIG_DIR") + "/projects/project/" + session + ".jsonl";
}

/// Its native program, so that starting Node is not held against it.
std::string installedCcusage(const Workbench& bench) {
  const std::string packages = sourcePath("tests/bench/node_modules/@ccusage/");
  const auto names = listFolder(packages);
  require(!names.empty(), "ccusage, which scripts/bench installs");
  std::string copy = bench.root + "/ccusage";
  std::filesystem::copy_file(packages + names.front() + "/bin/ccusage", copy);
  std::filesystem::permissions(copy, std::filesystem::perms::owner_all);
  return copy;
}

void measureUsage() {
  const Workbench bench;
  std::int64_t bytes = 0;
  for (int turn = 0; bytes < kHistoryBytes; ++turn) {
    const std::string session =
        std::string(kCapturedSession.substr(0, 30)) + std::to_string(100'000 + turn / kTurnsInASession);
    const std::string text = capturedTurn(session, turn);
    File::openToAppend(transcriptPath(bench, session)).write(text);
    bytes += std::ssize(text);
  }
  bench.shell("sync -f .");
  printHeading(std::to_string(bytes / 1'000'000) + " MB of transcripts, median of " +
               std::to_string(kUsageRounds));
  const Command ours = bench.tacet({"usage", "--json", "--from", bench.variables.at("CLAUDE_CONFIG_DIR")});
  const Command theirs = bench.command({installedCcusage(bench), "claude", "daily", "--offline", "--json"});

  const JsonDocument ourReport(execute(ours).out);
  const JsonDocument theirReport(execute(theirs).out);
  for (const auto& [ourName, theirName] :
       {std::pair("input", "inputTokens"), std::pair("cacheWrite", "cacheCreationTokens"),
        std::pair("cacheRead", "cacheReadTokens"), std::pair("output", "outputTokens")}) {
    const auto total = ourReport["totals"][ourName].integer();
    require(total > 0 && total == theirReport["totals"][theirName].integer(), "the same totals");
  }
  const auto timings =
      interleave({{"tacet usage --from", [&](int /*round*/) { return execute(ours).milliseconds; }},
                  {"ccusage", [&](int /*round*/) { return execute(theirs).milliseconds; }}},
                 kUsageRounds);
  for (const auto& [name, timing] : timings) printTiming(name, timing);
  printFigure("ccusage / tacet", timings.at("ccusage").median / timings.at("tacet usage --from").median, "x",
              atLeast(3));
  const double theirMemory = peakMegabytes(theirs);
  printFigure("ccusage's peak memory", theirMemory, "MB");
  printFigure("tacet's peak memory", peakMegabytes(ours), "MB", atMost(theirMemory));
}

/// A session whose history is in its transcript and its log, and that goes on under the hook.
class LiveSession {
 public:
  explicit LiveSession(std::int64_t historyBytes)
      : transcript_(File::openToAppend(transcriptPath(bench_, bench_.session))) {
    for (int turn = 0; transcript_.size() < historyBytes; ++turn)
      transcript_.write(capturedTurn(bench_.session, turn));
    transcript_.sync();
    execute(bench_.tacet({"import"}));
    execute(bench_.hook("SessionStart", R"("source":"resume")"));
  }

  double settleATurn() {
    const std::string id = toolCallId(++turns_);
    execute(bench_.hook("UserPromptSubmit", R"("prompt":"go")"));
    execute(bench_.shellCall("PreToolUse", turns_));
    execute(bench_.shellCall("PostToolUse", turns_));
    execute(bench_.hook("Stop"));
    write("user", R"("content":"go")");
    write("assistant", R"("id":"msg_)" + id +
                           R"(","usage":{"output_tokens":1},"content":[{"type":"tool_use","id":")" + id +
                           R"(","name":"Bash","input":{}}])");
    write("user", R"("content":[{"type":"tool_result","tool_use_id":")" + id + R"(","content":"ok"}])");
    return execute(bench_.tacet({"settle"})).milliseconds;
  }

  void check() const {
    const std::string log = readFile(bench_.layout().sessionLog(Identifier::of(bench_.session))).value_or("");
    require(contains(log, "msg_" + toolCallId(turns_)) && !contains(log, "hook_missed"),
            "the turn's usage, and no gap");
  }

 private:
  void write(const std::string& type, const std::string& message) const {
    transcript_.write(R"({"type":")" + type + R"(","timestamp":")" + Timestamp::now().text() +
                      R"(","message":{)" + message + "}}\n");
  }

  Workbench bench_;
  File transcript_;
  int turns_ = 0;
};

void measureSettling() {
  printHeading("settle after one turn, median of " + std::to_string(kSettleRounds));
  LiveSession small(1);
  LiveSession large(kLongTranscriptBytes);
  const auto timings = interleave({{"0.2 MB transcript", [&](int /*round*/) { return small.settleATurn(); }},
                                   {"100 MB transcript", [&](int /*round*/) { return large.settleATurn(); }}},
                                  kSettleRounds);
  small.check();
  large.check();
  for (const auto& [name, timing] : timings) printTiming(name, timing);
  printFigure("100 MB / 0.2 MB",
              timings.at("100 MB transcript").median / timings.at("0.2 MB transcript").median, "x");
}

}  // namespace
}  // namespace tacet::bench

int main() {
  return tacet::bench::runBenchmark([] {
    tacet::bench::measureUsage();
    tacet::bench::measureSettling();
  });
}
