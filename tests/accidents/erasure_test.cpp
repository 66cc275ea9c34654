#include "hook/recorder.h"
#include "store/clock.h"
#include "tests/accidents/accident_sandbox.h"

namespace tacet::test {
namespace {

class FullDisk : public AccidentSandbox {
 protected:
  void SetUp() override {
    REQUIRE_OR_SKIP(run({"unshare", "-rm", "mount", "-t", "tmpfs", "tmpfs", project}).status == 0,
                    "a tmpfs cannot be mounted in a private namespace here");
    said(tacet({"install"}));
    sealedSession("a");
  }

  /// Runs the script on a copy of the store, on a disk that `filling` has filled. `$0` is tacet.
  RunResult onFullDisk(const std::string& filling, const std::string& script) const {
    return run(
        {"unshare", "-rm", "sh", "-c",
         "mkdir -p disk; mount -t tmpfs -o size=1m,nr_inodes=200 tmpfs disk; cp -a $TACET_DIR disk/store;"
         "export TACET_DIR=$PWD/disk/store; (" +
             filling + ") 2>/dev/null;" + script,
         programPath("tacet")});
  }

  const std::string noBlocks = "cat /dev/zero >disk/filler";
  const std::string noInodes = "cd disk; seq 200 | xargs touch";
};

TEST_F(FullDisk, DoctorFailsWithoutBlocksOrInodes) {
  said(onFullDisk("true", "$0 doctor"));
  for (const std::string& filling : {noBlocks, noInodes})
    EXPECT_THAT(said(onFullDisk(filling, "$0 doctor"), 1), HasSubstr("is full, so nothing is recorded"));
}

TEST_F(FullDisk, APruneWithoutRoomOrdersNothingAndALaterHoldKeepsTheSession) {
  const RunResult result = onFullDisk(noBlocks, R"(
    $0 prune --older-than 0s --yes && exit 9
    rm disk/filler
    $0 hold add --session a --reason case && $0 settle && $0 verify && test -e $TACET_DIR/sessions/a.jsonl)");
  EXPECT_THAT(said(result), HasSubstr("nothing was erased"));
}

class UnsignedAct : public AccidentSandbox {
 protected:
  /// Fails the command after its record is in the ledger.
  std::string withoutCheckpoint(const Strings& command) const {
    shell("mkdir $TACET_DIR/checkpoint.tmp");
    std::string printed = said(tacet(command), 1);
    shell("rmdir $TACET_DIR/checkpoint.tmp");
    return printed;
  }
};

TEST_F(UnsignedAct, NoHoldIsGrantedOnWhatAFailedPruneHasOrderedErased) {
  sealedSession("doomed");
  EXPECT_THAT(withoutCheckpoint({"prune", "--older-than", "0s", "--yes"}), HasSubstr("cannot be taken back"));
  EXPECT_THAT(said(tacet({"hold", "add", "--session", "doomed", "--reason", "case"}), 1),
              HasSubstr("no hold can keep session doomed"));
  EXPECT_EQ(tacet({"hold", "list", "--json"}).json().root().items().size(), 0U);
  EXPECT_THAT(said(tacet({"hold", "add", "--all", "--reason", "case"}), 1),
              HasSubstr("no hold can keep session doomed"));
  sealedSession("later");
  said(tacet({"prune", "--older-than", "0s", "--yes"}));
  EXPECT_THAT(sessionIds(), ElementsAre("later"));
  EXPECT_TRUE(verifies());
}

TEST_F(UnsignedAct, AHoldThatIsNotSignedYetStands) {
  sealedSession("a");
  EXPECT_THAT(withoutCheckpoint({"hold", "add", "--all", "--reason", "case"}), HasSubstr("so it stands"));
  said(tacet({"prune", "--older-than", "0s", "--yes"}));
  EXPECT_THAT(sessionIds(), ElementsAre("a"));
}

/// Does something at the moment when this process first waits for a lock.
class WhileWaiting : public TimeSource {
 public:
  explicit WhileWaiting(std::function<void()> work) : work_(std::move(work)) { useTimeSource(this); }
  ~WhileWaiting() override { useTimeSource(nullptr); }

  std::chrono::steady_clock::time_point steadyNow() const override { return {}; }
  void sleep(std::chrono::microseconds /*span*/) override {
    if (work_) std::exchange(work_, {})();
  }

 private:
  std::function<void()> work_;
};

TEST_F(AccidentSandbox, AHookThatWaitedOutAnErasureRecordsUnderAKeyThatExists) {
  sealedSession("a");
  {
    const File busy = openLocked(logPath(), {});
    const WhileWaiting erasure([&] {
      busy.unlock();
      said(tacet({"erase", "--session", "a", "--reason", "asked", "--yes"}));
    });
    Settings settings;
    settings.dir = layout().root();
    settings.background = false;
    recordInput({payload("UserPromptSubmit", R"("prompt":"racing")")}, settings, project);
  }
  said(tacet({"prove", "a", std::to_string(records(logPath()).back().seq), "prompt"}, "racing"));
  EXPECT_THAT(column(show()["gaps"], "reason"), Not(Contains("session_key_lost")));
  EXPECT_TRUE(verifies());
}

}  // namespace
}  // namespace tacet::test
