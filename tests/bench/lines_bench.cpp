// How well `tacet blame` agrees with `git blame -w` after a squash, and what line evidence costs.
// It replays this project's history, and each git bundle in ../shared/public/histories.

#include <algorithm>
#include <filesystem>

#include "config/text.h"
#include "store/json.h"
#include "store/json_writer.h"
#include "store/log.h"
#include "tests/bench/history.h"
#include "tests/bench/report.h"
#include "tests/bench/workbench.h"

namespace tacet::bench {
namespace {

constexpr std::size_t kReplayedFiles = 40;
constexpr std::size_t kVersions = 8;
constexpr std::ptrdiff_t kShortestJudgedLine = 10;
constexpr Count kLargeChange = 500;
constexpr int kLinesInLongFile = 2000;

std::string editMembers(const std::string& path, int call, std::string_view written) {
  JsonWriter quoted;
  quoted.value(path);
  JsonWriter text;
  text.value(written);
  return R"("tool_name":"Edit","tool_use_id":")" + toolCallId(call) + R"(","tool_input":{"file_path":)" +
         quoted.take() + R"(,"old_string":"a","new_string":)" + text.take() + R"(},"tool_response":{})";
}

/// Returns the milliseconds that its two hooks took.
double editFile(const Workbench& bench, const std::string& name, const std::string& content, int call) {
  const std::string path = bench.project + "/" + name;
  // The input has the whole lines from the first difference to the last.
  const std::string old = readFile(path).value_or("");
  std::string_view written = content;
  const auto head = static_cast<std::size_t>(std::ranges::mismatch(old, content).in2 - content.begin());
  const auto tail = static_cast<std::size_t>(
      std::mismatch(old.rbegin(), old.rend(), content.rbegin(), content.rend()).second - content.rbegin());
  written = written.substr(0, written.find('\n', std::max(head, content.size() - tail)));
  written.remove_prefix(written.substr(0, head).rfind('\n') + 1);
  const std::string members = editMembers(path, call, written);
  const double before = execute(bench.hook("PreToolUse", members)).milliseconds;
  replaceFile(path, content, Durability::Unsynced);
  return before + execute(bench.hook("PostToolUse", members)).milliseconds;
}

/// Of the text files that were changed most often, versions spread evenly over their history.
std::vector<std::vector<std::string>> versionsIn(const Workbench& bench, const std::string& repository) {
  const auto git = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"git", "-c", "safe.directory=*", "-C", repository});
    return execute(bench.command(std::move(arguments))).out;
  };
  std::map<std::string, std::vector<std::string>> byPath;
  const std::string log = git({"log", "--reverse", "--first-parent", "--raw", "--no-abbrev", "--no-renames",
                               "--diff-filter=AM", "--format="});
  for (std::string_view line : split(log, '\n')) {
    const auto words = split(takeUntil(line, '\t'), ' ');
    if (words.size() == 5 && words[1].starts_with("100")) byPath[std::string(line)].emplace_back(words[3]);
  }
  std::vector<std::vector<std::string>> histories;
  histories.reserve(byPath.size());
  for (auto& [path, blobs] : byPath) histories.push_back(std::move(blobs));
  std::ranges::stable_sort(histories, std::greater(), [](const auto& blobs) { return blobs.size(); });
  std::vector<std::vector<std::string>> files;
  for (const auto& blobs : histories) {
    if (files.size() == kReplayedFiles || blobs.size() < 3) break;
    const std::size_t count = std::min(kVersions, blobs.size());
    std::vector<std::string> versions(count);
    for (std::size_t i = 0; i < count; ++i)
      versions[i] = git({"cat-file", "blob", blobs[i * (blobs.size() - 1) / (count - 1)]});
    if (versions.back().find('\0') == std::string::npos) files.push_back(std::move(versions));
  }
  return files;
}

/// Half of the files start with the agent's turn, and half of those are written by a shell command.
void replay(const Workbench& bench, const std::vector<std::vector<std::string>>& files) {
  int call = 0;
  for (std::size_t round = 0; round <= kVersions; ++round) {
    const bool agent = round % 2 == 0;
    std::map<std::string, const std::string*> byShell;
    if (agent) bench.startTurn();
    for (std::size_t file = 0; file < files.size(); ++file) {
      if (round < file % 2 || round - file % 2 >= files[file].size()) continue;
      const std::string name = "file" + std::to_string(file);
      const std::string& content = files[file][round - file % 2];
      if (!agent) {
        replaceFile(bench.project + "/" + name, content, Durability::Unsynced);
      } else if (file % 4 < 2) {
        editFile(bench, name, content, ++call);
      } else {
        byShell[name] = &content;
      }
    }
    if (agent) {
      execute(bench.shellCall("PreToolUse", ++call));
      bench.shell("sleep 0.02");  // The clock of files lags.
      for (const auto& [name, content] : byShell)
        replaceFile(bench.project + "/" + name, *content, Durability::Unsynced);
      execute(bench.shellCall("PostToolUse", call));
      execute(bench.hook("Stop"));
    }
    bench.shell(std::string("git add -A; git commit -q --allow-empty -m turn --author='") +
                (agent ? "Agent" : "Person") + " <dev@example.invalid>'");
  }
  bench.shell(
      "git branch turns; git reset -q --soft $(git rev-list --max-parents=0 HEAD); git commit -qm squashed");
}

void compareWithGit(const Workbench& bench, std::size_t files) {
  double agents = 0;
  double claimed = 0;
  double agreed = 0;
  double unknown = 0;
  double judged = 0;
  for (std::size_t file = 0; file < files; ++file) {
    const std::string name = "file" + std::to_string(file);
    const JsonDocument answer(execute(bench.tacet({"blame", name, "--json"})).out);
    std::vector<std::string> statuses;
    for (const Json range : answer["ranges"].items())
      statuses.resize(range["end"].integer().value_or(0), std::string(range["status"].text()));
    const std::string truth =
        execute(bench.command({"git", "blame", "-w", "--line-porcelain", "turns", "--", name})).out;
    bool byAgent = false;
    std::size_t number = 0;
    for (const std::string_view line : split(truth, '\n')) {
      if (line.starts_with("author ")) byAgent = line == "author Agent";
      if (!line.starts_with('\t')) continue;
      const std::string& status = statuses.at(number++);
      if (std::ranges::count_if(line, [](unsigned char c) { return c > ' '; }) < kShortestJudgedLine)
        continue;
      ++judged;
      agents += byAgent ? 1 : 0;
      claimed += status == "agent" ? 1 : 0;
      agreed += byAgent && status == "agent" ? 1 : 0;
      unknown += status == "unknown" ? 1 : 0;
    }
  }
  require(agreed > 0, "some lines to be an agent's");
  printFigure("lines judged", judged, "lines");
  printFigure("precision", 100 * agreed / claimed, "%", atLeast(99));
  printFigure("recall", 100 * agreed / agents, "%", atLeast(98));
  printFigure("unknown", 100 * unknown / judged, "%");
}

void measureBytes(const Workbench& bench) {
  std::map<bool, std::pair<double, double>> bytesAndLines;
  const auto log = File::openToRead(bench.layout().sessionLog(Identifier::of(bench.session)));
  if (!log) throw Error("the replay left no log");
  forEachRecord(LineReader(*log), [&](const Record& record, std::string_view line) {
    const auto* added = record.as<LinesAdded>();
    if (added == nullptr) return;
    Count lines = 0;
    for (const Fingerprints& run : added->runs.runs()) lines += std::ssize(run) - 2;
    auto& [bytes, total] = bytesAndLines[lines >= kLargeChange];
    bytes += static_cast<double>(line.size() + 1);
    total += static_cast<double>(lines);
  });
  for (const auto& [large, sums] : bytesAndLines) {
    printFigure(large ? "whole records, changes of 500 lines or more" : "whole records, smaller changes",
                sums.first / sums.second, "bytes a line", large ? std::optional(atMost(4)) : std::nullopt);
  }
}

void measureAccuracy(const std::string& name, const std::string& source) {
  Workbench bench;
  bench.variables["TACET_LINE_EVIDENCE"] = "true";
  const bool bundle = source.ends_with(".bundle");
  if (bundle) execute(bench.command({"git", "clone", "-q", "--bare", source, bench.root + "/source"}));
  const auto files = versionsIn(bench, bundle ? bench.root + "/source" : source);
  require(!files.empty(), name + " to have a history, which a shallow clone lacks");
  printHeading("Replaying " + std::to_string(files.size()) + " files of " + name + ", squashed");
  replay(bench, files);
  compareWithGit(bench, files.size());
  measureBytes(bench);
}

/// Each version differs from the one before it in ten lines.
std::string longFile(int version) {
  constexpr int kBlocks = kLinesInLongFile / 10;
  std::string text;
  for (int line = 0; line < kLinesInLongFile; ++line) {
    const int rewrites = (version + kBlocks - 1 - line / 10 * 37 % kBlocks) / kBlocks;
    text += "    total += weigh(items[" + std::to_string(line) + "], " + std::to_string(rewrites) + ");\n";
  }
  return text;
}

void commitLongFile(const Workbench& bench) {
  replaceFile(bench.project + "/long.c", longFile(0), Durability::Unsynced);
  bench.shell("git add -A; git commit -qm long");
  bench.startTurn();
}

void measureHook() {
  constexpr int kRounds = 101;
  const Workbench without;
  Workbench with;
  with.variables["TACET_LINE_EVIDENCE"] = "true";
  const auto editing = [](const Workbench& bench) {
    commitFiles(bench);
    commitLongFile(bench);
    return [&bench, version = 0](int /*round*/) mutable {
      // So that the hook before the edit finds nothing cached, as at a turn's first edit of a file.
      std::filesystem::remove_all(bench.layout().sessionCache(Identifier::of(bench.session)) + "/lines");
      ++version;
      return editFile(bench, "long.c", longFile(version), version);
    };
  };
  printHeading("The two hooks of an edit in a 2,000-line file, median of " + std::to_string(kRounds));
  const auto times = interleave({{"without", editing(without)}, {"with", editing(with)}}, kRounds);
  require(contains(execute(with.tacet({"blame", "long.c", "--json"})).out, R"("agent")"), "line evidence");
  printTiming("without line evidence", times.at("without"));
  printTiming("with it", times.at("with"));
  printFigure("ratio", times.at("with").median / times.at("without").median, "x", atMost(1.5));
}

void measureBlame() {
  constexpr int kSessions = 10'000;
  constexpr int kCommits = 30;
  constexpr int kRounds = 21;
  Workbench bench;
  bench.variables["TACET_LINE_EVIDENCE"] = "true";
  commitFiles(bench);
  addHistory(bench, kSessions);
  commitLongFile(bench);
  for (int version = 1; version <= kCommits; ++version) {
    editFile(bench, "long.c", longFile(version), version);
    bench.shell("git commit -qam more");
  }
  execute(bench.hook("Stop"));
  require(contains(execute(bench.tacet({"blame", "long.c", "--json"})).out, R"("agent")"),
          "an agent's lines");
  const auto timed = [](Command command) {
    return [command = std::move(command)](int /*round*/) { return execute(command).milliseconds; };
  };
  printHeading("That file after 30 commits, in a store of a million records, median of " +
               std::to_string(kRounds));
  const auto times = interleave({{"git", timed(bench.command({"git", "blame", "-w", "long.c"}))},
                                 {"who", timed(bench.tacet({"who", "long.c"}))},
                                 {"tacet", timed(bench.tacet({"blame", "long.c"}))}},
                                kRounds);
  printFigure("git blame -w", times.at("git").median, "ms");
  printFigure("tacet who", times.at("who").median, "ms");
  printFigure("tacet blame", times.at("tacet").median, "ms",
              atMost(std::max(100.0, 2 * times.at("git").median)));
}

void measure() {
  measureAccuracy("this project", sourcePath(""));
  const std::string others = sourcePath("../shared/public/histories/");
  if (!pathExists(others)) printHeading("No other history is replayed: " + others + " is missing");
  for (const std::string& name : listFolder(others)) {
    if (name.ends_with(".bundle")) measureAccuracy(name, others + name);
  }
  measureHook();
  measureBlame();
}

}  // namespace
}  // namespace tacet::bench

int main() {
  return tacet::bench::runBenchmark(tacet::bench::measure);
}
