// What the two ends of a turn cost in a large repository, beside plain `git status`.

#include <span>

#include "store/file.h"
#include "store/json.h"
#include "tests/bench/report.h"
#include "tests/bench/workbench.h"

namespace tacet::bench {
namespace {

constexpr int kFiles = 50'000;
constexpr int kChangedFiles = 10;
constexpr int kRounds = 20;

class LargeRepository {
 public:
  LargeRepository() {
    for (int file = 0; file < kFiles; ++file) write(file);
    // An index no newer than its files makes git read them all, which no repository in use suffers for long.
    bench.shell("find . -name '*.c' -exec touch -d yesterday {} +; git add -A; git commit -qm files");
    execute(bench.hook("SessionStart", R"("source":"startup")"));
  }

  double prompt() const { return execute(bench.hook("UserPromptSubmit", R"("prompt":"go")")).milliseconds; }
  double stop() const { return execute(bench.hook("Stop")).milliseconds; }

  /// Changes files that were clean, so that their earlier content has to come from git.
  void work() {
    for (int i = 0; i < kChangedFiles; ++i) write(++changes * 61);
  }

  Workbench bench;
  int changes = 0;
  int calls = 0;

 private:
  void write(int file) const {
    replaceFile(bench.project + "/module" + std::to_string(file / 50) + "/file" + std::to_string(file) + ".c",
                "int revision = " + std::to_string(changes) + ";\n", Durability::Unsynced);
  }
};

void measureScans() {
  printHeading("A repository of 50,000 files, median of " + std::to_string(kRounds));
  LargeRepository repository;
  const auto prompt = [&](int /*round*/) {
    const double taken = repository.prompt();
    repository.stop();
    return taken;
  };
  const auto stopAfter = [&](const std::function<void()>& work) {
    return [&repository, work](int /*round*/) {
      repository.prompt();
      execute(repository.bench.shellCall("PreToolUse", ++repository.calls));
      work();
      execute(repository.bench.shellCall("PostToolUse", repository.calls));
      return repository.stop();
    };
  };
  const std::vector<Contender> contenders{
      {"git status",
       [&](int /*round*/) {
         return execute(repository.bench.command({"git", "status"})).milliseconds;
       }},
      {"prompt", prompt},
      {"Stop, nothing changed", stopAfter([] {})},
      {"Stop, 10 files changed", stopAfter([&] { repository.work(); })},
      {"Stop, 10 files changed and committed", stopAfter([&] {
         repository.work();
         repository.bench.shell("git commit -qam work");
       })}};
  const auto timings = interleave(contenders, kRounds);

  const JsonDocument shown(execute(repository.bench.tacet({"show", "last", "--json"})).out);
  require(std::ssize(shown["fileChanges"].items()) == repository.changes && shown["gaps"].items().empty(),
          "each change once, and no gap");
  for (const Contender& contender : contenders) printTiming(contender.name, timings.at(contender.name));
  for (const Contender& contender : std::span(contenders).subspan(1)) {
    printFigure(contender.name + " / git",
                timings.at(contender.name).median / timings.at("git status").median, "x");
  }
}

}  // namespace
}  // namespace tacet::bench

int main() {
  return tacet::bench::runBenchmark(tacet::bench::measureScans);
}
