// Headless Chromium on a real client's session. With TACET_TEST_SCREENSHOTS naming a folder, it saves the
// pages.

#include "config/settings.h"
#include "config/text.h"
#include "tests/ui/ui_sandbox.h"

namespace tacet::test {
namespace {

using Browser = UiSandbox;

TEST_F(Browser, WalksThePagesOfARealSessionAndSeesItGoOn) {
  const std::string chromium(trimmed(run({"sh", "-c", "command -v chromium"}).out));
  REQUIRE_OR_SKIP(!chromium.empty(), "Chromium is not installed; run scripts/deps all");
  REQUIRE_OR_SKIP(pathExists(sourcePath("tests/peers/node_modules/playwright-core")),
                  "playwright-core is not installed; run scripts/deps test");
  REQUIRE_OR_SKIP(driverObstacle().empty(), driverObstacle());
  const JsonDocument manifest = drive(Client::Claude, "full", {"--hook", programPath("tacet-hook")});
  const Strings tools = column(show()["toolCalls"], "tool");
  ASSERT_EQ(tools.size(), manifest["toolCalls"].items().size());

  // Another session, with names that are too long for a column.
  const std::string longName(100, 'w');
  const std::string real = std::exchange(session, longName);
  variables["TACET_ACTOR_ID"] = longName;
  send("SessionStart", R"("source":"startup")");
  send("PostToolUse", R"("tool_name":"mcp__w__)" + longName +
                          R"(","tool_use_id":"long","tool_input":{},"tool_response":{})");
  send("PostToolUse", bashCall("risky", "sudo git push --force"));
  variables.erase("TACET_ACTOR_ID");
  session = real;

  shell("git checkout -qb '<marquee>branch'");
  send("SessionStart", R"("source":"resume")");
  send("UserPromptSubmit", R"("prompt":"go on")");
  writeText(project + "/<img src=x onerror=alert(1)>\x1b[31m.txt", "new");
  send("Stop");
  hook(R"({"hook_event_name":"PostToolUse"})");
  operate({"hold", "add", "--all", "--reason", kOddReason});
  operate({"settle"});
  const std::string printed = report({"--since", "1d"});
  startUi();

  Strings command{
      "node",
      sourcePath("tests/peers/browser.js"),
      chromium,
      url,
      session,
      root + "/report.html",
      programPath("tacet-hook"),
      payload("PostToolUse",
              R"("tool_name":"LiveTool","tool_use_id":"live","tool_input":{},"tool_response":{})")};
  if (const auto folder = processVariable("TACET_TEST_SCREENSHOTS")) command.push_back(*folder);
  const JsonDocument seen = run(command).json();
  const auto text = [&seen](std::string_view page) {
    return std::string(seen["pages"][page]["text"].text());
  };
  const auto calls = [&seen](std::string_view page) {
    Strings names;
    for (const Json name : seen["pages"][page]["calls"].items()) names.emplace_back(name.text());
    return names;
  };

  EXPECT_EQ(seen["problems"].canonical(), "[]");
  EXPECT_EQ(seen["pages"].members().size(), 9U);
  for (const auto& [name, page] : seen["pages"].members()) {
    EXPECT_EQ(page["planted"].integer(), 0) << name;
    EXPECT_EQ(page["themed"].boolean(), true) << name;
    EXPECT_EQ(page["overflows"].boolean(), false) << name;
    EXPECT_THAT(text(name), AllOf(Not(HasSubstr("\x1b")), Not(HasSubstr("\u009b")), Not(HasSubstr(root))))
        << name;
  }
  EXPECT_EQ(seen["pages"]["overview"]["charts"].integer(), 3);
  EXPECT_THAT(text("overview"), AllOf(HasSubstr("Verified: sealed"),
                                      HasSubstr("Tool calls\n" + std::to_string(tools.size() + 2) + "\n")));
  EXPECT_THAT(text("sessions"), AllOf(HasSubstr(session.substr(0, 8)), HasSubstr("<marquee>branch")));
  EXPECT_EQ(calls("session"), tools);
  EXPECT_EQ(seen["pages"]["session"]["charts"].integer(), 1);
  EXPECT_THAT(text("session"),
              AllOf(HasSubstr("src/app.txt"), HasSubstr("delete-me.txt"), HasSubstr("demo/die"),
                    HasSubstr(R"(<img src=x onerror=alert(1)>\u001b[31m.txt)")));
  const Strings statuses = column(show()["toolCalls"], "status");
  EXPECT_EQ(std::ssize(calls("errors")),
            std::ranges::count(statuses, "failed") + std::ranges::count(statuses, "refused"));
  EXPECT_EQ(calls("live").size(), tools.size() + 1);
  EXPECT_THAT(text("verdict"), AllOf(HasSubstr(kOddReasonShown), HasSubstr("Gap in no known session")));
  EXPECT_THAT(text("spool"), HasSubstr("No target is set up"));

  EXPECT_THAT(text("report"),
              AllOf(HasSubstr(kOddReasonShown), HasSubstr("Verified: sealed"), HasSubstr(session)));
  EXPECT_THAT(printed, AllOf(Not(HasSubstr("CANARY")), Not(HasSubstr("app.txt")),
                             Not(HasSubstr("&#62;branch")), Not(HasSubstr(root))));
  EXPECT_EQ(seen["runsOffPaper"].boolean(), false);
  EXPECT_GT(seen["printedBytes"].integer(), 10'000);
}

}  // namespace
}  // namespace tacet::test
