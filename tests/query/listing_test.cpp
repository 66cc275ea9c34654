// `sessions`, `events` and `stats`, over logs whose times and outcomes are chosen.

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <fstream>

#include "store/log.h"
#include "store/store.h"
#include "tests/support/repository_sandbox.h"

namespace tacet::test {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

Identifier named(std::string_view text) {
  return Identifier::of(text);
}

class Listing : public Sandbox {
 protected:
  void write(const Body& body, Count afterMs = 1000) {
    now.ms += afterMs;
    LogWriter(logPath(), named(session), named("local")).append(body, now);
  }

  void begin(const std::string& id, const std::string& day, Runtime runtime = Runtime::ClaudeCode) {
    session = id;
    now = Timestamp::parse(day + "T12:00:00.000Z").value();
    const Identifier actor = named("usr_" + id);
    LogWriter(logPath(), named(session), named("local"))
        .open({.actorId = actor,
               .environment = named("test"),
               .linkKeyId = named("key"),
               .runtime = runtime,
               .version = named("1")},
              now);
    Settings settings;
    settings.dir = layout().root();
    Store(settings).openLedger().append(SessionListed{records(logPath()).front().log, named(session)},
                                        Timestamp::now());
    write(SessionStarted{.actorId = actor});
  }

  void call(std::string_view tool, CallStatus status, std::optional<Count> ms = {},
            std::optional<Risk> risk = {}) {
    const Identifier id = named("call" + std::to_string(++calls_));
    write(ToolRequested{.risk = risk, .tool = named(tool), .toolCallId = id});
    if (status != CallStatus::Unknown)
      write(ToolCalled{
          .durationMs = ms, .risk = risk, .status = status, .tool = named(tool), .toolCallId = id});
  }

  void writeThreeSessions() {
    begin("one", "2026-03-01");
    call("Bash", CallStatus::Succeeded, 10);
    call("Edit", CallStatus::Failed, 20, Risk::Update);
    begin("two", "2026-03-02", Runtime::Codex);
    call("Bash", CallStatus::Failed, 30, Risk::Destructive);
    begin("three", "2026-03-03");
    call("Read", CallStatus::Unknown);
  }

  JsonDocument ask(const std::string& command, Strings options = {}) const {
    options.insert(options.begin(), {command, "--json"});
    return tacet(options).json();
  }
  Strings sessions(const Strings& options) const {
    return column(ask("sessions", options).root(), "sessionId");
  }
  /// As "session:seq".
  Strings events(const Strings& options) const {
    Strings found;
    const JsonDocument listed = ask("events", options);
    for (const Json event : listed.root().items()) found.push_back(placeOf(event));
    return found;
  }
  static std::string placeOf(Json event) {
    return std::string(event["sessionId"].text()) + ":" + event["seq"].canonical();
  }

  /// Starts `events --follow`. Each read of `followed` then waits for a line.
  Process follow(const Strings& options) {
    const std::string pipe = root + "/followed";
    ::mkfifo(pipe.c_str(), 0600);
    Strings command{"sh",       "-c",    R"(exec "$@" >"$0")", pipe, programPath("tacet"), "events",
                    "--follow", "--json"};
    command.insert(command.end(), options.begin(), options.end());
    Process follower = start(command);
    followed.open(pipe);
    return follower;
  }
  std::string nextFollowed() {
    std::string line;
    std::getline(followed, line);
    return placeOf(JsonDocument(line).root());
  }

  Timestamp now;
  std::ifstream followed;

 private:
  int calls_ = 0;
};

TEST_F(Listing, SessionsAreChosenByEachFilterAndByAllTogether) {
  writeThreeSessions();
  EXPECT_THAT(sessions({}), ElementsAre("three", "two", "one"));
  EXPECT_THAT(sessions({"--limit", "1"}), ElementsAre("three"));
  EXPECT_THAT(sessions({"--since", "2026-03-02"}), ElementsAre("three", "two"));
  EXPECT_THAT(sessions({"--since", "2026-03-01 13:00:03+01:00", "--until", "2026-03-02T12:00:00Z"}),
              ElementsAre("one"));
  EXPECT_THAT(sessions({"--actor", "usr_two"}), ElementsAre("two"));
  EXPECT_THAT(sessions({"--runtime", " Claude-Code "}), ElementsAre("three", "one"));
  EXPECT_THAT(sessions({"--session", "th"}), ElementsAre("three"));
  EXPECT_THAT(sessions({"--tool", "Bash"}), ElementsAre("two", "one"));
  EXPECT_THAT(sessions({"--status", "unknown"}), ElementsAre("three"));
  EXPECT_THAT(sessions({"--risk", "delete"}), ElementsAre("two"));
  EXPECT_THAT(sessions({"--tool", "Bash", "--status", "failed"}), ElementsAre("two"));
  EXPECT_THAT(sessions({"--actor", "' OR 1=1 --"}), IsEmpty());
  EXPECT_EQ(tacet({"sessions", "--tool", "Absent"}).out, "No session matches.\n");
}

TEST_F(Listing, EventsAreInTimeOrderAndACallMatchesItsOutcomeOnce) {
  writeThreeSessions();
  EXPECT_EQ(events({}).size(), 13U);
  EXPECT_THAT(events({"--tool", "Bash"}), ElementsAre("one:3", "one:4", "two:3", "two:4"));
  EXPECT_THAT(events({"--status", "failed"}), ElementsAre("one:6", "two:4"));
  EXPECT_THAT(events({"--status", "unknown"}), ElementsAre("three:3"));
  EXPECT_THAT(events({"--risk", "update", "--runtime", "codex"}), ElementsAre("two:4"));
  EXPECT_THAT(events({"--since", "2026-03-01T12:00:02Z", "--until", "2026-03-01T12:00:04Z"}),
              ElementsAre("one:3", "one:4"));
  EXPECT_THAT(events({"--actor", "usr_one", "--limit", "2"}), ElementsAre("one:5", "one:6"));
  EXPECT_THAT(events({"--limit", "0"}), IsEmpty());
  EXPECT_EQ(ask("events", {"--limit", "1"}).root().at(0)["record"].canonical(),
            encodeRecord(records(logPath()).back()));
  EXPECT_THAT(tacet({"events", "--risk", "destructive"}).out,
              ContainsRegex("2026-03-02 12:00:03 +two +3 +usr_two +failed +destructive +Bash, 30 ms"));
}

TEST_F(Listing, ManyEventsOfOneInstantAreEachListedOnce) {
  begin("many", "2026-03-01");
  LogWriter(logPath(), named(session), named("local")).append(std::vector<Body>(5100, TurnEnded{}), now);
  Strings expected;
  for (int seq = 1; seq <= 5102; ++seq) expected.push_back("many:" + std::to_string(seq));
  EXPECT_EQ(events({}), expected);
}

TEST_F(Listing, AWrongFilterIsNamed) {
  for (const Strings& options :
       {Strings{"--since", "01/02/2026"}, Strings{"--status", "fine"}, Strings{"--risk", "high"},
        Strings{"--runtime", "\x1b[31m"}, Strings{"--tool", "a b"}, Strings{"--limit", "-1"},
        Strings{"--project", root + "/absent"}, Strings{"--until", "2d", "--since", "1d"}}) {
    for (const char* command : {"sessions", "events"}) {
      Strings arguments = options;
      arguments.insert(arguments.begin(), command);
      const RunResult result = tacet(arguments);
      EXPECT_EQ(result.status, 2) << options.front();
      EXPECT_THAT(result.err, AllOf(HasSubstr(options.front()), Not(HasSubstr("\x1b"))));
    }
  }
  EXPECT_EQ(tacet({"events", "--follow", "--until", "1d"}).status, 2);
}

TEST_F(Listing, ADamagedRecordIsNotLeftOutInSilence) {
  writeThreeSessions();
  shell("sed -i '3s/.*/damaged/' ../store/sessions/one.jsonl");
  for (const char* command : {"sessions", "events", "stats"})
    EXPECT_THAT(tacet({command}).err, HasSubstr("tacet verify")) << command;
  EXPECT_THAT(events({"--session", "one"}), ElementsAre("one:1", "one:2", "one:4", "one:5", "one:6"));
  // The damaged record may have been the match.
  EXPECT_THAT(tacet({"sessions", "--tool", "Write"}).err, HasSubstr("1 record left out"));
  EXPECT_THAT(tacet({"who", "a.txt"}).err, HasSubstr("1 record left out"));
  EXPECT_THAT(tacet({"sessions", "--session", "two"}).err, IsEmpty());
}

TEST_F(Listing, AnEmptyStoreOrAFolderIsNotTakenForNoMatch) {
  for (const Strings& command : {Strings{"sessions"}, Strings{"events"}, Strings{"who", "a.txt"}})
    EXPECT_THAT(tacet(command).out, HasSubstr("No sessions in " + layout().root())) << command.front();
  writeThreeSessions();
  EXPECT_EQ(tacet({"who", "a.txt"}).out, "No recorded session changed a.txt.\n");
  const RunResult folder = tacet({"who", "."});
  EXPECT_EQ(folder.status, 2);
  EXPECT_THAT(folder.err, HasSubstr("is a folder"));
}

TEST_F(Listing, ARealSessionsEventsAreAllInWords) {
  replay("claude-full");
  shell("cp -r " + sourcePath("tests/fixtures/transcripts/claude-full") + " " + home + "/.claude");
  ASSERT_EQ(tacet({"settle"}).status, 0);
  EXPECT_THAT(tacet({"events"}).out, AllOf(ContainsRegex("tokens: [0-9]+ input"),
                                           Not(ContainsRegex("(agent|evidence|change)\\.[a-z]+\\."))));
}

TEST_F(Listing, FollowPrintsEachNewMatchOnceAndEndsWithItsReader) {
  writeThreeSessions();
  Process follower = follow({"--status", "failed", "--limit", "1"});
  EXPECT_EQ(nextFollowed(), "two:4");
  call("Bash", CallStatus::Succeeded);
  call("Bash", CallStatus::Failed);
  EXPECT_EQ(nextFollowed(), "three:7");
  begin("old", "2020-01-01");
  call("Bash", CallStatus::Failed);
  EXPECT_EQ(nextFollowed(), "old:4");
  shell("rm -r ../store/cache");
  call("Bash", CallStatus::Failed);
  EXPECT_EQ(nextFollowed(), "old:6");
  followed.close();
  EXPECT_EQ(follower.wait().status, 0);
}

TEST_F(Listing, FollowPrintsARecordThatFillsAnOlderHole) {
  begin("one", "2026-03-01");
  call("Bash", CallStatus::Succeeded);
  shell("cp " + logPath() + " whole && sed -i 3d " + logPath());
  const Process follower = follow({"--limit", "1"});
  EXPECT_EQ(nextFollowed(), "one:4");
  shell("mv whole " + logPath());
  call("Bash", CallStatus::Unknown);
  EXPECT_EQ(nextFollowed(), "one:3");
}

TEST_F(Listing, FollowWaitsForAStoreThatDoesNotExistYet) {
  const Process follower = follow({"--since", "1h"});
  recordSession();
  for (std::size_t seq = 1; seq <= records(logPath()).size(); ++seq)
    EXPECT_EQ(nextFollowed(), session + ":" + std::to_string(seq));
}

TEST_F(Listing, StatsHasTheFiguresWorkedOutByHand) {
  begin("one", "2026-03-01");
  write(PromptRecorded{});
  for (const Count ms : {10, 20, 30}) call("Bash", CallStatus::Succeeded, ms);
  write(TurnEnded{});
  call("Bash", CallStatus::Failed, 1000);  // A stop hook made it go on.
  write(TurnEnded{});
  write(PromptRecorded{}, 60'000);
  call("Edit", CallStatus::Refused);
  call("Edit", CallStatus::Unknown);
  write(TurnEnded{});
  const UsageRecorded response{
      .contextDepth = 600, .counts = {100, 200, 300, 3'000'000'000}, .responseId = named("r1")};
  write(response);
  write(ContextCompacted{});
  begin("fork", "2026-03-02");
  UsageRecorded copy = response;
  copy.inherited = true;
  write(copy);
  write(UsageRecorded{.contextDepth = 6, .counts = {1, 2, 3, 4}, .responseId = named("r2")});

  const JsonDocument stats = ask("stats");
  for (const auto& [member, value] :
       Variables{{"sessions", "2"},
                 {"turns", "2"},
                 {"toolCalls", "6"},
                 {"callsPerTurn", "3"},
                 {"errors", "2"},
                 {"unknown", "1"},
                 {"errorRate", "0.4"},
                 {"p50Ms", "30"},
                 {"p95Ms", "1000"},
                 {"turnP95Ms", "9000"},
                 {"peakContext", "600"},
                 {"compactions", "1"},
                 {"tokens", R"({"cacheRead":303,"cacheWrite":202,"input":101,"output":3000000004})"}}) {
    EXPECT_EQ(stats[member].canonical(), value) << member;
  }
  EXPECT_THAT(column(stats["tools"], "tool"), ElementsAre("Bash", "Edit"));
  EXPECT_THAT(column(stats["tools"], "errorRate"), ElementsAre("0.25", "1"));
  EXPECT_THAT(tacet({"stats"}).out, ContainsRegex("Edit +2 +33.3% +1 +100.0% +n/a +n/a"));
  EXPECT_EQ(ask("stats", {"--since", "2026-03-02"})["toolCalls"].integer(), 0);
}

TEST_F(Listing, WhatWasNotMeasuredIsNeverZero) {
  begin("one", "2026-03-01");
  call("Read", CallStatus::Unknown);
  const JsonDocument stats = ask("stats");
  for (const char* member :
       {"callsPerTurn", "errorRate", "p50Ms", "turnP50Ms", "tokens", "peakContext", "compactions"})
    EXPECT_EQ(stats[member].canonical(), "null") << member;
  EXPECT_EQ(stats["capabilities"]["available"].canonical(), "null");
  EXPECT_THAT(tacet({"stats"}).out, AllOf(ContainsRegex("tokens +n/a"), ContainsRegex("compactions +n/a"),
                                          ContainsRegex("call duration +p50 n/a, p95 n/a")));
}

TEST_F(Listing, ACapabilityIsLostOnlyWhenACallSaysSo) {
  begin("one", "2026-03-01");
  const auto skill = [](const char* name) { return Capability{CapabilityKind::Skill, named(name)}; };
  const Capability echo{CapabilityKind::Mcp, named("echo"), named("demo")};
  write(CapabilitiesListed{{skill("idle"), skill("typed"), echo}});
  write(SkillTyped{named("typed")});
  write(ToolCalled{.capability = echo,
                   .lost = ConnectionLoss{},
                   .status = CallStatus::Failed,
                   .tool = named("mcp__demo__echo"),
                   .toolCallId = named("call")});
  EXPECT_EQ(
      ask("stats")["capabilities"].canonical(),
      R"({"available":["mcp:demo/echo","skill:idle","skill:typed"],"lost":["mcp:demo/echo"],"used":["skill:typed"]})");
}

using Naming = RepositorySandbox;

TEST_F(Naming, FilesAndBranchesAreNamedOnlyInsideTheirRepositoryAndNothingIsStored) {
  shell("git checkout -qb topic/private; echo ignored.log >.git/info/exclude");
  session = "named";
  send("SessionStart", R"("source":"startup")");
  edit("untracked.txt", "echo 1 >untracked.txt", "Write");
  edit("ignored.log", "echo 1 >ignored.log", "Write");
  turn("rm sub/c");
  shell(
      "git commit -qam next; git checkout -q main; git merge -q topic/private; git branch -qd topic/private");
  for (const char* command : {"show", "events"}) {
    EXPECT_THAT(tacet({command}).out, AllOf(HasSubstr(" untracked.txt"), HasSubstr(" ignored.log"),
                                            HasSubstr(" sub/c"), HasSubstr("on topic/private")));
  }
  EXPECT_THAT(tacet({"sessions"}).out, HasSubstr("topic/private"));
  for (const char* name : {"untracked.txt", "topic/private"}) EXPECT_TRUE(storeLacks(name));
  project = home;
  EXPECT_THAT(tacet({"show"}).out, AllOf(HasSubstr("created file #"), Not(HasSubstr("topic/private"))));
}

TEST_F(Naming, AProjectIsAnyFolderOfItsRepositoryAndAnActorMayBeAnEmailAddress) {
  const std::string here = session;
  shell("git init -q ../other");
  cwd = root + "/other";
  session = "elsewhere";
  variables["TACET_ACTOR_ID"] = "dev@example.invalid";
  recordSession();
  const auto chosen = [this](const char* command, const char* option, const char* value) {
    return column(tacet({command, option, value, "--json"}).json().root(), "sessionId");
  };
  EXPECT_THAT(chosen("sessions", "--project", "sub"), ElementsAre(here));
  EXPECT_THAT(chosen("events", "--project", "../other"), AllOf(Not(IsEmpty()), Each("elsewhere")));
  EXPECT_THAT(chosen("sessions", "--actor", "Dev@Example.invalid"), ElementsAre("elsewhere"));
}

TEST_F(Naming, AFilterThatLacksASessionsLinkKeySaysSo) {
  writeText(root + "/link.key", std::string(64, 'k'));
  const Variables without = variables;
  variables["TACET_LINK_KEY_FILE"] = root + "/link.key";
  variables["TACET_ACTOR_ID"] = "dev@example.invalid";
  session = "keyed";
  recordSession();
  EXPECT_EQ(tacet({"sessions", "--project", "."}).status, 0);
  variables = without;
  for (const char* command : {"sessions", "events", "stats"}) {
    for (const char* filter : {"--project=.", "--actor=dev@example.invalid"}) {
      const RunResult result = tacet({command, filter});
      EXPECT_EQ(result.status, 1) << command << filter;
      EXPECT_THAT(result.err, HasSubstr("1 session is unsearchable, such as keyed"));
    }
    EXPECT_EQ(tacet({command, "--actor=local_developer"}).status, 0);
    EXPECT_EQ(tacet({command, "--project=.", "--runtime=codex"}).status, 0);
  }
}

}  // namespace
}  // namespace tacet::test
