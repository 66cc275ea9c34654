#include "config/text.h"
#include "tests/faults/disk_model.h"
#include "tests/faults/fault_sandbox.h"

namespace tacet::test {
namespace {

/// No state of the cache or of a draft bears on the outcome, and they would multiply the cases.
DiskImage essenceOf(DiskImage image) {
  std::erase_if(image, [](const auto& entry) {
    return contains(entry.first, "/cache") || entry.first.ends_with(".tmp");
  });
  return image;
}

using SealPowerLoss = FaultSandbox;

TEST_F(SealPowerLoss, WhileSealingRotatingOrErasingNeverLooksLikeTampering) {
  REQUIRE_OR_SKIP(canTrace(), "strace is missing or may not trace here");
  DiskModel model(disk);
  model.apply(runTraced(hookCommand(callPayload("call"))));
  std::set<DiskImage> images;
  for (Strings command : {Strings{"settle"}, Strings{"key", "rotate"},
                          Strings{"erase", "--session", session, "--reason", "request", "--yes"}}) {
    command.insert(command.begin(), programPath("tacet"));
    const TracedRun run = runTraced({command, variables, project, disk});
    ASSERT_EQ(run.status, 0) << run.err;
    for (const Syscall& call : run.syscalls) {
      model.apply(call);
      for (const DiskImage& image : model.afterPowerCut()) images.insert(essenceOf(image));
    }
    ASSERT_EQ(essenceOf(model.cached()), essenceOf(readImage(disk))) << "the model missed a syscall";
  }

  for (const DiskImage& image : images) {
    SCOPED_TRACE(::testing::PrintToString(image));
    writeImage(disk, image);
    ASSERT_TRUE(verifies());
    ASSERT_EQ(tacet({"settle"}).err, "");
    ASSERT_EQ(tacet({"verify", "--require", "sealed"}).status, 0);
    const bool erased = contains(readText(layout().ledger()), "ledger.session.erased");
    ASSERT_EQ(pathExists(logPath()), !erased);
    ASSERT_EQ(pathExists(layout().sessionKey(Identifier::of(session))), !erased);
    ASSERT_TRUE(!erased || filesUnder(layout().runs()).empty());
  }
}

}  // namespace
}  // namespace tacet::test
