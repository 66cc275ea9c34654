#include "tests/support/team_sandbox.h"

namespace tacet::test {
namespace {

using ::testing::ElementsAre;

class TeamUsage : public TeamSandbox {
 protected:
  /// Gives `session` a response, and delivers it.
  void respond(const std::string& id, int output) const {
    writeText(home + "/.claude/projects/-project/" + session + ".jsonl",
              R"({"type":"assistant","message":{"id":")" + id + R"(","usage":{"output_tokens":)" +
                  std::to_string(output) + "}}}\n");
    hook(payload("Stop"));
    tacet({"settle"});
    flush();
  }
};

TEST_F(TeamUsage, IsAddedUpByActorAndOneTenantsIdsHideNothingOfAnothers) {
  join("ann");
  respond("msg_1", 100);
  join("bob");
  respond("msg_2", 20);
  join("eve", "other");
  respond("msg_1", 3);
  const JsonDocument report = askServer({"usage", "--by", "actor"});
  EXPECT_THAT(column(report["rows"], "key"), ElementsAre("ann", "bob", "eve"));
  EXPECT_THAT(column(report["rows"], "output"), ElementsAre("100", "20", "3"));
}

TEST_F(TeamUsage, SaysWhenRecordsHaveNotArrived) {
  join("ann");
  turn();
  Strings lines = linesOf(logPath());
  lines.erase(lines.begin() + 2);
  ASSERT_EQ(post("/api/ingest", bodyOf(linesOf(layout().ledger()))).status, 200);
  ASSERT_EQ(post("/api/ingest", bodyOf(lines)).status, 200);
  const RunResult result = onServer({"usage"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("1 record has not arrived (in session ann)"));
}

}  // namespace
}  // namespace tacet::test
