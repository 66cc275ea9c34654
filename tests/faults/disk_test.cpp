#include "config/text.h"
#include "tests/faults/fault_sandbox.h"

namespace tacet::test {
namespace {

class Disk : public FaultSandbox {
 protected:
  void SetUp() override {
    REQUIRE_OR_SKIP(run({"unshare", "-rm", "mount", "-t", "tmpfs", "tmpfs", disk}).status == 0,
                    "a tmpfs cannot be mounted in a private namespace here");
  }

  /// Copies the disk to a small tmpfs, prepares that with `script`, runs the command, and copies it back.
  /// The mount lives only as long as its namespace.
  RunResult runOnTmpfs(const std::string& script, const Strings& command,
                       const std::string& input = {}) const {
    const std::string whole = R"(
      disk=$0; cp -a "$disk" "$disk.before"
      mount -t tmpfs -o size=1m tmpfs "$disk"; cp -a "$disk.before/." "$disk"
      )" + script + R"(
      "$@" && status=0 || status=$?
      cp -a "$disk" "$disk.after"; exit $status)";
    Strings arguments{"unshare", "-rm", "bash", "-ec", whole, disk};
    arguments.insert(arguments.end(), command.begin(), command.end());
    RunResult result = run(arguments, input);
    shell("cd ..; rm -rf disk disk.before disk.after/filler; mv disk.after disk");
    return result;
  }

  RunResult hookWithFreePages(int pages, const std::string& input) const {
    return runOnTmpfs(R"(cat /dev/zero >"$disk/filler" 2>/dev/null || true
                         truncate -s -$(($(getconf PAGESIZE) * )" +
                          std::to_string(pages) + R"sh()) "$disk/filler")sh",
                      {programPath("tacet-hook")}, input);
  }

  static void expectRefusal(const RunResult& result, const std::string& cause) {
    EXPECT_EQ(result.status, 1);
    EXPECT_EQ(result.out, "");
    EXPECT_TRUE(contains(result.err, "this event was not recorded")) << result.err;
    EXPECT_TRUE(contains(result.err, cause)) << result.err;
  }

  const std::string makeReadOnly = R"(mount -o remount,bind,ro "$disk")";
};

TEST_F(Disk, RunningOutAtAnyPageOfANewStoreLeavesItValid) {
  for (int pages = 0; !HasFailure(); ++pages) {
    SCOPED_TRACE(std::to_string(pages) + " pages free");
    shell("rm -rf ../disk/state");
    const RunResult result = hookWithFreePages(pages, callPayload("toolu_first"));
    if (result.status == 0) {
      EXPECT_GT(pages, 0);
      return expectToGoOnAfter({"toolu_first"});
    }
    expectRefusal(result, "No space left on device");
    expectToGoOnAfter({});
  }
}

TEST_F(Disk, RunningOutInsideARecordLeavesAGapOnceThereIsRoom) {
  send("SessionStart");
  // A write fails only where it crosses into a new page, so one event has to be longer than any page.
  std::string calls;
  for (int i = 0; i < 200; ++i) calls += (i > 0 ? ",{" : "{") + bashCall("batch" + std::to_string(i)) + "}";
  expectRefusal(hookWithFreePages(0, payload("PostToolBatch", R"("tool_calls":[)" + calls + "]")),
                "No space left on device");
  const std::string log = readText(logPath());
  const std::size_t torn = log.size() - log.rfind('\n') - 1;
  ASSERT_GT(torn, 0U);
  EXPECT_TRUE(verifies());

  EXPECT_EQ(hook(callPayload("toolu_next")).status, 0);
  EXPECT_TRUE(verifies());
  EXPECT_EQ(bodies<Gap>().at(0).bytes, torn);
  EXPECT_EQ(recordedCalls().back(), "toolu_next");
}

TEST_F(Disk, AReadOnlyOneRefusesNewAndOldStoresAlike) {
  const Strings command{programPath("tacet-hook")};
  expectRefusal(runOnTmpfs(makeReadOnly, command, callPayload("lost")), "Read-only file system");
  hook(callPayload("toolu_kept"));
  expectRefusal(runOnTmpfs(makeReadOnly, command, callPayload("lost")), "Read-only file system");
  expectToGoOnAfter({"toolu_kept"});
}

TEST_F(Disk, AReadOnlyOneCanBeVerifiedAndShown) {
  recordSession();
  EXPECT_EQ(runOnTmpfs(makeReadOnly, {programPath("tacet"), "verify"}).status, 0);
  const RunResult shown = runOnTmpfs(makeReadOnly, {programPath("tacet"), "show", "last", "--json"});
  EXPECT_EQ(column(shown.json()["toolCalls"], "id"), Strings{"toolu_1"});
}

}  // namespace
}  // namespace tacet::test
