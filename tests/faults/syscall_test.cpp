#include "config/text.h"
#include "ops/query/store_access.h"
#include "tests/faults/fault_sandbox.h"

namespace tacet::test {
namespace {

class AtEachSyscall : public FaultSandbox, public ::testing::WithParamInterface<InjectedFault> {
 protected:
  void SetUp() override { REQUIRE_OR_SKIP(canTrace(), "strace is missing or may not trace here"); }

  void sweep(const std::string& input, const std::function<void(const TracedRun&)>& check) const {
    injectAtEachFileSyscall(hookCommand(input), GetParam(), [&](const TracedRun& run) {
      EXPECT_EQ(run.out, "");
      if (GetParam() == InjectedFault::IoError && run.status != 0) {
        EXPECT_EQ(run.status, 1);
        EXPECT_TRUE(contains(run.err, "Input/output error")) << run.err;
      }
      check(run);
    });
  }

  /// The call must be in the log if the hook said so, and delivering it again must leave it there once.
  void sweepACall(
      const Strings& earlier, const std::function<void()>& alsoCheck = [] {}) const {
    Strings all = earlier;
    all.emplace_back("toolu_struck");
    sweep(callPayload("toolu_struck"), [&](const TracedRun& run) {
      const Strings recorded = recordedCalls();
      EXPECT_TRUE(recorded == all || (recorded == earlier && run.status != 0));
      if (wasEverUsed(layout())) {
        EXPECT_TRUE(verifies());
      }
      EXPECT_EQ(hook(callPayload("toolu_struck")).status, 0);
      expectToGoOnAfter(all);
      alsoCheck();
    });
  }
};

TEST_P(AtEachSyscall, OfAStoresFirstEvent) {
  sweepACall({});
}

TEST_P(AtEachSyscall, OfALaterEvent) {
  send("SessionStart");
  hook(callPayload("toolu_earlier"));
  sweepACall({"toolu_earlier"}, [this] { EXPECT_EQ(bodies<Gap>().size(), 0U); });
}

TEST_P(AtEachSyscall, OfMendingATornTail) {
  send("SessionStart");
  // Longer than what replaces it, so that a fault can leave some of it behind.
  File::openToAppend(logPath()).write(std::string(3000, 'x'));
  sweepACall({}, [this] { EXPECT_EQ(bodies<Gap>().at(0).bytes, 3000); });
}

TEST_P(AtEachSyscall, OfAScan) {
  shell("git init -q; echo 1 >a; git add a; git commit -qm first");
  send("SessionStart");
  send("UserPromptSubmit", R"("prompt":"go")");
  shell("echo 2 >a");
  sweep(payload("Stop"), [this](const TracedRun& /*run*/) {
    send("Stop");
    EXPECT_TRUE(verifies());
    const std::size_t changes = bodies<FilesChanged>().size();
    EXPECT_TRUE(changes == 1 || (changes == 0 && !bodies<Gap>().empty())) << readText(logPath());
  });
}

INSTANTIATE_TEST_SUITE_P(, AtEachSyscall, ::testing::Values(InjectedFault::Kill, InjectedFault::IoError),
                         [](const auto& test) {
                           return test.param == InjectedFault::Kill ? "Kill" : "IoError";
                         });

}  // namespace
}  // namespace tacet::test
