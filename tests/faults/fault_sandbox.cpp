#include "tests/faults/fault_sandbox.h"

#include "config/text.h"
#include "ops/query/store_access.h"

namespace tacet::test {

FaultSandbox::FaultSandbox() {
  makeFolders(disk, Durability::Unsynced);
  variables["TACET_DIR"] = disk + "/state/tacet";
}

TracedCommand FaultSandbox::hookCommand(const std::string& input) const {
  return {{programPath("tacet-hook")}, variables, project, disk, input};
}

std::string FaultSandbox::callPayload(const std::string& id) const {
  return payload("PostToolUse", R"("tool_name":"mcp__db__query","tool_use_id":")" + id +
                                    R"(","tool_input":{},"tool_response":"ok")");
}

Strings FaultSandbox::recordedCalls() const {
  Strings ids;
  for (const ToolCalled& call : bodies<ToolCalled>()) ids.push_back(call.toolCallId.text());
  return ids;
}

void FaultSandbox::expectToGoOnAfter(Strings calls) const {
  // There is nothing to verify before the hook has begun a log.
  if (wasEverUsed(layout())) {
    EXPECT_TRUE(verifies());
  }
  const RunResult next = hook(callPayload("toolu_next"));
  EXPECT_EQ(next.status, 0);
  EXPECT_EQ(next.out + next.err, "");
  EXPECT_TRUE(verifies());
  calls.emplace_back("toolu_next");
  EXPECT_EQ(recordedCalls(), calls);
  expectInvocations(calls.size());
}

void FaultSandbox::expectInvocations(std::size_t count) const {
  const std::string text = readText(layout().runs() + "/cc-" + session + ".jsonl");
  Count seq = 0;
  std::size_t invocations = 0;
  for (const auto line : split(text, '\n')) {
    const JsonDocument entry{std::string(line)};
    EXPECT_EQ(entry["seq"].integer(), seq++);
    if (entry["type"].text() == "capability_invoked") ++invocations;
  }
  EXPECT_EQ(invocations, count);
}

}  // namespace tacet::test
