#include "tests/bench/history.h"

#include <array>
#include <random>
#include <utility>

#include "hook/worktree/repository.h"
#include "store/hex.h"
#include "store/keys.h"
#include "store/log.h"

namespace tacet::bench {
namespace {

constexpr int kFiles = 2000;
constexpr int kTurns = 5;
constexpr int kCallsInATurn = kCallsInASession / kTurns;
constexpr int kEditsInATurn = 2;
constexpr int kResponsesInATurn = 3;

class History {
 public:
  explicit History(const Workbench& bench)
      : layout_(bench.layout()),
        key_(ensureKeyFile(layout_.linkKey())),
        repository_(Repository::containing(bench.project).value()) {}

  SessionListed addSession(SessionLength length) {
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
    if (length == SessionLength::Usual) {
      add(CapabilitiesListed{{{CapabilityKind::Skill, Identifier::of("review")}}});
      for (int turn = 0; turn < kTurns; ++turn) addTurn(repository, kCallsInATurn, kResponsesInATurn);
      add(CommitCreated{CommitId::parse(randomHex(20)).value(), repository});
    } else {
      addTurn(repository, 1, 0);
    }
    add(SessionEnded{});
    File::openToAppend(layout_.sessionLog(session)).write(std::exchange(lines_, {}));
    if (length == SessionLength::Usual)
      replaceFile(layout_.sessionKey(session), randomHex(32) + "\n", Durability::Unsynced);
    return {.logId = next_.log, .sessionId = session};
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

  void addTurn(const Digest& repository, int calls, int responses) {
    constexpr std::array kTools{"Bash", "Read", "Grep", "Glob", "WebFetch", "mcp__tracker__search"};
    add(PromptRecorded{.prompt = anyDigest()});
    for (int call = 0; call < calls; ++call) {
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
    for (int response = 0; response < responses; ++response) {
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

}  // namespace

std::string fileName(Count number) {
  return "src/file" + std::to_string(number);
}

void commitFiles(const Workbench& bench) {
  bench.shell("mkdir src; for n in $(seq 0 " + std::to_string(kFiles - 1) +
              "); do echo $n >src/file$n; done; git add -A; git commit -qm files;"
              "for n in $(seq 20); do echo more >>src/file$n; done; git commit -qam more");
}

Identifier addHistory(const Workbench& bench, int sessions, SessionLength length) {
  execute(bench.tacet({"key", "show"}));  // Opens the ledger.
  History history(bench);
  std::vector<Body> listings;
  while (std::ssize(listings) < sessions) listings.emplace_back(history.addSession(length));
  LogWriter(bench.layout().ledger(), std::nullopt, Identifier::of("local"))
      .append(listings, Timestamp::now());
  return std::get<SessionListed>(listings.back()).sessionId;
}

}  // namespace tacet::bench
