// How fast questions are answered over a million records in 10,000 sessions, and what a rebuild costs.

#include <array>
#include <random>
#include <utility>

#include "hook/worktree/repository.h"
#include "store/hex.h"
#include "store/json.h"
#include "store/keys.h"
#include "store/log.h"
#include "tests/bench/report.h"
#include "tests/bench/workbench.h"

namespace tacet::bench {
namespace {

constexpr int kSessions = 10'000;
constexpr int kFiles = 2000;
constexpr int kTurns = 5;
constexpr int kCallsInATurn = 6;
constexpr int kEditsInATurn = 2;
constexpr int kResponsesInATurn = 3;
constexpr int kRounds = 21;
constexpr int kRebuilds = 3;

std::string fileName(Count number) {
  return "src/file" + std::to_string(number);
}

/// Writes sessions of 100 records: a team's year in the workbench's repository.
class History {
 public:
  explicit History(const Workbench& bench)
      : layout_(bench.layout()),
        key_(ensureKeyFile(layout_.linkKey())),
        repository_(Repository::containing(bench.project).value()) {}

  /// Returns its id.
  Identifier addSession() {
    constexpr Count kYearMs = Count{365} * 86'400'000;
    const Identifier session = Identifier::of(randomHex(18));
    const Identifier actor = Identifier::of("usr_" + std::to_string(below(50)));
    const Digest repository = repository_.digest(key_);
    next_ = {.at = {Timestamp::now().ms - kYearMs / 100 - below(kYearMs)},
             .log = Identifier::of(randomHex(12)),
             .seq = 1,
             .session = session,
             .tenant = Identifier::of("local")};
    add(LogOpened{.actorId = actor,
                  .environment = Identifier::of("development"),
                  .linkKeyId = key_.id(),
                  .runtime = Runtime::ClaudeCode,
                  .version = Identifier::of("1")});
    add(SessionStarted{actor, key_.digest(Linkable::Branch, "topic" + std::to_string(below(3000))),
                       Identifier::of("model"), repository});
    add(CapabilitiesListed{{{CapabilityKind::Skill, Identifier::of("review")}}});
    for (int turn = 0; turn < kTurns; ++turn) addTurn(repository);
    add(CommitCreated{CommitId::parse(randomHex(20)).value(), repository});
    add(SessionEnded{});
    replaceFile(layout_.sessionLog(session), std::exchange(lines_, {}), Durability::Unsynced);
    return session;
  }

 private:
  Count below(Count limit) { return static_cast<Count>(random_() % limit); }
  Digest anyDigest() { return {sha256(std::to_string(random_()))}; }

  void add(Body body) {
    next_.body = std::move(body);
    const std::string line = encodeRecord(next_);
    lines_.append(line).append("\n");
    next_.prev = leafHash(line);
    next_.at.ms += below(20'000);
    ++next_.seq;
  }

  void addTurn(const Digest& repository) {
    constexpr std::array kTools{"Bash", "Read", "Grep", "Glob", "WebFetch", "mcp__tracker__search"};
    add(PromptRecorded{.prompt = anyDigest()});
    for (int call = 0; call < kCallsInATurn; ++call) {
      const bool edits = call < kEditsInATurn;
      const Identifier tool = Identifier::of(edits ? "Edit" : kTools.at(below(kTools.size())));
      const Identifier id = Identifier::of(toolCallId(++calls_));
      const Digest input = anyDigest();
      add(ToolRequested{.input = input, .tool = tool, .toolCallId = id});
      add(ToolCalled{.durationMs = below(Count{2} << below(16)),
                     .input = input,
                     .output = anyDigest(),
                     .status = !edits && below(20) == 0 ? CallStatus::Failed : CallStatus::Succeeded,
                     .tool = tool,
                     .toolCallId = id});
      if (!edits) continue;
      const Digest path = key_.digest(Linkable::Path, fileName(below(kFiles)));
      add(FilesChanged{{{FileAction::Modified, anyDigest(), anyDigest(), path}},
                       key_.id(),
                       repository,
                       Risk::Update,
                       ChangeSource::Edit,
                       id});
    }
    add(TurnEnded{.message = anyDigest()});
    for (int response = 0; response < kResponsesInATurn; ++response) {
      const UsageCounts counts{below(100), below(5000), below(150'000), below(2000)};
      add(UsageRecorded{.contextDepth = counts.depth(),
                        .counts = counts,
                        .responseId = Identifier::of("msg_" + randomHex(12))});
    }
  }

  Layout layout_;
  LinkKey key_;
  Repository repository_;
  std::mt19937_64 random_;
  Record next_;
  std::string lines_;
  int calls_ = 0;
};

void measureRebuild(const Workbench& bench) {
  printHeading("Rebuilding the index of a million records in 10,000 sessions, median of " +
               std::to_string(kRebuilds));
  const std::string index = bench.layout().cache() + "/index.sqlite";
  const Command newest = bench.tacet({"sessions", "--limit", "1"});
  const auto rebuild = [&](int /*round*/) {
    removeFile(index);
    return execute(newest).milliseconds;
  };
  printFigure("time", interleave({{"rebuild", rebuild}}, kRebuilds).at("rebuild").median / 1000, "s",
              atMost(20));
  removeFile(index);
  printFigure("peak memory", peakMegabytes(newest), "MB", atMost(200));
  printFigure("index", static_cast<double>(bytesUnder(bench.layout().cache())) / 1e6, "MB", atMost(200));
  printFigure("logs", static_cast<double>(bytesUnder(bench.layout().sessions())) / 1e6, "MB");
}

void measureQuestions(const Workbench& bench, const Identifier& session) {
  const auto answer = [&bench](std::vector<std::string> arguments) {
    arguments.emplace_back("--json");
    return JsonDocument(execute(bench.tacet(arguments)).out);
  };
  require(answer({"sessions"}).root().items().size() == kSessions, "every session to be listed");
  require(answer({"stats"})["toolCalls"].integer() == kSessions * kTurns * kCallsInATurn,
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
  bench.shell("mkdir src; for n in $(seq 0 " + std::to_string(kFiles - 1) +
              "); do echo $n >src/file$n; done; git add -A; git commit -qm files;"
              "for n in $(seq 20); do echo more >>src/file$n; done; git commit -qam more");
  History history(bench);
  Identifier session;
  for (int i = 0; i < kSessions; ++i) session = history.addSession();
  bench.shell("sync -f .");
  measureRebuild(bench);
  measureQuestions(bench, session);
}

}  // namespace
}  // namespace tacet::bench

int main() {
  return tacet::bench::runBenchmark(tacet::bench::measure);
}
