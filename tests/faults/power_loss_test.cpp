#include <algorithm>

#include "tests/faults/disk_model.h"
#include "tests/faults/fault_sandbox.h"

namespace tacet::test {
namespace {

class PowerLoss : public FaultSandbox {
 protected:
  void SetUp() override { REQUIRE_OR_SKIP(canTrace(), "strace is missing or may not trace here"); }

  TracedRun record(const std::string& id) const {
    TracedRun run = runTraced(hookCommand(callPayload(id)));
    EXPECT_EQ(run.status, 0) << run.err;
    return run;
  }

  /// Digests made under a key that was then lost could never be matched.
  void expectKeysOf(const DiskImage& before) const {
    for (const std::string& path : {layout().linkKey(), layout().sessionKey(Identifier::of(session))}) {
      EXPECT_EQ(readFile(path), before.at(path)) << path;
    }
  }
};

TEST_F(PowerLoss, AtAnyMomentLeavesAValidStoreWithEveryAcknowledgedCall) {
  const Strings ids{"toolu_first", "toolu_second"};
  DiskModel model(disk);
  // Each image, with the most calls that had been acknowledged when it could arise.
  std::map<DiskImage, std::size_t> images;
  for (std::size_t done = 0; done < ids.size(); ++done) {
    for (const Syscall& call : record(ids[done]).syscalls) {
      model.apply(call);
      for (const DiskImage& image : model.afterPowerCut()) images[image] = done;
    }
    ASSERT_EQ(model.cached(), readImage(disk)) << "the model missed a syscall";
    for (const DiskImage& image : model.afterPowerCut()) images[image] = done + 1;
  }

  for (const auto& [image, acknowledged] : images) {
    SCOPED_TRACE(::testing::PrintToString(image));
    writeImage(disk, image);
    const Strings kept = recordedCalls();
    ASSERT_GE(kept.size(), acknowledged);
    if (!kept.empty()) expectKeysOf(model.cached());
    expectToGoOnAfter({ids.begin(), ids.begin() + std::ssize(kept)});
    if (HasFailure()) return;
  }
}

// The second hook finds files and records that exist but were never synced, and must not take them on trust.
TEST_F(PowerLoss, AfterAKilledHookLosesNothingThatItsSuccessorAcknowledged) {
  injectAtEachFileSyscall(hookCommand(callPayload("toolu_twin")), InjectedFault::Kill,
                          [this](const TracedRun& killed) {
                            DiskModel model(disk);
                            model.apply(killed);
                            model.apply(record("toolu_twin"));
                            ASSERT_EQ(model.cached(), readImage(disk)) << "the model missed a syscall";
                            writeImage(disk, model.synced());
                            expectKeysOf(model.cached());
                            expectToGoOnAfter({"toolu_twin"});
                          });
}

TEST_F(PowerLoss, ALaterEventPaysForOneSync) {
  record("toolu_first");
  const auto isSync = [](const Syscall& call) { return call.name.ends_with("sync"); };
  EXPECT_EQ(std::ranges::count_if(record("toolu_second").syscalls, isSync), 1);
}

}  // namespace
}  // namespace tacet::test
