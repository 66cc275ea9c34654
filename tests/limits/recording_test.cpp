#include <gmock/gmock.h>

#include "store/log.h"
#include "tests/limits/texts.h"
#include "tests/support/repository_sandbox.h"

namespace tacet::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;

class Recording : public RepositorySandbox {
 protected:
  Count logBytes() const { return std::ssize(readText(logPath())); }

  /// Appends other events until the log is within one of them of that size, and no larger.
  void growLogTo(Count bytes) const {
    constexpr Count kMostBytesEach = 320;
    LogWriter log(logPath(), Identifier::of(session), Identifier::of("local"));
    while (const Count fitting = (bytes - logBytes()) / kMostBytesEach)
      log.append(std::vector<Body>(fitting, EventObserved{.event = Identifier::of("Other")}),
                 Timestamp::now());
    ASSERT_LE(logBytes(), bytes);
  }
};

/// A look back ends with the piece of 8 KiB that crosses its limit.
constexpr Count kBeyondReach = 9 << 10;

TEST_F(Recording, ADuplicateFromBeyond48KiBIsRecordedAgainAndCountedOnce) {
  const auto call = [this] {
    for (const char* event : {"PreToolUse", "PostToolUse"}) send(event, bashCall("toolu_twice"));
    return std::pair(bodies<ToolRequested>().size(), bodies<ToolCalled>().size());
  };
  const Count limit = logBytes() + (48 << 10);
  call();
  growLogTo(limit);
  EXPECT_THAT(call(), Pair(1, 1));
  growLogTo(limit + kBeyondReach + 1024);
  EXPECT_THAT(call(), Pair(2, 2));
  EXPECT_THAT(column(show()["toolCalls"], "status"), ElementsAre("succeeded"));
}

TEST_F(Recording, AnEditWhoseRequestIsBeyond4MiBIsRecordedWithoutItsEarlierContent) {
  for (const auto& [file, beyond] : std::map<std::string, Count>{{"a", 0}, {"b", kBeyondReach}}) {
    const std::string call = R"("tool_name":"Edit","tool_use_id":"edit_)" + file +
                             R"(","tool_input":{"file_path":)" + jsonString(project + "/" + file) + "}";
    const Count limit = logBytes() + (4 << 20);
    send("PreToolUse", call);
    growLogTo(limit + beyond);
    writeText(project + "/" + file, "new");
    send("PostToolUse", call);
  }
  const JsonDocument shown = show();
  EXPECT_THAT(column(shown["fileChanges"], "before"), ElementsAre(HasSubstr("hmac-sha256:"), "null"));
  EXPECT_THAT(column(shown["toolCalls"], "status"), ElementsAre("succeeded", "succeeded"));
}

TEST_F(Recording, AnInputOfOverTwoMillionValuesIsAGap) {
  // The payload's own object, its three strings and the list are values too.
  const auto input = [this](int values) {
    return payload("Notification", R"("x":[)" + numbered("0,", values - 6) + "0]");
  };
  EXPECT_EQ(hook(input(2'000'000)).status, 0);
  EXPECT_THAT(hook(input(2'000'001)).err, HasSubstr("over 2000000 values"));
  EXPECT_THAT(gaps(), ElementsAre("input_too_large"));
}

TEST_F(Recording, ANameOfOver128BytesIsDigested) {
  for (const std::size_t size : {128U, 129U})
    send("PostToolUse", bashCall("toolu_" + std::string(size - 6, 'x')));
  EXPECT_THAT(column(show()["toolCalls"], "id"),
              ElementsAre("toolu_" + std::string(122, 'x'), HasSubstr("hmac-sha256:")));
}

TEST_F(Recording, CapabilitiesPast2048AreCounted) {
  send("SessionStart", R"("skills":[)" + numbered(R"("s#",)", 2048) + R"("last"])");
  EXPECT_THAT(gaps(), ElementsAre("inventory_too_long"));
  EXPECT_EQ(bodies<Gap>().back().count, 1);
}

TEST_F(Recording, OnePromptReportsOn256TasksAtMost) {
  const std::string prompt =
      numbered("<task-notification><task-id>t#</task-id><status>completed</status></task-notification>", 257);
  send("UserPromptSubmit", R"("prompt":)" + jsonString(prompt));
  EXPECT_EQ(bodies<TaskNotified>().size(), 256U);
}

TEST_F(Recording, APatchsFilesPastThe64thAreRecordedWithoutTheirEarlierContent) {
  shell("for n in $(seq 0 64); do echo old >f$n; done");
  const std::string patch = "*** Begin Patch\n" + numbered("*** Update File: f#\n", 65) + "*** End Patch\n";
  const std::string call =
      R"("tool_name":"apply_patch","tool_use_id":"p","tool_input":{"command":)" + jsonString(patch) + "}";
  send("PreToolUse", call);
  shell("for n in $(seq 0 64); do echo new >f$n; done");
  send("PostToolUse", call);
  const Strings before = column(show()["fileChanges"], "before");
  EXPECT_EQ(before.size(), 65U);
  EXPECT_EQ(std::ranges::count(before, "null"), 1);
}

TEST_F(Recording, AScriptInsideNineOthersIsNotJudged) {
  for (const int depth : {8, 9})
    send("PreToolUse", bashCall(std::to_string(depth), numbered("eval ", depth) + "rm -r x"));
  EXPECT_EQ(bodies<ToolRequested>().at(0).risk, Risk::Destructive);
  EXPECT_FALSE(bodies<ToolRequested>().at(1).risk);
}

TEST_F(Recording, ATurnOfOver4088MovesOfHeadIsAGap) {
  const auto move = [this](int times) {
    turn("at=$(git rev-parse HEAD); seq -f \"$at $at Dev <dev@example.invalid> $((1800000000 + " +
         std::to_string(times) + R"()) +0000$(printf '\t')reset: %g" )" + std::to_string(times) +
         " >>.git/logs/HEAD");
  };
  move(4088);
  EXPECT_THAT(gaps(), ElementsAre());
  move(4089);
  EXPECT_THAT(gaps(), ElementsAre("history_unknown"));
}

TEST_F(Recording, OverTwoHundredThousandDirtyFilesAreAGap) {
  variables["TACET_SCAN_TIMEOUT_MS"] = "20000";
  // Staged and missing, so that none has to be made.
  turn(
      R"sh(seq -f "100644 $(git rev-parse :a)$(printf '\t')f%06g" 200001 | git update-index --index-info)sh");
  EXPECT_THAT(gaps(), ElementsAre("scan_too_many_files"));
}

TEST_F(Recording, ALogThatStaysLockedIsGivenUpOn) {
  const File held = openLocked(logPath(), std::chrono::seconds(1));
  const RunResult result =
      run({programPath("tacet-hook-manual-clock")}, payload("PreToolUse", bashCall("a")));
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("not recorded: cannot lock"));
}

}  // namespace
}  // namespace tacet::test
