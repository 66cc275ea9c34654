#include <random>

#include "config/text.h"
#include "tests/spool/spool_sandbox.h"
#include "tests/support/fault_injection.h"

namespace tacet::test {
namespace {

const MockReply kPause{402, R"({"deliveryDisposition":"pause"})"};

class Crash : public SpoolSandbox {
 protected:
  void SetUp() override { REQUIRE_OR_SKIP(canTrace(), "strace is missing or may not trace here"); }

  /// That the sender which hooks start has sent no record that was attempted before.
  void expectNoBacklogSentLive() {
    for (const MockRequest& request : server.takeRequests()) {
      for (const std::string& line : linesIn(request)) {
        const bool fresh = attempted.insert(line).second;
        EXPECT_TRUE(fresh || request.headers.at("x-veritio-delivery") != "live-v1") << line;
        if (request.answered == 200) arrived.insert(line);
      }
    }
  }

  void recoverAndExpectEverything() {
    server.answer({});
    spool({"resume", "--acknowledge", "test"});
    spool({"quarantine", "requeue", "--all"});
    const RunResult drained = spool({"drain", "--backfill"});
    EXPECT_EQ(drained.status, 0) << drained.out << drained.err;
    expectNoBacklogSentLive();
    EXPECT_TRUE(std::ranges::includes(arrived, stored()));
    EXPECT_EQ(queued().size(), 0U);
  }

  /// Kills the command before each syscall that changes the spool, each time from the store as it is now.
  void sweep(const Strings& command, const MockReply& reply = {}, const std::string& input = {}) {
    const auto changesSpool = [](const Syscall& call) {
      const bool changes = call.name.starts_with("rename") || call.name.starts_with("unlink") ||
                           call.name.starts_with("mkdir") || call.name == "write" ||
                           call.name.ends_with("sync");
      return changes && contains(call.description(), "/spool");
    };
    // The first run only lists the syscalls, so its requests are set aside.
    bool first = true;
    server.answer(reply);
    const auto check = [&](const TracedRun& /*run*/) {
      attempted = arrived = {};
      if (std::exchange(first, false)) server.takeRequests();
      endBackoff();
      sendLive();
      recoverAndExpectEverything();
      server.answer(reply);
    };
    injectAtEachFileSyscall({command, variables, project, layout().root(), input}, InjectedFault::Kill, check,
                            changesSpool);
  }

  static Strings spoolCommand(Strings arguments) {
    arguments.insert(arguments.begin(), {programPath("tacet"), "spool"});
    return arguments;
  }

  Lines attempted;
  Lines arrived;
};

TEST_F(Crash, OfAHookThatQueuesOrFillsTheQueue) {
  variables["TACET_SPOOL_HARD_BATCHES"] = "2";
  for (const char* id : {"fits", "refused"}) {
    shell("rm -rf ../store");
    makeBacklog(id == std::string("fits") ? 1 : 2);
    sweep({programPath("tacet-hook")}, {}, payload("PreToolUse", bashCall(id)));
  }
}

TEST_F(Crash, OfTheSenderAtEachAnswer) {
  for (const MockReply& reply : {MockReply{200}, MockReply{503}, MockReply{400}, kPause}) {
    shell("rm -rf ../store");
    call();
    call();
    // Dated ahead, so that they stay live throughout a sweep on a busy machine.
    shell("cd ../store/spool/pending; for f in *; do mv $f $((${f%%.*} + 59000)).${f#*.}; done");
    sweep(senderCommand(), reply);
  }
}

TEST_F(Crash, OfADrainThatBackfills) {
  variables["TACET_SPOOL_HARD_BATCHES"] = "1";
  makeBacklog(2);
  sweep(spoolCommand({"drain", "--backfill"}));
}

TEST_F(Crash, OfAPause) {
  makeBacklog(2);
  sweep(spoolCommand({"pause", "--reason", "test"}));
}

TEST_F(Crash, OfAResume) {
  makeBacklog(2);
  spool({"pause", "--reason", "test"});
  sweep(spoolCommand({"resume", "--acknowledge", "test"}));
}

TEST_F(Crash, OfARequeue) {
  makeBacklog(2);
  server.answer({400});
  spool({"drain"});
  sweep(spoolCommand({"quarantine", "requeue", "--all"}));
}

TEST_F(Crash, OfADiscard) {
  makeBacklog(1);
  server.answer({400});
  spool({"drain"});
  const Strings ids = column(spool({"quarantine", "--json"}).json().root(), "id");
  sweep(spoolCommand({"quarantine", "discard", ids.at(0), "--reason", "test"}));
}

TEST_F(Crash, OfADrainThatFindsACorruptBatch) {
  makeBacklog(1);
  shell("truncate -s 0 ../store/spool/pending/*");
  sweep(spoolCommand({"drain"}));
}

class AnyHistory : public Crash, public ::testing::WithParamInterface<unsigned> {
 protected:
  std::size_t below(std::size_t bound) { return random_() % bound; }

  void runOrKill(const Strings& command, const std::string& input = {}) {
    if (below(4) > 0) {
      run(command, input);
      return;
    }
    const Strings calls{"rename", "unlink", "write", "fdatasync"};
    Strings traced{
        "strace",
        "-o",
        "/dev/null",
        "-E",
        "ASAN_OPTIONS=detect_leaks=0",
        "-e",
        "inject=/^" + calls[below(calls.size())] + ":signal=KILL:when=" + std::to_string(1 + below(4))};
    traced.insert(traced.end(), command.begin(), command.end());
    run(traced, input);
  }

  void act(int step) {
    const std::vector<MockReply> replies{{200}, {200}, {200}, {503}, {400}, {MockReply::kReset}, kPause};
    const std::vector<Strings> commands{{"drain", "--max-batches", "2"},
                                        {"drain", "--backfill"},
                                        {"canary"},
                                        {"backfill"},
                                        {"pause", "--reason", "x"},
                                        {"resume", "--acknowledge", "x"},
                                        {"resume", "--acknowledge", "y"},
                                        {"quarantine", "requeue", "--all"}};
    const std::size_t choice = below(10);
    if (choice < 4) {
      session = "session-" + std::to_string(below(3));
      runOrKill({programPath("tacet-hook")},
                payload("PreToolUse", bashCall("toolu_" + std::to_string(step))));
    } else if (choice < 6) {
      runOrKill(senderCommand());
    } else if (choice < 7) {
      server.answer(replies[below(replies.size())]);
      endBackoff();
    } else {
      runOrKill(spoolCommand(commands[below(commands.size())]));
    }
  }

 private:
  std::mt19937 random_{GetParam()};
};

TEST_P(AnyHistory, AccountsForEveryRecordAndSendsNoBacklogLive) {
  variables["TACET_SPOOL_HARD_BATCHES"] = std::to_string(4 + GetParam() * 3);
  call();
  for (int step = 0; step < 80 && !HasFailure(); ++step) {
    // What is backlog now must never be sent live, whether or not it was attempted.
    for (const std::string& file : filesUnder(layout().spool())) {
      if (!file.ends_with(".backlog")) continue;
      const std::string text = readText(file);
      for (const std::string_view line : split(text, '\n')) attempted.emplace(line);
    }
    act(step);
    EXPECT_TRUE(accountsForEverything()) << "step " << step;
    expectNoBacklogSentLive();
  }
  recoverAndExpectEverything();
}

INSTANTIATE_TEST_SUITE_P(Seed, AnyHistory, ::testing::Range(1U, 5U));

}  // namespace
}  // namespace tacet::test
