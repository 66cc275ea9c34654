// The index folds only what a long log has gained. Whatever becomes of the log, its rows must be a rebuild's.

#include <random>

#include "config/text.h"
#include "ops/query/index/schema.h"
#include "ops/query/index/table_rows.h"
#include "ops/query/index/writer.h"
#include "store/log.h"
#include "tests/support/sandbox.h"

namespace tacet::test {
namespace {

/// Writes records that often concern the last few calls, files and responses, and now and then older ones.
class RandomLog {
 public:
  explicit RandomLog(unsigned seed) : random_(seed), slips_(seed % 2 == 0 ? 25 : 400) {
    next_ = {.at = {1'700'000'000'000},
             .log = Identifier::of("log"),
             .seq = 1,
             .session = Identifier::of("s"),
             .tenant = Identifier::of("local")};
    add(opening());
  }

  std::string text() const {
    std::string all;
    for (const std::string& line : lines_) all.append(line).append("\n");
    return all;
  }

  void grow() {
    for (Count left = 1 + below(8); left > 0; --left)
      add(below(2) == 0 ? ofACall() : below(2) == 0 ? ofAFile() : other());
  }

  void harm() {
    const auto line = lines_.begin() + below(std::ssize(lines_));
    switch (below(5)) {
      case 0:
        lines_.erase(line + 1, lines_.end());
        break;
      case 1:
        *line = "damaged";
        break;
      case 2:
        lines_.push_back(*line);
        break;
      case 3:
        std::swap(*line, lines_.back());
        break;
      default:
        // The same length, and a head that the next record still follows.
        if (const auto at = line->find("\"at\":\"2023"); at != std::string::npos) (*line)[at + 9] = '2';
    }
  }

  Count below(Count limit) { return static_cast<Count>(random_() % limit); }

 private:
  template <NamedEnum E>
  E any() {
    return static_cast<E>(below(std::ssize(kNames<E>)));
  }
  template <class T>
  std::optional<T> maybe(T value, Count oneIn = 2) {
    return below(oneIn) == 0 ? std::optional(value) : std::nullopt;
  }
  Identifier name(const std::string& stem, Count choices = 3) { return numbered(stem, below(choices)); }
  static Identifier numbered(const std::string& stem, Count number) {
    return Identifier::of(stem + std::to_string(number));
  }
  static Digest digest(Count number) { return {sha256(std::to_string(number))}; }
  Count recent(Count last) {
    return below(slips_) == 0 ? below(last + 1) : std::max<Count>(0, last - below(2));
  }
  /// Some clients count their calls, and then an id can repeat.
  static Identifier callId(Count number) { return numbered(number % 3 == 0 ? "call_" : "toolu", number); }
  std::optional<Recovered> recovered() {
    return maybe(Recovered{{next_.at.ms - below(9000)}, any<RecoveredBy>(), name("rules")}, 8);
  }
  std::vector<CallReason> reasons() {
    return below(4) == 0 ? std::vector{any<CallReason>()} : std::vector<CallReason>();
  }
  std::optional<Risk> risk() { return maybe(below(2) == 0 ? Risk::Delete : any<Risk>()); }

  void add(Body body) {
    next_.body = std::move(body);
    next_.at.ms += below(3) * 500;
    lines_.push_back(encodeRecord(next_));
    next_.prev = leafHash(lines_.back());
    ++next_.seq;
  }

  LogOpened opening() {
    return {.actorId = name("actor"),
            .environment = name("environment"),
            .linkKeyId = name("key"),
            .runtime = any<Runtime>(),
            .version = name("v"),
            .sessionKeyId = maybe(name("key"))};
  }

  Body ofACall() {
    const Category category = below(2) == 0 ? Category::Shell : any<Category>();
    const auto programs = below(4) == 0 ? std::vector{any<Program>()} : std::vector<Program>();
    const Count call = below(3) == 0 ? ++calls_ : recent(calls_);
    const auto input = maybe(digest(below(2)));
    switch (below(8)) {
      case 0:
        return TaskNotified{.message = digest(0),
                            .status = any<CallStatus>(),
                            .toolCallId = callId(call),
                            .recovered = recovered()};
      case 1:
        return EventObserved{.event = Identifier::of("PermissionRequest"),
                             .mode = maybe(any<PermissionMode>()),
                             .name = name("tool"),
                             .risk = risk(),
                             .reasons = reasons(),
                             .toolCallId = maybe(callId(call), 3)};
      case 2:
      case 3:
        return ToolRequested{.category = category,
                             .input = input,
                             .mode = maybe(any<PermissionMode>()),
                             .programs = programs,
                             .risk = risk(),
                             .tool = name("tool"),
                             .toolCallId = callId(call),
                             .reasons = reasons()};
      default:
        return ToolCalled{
            .capability = maybe(Capability{any<CapabilityKind>(), name("skill"), maybe(name("server"))}, 4),
            .category = category,
            .durationMs = maybe(below(900)),
            .input = input,
            .programs = programs,
            .risk = risk(),
            .status = any<CallStatus>(),
            .taskId = maybe(name("task"), 6),
            .tool = name("tool"),
            .toolCallId = callId(call),
            .recovered = recovered(),
            .reasons = reasons(),
            .routine = maybe(true, 4)};
    }
  }

  Body ofAFile() {
    const auto change = [this](Count file) {
      return FileChange{any<FileAction>(), digest(file), std::nullopt, digest(file)};
    };
    if (below(4) == 0) {
      const Digest file = digest(recent(files_));
      return LinesAdded{
          .after = file, .movedFrom = {digest(below(3))}, .path = file, .runs = LineRuns({{2, 3, 4}})};
    }
    FilesChanged changed{{change(below(3) == 0 ? recent(files_) : ++files_)},
                         name("key"),
                         digest(below(5) / 4),
                         below(2) == 0 ? Risk::Delete : any<Risk>(),
                         below(2) == 0 ? ChangeSource::Scan : static_cast<ChangeSource>(below(3)),
                         maybe(callId(recent(calls_))),
                         maybe(digest(7)),
                         recovered(),
                         maybe(true)};
    if (below(4) == 0) changed.files.push_back(change(++files_));
    return changed;
  }

  Body other() {
    switch (below(16)) {
      case 0:
        return PromptRecorded{
            .mode = maybe(any<PermissionMode>()), .prompt = digest(0), .recovered = recovered()};
      case 1:
        return TurnEnded{.error = maybe(Detail::Other, 4),
                         .mode = maybe(any<PermissionMode>()),
                         .model = maybe(name("model", 6))};
      case 2:
        return SessionStarted{name("actor"), maybe(digest(1)), maybe(name("model", 6)),
                              maybe(digest(below(2))), any<StartSource>()};
      case 3:
        return CostReported{below(900), maybe(name("model")), next_.at, recovered()};
      case 4:
        return RepositoryIdentified{digest(below(2)), digest(below(2)), maybe(below(2))};
      case 5:
        return below(2) == 0 ? Body(SessionEnded{}) : Body(Gap{.reason = any<GapReason>()});
      case 6:
        return below(2) == 0 ? Body(SkillTyped{name("skill")})
                             : Body(ClientIdentified{maybe(name("model", 6)), maybe(name("v"))});
      case 7:
        return below(4) == 0 ? Body(opening()) : Body(ContextCompacted{});
      default:
        return UsageRecorded{.counts = {below(2), 0, 0, below(2)},
                             .inherited = maybe(true, 5),
                             .model = maybe(name("model", 6)),
                             .responseId = numbered("msg", below(3) == 0 ? recent(responses_) : ++responses_),
                             .recovered = recovered()};
    }
  }

  std::mt19937 random_;
  Count slips_;  ///< One reference in so many is to anything earlier.
  Record next_;
  std::vector<std::string> lines_;
  Count calls_ = 0;
  Count files_ = 0;
  Count responses_ = 0;
};

class IndexGrowth : public Sandbox {
 protected:
  IndexGrowth() : Sandbox(Medium::Memory) {}

  static Database emptyIndex() {
    constexpr int kReadWrite = 2;
    Database database(":memory:", kReadWrite, 0);
    ensureSchema(database);
    return database;
  }

  void update(const Database& database, const std::vector<const SessionFile*>& files,
              FoldKeeping keeping) const {
    // Two writes of one size can fall within a tick of the file system's clock.
    database.execute("UPDATE logs SET size = -1");
    IndexWriter writer(database, keeping);
    writer.update(layout(), files, [](const SessionFile& /*file*/, auto /*log*/) {});
    writer.commit();
  }

  static std::multiset<std::string> rowsOf(const Database& database) {
    std::multiset<std::string> rows;
    for (const LogTable& table : kLogTables) {
      const std::string name(table.name);
      Statement columns = database.prepare(
          "SELECT group_concat('quote(' || name || ')', ' || '' '' || ') FROM pragma_table_info(?)", {name});
      columns.step();
      for (Statement row = database.prepare("SELECT " + std::string(columns.text(0)) + " FROM " + name);
           row.step();)
        rows.insert(name + " " + std::string(row.text(0)));
    }
    return rows;
  }

  static Strings lacking(const std::multiset<std::string>& rows, const std::multiset<std::string>& wanted) {
    Strings absent;
    std::ranges::set_difference(wanted, rows, std::back_inserter(absent));
    return absent;
  }

  /// A live session of that many calls, whose state the index keeps.
  void recordLongSession(int calls) {
    send("SessionStart", R"("source":"startup")");
    std::vector<Body> bodies;
    bodies.reserve(calls);
    for (int call = 0; call < calls; ++call) {
      bodies.emplace_back(ToolCalled{.status = CallStatus::Succeeded,
                                     .tool = Identifier::of("Bash"),
                                     .toolCallId = Identifier::of("zqcall" + std::to_string(call))});
    }
    LogWriter(logPath(), Identifier::of(session), Identifier::of("local")).append(bodies, Timestamp::now());
  }

  std::string listed(const std::string& member) const {
    return column(tacet({"sessions", "--json"}).json().root(), member).at(0);
  }
};

// Each run with --gtest_repeat takes further seeds.
TEST_F(IndexGrowth, ALogGrownAndHarmedInRandomStepsHasTheRowsOfARebuild) {
  static unsigned seed = 0;
  constexpr int kSeeds = 8;
  constexpr int kSteps = 40;
  int resumed = 0;
  for (const unsigned last = seed + kSeeds; seed < last; ++seed) {
    const FoldKeeping eager{1, seed % 3 == 0 ? 1000 : 1, 1 + seed % 5};
    SessionFile file{Identifier::of(session), logPath()};
    const Database grown = emptyIndex();
    RandomLog log(seed);
    RandomLog copy = log;
    for (int step = 0; step < kSteps; ++step) {
      if (log.below(15) == 0) {
        copy = log;
        log.harm();
      } else if (log.text() != copy.text() && step % 8 == 0 && log.below(2) == 0) {
        std::swap(log, copy);
      }
      if (log.below(30) == 0)
        file.from = {Identifier::of("acme"), Identifier::of("laptop"),
                     Identifier::of("dev" + std::to_string(step))};
      if (log.below(10) != 0) log.grow();
      writeText(file.path, log.text() + (log.below(10) == 0 ? "{\"torn" : ""));
      for (Statement row = grown.prepare("SELECT state FROM folds"); row.step();)
        resumed += readLogRows(file, row.text(0), eager).value().replaced ? 1 : 0;
      update(grown, {&file}, eager);
      const Database rebuilt = emptyIndex();
      update(rebuilt, {&file}, {.fromRecords = 10'000});
      const auto rows = rowsOf(grown);
      const auto expected = rowsOf(rebuilt);
      ASSERT_EQ(lacking(rows, expected), lacking(expected, rows)) << "seed " << seed << ", step " << step;
    }
  }
  EXPECT_GT(resumed, kSeeds * kSteps / 5);
}

TEST_F(IndexGrowth, AFirstBuildOfManyLogsHasTheRowsAndIndexesOfOneThatGrew) {
  std::vector<SessionFile> files;
  for (unsigned seed = 0; seed < 100; ++seed) {
    RandomLog log(seed);
    log.grow();
    const Identifier id = Identifier::of("s" + std::to_string(seed));
    files.push_back({id, layout().sessionLog(id)});
    // A damaged line that is long enough for the logs to be read in several batches.
    writeText(files.back().path, log.text() + std::string(seed % 10 == 0 ? 600'000 : 1, 'x') + "\n");
  }
  const Database oneByOne = emptyIndex();
  std::vector<const SessionFile*> all;
  for (const SessionFile& file : files) update(oneByOne, {all.emplace_back(&file)}, {});
  const Database atOnce = emptyIndex();
  update(atOnce, all, {});
  EXPECT_EQ(rowsOf(atOnce), rowsOf(oneByOne));
  const auto schemaOf = [](const Database& database) {
    std::set<std::string> statements;
    for (Statement row = database.prepare("SELECT sql FROM sqlite_master"); row.step();)
      statements.emplace(row.text(0));
    return statements;
  };
  EXPECT_EQ(schemaOf(atOnce), schemaOf(oneByOne));
}

TEST_F(IndexGrowth, AnEditInTheMiddleOfALongLogIsSeenThoughTheHookHasWrittenSince) {
  recordLongSession(4100);
  EXPECT_EQ(listed("toolCalls"), "4100");
  send("PreToolUse", bashCall("late"));
  EXPECT_EQ(listed("toolCalls"), "4101");
  std::string text = readText(logPath());
  writeText(logPath(), text.replace(text.find("zqcall3001"), 10, "zqcall3000"));
  send("PostToolUse", bashCall("late"));
  EXPECT_EQ(listed("toolCalls"), "4100");
}

TEST_F(IndexGrowth, TheFoldsStateGoesWithAnErasure) {
  recordLongSession(600);
  EXPECT_EQ(listed("toolCalls"), "600");
  // Only the state has the id of a call that changed no file.
  ASSERT_TRUE(contains(readText(layout().cache() + "/index.sqlite"), "zqcall"));
  EXPECT_EQ(tacet({"erase", "--session", session, "--reason", "asked", "--yes"}).status, 0);
  EXPECT_TRUE(storeLacks("zqcall"));
}

}  // namespace
}  // namespace tacet::test
