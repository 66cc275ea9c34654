#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <thread>

#include "config/text.h"
#include "spool/queue.h"
#include "store/jobs.h"
#include "tests/spool/spool_sandbox.h"

namespace tacet::test {
namespace {

class Live : public SpoolSandbox {
 protected:
  std::string lastCause() const { return std::string(status()["lastOutcome"]["cause"].text()); }
};

TEST_F(Live, AHookStartsTheSenderWhichMergesAcknowledgesAndRemoves) {
  call();
  call();
  variables.erase("TACET_BACKGROUND");
  call();
  ASSERT_TRUE(server.awaitRequests(1));
  ASSERT_TRUE(Job(layout(), JobName::Send).claim(std::chrono::minutes(1)));
  EXPECT_EQ(server.requests().size(), 1U);
  EXPECT_EQ(delivered(), stored());
  shell("rm -r ../store/cache");
  EXPECT_EQ(counts(), "0 0 0 0");
  EXPECT_EQ(spool({"status", "--check"}).status, 0);
}

TEST_F(Live, APassingFailureLeavesBacklogThatNoHookSends) {
  const std::vector<std::pair<MockReply, std::string>> failures{
      {{408}, "http_408"},
      {{429}, "http_429"},
      {{500}, "http_500"},
      {{503, "<html>down</html>"}, "http_503"},
      {{MockReply::kHang}, "timeout"},
      {{MockReply::kReset}, "transport"},
      {{200, "<!DOCTYPE html><p>Log in", {}, "text/html"}, "http_200:web_page"}};
  int backlog = 0;
  for (const auto& [reply, cause] : failures) {
    variables["TACET_INGEST_TIMEOUT_MS"] = cause == "timeout" ? "1500" : "30000";
    server.answer(reply);
    call();
    sendLive();
    EXPECT_EQ(lastCause(), cause);
    EXPECT_EQ(counts(), std::to_string(++backlog) + " 0 0 0");
    EXPECT_EQ(server.takeRequests().size(), 1U) << cause;
    endBackoff();
  }
  server.answer({});
  call();
  sendLive();
  EXPECT_EQ(delivered().size(), 1U);
  EXPECT_EQ(status()["backlog"].integer(), backlog);
  EXPECT_EQ(spool({"status", "--check"}).status, 1);
}

TEST_F(Live, WhatIsMadeDuringABackoffIsBacklog) {
  server.answer({429, "{}", {{"Retry-After", "3600"}}});
  call();
  sendLive();
  const JsonDocument after = status();
  EXPECT_EQ(Timestamp::parse(after["lastOutcome"]["retryAt"].text())->ms -
                Timestamp::parse(after["lastOutcome"]["at"].text())->ms,
            3'600'000);
  call();
  endBackoff();
  sendLive();
  EXPECT_EQ(server.requests().size(), 1U);
  EXPECT_EQ(status()["backlog"].integer(), 2);
}

TEST_F(Live, ABatchOverAMinuteOldIsBacklog) {
  call();
  shell("cd ../store/spool/pending; for f in *; do mv $f $((${f%%.*} - 60000)).${f#*.}; done");
  sendLive();
  EXPECT_EQ(server.requests().size(), 0U);
  EXPECT_EQ(status()["backlog"].integer(), 1);
}

TEST_F(Live, ABatchThatADrainAttemptsAfterTheSenderListedItIsNoLongerLive) {
  call();
  const Queue queue(layout(), Settings().ingest);
  const Entry listed = queue.entries().at(0);
  server.answer({503});
  spool({"drain"});
  EXPECT_TRUE(listed.live(listed.made));
  EXPECT_FALSE(queue.claimLive(listed));
  EXPECT_TRUE(queue.claim(listed));
}

TEST_F(Live, APauseHoldsEverythingAndEndsAllConnections) {
  for (const MockReply& reply : {MockReply{503, R"({"deliveryDisposition":"pause","code":"some_hold"})"},
                                 MockReply{429, R"({"code":"monthly_event_quota_exceeded"})"}}) {
    shell("rm -rf ../store");
    makeBacklog(2);
    server.answer(reply);
    call();
    sendLive();
    EXPECT_EQ(counts(), "0 3 0 0");
    EXPECT_EQ(status()["circuit"]["code"].text(), JsonDocument(reply.body)["code"].text());

    server.answer({});
    EXPECT_THAT(call().out, HasSubstr(R"({"systemMessage":"tacet: delivery to ingest is paused)"));
    EXPECT_EQ(call().out, "");
    EXPECT_EQ(tacet({"settle"}).status, 0);
    EXPECT_EQ(spool({"drain"}).status, 1);
    EXPECT_EQ(server.takeRequests().size(), 1U);
    EXPECT_EQ(status()["pending"].integer(), 0);
    EXPECT_EQ(queued(), stored());
  }
}

TEST_F(Live, AnyOtherAnswerQuarantinesThePayloadAndKeepsOnlyItsCode) {
  MockServer elsewhere;
  for (const MockReply& reply :
       {MockReply{401, R"({"error":"CANARY text","code":"bad_key"})"},
        MockReply{400, R"({"code":"a CANARY sentence"})"}, MockReply{403, R"({"code":"unknown:KEYCANARY"})"},
        MockReply{307, "", {{"Location", elsewhere.url()}}}, MockReply{422, std::string(5 << 20, 'x')}}) {
    server.answer(reply);
    call();
    sendLive();
  }
  EXPECT_EQ(column(spool({"quarantine", "--json"}).json().root(), "cause"),
            (Strings{"http_401:bad_key", "http_400", "http_403", "http_307", "http_422"}));
  EXPECT_EQ(queued(), stored());
  EXPECT_EQ(elsewhere.requests().size(), 0U);
  EXPECT_TRUE(storeLacks("CANARY"));
  session = "another";
  EXPECT_THAT(call().out, HasSubstr("is being rejected"));
  EXPECT_EQ(call().out, "");
}

TEST_F(Live, AtEitherCeilingTheNewestCopyIsRefusedAndTheRestHeld) {
  for (const auto& [name, value] :
       Variables{{"TACET_SPOOL_HARD_BATCHES", "3"}, {"TACET_SPOOL_HARD_BYTES", "5000"}}) {
    shell("rm -rf ../store");
    variables[name] = value;
    RunResult last;
    Lines before;
    for (int calls = 0; calls < 10 && last.err.empty(); ++calls) {
      before = queued();
      last = call();
    }
    EXPECT_THAT(last.err, HasSubstr("queue is full"));
    EXPECT_THAT(last.out, HasSubstr("its queue is full"));
    EXPECT_EQ(queued(), before);
    sendLive();
    const JsonDocument full = status();
    EXPECT_EQ(full["queueFull"].boolean(), true);
    EXPECT_FALSE(full["circuit"].given());
    EXPECT_EQ(full["held"].integer(), full["total"].integer());
    EXPECT_LE(full[name.ends_with("BYTES") ? "totalBytes" : "total"].integer(), std::stoi(value));
    EXPECT_EQ(full["unqueuedRecords"].integer(), 1);
    EXPECT_EQ(server.requests().size(), 0U);

    EXPECT_EQ(spool({"drain", "--backfill"}).status, 0);
    EXPECT_EQ(status()["queueFull"].boolean(), false);
    EXPECT_EQ(counts(), "0 0 0 0");
    server.takeRequests();
    variables.erase(name);
  }
}

TEST_F(Live, AFullQueueNeitherMasksNorClearsAPause) {
  variables["TACET_SPOOL_HARD_BATCHES"] = "2";
  for (int calls = 0; calls < 3; ++calls) call();
  EXPECT_EQ(spool({"pause", "--reason", "audit"}).status, 0);
  call();
  EXPECT_EQ(spool({"drain", "--backfill"}).status, 1);
  EXPECT_EQ(spool({"canary"}).status, 0);
  EXPECT_EQ(status()["circuit"]["reason"].text(), "audit");
  EXPECT_EQ(server.requests().size(), 1U);
  EXPECT_EQ(counts(), "0 1 0 3");
}

TEST_F(Live, AnAuditHasDeliveredItsHeartbeatWhenItExits) {
  ASSERT_EQ(tacet({"install", "--settings", root + "/settings.json"}).status, 0);
  variables["TACET_BACKGROUND"] = "1";
  const RunResult audited = tacet({"audit"});
  EXPECT_EQ(audited.status, 0) << audited.err;
  EXPECT_TRUE(Job(layout(), JobName::Send).claim()) << "no sender may be left running";
  EXPECT_THAT(delivered(), ::testing::Contains(HasSubstr("ledger.audit.completed")));
}

TEST_F(Live, EveryFileThatIsLockedIsOpenForWritingAsNfsNeeds) {
  REQUIRE_OR_SKIP(run({"sh", "-c", "command -v strace"}).status == 0, "strace is not installed");
  makeBacklog(2);
  variables["ASAN_OPTIONS"] += ":detect_leaks=0";
  for (const char* command : {"status", "drain"}) {
    run({"strace", "-yo", root + "/calls", "-e", "trace=openat,flock", programPath("tacet"), "spool",
         command});
    const std::string calls = readText(root + "/calls");
    ASSERT_THAT(calls, HasSubstr("LOCK_EX"));
    std::set<std::string_view> readOnly;  // As strace shows a descriptor: its number and its path.
    for (std::string_view line : split(calls, '\n')) {
      if (line.starts_with("openat(")) {
        const std::string_view opened = line.substr(line.rfind(" = ") + 3);
        readOnly.erase(opened);
        if (contains(line, "O_RDONLY")) readOnly.insert(opened);
      } else if (takeUntil(line, '(') == "flock") {
        std::string_view file = takeUntil(line, ',');
        const bool writable = !readOnly.contains(file);
        takeUntil(file, '<');
        EXPECT_TRUE(writable || std::filesystem::is_directory(takeUntil(file, '>'))) << command << "\n"
                                                                                     << calls;
      }
    }
  }
}

TEST_F(Live, ACorruptEntryIsQuarantinedAndBlocksNothing) {
  call();
  sendLive();
  call();
  shell("cd ../store/spool/pending; sed -i s/Bash/Bosh/ *; echo junk >notes.txt");
  call();
  sendLive();
  EXPECT_EQ(counts(), "1 0 1 1");
  EXPECT_EQ(spool({"drain", "--backfill"}).status, 0);
  EXPECT_EQ(counts(), "0 0 2 0");
  EXPECT_EQ(delivered(), stored());
  EXPECT_EQ(spool({"quarantine", "requeue", "--all"}).status, 1);
}

TEST_F(Live, AnEntryThatMayNotBeReadBlocksNothing) {
  const auto asOwner = [this](Strings command) {
    // Root would read it all the same.
    if (::geteuid() == 0)
      command.insert(command.begin(), {"setpriv", "--bounding-set=-dac_override,-dac_read_search"});
    return run(command);
  };
  call();
  shell("chmod 0 ../store/spool/pending/*");
  if (asOwner({"true"}).status != 0 || asOwner({"sh", "-c", "cat ../store/spool/pending/*"}).status == 0)
    GTEST_SKIP() << "root cannot give up its right to read here";
  EXPECT_EQ(asOwner({programPath("tacet"), "spool", "status", "--json"}).json()["unqueuedRecords"].integer(),
            std::ssize(stored()));
  call();
  asOwner(senderCommand());
  EXPECT_EQ(delivered().size(), 1U);
  EXPECT_EQ(asOwner({programPath("tacet"), "spool", "drain", "--backfill"}).status, 0);
  EXPECT_EQ(counts(), "0 0 1 0");
  EXPECT_EQ(delivered(), stored());
}

TEST_F(Live, VeritiosOwnQueueInTheSameFolderIsLeftAlone) {
  const Strings theirs{layout().spool() + "/pending/000000000000001.json",
                       layout().spool() + "/held/000000000000002.json"};
  for (const std::string& path : theirs) writeText(path, R"({"version":1})");
  call();
  spool({"pause", "--reason", "audit"});
  spool({"resume", "--acknowledge", "over"});
  EXPECT_EQ(spool({"drain"}).status, 0);
  Queue(layout(), Settings().ingest).purge({});
  EXPECT_EQ(counts(), "0 0 0 0");
  for (const std::string& path : theirs) EXPECT_EQ(readFile(path), R"({"version":1})");
}

TEST_F(Live, AWrongSettingTurnsDeliveryOffByNameAndCaptureGoesOn) {
  variables["TACET_INGEST_TIMEOUT_MS"] = "0";
  EXPECT_THAT(call().out, HasSubstr("TACET_INGEST_TIMEOUT_MS"));
  EXPECT_FALSE(pathExists(layout().spool()));
  EXPECT_EQ(spool({"status", "--check"}).status, 1);
  const RunResult drained = spool({"drain"});
  EXPECT_EQ(drained.status, 2);
  EXPECT_THAT(drained.err, HasSubstr("TACET_INGEST_TIMEOUT_MS"));
  EXPECT_EQ(bodies<ToolRequested>().size(), 1U);
}

TEST_F(Live, ABrokenSpoolDoesNotFailTheHook) {
  writeText(layout().spool(), "a file in the folder's place");
  EXPECT_THAT(call().err, HasSubstr("no copy was queued"));
  EXPECT_EQ(bodies<ToolRequested>().size(), 1U);
}

TEST_F(Live, AHungSenderHoldsUpNoHookAndNoSeal) {
  server.answer({MockReply::kHang});
  call();
  Process sender = start(senderCommand());
  ASSERT_TRUE(server.awaitRequests(1));
  call();
  Job(layout(), JobName::Seal).request();
  EXPECT_EQ(tacet({"settle", "--worker", "seal", "--json"}).json()["sessions"].integer(), 1);
  EXPECT_EQ(status()["backlog"].integer(), 0);
}

TEST_F(Live, WithoutDeliveryThereIsNoSpoolAndNothingToAttendTo) {
  variables.erase("TACET_INGEST_URL");
  variables.erase("TACET_INGEST_KEY");
  call();
  EXPECT_EQ(spool({"status", "--check"}).status, 0);
  EXPECT_EQ(spool({"drain"}).status, 2);
  EXPECT_FALSE(pathExists(layout().spool()));
}

/// The sender that a hook asked for is the test's child, so that its exit can be awaited.
class WaitingSender : public Live {
 protected:
  WaitingSender() { variables.erase("TACET_BACKGROUND"); }

  Process startSender(const std::string& program = programPath("tacet")) {
    {
      const auto keptFromTheHook = Job(layout(), JobName::Send).claim(std::chrono::minutes(1));
      call();
    }
    Process sender = start({program, "settle", "--worker", "send"});
    awaitWaiting(sender);
    return sender;
  }

  void awaitWaiting(const Process& sender) const {
    const File inbox = File::openToRead(filesUnder(layout().cache() + "/jobs/inboxes").at(0)).value();
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
    const auto holderOf = [&inbox](off_t byte) {
      struct flock lock {};
      lock.l_type = F_WRLCK;
      lock.l_start = byte;
      lock.l_len = 1;
      return ::fcntl(inbox.fd(), F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK ? lock.l_pid : 0;
    };
    while (holderOf(0) != sender.pid() || holderOf(1) != 0 || inbox.read(0, 1) != " ") {
      ASSERT_LT(std::chrono::steady_clock::now(), deadline) << "the sender does not wait";
      std::this_thread::yield();
    }
  }

  static void freeze(const Process& sender) {
    int status = 0;
    ::kill(sender.pid(), SIGSTOP);
    ASSERT_EQ(::waitpid(sender.pid(), &status, WUNTRACED), sender.pid());
  }

  ::testing::AssertionResult deliveredEachOnce() const {
    std::multiset<std::string> sent;
    // A flush also asks for a cosignature.
    for (const MockRequest& request : server.requests()) {
      if (request.path == "/api/ingest") sent.merge(linesIn(request));
    }
    return ::testing::AssertionResult(std::ranges::equal(sent, stored()))
           << sent.size() << " lines were sent of " << stored().size();
  }
};

TEST_F(WaitingSender, QueuesAndSendsWhatLaterHooksHandItAndEndsWithAFlush) {
  Process sender = startSender();
  freeze(sender);
  call();
  call();
  EXPECT_EQ(queued(), Lines{}) << "the hooks queue nothing";
  EXPECT_EQ(std::filesystem::read_symlink("/proc/" + std::to_string(sender.pid()) + "/cwd"), "/");
  EXPECT_TRUE(Job(layout(), JobName::Send).claim()) << "they start no sender, and this one holds nobody up";
  for (const std::string& file : filesUnder(layout().cache() + "/jobs"))
    EXPECT_FALSE(contains(readText(file), root) || contains(readText(file), "CANARY")) << file;
  ::kill(sender.pid(), SIGCONT);
  ASSERT_TRUE(server.awaitRequests(2));
  awaitWaiting(sender);
  EXPECT_TRUE(deliveredEachOnce());
  call();
  tacet({"flush"});
  EXPECT_EQ(sender.wait().status, 0);
  EXPECT_TRUE(deliveredEachOnce());
}

TEST_F(WaitingSender, ABackfillRightAfterAHookSendsNothingTwice) {
  Process sender = startSender();
  freeze(sender);
  call();
  Process drain = start({programPath("tacet"), "spool", "drain", "--backfill"});
  // By the time that another command has run, a drain that did not wait would have read the logs.
  for (int runs = 0; runs < 3; ++runs) tacet({"--version"});
  ::kill(sender.pid(), SIGCONT);
  drain.wait();
  awaitWaiting(sender);
  EXPECT_TRUE(deliveredEachOnce());
}

TEST_F(WaitingSender, WhatOneThatDiesWasHandedIsReportedAndBackfilled) {
  Process sender = startSender();
  freeze(sender);
  call();
  ::kill(sender.pid(), SIGKILL);
  sender.wait();
  const Process next = startSender();
  EXPECT_EQ(counts(), "0 0 0 1");
  EXPECT_EQ(spool({"drain", "--backfill"}).status, 0);
  EXPECT_TRUE(deliveredEachOnce());
}

TEST_F(WaitingSender, OneThatIsStuckIsHandedOnlyAFewEvents) {
  Process sender = startSender();
  freeze(sender);
  for (int calls = 0; calls < 14; ++calls) call();
  EXPECT_THAT(queued(), ::testing::Contains(HasSubstr("toolu_15")));
  ::kill(sender.pid(), SIGCONT);
  tacet({"flush"});
  EXPECT_EQ(sender.wait().status, 0);
  EXPECT_TRUE(deliveredEachOnce());
}

TEST_F(WaitingSender, QueuesNothingOfASessionThatWasErasedMeanwhile) {
  Process sender = startSender();
  freeze(sender);
  call();
  variables["TACET_BACKGROUND"] = "0";
  EXPECT_EQ(tacet({"erase", "--session", session, "--reason", "asked", "--yes"}).status, 0);
  ::kill(sender.pid(), SIGCONT);
  awaitWaiting(sender);
  EXPECT_THAT(delivered(), ::testing::Not(::testing::Contains(HasSubstr("toolu_2"))));
}

TEST_F(WaitingSender, AHookStillTellsOfAPause) {
  const Process sender = startSender();
  spool({"pause", "--reason", "stop"});
  EXPECT_THAT(call().out, HasSubstr("is paused"));
  EXPECT_EQ(server.requests().size(), 1U);
}

TEST_F(WaitingSender, IsHandedNothingByAHookWithOtherSettings) {
  const Process sender = startSender();
  variables["TACET_INGEST_KEY"] = "OTHERKEY";
  call();
  ASSERT_TRUE(server.awaitRequests(2));
  EXPECT_EQ(server.requests().back().headers.at("authorization"), "Bearer OTHERKEY");
  tacet({"flush"});
}

TEST_F(WaitingSender, EndsWhenItsSettingsOrItsProgramChangeItsTargetFailsOrItsStoreGoes) {
  Process configured = startSender();
  writeText(home + "/.config/tacet/config.toml", "ingest_timeout_ms = 9000\n");
  EXPECT_EQ(configured.wait().status, 0);

  const std::string program = root + "/tacet";
  std::filesystem::copy_file(programPath("tacet"), program);
  Process upgraded = startSender(program);
  removeFile(program);
  EXPECT_EQ(upgraded.wait().status, 0);

  Process failing = startSender();
  server.answer({503});
  call();
  EXPECT_EQ(failing.wait().status, 0);
  server.answer({});
  endBackoff();

  Process homeless = startSender();
  std::filesystem::remove_all(layout().root());
  EXPECT_EQ(homeless.wait().status, 0);
  EXPECT_FALSE(pathExists(layout().root()));
}

}  // namespace
}  // namespace tacet::test
