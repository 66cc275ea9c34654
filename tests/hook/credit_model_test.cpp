// Two sessions and a person act at random in one worktree. The model knows who made each change, and the real
// recorder, git and `coverage` must never say otherwise. Each history is replayed by its seed.

#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <random>

#include "config/text.h"
#include "hook/recorder.h"
#include "ops/query/coverage/coverage.h"
#include "store/keys.h"
#include "tests/support/repository_sandbox.h"

namespace tacet::test {
namespace {

namespace fs = std::filesystem;

constexpr unsigned kShards = 10;
constexpr unsigned kHistoriesPerShard = 100;
constexpr int kSteps = 18;
constexpr std::size_t kTrackedFiles = 4;
const Strings kFiles{"a", "b", "c", "sub/d", "e", "sub/f"};
const std::string kPerson = "person";

struct Tally {
  int made = 0;         ///< Agents' changes that lasted until a scan or an edit could see them.
  int inDoubt = 0;      ///< Those of them that were not credited.
  int overwritten = 0;  ///< Agents' shell changes that someone else replaced before that.
  int undone = 0;       ///< More of them, which someone undid, and which left neither record nor gap.
  int files = 0;        ///< In the final commits, whoever changed them.
  int unknownFiles = 0;
};

class RandomHistory {
 public:
  RandomHistory(unsigned seed, const Settings& settings, std::string project, Tally& tally)
      : random_(seed),
        overlaps_(seed % 2 == 1),
        settings_(settings),
        project_(std::move(project)),
        tally_(tally) {}

  void play() {
    for (Agent& agent : agents_) send(agent, "SessionStart", R"("source":"startup")");
    for (int step = 0; step < kSteps; ++step) pick(5) == 0 ? personActs() : agentActs(agents_.at(pick(2)));
    for (Agent& agent : agents_) {
      while (agent.call) continueCall(agent);
    }
    for (Agent& agent : agents_) {
      if (agent.job) endJob(agent);
      if (agent.busy) endTurn(agent, "Stop");
    }
    SCOPED_TRACE(story_);
    for (const Agent& agent : agents_) checkSession(agent);
    checkCoverage();
  }

 private:
  /// Every write has a text of its own. A deletion has none.
  struct Change {
    std::string party;
    std::string call;
    std::string path;
    std::string text;
    bool expected = false;
    bool overwritten = false;  ///< By another party, before a scan could see it.
    bool undone = false;       ///< By putting back what the file had held, which no scan can see.
  };

  struct Call {
    std::string members;
    std::function<void()> effect;
  };

  struct Agent {
    std::string name;
    bool busy = false;
    std::optional<Call> call;
    std::optional<std::string> job;
    std::map<std::string, std::string> filesSeen;  ///< With their text, at its last scan or edit.
    std::size_t firstUnseen = 0;                   ///< In `changes_`.
  };

  std::size_t pick(std::size_t among) { return random_() % among; }
  std::string at(const std::string& path) const { return project_ + "/" + path; }

  void send(const Agent& agent, const std::string& event, const std::string& members = R"("x":0)") {
    story_ += agent.name + " " + event + " " + members + "\n";
    const RecordingReport report =
        recordInput({R"({"session_id":")" + agent.name + R"(","cwd":)" + jsonString(project_) +
                     R"(,"hook_event_name":")" + event + "\"," + members + "}"},
                    settings_, "");
    EXPECT_EQ(report.inputProblem, "");
    EXPECT_EQ(report.warnings, Strings{});
  }

  std::string git(const Strings& arguments) const {
    std::string out;
    Git(project_, std::chrono::steady_clock::now() + std::chrono::minutes(1))
        .run(arguments, "", [&out](std::string_view part) { out += part; });
    return std::string(trimmed(out));
  }

  /// Nobody acts within one tick of the file system's clock of anyone else.
  void act(const std::string& what, const std::function<void()>& effect) {
    story_ += "  " + what + "\n";
    awaitFileClock(parentOf(project_));
    effect();
    awaitFileClock(parentOf(project_));
  }

  void write(const std::string& party, const std::string& call, const std::string& path) {
    const std::string text = "text " + std::to_string(changes_.size());
    act(party + " writes " + path, [&] { writeText(at(path), text); });
    changes_.push_back({party, call, path, text});
  }

  void remove(const std::string& party, const std::string& call, const std::string& path) {
    if (!pathExists(at(path))) return;
    act(party + " removes " + path, [&] { fs::remove(at(path)); });
    changes_.push_back({party, call, path, ""});
  }

  void rewrite(const std::string& path) {
    if (const auto text = readFile(at(path))) act("rewrite " + path, [&] { writeText(at(path), *text); });
  }

  void bringIn(const std::string& path) {
    act("git brings in " + path, [&] { git({"checkout", "-q", "colleague", "--", path}); });
    changes_.push_back({"colleague", "", path, "theirs " + path});
  }

  void commit(const std::string& party) {
    act(party + " commits", [&] {
      git({"commit", "-qa", "--allow-empty", "-m", std::to_string(story_.size())});
    });
    committers_[git({"rev-parse", "HEAD"})] = party;
  }

  void personActs() {
    // A save during a shell call cannot be told from the call's own work.
    if (agents_[0].call || agents_[1].call) return;
    const std::string& path = kFiles[pick(kFiles.size())];
    const std::size_t kind = pick(10);
    if (kind < 6) return write(kPerson, "", path);
    if (kind < 8) return remove(kPerson, "", path);
    kind == 8 ? commit(kPerson) : bringIn(kFiles[pick(kTrackedFiles)]);
  }

  void agentActs(Agent& agent) {
    if (agent.job && pick(3) == 0)
      return pick(3) == 0 ? endJob(agent) : write(agent.name, *agent.job, kFiles[pick(kFiles.size())]);
    if (agent.call) return continueCall(agent);
    if (!agent.busy) prompt(agent, "go");
    const std::size_t kind = pick(12);
    if (kind < 3) return edit(agent);
    if (kind == 3) return endTurn(agent, pick(3) == 0 ? "Interrupt" : "Stop");
    if (kind == 4 && overlaps_ && !agent.job) return startJob(agent);
    startCall(agent);
    while (!overlaps_ && agent.call) continueCall(agent);
  }

  void prompt(Agent& agent, const std::string& text) {
    send(agent, "UserPromptSubmit", R"("prompt":)" + jsonString(text));
    agent.busy = true;
    noteScan(agent);
  }

  void endTurn(Agent& agent, const std::string& event) {
    send(agent, event, agent.job ? R"("background_tasks":[{}])" : R"("background_tasks":[])");
    agent.busy = false;
    noteScan(agent);
  }

  void noteScan(Agent& agent) {
    std::set<std::string> later;
    for (std::size_t i = changes_.size(); i-- > agent.firstUnseen;) {
      Change& change = changes_[i];
      const bool isLast = later.insert(change.path).second;
      if (change.party != agent.name || change.expected) continue;
      change.expected = isLast && (!change.text.empty() || agent.filesSeen.contains(change.path));
      change.overwritten = !isLast && lastChangeTo(change.path)->party != agent.name;
      change.undone = change.overwritten && isUndone(agent, i);
    }
    agent.firstUnseen = changes_.size();
    agent.filesSeen.clear();
    for (const std::string& path : kFiles) {
      if (const auto text = readFile(at(path))) agent.filesSeen[path] = *text;
    }
  }

  /// Whether the file later went back to something that it had held since the agent's last scan.
  bool isUndone(const Agent& agent, std::size_t index) const {
    const std::string& path = changes_[index].path;
    const auto seen = agent.filesSeen.find(path);
    std::set<std::string> earlier{seen == agent.filesSeen.end() ? "" : seen->second};
    for (std::size_t i = agent.firstUnseen; i < changes_.size(); ++i) {
      if (changes_[i].path != path) continue;
      if (i < index) earlier.insert(changes_[i].text);
      if (i > index && earlier.contains(changes_[i].text)) return true;
    }
    return false;
  }

  Change* lastChangeTo(const std::string& path) {
    const auto last = std::find_if(changes_.rbegin(), changes_.rend(),
                                   [&](const Change& each) { return each.path == path; });
    return last == changes_.rend() ? nullptr : &*last;
  }

  std::string nextCallId() { return "call" + std::to_string(++calls_); }

  void edit(Agent& agent) {
    const std::string id = nextCallId();
    const std::string& path = kFiles[pick(kFiles.size())];
    const std::string members =
        R"("tool_name":"Write","tool_use_id":")" + id + R"(","tool_input":{"file_path":")" + path + "\"}";
    send(agent, "PreToolUse", members);
    write(agent.name, id, path);
    changes_.back().expected = true;
    agent.filesSeen[path] = changes_.back().text;
    send(agent, "PostToolUse", members);
  }

  static std::string shellCall(const std::string& id, const std::string& command) {
    return R"("tool_name":"Bash","tool_use_id":")" + id + R"(","tool_input":{"command":")" + command + "\"}";
  }

  std::pair<std::string, std::function<void()>> pickCommand(const std::string& party, const std::string& id) {
    const std::string& path = kFiles[pick(kFiles.size())];
    const std::string& tracked = kFiles[pick(kTrackedFiles)];
    const std::size_t kind = pick(24);
    if (kind < 12)
      return {kind < 6 ? "echo x >" + path : "./generate", [=, this] { write(party, id, path); }};
    if (kind < 16) return {kind < 15 ? "rm -f " + path : "./tidy", [=, this] { remove(party, id, path); }};
    if (kind < 18) return {"git commit -a", [=, this] { commit(party); }};
    if (kind < 20) return {"git checkout colleague -- " + tracked, [=, this] { bringIn(tracked); }};
    if (kind > 22) return {"ls", [] {}};
    if (kind > 20) return {"sed -i s/absent/x/ " + path, [=, this] { rewrite(path); }};
    return {"chmod u+w " + path, [=, this] {
              std::error_code absent;
              act("chmod " + path,
                  [&] { fs::permissions(at(path), fs::perms::owner_write, fs::perm_options::add, absent); });
            }};
  }

  void startCall(Agent& agent) {
    const std::string id = nextCallId();
    auto [command, effect] = pickCommand(agent.name, id);
    agent.call = {shellCall(id, command), std::move(effect)};
    send(agent, "PreToolUse", agent.call->members);
  }

  void continueCall(Agent& agent) {
    if (const auto effect = std::exchange(agent.call->effect, nullptr)) return effect();
    send(agent, "PostToolUse", agent.call->members);
    agent.call.reset();
  }

  void startJob(Agent& agent) {
    agent.job = nextCallId();
    const std::string members = shellCall(*agent.job, "npm run dev");
    send(agent, "PreToolUse", members);
    send(agent, "PostToolUse", members + R"(,"tool_response":{"backgroundTaskId":"b)" + *agent.job + "\"}");
  }

  void endJob(Agent& agent) {
    if (agent.call) return;
    prompt(agent, "<task-notification>\n<task-id>b" + *agent.job + "</task-id>\n<tool-use-id>" + *agent.job +
                      "</tool-use-id>\n<status>completed</status>\n</task-notification>");
    jobs_.insert(*std::exchange(agent.job, std::nullopt));
  }

  static bool matches(const Change& made, const FileChange& recorded, const LinkKey& key) {
    return recorded.path == key.digest(Linkable::Path, made.path) &&
           (made.text.empty() ? recorded.action == FileAction::Deleted
                              : recorded.after == key.digest(Linkable::Content, made.text));
  }

  void checkSession(const Agent& agent) {
    const Layout layout(settings_.dir);
    const LinkKey key(ensureKeyFile(layout.linkKey()));
    const Identifier id = Identifier::of(agent.name);
    const Session session = readSession({id, layout.sessionLog(id)}).value();
    for (const ChangedFile& file : session.fileChanges) {
      const auto madeIt = [&](const Change& made) {
        const bool rightCall =
            !file.toolCallId || file.toolCallId->text() == made.call || jobs_.contains(made.call);
        return made.party == agent.name && rightCall && matches(made, file.change, key);
      };
      EXPECT_TRUE(!isOwnWork(file.source) || std::ranges::any_of(changes_, madeIt))
          << agent.name << " is credited with another's change in record " << file.position.seq;
    }
    for (const CommitId& made : session.commits) EXPECT_EQ(committers_[made.text()], agent.name);
    for (const Change& made : changes_) {
      if (made.party == agent.name && made.expected) checkRecorded(made, session, key);
      if (made.party == agent.name && made.overwritten) checkTrace(made, session, key);
    }
  }

  void checkTrace(const Change& made, const Session& session, const LinkKey& key) {
    const bool traced = std::ranges::any_of(session.fileChanges, [&](const ChangedFile& file) {
      return file.change.path == key.digest(Linkable::Path, made.path);
    });
    const bool doubted = std::ranges::any_of(
        session.gaps, [](const SessionGap& each) { return each.gap.reason == GapReason::MayBeOverwritten; });
    EXPECT_TRUE(traced || doubted || made.undone) << made.call << " left no trace of " << made.path;
    ++(traced || doubted ? tally_.overwritten : tally_.undone);
  }

  /// A gap would do too, but nothing in these histories calls for one in place of a record.
  void checkRecorded(const Change& made, const Session& session, const LinkKey& key) {
    bool recorded = false;
    bool credited = false;
    for (const ChangedFile& file : session.fileChanges) {
      if (!matches(made, file.change, key)) continue;
      recorded = true;
      credited = credited || isOwnWork(file.source);
    }
    EXPECT_TRUE(recorded) << made.party << "'s change of " << made.path << " in " << made.call
                          << " is missing";
    ++tally_.made;
    if (!credited) ++tally_.inDoubt;
  }

  void checkCoverage() {
    git({"add", "-A"});
    git({"commit", "-q", "--allow-empty", "-m", "all"});
    const Layout layout(settings_.dir);
    Index index(layout);
    const Coverage coverage =
        coverageOf(index, {LinkKey(ensureKeyFile(layout.linkKey()))},
                   Repository::containing(project_).value(), "base..HEAD", std::chrono::minutes(1));
    for (const CoveredFile& covered : coverage.files) {
      ++tally_.files;
      if (covered.judgement.status == Covered::Unknown) ++tally_.unknownFiles;
      if (covered.judgement.status != Covered::Exact) continue;
      // Several parties can each have deleted a file, and then any of them left it as it is.
      const std::string& text = lastChangeTo(covered.file.path)->text;
      const std::string named = covered.judgement.evidence.value().sessionId.text();
      EXPECT_TRUE(std::ranges::any_of(changes_,
                                      [&](const Change& made) {
                                        return made.path == covered.file.path && made.text == text &&
                                               made.party == named;
                                      }))
          << "coverage gives " << covered.file.path << " to " << named;
    }
  }

  std::mt19937 random_;
  bool overlaps_;  ///< Calls may run at the same time, and in the background.
  const Settings& settings_;
  std::string project_;
  Tally& tally_;
  std::array<Agent, 2> agents_{Agent{"one"}, Agent{"two"}};
  std::vector<Change> changes_;
  std::map<std::string, std::string> committers_;
  std::set<std::string> jobs_;
  int calls_ = 0;
  std::string story_;
};

class CreditModel : public Sandbox, public ::testing::WithParamInterface<unsigned> {
 protected:
  // The library starts git with this process's variables.
  // NOLINTBEGIN(concurrency-mt-unsafe)
  CreditModel() : Sandbox(Medium::Memory) {
    ::setenv("GIT_CONFIG_GLOBAL", (home + "/.gitconfig").c_str(), 1);
  }
  ~CreditModel() override { ::unsetenv("GIT_CONFIG_GLOBAL"); }
  // NOLINTEND(concurrency-mt-unsafe)
};

TEST_P(CreditModel, NobodyIsCreditedWithAnothersChangeAndNoChangeGoesMissing) {
  shell(R"(git init -q --template=; git config maintenance.auto false; mkdir sub; touch sub/.keep
      for f in a b c sub/d; do printf "first $f" >$f; done; git add -A; git commit -qm first; git tag base
      git checkout -qb colleague; for f in a b c sub/d; do printf "theirs $f" >$f; done; git commit -qam theirs
      git checkout -q main; git gc -q)");
  const Settings settings = loadSettings(
      [this](const std::string& name) {
        return variables.contains(name) ? std::optional(variables.at(name)) : std::nullopt;
      },
      root + "/no-managed-settings");
  const std::string worktree = root + "/worktree";
  std::array<Tally, 2> tallies;
  for (unsigned i = 0; i < kHistoriesPerShard && !HasFailure(); ++i) {
    const unsigned seed = GetParam() * kHistoriesPerShard + i;
    SCOPED_TRACE("seed " + std::to_string(seed));
    fs::remove_all(worktree);
    fs::remove_all(layout().root());
    fs::copy(project, worktree, fs::copy_options::recursive);
    RandomHistory(seed, settings, worktree, tallies.at(seed % 2)).play();
  }
  for (const Tally& tally : tallies) {
    std::cout << (&tally == tallies.data() ? "Calls apart: " : "Calls overlapping: ") << tally.inDoubt
              << " of " << tally.made << " agents' changes unknown, " << tally.overwritten
              << " more overwritten, " << tally.undone << " undone; " << tally.unknownFiles << " of "
              << tally.files << " committed files unknown\n";
  }
  // The target is 5% of all shards together. One shard has only about 300 changes, and strays from that.
  EXPECT_LT(tallies[0].inDoubt * 100, tallies[0].made * 8);
}

INSTANTIATE_TEST_SUITE_P(Shard, CreditModel, ::testing::Range(0U, kShards));

}  // namespace
}  // namespace tacet::test
