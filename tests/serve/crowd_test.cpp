// Many machines at once share their syncs through the intake journal. The server runs under strace, which
// slows its syncs so that there is a crowd, and shows what a power cut could take.

#include <unistd.h>

#include <csignal>
#include <fstream>
#include <future>

#include "config/text.h"
#include "ops/team/intake_journal.h"
#include "tests/serve/ingest_sandbox.h"
#include "tests/support/fault_injection.h"

namespace tacet::test {
namespace {

class Crowd : public Ingest {
 protected:
  void SetUp() override {
    REQUIRE_OR_SKIP(canTrace(), "strace cannot trace here");
    for (const std::string name : {"ann", "bob", "cat", "dan", "eve", "fay"}) {
      join(name);
      flush();
      const std::size_t held = linesOf(logPath()).size();
      turn();
      turn();
      const Strings lines = logs[name] = linesOf(logPath());
      auto& requests = requests_.emplace_back();
      for (const std::string& line : std::span(lines).subspan(held))
        requests.push_back({url + "/api/ingest",
                            {"Authorization: Bearer " + variables["TACET_INGEST_KEY"]},
                            bodyOf({line})});
    }
  }

  /// Each machine sends its records one a request. Returns the statuses.
  std::set<Count> deliverAtOnce() const {
    std::vector<std::future<std::set<Count>>> running;
    running.reserve(requests_.size());
    for (const auto& requests : requests_) {
      running.push_back(std::async(std::launch::async, [&] {
        HttpClient client({.url = url});
        std::set<Count> statuses;
        for (const HttpRequest& request : requests)
          statuses.insert(client.post(request, std::chrono::minutes(1)).status);
        return statuses;
      }));
    }
    std::set<Count> statuses;
    for (auto& machine : running) statuses.merge(machine.get());
    return statuses;
  }

  /// Its clock stands still, so the journal stays however slowly the test runs.
  void startTraced() {
    killServer();
    const std::string pipe = root + "/announcement";
    Strings command{"sh",
                    "-c",
                    R"(exec "$@" >"$0")",
                    pipe,
                    "strace",
                    "-Dfqqyz",
                    "--seccomp-bpf",
                    "-s65536",
                    "-o",
                    root + "/calls",
                    "-etrace=write,fsync,fdatasync,sendto,sendmsg,writev",
                    "-einject=fdatasync:delay_enter=60000"};
    command.insert(command.end(), {programPath("tacet-manual-clock"), "serve", "--json", "--listen",
                                   url.substr(url.find("//") + 2)});
    Variables traced = serverVariables;
    traced["ASAN_OPTIONS"] += ":detect_leaks=0";
    server.emplace(command, traced, project);
    std::string line;
    std::getline(std::ifstream(pipe), line);
  }

  void crowdTheServer() {
    startTraced();
    ASSERT_EQ(deliverAtOnce(), std::set<Count>{200});
    ASSERT_FALSE(listFolder(intake()).empty());
  }

  /// By log, the bytes that were written after its last sync. Expects that no answer came before its sync.
  std::map<std::string, std::int64_t> unsynced() const {
    std::map<std::string, std::int64_t> bytes;
    Count journaled = 0;
    Count unanswered = 0;
    bool named = false;
    for (const std::string& call : linesOf(root + "/calls")) {
      std::string_view rest = call;
      const std::string_view name = takeUntil(rest, '<');
      const std::string path(takeUntil(rest, '>'));
      const bool writes = contains(name, "write(");
      const bool syncs = contains(name, "sync(");
      named = named || (syncs && path == intake());
      if (parentOf(path) == intake()) {
        for (auto at = call.find("\\n"); at != std::string::npos; at = call.find("\\n", at + 1)) ++journaled;
        if (syncs && named) unanswered += std::exchange(journaled, 0);
      } else if (contains(path, "/sessions/") && writes) {
        bytes[path] += std::stoi(call.substr(call.rfind("= ") + 2));
      } else if (contains(path, "/sessions/") && syncs) {
        unanswered += static_cast<Count>(bytes.erase(path));
      } else if (contains(call, "HTTP/1.1 200")) {
        EXPECT_GE(--unanswered, 0) << "an answer came before its record was safe";
      }
    }
    return bytes;
  }

  /// Of what was not synced, each log keeps another part: nothing, half a line, or zeros and then its end.
  void cutThePower() {
    killServer();
    const auto lost = unsynced();
    ASSERT_GE(lost.size(), 3U);
    int way = 0;
    for (const auto& [path, bytes] : lost) {
      if (!pathExists(path)) continue;
      std::string text = readText(path);
      const std::size_t safe = text.size() - bytes;
      if (way % 3 == 2) {
        text.replace(safe, 100, 100, '\0');
      } else {
        text.resize(way % 3 == 0 ? safe : safe + 100);
      }
      ++way;
      writeText(path, text);
    }
  }

  void expectEveryLog(const std::string& folder) const {
    std::map<std::string, Strings> held;
    for (const SessionFile& file : listAllSessions(Layout(folder))) held[file.id.text()] = linesOf(file.path);
    EXPECT_EQ(held, logs);
  }

  std::string intake() const { return intakeFolder(Layout(root + "/server")); }

  std::map<std::string, Strings> logs;

 private:
  std::vector<std::vector<HttpRequest>> requests_;
};

TEST_F(Crowd, WhatWasAcknowledgedSurvivesAPowerCutAndAKillDuringItsReplay) {
  crowdTheServer();
  cutThePower();
  const std::string journal = intake() + "/" + listFolder(intake()).back();
  File::openToAppend(journal).write(linesOf(journal).back().substr(0, 200));
  const std::string copy = root + "/copy";
  shell("cp -a ../server ../copy");
  Variables onCopy = serverVariables;
  onCopy["TACET_DIR"] = copy;
  injectAtEachFileSyscall(
      {{programPath("tacet"), "serve", "key", "list"}, onCopy, project, copy}, InjectedFault::Kill,
      [&](const TracedRun& /*killed*/) {
        replayIntake(Layout(copy));
        expectEveryLog(copy);
      },
      [](const Syscall& call) {
        const bool first = call.ordinal <= 2 && (call.name == "write" || call.name.starts_with("rename"));
        return first || (call.name.starts_with("unlink") && contains(call.strings.front(), "/intake/"));
      });

  startServer();
  expectEveryLog(root + "/server");
  EXPECT_EQ(listFolder(intake()), Strings());
  use("ann");
  flush();
  EXPECT_EQ(onServer({"verify"}).status, 0);
  EXPECT_EQ(flagsOf("ann"), "");
}

TEST_F(Crowd, AReaderWhoCannotReplayIsRefusedOnlyIfRecordsAreLacking) {
  crowdTheServer();
  shell("cp -a ../server ../whole");
  cutThePower();
  EXPECT_EQ(tacet({"verify", root + "/whole"}).status, 0);
  std::vector<RunResult> refusals{tacet({"verify", root + "/server"})};
  if (::geteuid() == 0) {
    shell("chown -R 4242 ../server ../whole");
    refusals.push_back(onServer({"sessions", "--json"}));
    serverVariables["TACET_DIR"] = root + "/whole";
    EXPECT_EQ(onServer({"sessions", "--json"}).status, 0);
  }
  for (const RunResult& refusal : refusals) {
    EXPECT_EQ(refusal.status, 1);
    EXPECT_THAT(refusal.out + refusal.err, HasSubstr("that it acknowledged; to put them back"));
  }
}

TEST_F(Crowd, ABackupHasEveryRecordAndNoJournalWhetherTheServerRunsOrHasCrashed) {
  crowdTheServer();
  askServer({"serve", "backup", root + "/running"});
  cutThePower();
  EXPECT_THAT(onServer({"serve", "backup", root + "/crashed"}).err, HasSubstr("put back"));
  for (const std::string& copy : {root + "/running", root + "/crashed"}) {
    expectEveryLog(copy);
    EXPECT_FALSE(pathExists(intakeFolder(Layout(copy))));
  }
}

TEST_F(Crowd, AnErasureReachesTheJournalAndSparesTheOthersRecords) {
  crowdTheServer();
  const auto isKept = [&, line = logs.at("bob").back()] {
    return std::ranges::any_of(filesUnder(root + "/server"), [&](const std::string& path) {
      return contains(readFile(path).value_or(""), line);
    });
  };
  ASSERT_TRUE(isKept());
  askServer({"erase", "--session", "bob", "--reason", "request", "--yes"});
  EXPECT_FALSE(isKept());
  cutThePower();
  EXPECT_EQ(onServer({"verify"}).status, 0);
  logs.erase("bob");
  expectEveryLog(root + "/server");
}

TEST_F(Crowd, ACleanStopLeavesNothingToTheJournal) {
  crowdTheServer();
  ::kill(server->pid(), SIGTERM);
  EXPECT_EQ(server->wait().status, 0);
  EXPECT_THAT(unsynced(), ::testing::IsEmpty());
  EXPECT_EQ(listFolder(intake()), Strings());
  expectEveryLog(root + "/server");
}

TEST_F(Crowd, AJournalThatCannotBeWrittenIsNoSuccess) {
  startTraced();
  writeText(intake(), "a file in the folder's place");
  EXPECT_THAT(deliverAtOnce(), ::testing::Contains(503));
  removeFile(intake());
  EXPECT_EQ(deliverAtOnce(), std::set<Count>{200});
  expectEveryLog(root + "/server");
}

}  // namespace
}  // namespace tacet::test
