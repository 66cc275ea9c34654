#include <gtest/gtest.h>

#include "hook/clients/table.h"

namespace tacet::test {
namespace {

constexpr std::string_view kRollout = R"("transcript_path":"/a/rollout-1.jsonl")";

HookEvent resultWith(std::string_view members, std::string_view call = R"("tool_name":"Bash")") {
  const JsonDocument payload(R"({"session_id":"a","hook_event_name":"PostToolUse",)" + std::string(members) +
                             "," + std::string(call) + "}");
  return readEvent(payload.root());
}

TEST(ClientTable, HasOneRowForEachRuntime) {
  for (const std::string_view name : kNames<Runtime>) {
    EXPECT_EQ(std::ranges::count(kClients, enumNamed<Runtime>(name), &Client::runtime), 1) << name;
  }
}

TEST(ClientTable, APayloadIsFromTheFirstClientWhoseMarkItHas) {
  EXPECT_EQ(resultWith(R"("transcript_path":"/rollout-1/a.jsonl")").runtime, Runtime::ClaudeCode);
  EXPECT_EQ(resultWith(kRollout).runtime, Runtime::Codex);
  EXPECT_EQ(resultWith(R"("transcript_path":null)").runtime, Runtime::Codex);
  EXPECT_EQ(resultWith(R"("transcript_path":null,"cursor_version":"2")").runtime, Runtime::Cursor);
}

TEST(ClientTable, OnlyCodexsCommandsHaveNoOutcomeInTheirResult) {
  EXPECT_EQ(resultWith(R"("cwd":"/")").calls.at(0).outcome.status, CallStatus::Succeeded);
  EXPECT_EQ(resultWith(kRollout).calls.at(0).outcome.status, CallStatus::Unknown);
  EXPECT_EQ(resultWith(kRollout, R"("tool_name":"view_image")").calls.at(0).outcome.status,
            CallStatus::Succeeded);
}

TEST(ClientTable, AClientsOwnNameWinsAndAnyOtherIsBorrowed) {
  constexpr auto kEvents = std::to_array<EventType>({{"Stop", EventKind::Minor}});
  constexpr auto kTools = std::to_array<BuiltInTool>({{"Edit", Category::File, "target"}});
  const Client client{.events = kEvents, .tools = kTools};
  EXPECT_EQ(client.eventNamed("Stop").kind, EventKind::Minor);
  EXPECT_EQ(client.eventNamed("PreToolUse").kind, EventKind::ToolRequest);
  EXPECT_EQ(client.eventNamed("Tomorrow").kind, EventKind::Unknown);

  const JsonDocument input(R"({"target":"own","file_path":"claude","path":"hermes"})");
  EXPECT_EQ(client.describeTool("Edit", input.root()).edits.at(0).path, "own");
  EXPECT_EQ(client.describeTool("Write", input.root()).edits.at(0).path, "claude");
  EXPECT_EQ(client.describeTool("write_file", input.root()).edits.at(0).path, "hermes");
  EXPECT_FALSE(client.describeTool("MadeUp").traits.builtIn);
}

}  // namespace
}  // namespace tacet::test
