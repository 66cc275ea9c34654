#include "config/text.h"
#include "hook/input.h"
#include "store/keys.h"
#include "tests/support/sandbox.h"

namespace tacet::test {
namespace {

class BadInput : public Sandbox {
 protected:
  BadInput() { send("SessionStart"); }

  /// Expects exit 1 without an echo of the input, and returns the reason of the gap that ends `path`.
  std::string gapAfter(const RunResult& result, const std::string& path) const {
    EXPECT_EQ(result.status, 1);
    EXPECT_EQ(result.out, "");
    EXPECT_TRUE(contains(result.err, "a gap was recorded")) << result.err;
    EXPECT_FALSE(contains(result.err, "CANARY"));
    EXPECT_TRUE(storeLacks("CANARY"));
    EXPECT_TRUE(verifies());
    const Record last = records(path).back();
    return last.as<Gap>() == nullptr ? "none" : std::string(nameOf(last.as<Gap>()->reason));
  }

  std::string ledgerGap(const std::string& input) const { return gapAfter(hook(input), layout().ledger()); }
  std::string sessionGap(const std::string& event, const std::string& members) const {
    return gapAfter(hook(payload(event, members)), logPath());
  }
};

TEST_F(BadInput, WithNoSessionToBlameTheGapGoesToTheLedger) {
  EXPECT_EQ(ledgerGap(""), "input_empty");
  EXPECT_EQ(ledgerGap("CANARY"), "input_not_json");
  EXPECT_EQ(ledgerGap(R"(["CANARY"])"), "input_wrongly_typed");
  EXPECT_EQ(ledgerGap(R"({"session_id":"CANARY","hook_event_name":)"), "input_not_json");
  EXPECT_EQ(ledgerGap(R"({"session_id":7,"hook_event_name":"Stop"})"), "input_wrongly_typed");
}

TEST_F(BadInput, AKnownSessionGetsTheGapItself) {
  EXPECT_EQ(sessionGap("UserPromptSubmit", "\"prompt\":\"CANARY\n\x1b\""), "input_not_json");
  EXPECT_EQ(sessionGap("UserPromptSubmit", R"("prompt":["CANARY"])"), "input_wrongly_typed");
  EXPECT_EQ(sessionGap("UserPromptSubmit", "\"prompt\":\"CANARY\xff\""), "input_not_json");
  EXPECT_EQ(sessionGap("PostToolUse", R"("tool_name":{"CANARY":1})"), "input_wrongly_typed");
  EXPECT_EQ(sessionGap("Stop", R"("x":)" + std::string(100'000, '[')), "input_too_deep");
  EXPECT_EQ(sessionGap("PostToolBatch", R"("tool_calls":"CANARY")"), "input_wrongly_typed");
  EXPECT_EQ(show()["gaps"].items().size(), 6U);
}

TEST_F(BadInput, WhatCanBeReadIsKeptBesideTheGap) {
  EXPECT_EQ(sessionGap("PostToolBatch", R"("tool_calls":[7,{)" + bashCall("a") + "}]"),
            "input_wrongly_typed");
  EXPECT_EQ(column(show()["toolCalls"], "id"), Strings{"a"});
}

TEST_F(BadInput, TheLimitsAreExact) {
  const auto nested = [](std::size_t depth) {
    return R"("x":)" + std::string(depth, '[') + std::string(depth, ']');
  };
  send("Stop", nested(kMaxJsonDepth - 1));
  EXPECT_EQ(sessionGap("Stop", nested(kMaxJsonDepth)), "input_too_deep");

  std::string input =
      payload("PostToolUse", bashCall("a") + R"(,"tool_response":")" + std::string(1 << 20, 'x') + "\"");
  input.resize(kMaxInputBytes, ' ');
  EXPECT_EQ(hook(input).status, 0);
  EXPECT_EQ(gapAfter(hook(input + " "), logPath()), "input_too_large");
  EXPECT_LT(readText(logPath()).size(), 3000U);
}

TEST_F(BadInput, InputThatIsNeverClosedEndsInAGap) {
  Process whole = start({programPath("tacet-hook")});
  Process silent = start({programPath("tacet-hook")});
  whole.send(payload("SessionEnd"));
  EXPECT_EQ(gapAfter(whole.wait(), logPath()), "input_not_closed");
  EXPECT_EQ(gapAfter(silent.wait(), layout().ledger()), "input_not_closed");
  EXPECT_EQ(show()["ended"].boolean(), true);
}

TEST_F(BadInput, ABomAndALoneSurrogateAreRecordedNormally) {
  EXPECT_EQ(hook("\xEF\xBB\xBF" + payload("UserPromptSubmit", R"("prompt":"x\ud83d")") + "\r\n").status, 0);
  const Record last = records(logPath()).back();
  const SessionKey key(ensureKeyFile(layout().sessionKey(Identifier::of(session))));
  EXPECT_EQ(last.as<PromptRecorded>()->prompt, key.digest("prompt", last.at.text(), sha256("x\uFFFD")));
}

TEST_F(BadInput, ASessionIdCannotLeaveTheStore) {
  for (const std::string& id : Strings{"../../CANARY", "/CANARY", "..", "CANARY" + std::string(5000, 'x')}) {
    session = id;
    recordSession();
    EXPECT_EQ(column(show()["toolCalls"], "status"), Strings{"succeeded"});
  }
  EXPECT_EQ(filesUnder(root).size() - filesUnder(layout().root()).size(), 1U) << "only .gitconfig";
  EXPECT_EQ(layout().listSessions().size(), 5U);
  EXPECT_TRUE(storeLacks("CANARY"));
  EXPECT_TRUE(verifies());
}

TEST_F(BadInput, NeitherABadFlagNorClosedOutputsNorNoHomeGivesStatusTwo) {
  EXPECT_EQ(run({programPath("tacet-hook"), "--nonsense"}, payload("PreToolUse", bashCall("a"))).status, 0);
  EXPECT_EQ(run({"sh", "-c", "exec \"$0\" --nonsense >&- 2>&-", programPath("tacet-hook")}, "{").status, 1);
  EXPECT_EQ(column(show()["toolCalls"], "id"), Strings{"a"});
  EXPECT_TRUE(verifies());
  variables.erase("HOME");
  variables.erase("TACET_DIR");
  const RunResult homeless = hook(payload("Stop"));
  EXPECT_EQ(homeless.status, 1);
  EXPECT_TRUE(contains(homeless.err, "TACET_DIR"));
}

}  // namespace
}  // namespace tacet::test
