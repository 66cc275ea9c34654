#include <filesystem>

#include "config/text.h"
#include "store/log.h"
#include "tests/support/mock_server.h"
#include "tests/support/verify_page.h"
#include "tests/ui/ui_sandbox.h"

namespace tacet::test {
namespace {

using AuditorsReport = UiSandbox;

TEST_F(AuditorsReport, TellsWhoDidWhatAndWhatIsMissingOrErased) {
  const std::string kept = session;
  variables["TACET_ACTOR_ID"] = "release_bot";
  recordSession(2);
  send("PostToolUse", bashCall("risky", "rm -rf /srv/secret-folder"));
  send("PreToolUse", bashCall("unanswered"));
  session = "to-be-erased";
  recordSession();
  hook("{");
  operate({"erase", "--session", session, "--reason", "request 12", "--yes"});
  operate({"settle"});

  const std::string page = report({"--since", "1d"});
  EXPECT_THAT(cardOf(page, "Who"), HasSubstr("release_bot"));
  EXPECT_THAT(cardOf(page, "What"), HasSubstr(R"(<td class="number">4</td>)"));
  EXPECT_THAT(cardOf(page, "Risky acts"),
              AllOf(HasSubstr(">1 act<"), HasSubstr("destructive"), HasSubstr(kept)));
  EXPECT_THAT(
      cardOf(page, "Completeness"),
      AllOf(HasSubstr(R"(Unknown outcomes</dt><dd><span class="caution">1<)"), HasSubstr("input_not_json")));
  EXPECT_THAT(cardOf(page, "Erasures and holds"), AllOf(HasSubstr("to-be-erased"), HasSubstr("request 12")));
  EXPECT_THAT(cardOf(page, "Sessions"), AllOf(HasSubstr(kept), Not(HasSubstr("to-be-erased"))));
  EXPECT_THAT(cardOf(page, "How to check it"), HasSubstr("tacet verify"));
  EXPECT_THAT(page,
              AllOf(HasSubstr("Verified: sealed"), Not(HasSubstr("secret-folder")), Not(HasSubstr(root))));
  EXPECT_THAT(page, AllOf(Not(HasSubstr("<script")), Not(HasSubstr("href=")), Not(HasSubstr("src="))));
}

TEST_F(AuditorsReport, CountsTheSameErrorsAsTheBrowsersVerifier) {
  REQUIRE_OR_SKIP(verifyPageObstacle().empty(), verifyPageObstacle());
  recordSession();
  send("PostToolUseFailure", bashCall("failing") + R"(,"error":"Exit code 1")");
  for (int turn = 0; turn < 2; ++turn) {
    send("UserPromptSubmit", R"("prompt":"try )" + std::to_string(turn) + "\"");
    send("StopFailure", R"("error":"rate_limit")");
  }
  const JsonDocument written = tacet({"export", "--all", "-o", "bundle", "--json"}).json();
  EXPECT_THAT(report(), HasSubstr("1 failed or refused, and 2 API errors"));
  const JsonDocument seen = run(verifyPageCommand({std::string(written["signer"].text()), "bundle"})).json();
  EXPECT_EQ(seen["shown"].at(0)["figures"]["Errors"].text(), "3");
}

TEST_F(AuditorsReport, CoversOnlyItsPeriod) {
  recordSession();
  const std::string page = report({"--since", "2001-01-01", "--until", "2001-02-01"});
  EXPECT_THAT(page, AllOf(HasSubstr("2001-01-01 00:00:00"), HasSubstr("No session was active"),
                          Not(HasSubstr(session))));
}

TEST_F(AuditorsReport, TellsOfHoldsAndRemovedHooksThatStoodAtItsStart) {
  recordSession();
  const JsonDocument lifted = tacet({"hold", "add", "--all", "--reason", "lifted", "--json"}).json();
  operate({"hold", "release", column(lifted.root(), "holdId").at(0), "--reason", "lifted"});
  operate({"hold", "add", "--all", "--reason", "standing"});
  operate({"install"});
  operate({"uninstall"});
  const auto fromNow = [this] { return report({"--since", Timestamp{Timestamp::now().ms + 1}.text()}); };
  const std::string page = fromNow();
  EXPECT_THAT(cardOf(page, "Erasures and holds"), AllOf(HasSubstr("standing"), Not(HasSubstr("lifted"))));
  EXPECT_THAT(cardOf(page, "Completeness"),
              AllOf(HasSubstr("Hooks removed"), HasSubstr("before the period")));
  operate({"install"});
  EXPECT_THAT(cardOf(fromNow(), "Completeness"), Not(HasSubstr("Hooks ")));
}

TEST_F(AuditorsReport, ClaimsNoTimeThatHasNotComeYet) {
  recordSession();
  EXPECT_THAT(report({"--until", "2999-01-01"}),
              AllOf(HasSubstr("before the period&#39;s end"), Not(HasSubstr("2999-01"))));
  const RunResult future = tacet({"report", "--since", "2999-01-01", "-o", "future.html"});
  EXPECT_EQ(future.status, 2);
  EXPECT_THAT(future.err, HasSubstr("in the future"));
  EXPECT_FALSE(pathExists(project + "/future.html"));
}

TEST_F(AuditorsReport, NamesItsPersonAndListsTheirCommits) {
  for (const char* name : {"ann", "bob"}) {
    variables["TACET_ACTOR_ID"] = session = name;
    recordSession();
    LogWriter(logPath(), Identifier::of(session), Identifier::of("local"))
        .append(std::vector<Body>{CommitCreated{*CommitId::parse(std::string(40, name[0])), Digest()}},
                Timestamp::now());
  }
  const std::string page = report({"--actor", "ann"});
  EXPECT_THAT(page.substr(page.find("narrowed to: one person, "), 120), HasSubstr("ann"));
  EXPECT_THAT(cardOf(page, "Commits"),
              AllOf(HasSubstr(std::string(40, 'a')), Not(HasSubstr(std::string(40, 'b')))));
}

TEST_F(AuditorsReport, SaysThatSessionsUnderAnotherLinkKeyMayBeMissing) {
  shell("git init -q");
  writeText(root + "/link.key", std::string(64, 'a'));
  variables["TACET_LINK_KEY_FILE"] = root + "/link.key";
  recordSession();
  EXPECT_THAT(report({"--project", project}), AllOf(HasSubstr(session), Not(HasSubstr("unsearchable"))));
  variables.erase("TACET_LINK_KEY_FILE");
  EXPECT_THAT(report({"--project", project}, 1), HasSubstr("1 session is unsearchable"));
}

TEST_F(AuditorsReport, ChartsAResponseOnceThoughTwoLogsHoldIt) {
  for (const char* id : {"first", "second"}) {
    session = id;
    recordSession();
    LogWriter(logPath(), Identifier::of(id), Identifier::of("local"))
        .append(UsageRecorded{.counts = {.output = 700}, .responseId = Identifier::of("shared")},
                Timestamp::now());
  }
  const std::string page = report();
  EXPECT_THAT(page, HasSubstr("700 output"));
  const std::string chart = cardOf(page, "Tokens");
  EXPECT_THAT(chart, HasSubstr("output: 700"));
  EXPECT_EQ(chart.find("output: "), chart.rfind("output: "));
}

TEST_F(AuditorsReport, IsWrittenButFailsWhenTheEvidenceWasEdited) {
  recordSession();
  shell("sed -i s/Bash/Dash/ " + logPath());
  EXPECT_THAT(report({}, 1), AllOf(HasSubstr("Failed: "), Not(HasSubstr("Verified"))));
}

TEST_F(AuditorsReport, ShowsAStoppedDeliveryWithoutItsAddressOrKey) {
  MockServer server;
  server.answer({.status = 402, .body = R"({"deliveryDisposition":"pause"})"});
  variables["TACET_INGEST_URL"] = server.url() + "/api/ingest";
  variables["TACET_INGEST_KEY"] = "secret-ingest-key";
  recordSession();
  tacet({"settle"});
  const std::string page = report();
  EXPECT_THAT(cardOf(page, "Delivery to ingest"), HasSubstr("paused"));
  EXPECT_THAT(page, AllOf(Not(HasSubstr("secret-ingest-key")), Not(HasSubstr(server.url()))));

  variables.erase("TACET_INGEST_URL");
  variables.erase("TACET_INGEST_KEY");
  EXPECT_THAT(cardOf(report(), "Delivery to ingest"),
              AllOf(HasSubstr("paused"), HasSubstr("without its settings")));
}

TEST_F(AuditorsReport, WrongUsageWritesNothing) {
  EXPECT_NE(tacet({"report", "-o", "report.html"}).status, 0);
  EXPECT_FALSE(pathExists(layout().root()));
  recordSession();
  EXPECT_EQ(tacet({"report", "--since", "soon", "-o", "report.html"}).status, 2);
  EXPECT_EQ(tacet({"report", "-o", layout().ledger()}).status, 2);
  EXPECT_TRUE(std::filesystem::is_empty(project));
  EXPECT_TRUE(verifies());
}

class LongReport : public Sandbox {
 protected:
  LongReport() : Sandbox(Medium::Memory) {}
};

TEST_F(LongReport, EachListEndsAtAThousandRowsAndSaysSo) {
  for (const auto& [first, count] : {std::pair(0, 1000), std::pair(1000, 1)}) {
    addSessions(layout(), first, count);
    addPauses(layout(), count);
    EXPECT_EQ(tacet({"report", "-o", "report.html"}).status, 0);
    const std::string page = readText(project + "/report.html");
    for (const char* title : {"Risky acts", "Completeness", "Operators&#39; acts on delivery", "Sessions"}) {
      const std::string card = cardOf(page, title);
      EXPECT_EQ(rowsIn(card), 1000) << title;
      EXPECT_EQ(contains(card, "These are the la"), first > 0) << title;
    }
  }
}

}  // namespace
}  // namespace tacet::test
