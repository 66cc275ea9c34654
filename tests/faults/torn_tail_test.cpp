#include "store/proof/verify.h"
#include "tests/faults/fault_sandbox.h"

namespace tacet::test {
namespace {

class TornTail : public FaultSandbox {
 protected:
  /// For each length from `from` up, puts the store back, cuts the file there and sends `input`. What was
  /// whole must stay, and what was not must become a gap of its size.
  void cutAtEachByte(const std::string& path, std::size_t from, const std::string& input,
                     const std::function<void()>& putBack) const {
    const std::string whole = readText(path);
    ASSERT_LT(from, whole.size());
    for (std::size_t length = from; length < whole.size() && !HasFailure(); ++length) {
      SCOPED_TRACE("cut at " + std::to_string(length));
      const std::string cut = whole.substr(0, length);
      const std::string kept = cut.substr(0, cut.rfind('\n') + 1);
      putBack();
      writeText(path, cut);
      // In this process, since starting `tacet` twice for each byte would take most of the suite's time.
      EXPECT_TRUE(verifyStore(layout()).ok());
      EXPECT_EQ(hook(input).status, 0);
      EXPECT_TRUE(verifyStore(layout()).ok());
      EXPECT_TRUE(readText(path).starts_with(kept));
      EXPECT_EQ(tornBytes(path), cut.size() - kept.size());
      EXPECT_EQ(bodies<ToolRequested>().back().toolCallId.text(), "toolu_next");
    }
  }

  Count tornBytes(const std::string& path) const {
    Count bytes = 0;
    for (const Record& record : records(path)) {
      if (const auto* gap = record.as<Gap>(); gap != nullptr && gap->reason == GapReason::TornTail) {
        bytes += gap->bytes.value();
      }
    }
    return bytes;
  }
};

TEST_F(TornTail, ACutAtAnyByteOfAnAppendOfTwoRecordsBecomesAGap) {
  send("SessionStart");
  const std::size_t before = readText(logPath()).size();
  send("PostToolBatch", R"("tool_calls":[{"tool_name":"Read","tool_use_id":"a"},)"
                        R"({"tool_name":"Read","tool_use_id":"b"}])");
  ASSERT_EQ(recordedCalls(), (Strings{"a", "b"}));
  cutAtEachByte(logPath(), before, payload("PreToolUse", bashCall("toolu_next")), [] {});
}

TEST_F(TornTail, ACutAtAnyByteOfASessionsListingIsListedAgain) {
  send("SessionStart");
  // No evidence is written until the listing is on the disk.
  const std::string log = readText(logPath());
  const std::string opening = log.substr(0, log.find('\n') + 1);
  cutAtEachByte(layout().ledger(), readText(layout().ledger()).find('\n') + 1,
                payload("PreToolUse", bashCall("toolu_next")), [&] { writeText(logPath(), opening); });
}

}  // namespace
}  // namespace tacet::test
