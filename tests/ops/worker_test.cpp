#include <sys/file.h>

#include "config/text.h"
#include "store/jobs.h"
#include "tests/support/sandbox.h"

namespace tacet::test {
namespace {

class Worker : public Sandbox {
 protected:
  Count settled() const { return tacet({"settle", "--json"}).json()["sessions"].integer().value(); }

  /// A copy of the hook with a script beside it in `tacet`'s place.
  std::string hookWithWorker(const std::string& script) {
    writeText(root + "/bin/tacet", "#!/bin/sh\n" + script + "\n");
    EXPECT_EQ(run({"cp", programPath("tacet-hook"), root + "/bin"}).status, 0);
    shell("chmod +x ../bin/tacet");
    variables.erase("TACET_BACKGROUND");
    return root + "/bin/tacet-hook";
  }

  void awaitWorker() const {
    const File lock = File::openToAppend(Job(layout(), JobName::Seal).lockPath());
    ASSERT_EQ(::flock(lock.fd(), LOCK_EX), 0);
  }
};

TEST_F(Worker, SettlesOnlyWhatHasGrownUnlessTheCacheWasLost) {
  recordSession();
  session = "second";
  recordSession();
  EXPECT_EQ(settled(), 2);
  EXPECT_EQ(settled(), 0);
  send("PreToolUse", bashCall("x"));
  EXPECT_EQ(settled(), 1);
  shell("rm -r ../store/cache");
  EXPECT_EQ(settled(), 2);
}

TEST_F(Worker, ATurnsEndStartsIt) {
  variables.erase("TACET_BACKGROUND");
  send("Stop");
  awaitWorker();
  EXPECT_EQ(settled(), 0);
}

TEST_F(Worker, HasNoneOfTheHooksDescriptorsOrTheClientsSecrets) {
  const std::string hook = hookWithWorker("seen=$(env; ls -l /proc/$$/fd); echo \"$seen\" >\"$HOME/seen\"");
  variables["ANTHROPIC_API_KEY"] = "CANARY";
  EXPECT_EQ(run({"sh", "-c", "exec \"$0\" 7>CANARY", hook}, payload("Stop")).status, 0);
  awaitWorker();
  const std::string seen = readText(home + "/seen");
  EXPECT_TRUE(contains(seen, "TACET_DIR=") && contains(seen, "0 -> /dev/null")) << seen;
  for (const char* inherited : {"CANARY", "socket:", "memfd:"})
    EXPECT_FALSE(contains(seen, inherited)) << seen;
}

TEST_F(Worker, NoSecondOneStartsAndTheRunningOneLooksAgain) {
  const std::string hook = hookWithWorker("touch \"$HOME/started\"");
  const Job job(layout(), JobName::Seal);
  int passes = 0;
  job.request();
  job.serve(job.claim(), [&] {
    if (++passes == 1) run({hook}, payload("Stop"));
  });
  awaitWorker();
  EXPECT_EQ(passes, 2);
  EXPECT_FALSE(pathExists(home + "/started"));
}

}  // namespace
}  // namespace tacet::test
