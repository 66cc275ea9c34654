#include "store/jobs.h"
#include "tests/support/manual_clock.h"
#include "tests/support/sandbox.h"

namespace tacet::test {
namespace {

class Waiting : public Sandbox {
 protected:
  ManualClock clock;
  const Job job{layout(), JobName::Send};
};

TEST_F(Waiting, ForAHeldLockEndsAtTheDeadline) {
  const auto held = job.claim();
  const Timestamp before = Timestamp::now();
  EXPECT_FALSE(job.claim(std::chrono::minutes(1)));
  EXPECT_EQ((Timestamp::now().ms - before.ms) / 1000, 60);
}

TEST_F(Waiting, ForAFreeLockTakesNoTime) {
  EXPECT_TRUE(job.claim(std::chrono::minutes(1)));
  EXPECT_EQ(clock.slept().count(), 0);
}

TEST_F(Waiting, AWorkerLingersAfterItsLastRequestAndThenFreesTheLock) {
  int passes = 0;
  const auto work = [&] {
    if (++passes < 3) job.request();
  };
  job.request();
  job.serve(job.claim(), work, std::chrono::minutes(1));
  EXPECT_EQ(passes, 3);
  EXPECT_EQ(std::chrono::floor<std::chrono::seconds>(clock.slept()).count(), 60);
  EXPECT_TRUE(job.claim());
}

}  // namespace
}  // namespace tacet::test
