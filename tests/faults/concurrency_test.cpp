#include <algorithm>
#include <future>

#include "tests/faults/fault_sandbox.h"

namespace tacet::test {
namespace {

constexpr std::size_t kHooks = 64;

class Concurrency : public FaultSandbox {
 protected:
  /// Shells hold the hooks back until all are ready. A hook's own input cannot serve as that gate: it gives
  /// up on one that stays open, and starting 64 programs can take longer than it waits.
  void sendAtOnce(const Strings& payloads) const {
    std::vector<Process> hooks;
    for (const std::string& input : payloads) {
      const std::string file = root + "/payloads/" + std::to_string(hooks.size());
      writeText(file, input);
      hooks.push_back(start({"sh", "-c", R"(read -r _; exec "$0" < "$1")", programPath("tacet-hook"), file}));
    }
    for (Process& process : hooks) process.closeInput();
    for (Process& process : hooks) {
      const RunResult result = process.wait();
      EXPECT_EQ(result.status, 0);
      EXPECT_EQ(result.out + result.err, "");
    }
  }
};

TEST_F(Concurrency, SixtyFourHooksOpeningOneSessionLoseNothing) {
  Strings ids;
  Strings payloads;
  for (std::size_t i = 0; i < kHooks; ++i)
    payloads.push_back(callPayload(ids.emplace_back(std::to_string(100 + i))));
  sendAtOnce(payloads);

  Strings recorded = recordedCalls();
  std::ranges::sort(recorded);
  EXPECT_EQ(recorded, ids);
  expectInvocations(kHooks);
  EXPECT_EQ(column(show()["gaps"], "reason"), Strings{"start_not_seen"});
  EXPECT_EQ(std::ranges::count_if(records(layout().ledger()), &Record::as<SessionListed>), 1);
  EXPECT_TRUE(verifies());
}

TEST_F(Concurrency, SixtyFourSessionsOpeningOneStoreShareItsLinkKey) {
  Strings payloads;
  for (std::size_t i = 0; i < kHooks; ++i) {
    session = "session-" + std::to_string(i);
    payloads.push_back(callPayload("toolu_only"));
  }
  sendAtOnce(payloads);

  EXPECT_EQ(column(tacet({"sessions", "--json"}).json().root(), "toolCalls"), Strings(kHooks, "1"));
  const Identifier key = records(layout().ledger()).front().as<LogOpened>()->linkKeyId;
  for (const SessionFile& file : layout().listSessions()) {
    EXPECT_EQ(records(file.path).front().as<LogOpened>()->linkKeyId, key);
  }
  EXPECT_TRUE(verifies());
}

TEST_F(Concurrency, OneEventDeliveredSixtyFourTimesAtOnceIsRecordedOnce) {
  sendAtOnce(Strings(kHooks, callPayload("toolu_twin")));
  expectToGoOnAfter({"toolu_twin"});
}

TEST_F(Concurrency, VerifyRaisesNoAlarmDuringWrites) {
  send("SessionStart");
  Strings payloads;
  for (int i = 0; i < 240; ++i) {
    session = "session-" + std::to_string(i / 3);
    payloads.push_back(callPayload("call" + std::to_string(i)));
  }
  // The hooks run in step with the checks, so that every check has writers beside it on any machine.
  for (auto batch = payloads.begin(); batch != payloads.end(); batch += 12) {
    auto writers = std::async(std::launch::async, [&] { sendAtOnce({batch, batch + 12}); });
    do {
      ASSERT_TRUE(verifies());
    } while (writers.wait_for(std::chrono::seconds(0)) != std::future_status::ready);
  }
  EXPECT_EQ(tacet({"verify", "--json"}).json()["sessions"].integer(), 81);
}

}  // namespace
}  // namespace tacet::test
