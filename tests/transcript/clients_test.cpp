// The real clients, against what the driver saw from the model's side.

#include <algorithm>

#include "store/keys.h"
#include "tests/transcript/transcript_sandbox.h"

namespace tacet::test {
namespace {

class RealClients : public TranscriptSandbox {
 protected:
  void SetUp() override { REQUIRE_OR_SKIP(driverObstacle().empty(), driverObstacle()); }

  void expectClaudesCalls(const JsonDocument& manifest) const {
    std::map<std::string, std::string> expected;
    std::map<std::string, std::string> found;
    for (const Json call : manifest["toolCalls"].items()) {
      expected[std::string(call["id"].text())] = call["outcome"].text();
    }
    const JsonDocument shown = show();
    for (const Json call : shown["toolCalls"].items()) {
      const auto status = call["status"].text();
      found[std::string(call["id"].text())] = status == "succeeded" ? "ok"
                                              : status == "unknown" ? "no result"
                                                                    : "error";
    }
    EXPECT_EQ(found, expected);
    EXPECT_EQ(shown["toolCalls"].items().size(), 30U);
    EXPECT_EQ(shown["prompts"].integer(), 1);
    expectTotalsAndNoContent(manifest);
  }

  /// By order, since a call inside a script has another id than the script.
  void expectCodexsCalls(const JsonDocument& manifest) const {
    Strings expected = column(manifest["toolCalls"], "expectedOutcome");
    for (std::string& outcome : expected) outcome = outcome == "ok" ? "succeeded" : "failed";
    EXPECT_EQ(column(show()["toolCalls"], "status"), expected);
    EXPECT_EQ(show()["runtime"].text(), "codex");
    EXPECT_EQ(show()["prompts"].integer(), 1);
    EXPECT_THAT(gaps(), ElementsAre());
    for (const Json file : manifest["filesChanged"].items()) {
      EXPECT_THAT(column(succeed({"who", std::string(file["path"].text())}).root(), "action"),
                  ElementsAre(file["change"].text()));
    }
    expectTotalsAndNoContent(manifest);
  }

  /// Under hooks, and again by importing into another store.
  void expectOfCodex(const std::string& scenario, const Strings& sortedStatuses,
                     const std::function<void()>& more) {
    const JsonDocument manifest = drive(Client::Codex, scenario, {"--hook", programPath("tacet-hook")});
    for (const std::string command : {"settle", "import"}) {
      SCOPED_TRACE(command);
      succeed({command});
      Strings found = column(show()["toolCalls"], "status");
      std::ranges::sort(found);
      EXPECT_EQ(found, sortedStatuses);
      EXPECT_EQ(show()["prompts"].integer(), 1);
      EXPECT_THAT(gaps(), ElementsAre());
      expectTotalsAndNoContent(manifest);
      more();
      EXPECT_THAT(column(succeed({"audit"})["sessions"], "status"),
                  ::testing::Each(command == "settle" ? "complete" : "repaired"));
      variables["TACET_DIR"] += "x";
    }
  }

  void expectTotalsAndNoContent(const JsonDocument& manifest) const {
    EXPECT_EQ(usage(), totalsOf(manifest));
    EXPECT_TRUE(storeLacks("CANARY"));
    EXPECT_TRUE(storeLacks(lastPartOf(root)));
    EXPECT_TRUE(verifies());
  }
};

TEST_F(RealClients, ClaudeWithAThirdOfItsHooksDroppedIsRepaired) {
  // Dropping five hooks in a row loses some calls in part and others altogether.
  writeText(root + "/flaky",
            "n=$(flock \"$0\" sh -c 'echo >>\"$0\"; wc -l <\"$0\"' \"$0.count\")\n"
            "[ $((n % 15)) -lt 10 ] || exec cat >/dev/null\n"
            "exec " +
                programPath("tacet-hook") + "\n");
  const JsonDocument manifest = drive(Client::Claude, "full", {"--hook", "sh " + root + "/flaky"});
  EXPECT_LT(calls().size(), 30U);
  succeed({"settle"});
  expectClaudesCalls(manifest);
  EXPECT_THAT(gaps(), Contains("hook_missed"));
  EXPECT_EQ(succeed({"audit"})["repaired"].integer(), 1);
}

TEST_F(RealClients, ClaudeWithNoHooksIsNeverRecordedUntilItIsImported) {
  const JsonDocument manifest = drive(Client::Claude, "full", {});
  EXPECT_EQ(tacet({"audit"}).status, 1);
  succeed({"import"});
  expectClaudesCalls(manifest);
  EXPECT_EQ(tacet({"audit"}).status, 0);
}

TEST_F(RealClients, ClaudesForkAndCompactionAreCompleteUnderTheBackgroundWorker) {
  variables["TACET_BACKGROUND"] = "1";
  const JsonDocument manifest =
      drive(Client::Claude, "resume-compact", {"--hook", programPath("tacet-hook")});
  succeed({"settle"});
  expectTotalsAndNoContent(manifest);
  EXPECT_THAT(column(succeed({"audit"})["sessions"], "status"), ElementsAre("complete", "complete"));
  EXPECT_THAT(column(succeed({"sessions"}).root(), "toolCalls"), ElementsAre("0", "3"));
}

TEST_F(RealClients, CodexAsInstalledMatchesItsManifest) {
  succeed({"install", "--codex", "--settings", root + "/hooks.json"});
  const JsonDocument manifest = drive(Client::Codex, "full", {"--settings", root + "/hooks.json"});
  succeed({"settle"});
  expectCodexsCalls(manifest);
  EXPECT_EQ(succeed({"audit"})["complete"].integer(), 1);
  EXPECT_THAT(tacet({"doctor"}).out, Not(HasSubstr("not approved")));

  const LinkKey key(ensureKeyFile(layout().linkKey()));
  const auto content = [&key](Json hex) {
    return hex.given() ? key.digest(Linkable::Content, Hash::parse(hex.text()).value()).text() : "null";
  };
  const JsonDocument shown = show();
  EXPECT_EQ(column(shown["fileChanges"], "source"), Strings(3, "edit"));
  for (const Json file : manifest["filesChanged"].items()) {
    EXPECT_THAT(column(shown["fileChanges"], "before"), Contains(content(file["sha256Before"])));
    EXPECT_THAT(column(shown["fileChanges"], "after"), Contains(content(file["sha256After"])));
  }
}

TEST_F(RealClients, CodexWithNoHooksIsImported) {
  const JsonDocument manifest = drive(Client::Codex, "full", {});
  succeed({"import", "--project", project});
  expectCodexsCalls(manifest);
}

TEST_F(RealClients, CodexSkippingUnapprovedHooksIsFoundByDoctorAndAudit) {
  succeed({"install", "--codex", "--settings", root + "/hooks.json"});
  drive(Client::Codex, "unapproved-hooks", {"--settings", root + "/hooks.json"});
  EXPECT_THAT(tacet({"doctor"}).out, HasSubstr("Codex has not approved"));
  EXPECT_EQ(tacet({"audit", "--json"}).json()["neverRecorded"].integer(), 1);
}

TEST_F(RealClients, CodexsCallsThatLeaveNoItemCountOnce) {
  expectOfCodex("other-tools", {"failed", "refused", "refused", "succeeded", "succeeded", "succeeded"},
                [this] { EXPECT_THAT(calls(), Contains("view_image failed")); });
}

TEST_F(RealClients, CodexsSubagentHasItsCallsAndTokensCounted) {
  expectOfCodex("subagent", {"failed", "succeeded", "succeeded", "succeeded"},
                [this] { EXPECT_THAT(view(session), Contains(HasSubstr("notice: All done"))); });
}

TEST_F(RealClients, CodexsCompactionHasItsTokensAndItsPeak) {
  expectOfCodex("compact", {"succeeded"}, [this] {
    EXPECT_THAT(column(succeed({"usage"})["compactions"], "peakContextDepth"), ElementsAre("9600"));
  });
}

TEST_F(RealClients, CodexsForkOnlyRefersToItsParentAndSoIsWholeWithoutIt) {
  expectOfCodex("fork", {"succeeded"}, [this] {
    EXPECT_THAT(column(succeed({"sessions"}).root(), "toolCalls"), ElementsAre("1", "1"));
  });
  Strings rollouts = filesUnder(home + "/.codex/sessions");
  std::ranges::sort(rollouts);
  removeFile(rollouts.front());
  EXPECT_EQ(tacet({"import"}).err, "");
}

}  // namespace
}  // namespace tacet::test
