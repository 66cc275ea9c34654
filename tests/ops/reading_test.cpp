#include "config/text.h"
#include "ops/text/moment.h"
#include "tests/support/sandbox.h"

namespace tacet::test {
namespace {

using Reading = Sandbox;

TEST_F(Reading, SessionsHasTheContractsFields) {
  replay("claude-denied");
  const JsonDocument listed = tacet({"sessions", "--json"}).json();
  const Json first = listed.root().at(0);
  std::string values;
  for (const char* key : {"runtime", "actorId", "ended", "toolCalls", "errors", "filesChanged", "gaps"}) {
    values += first[key].canonical() + " ";
  }
  EXPECT_EQ(values, R"("claude-code" "local_developer" true 2 2 0 0 )");
  EXPECT_EQ(first["sessionId"].text(), session);
  EXPECT_LE(Timestamp::parse(first["startedAt"].text()).value(),
            Timestamp::parse(first["lastSeenAt"].text()).value());
  EXPECT_TRUE(contains(tacet({"sessions"}).out, session));
}

TEST_F(Reading, TheTimelineShowsEachCallAndAnEndThatWasNotObserved) {
  send("PostToolUseFailure",
       bashCall("a", "git reset --hard") + R"(,"error":"Exit code 3","duration_ms":2500)");
  const std::string shown = tacet({"show", "last"}).out;
  for (const char* part : {"end not observed", "GAP start_not_seen", "Bash  shell", "failed  2.5 s",
                           "destructive  exit 3, git"}) {
    EXPECT_TRUE(contains(shown, part)) << part << "\n" << shown;
  }
  EXPECT_FALSE(contains(shown, "\x1b"));
}

TEST_F(Reading, ASessionIsNamedByItsIdAUniquePrefixOrLast) {
  for (const char* id : {"ab", "abc-1", "abd-2"}) {
    session = id;
    recordSession();
  }
  const auto found = [this](const std::string& name) {
    return std::string(tacet({"show", name, "--json"}).json()["sessionId"].text());
  };
  EXPECT_EQ((Strings{found("ab"), found("abc"), found("last")}), (Strings{"ab", "abc-1", "abd-2"}));
  EXPECT_EQ(tacet({"show", "a"}).status, 2);
  const RunResult unknown = tacet({"show", "zz\x1b[31m"});
  EXPECT_EQ(unknown.status, 1);
  EXPECT_TRUE(contains(unknown.err, R"(no session matches zz\x1b[31m)")) << unknown.err;
}

TEST_F(Reading, NoStoreIsAnEmptyListButNeverAGoodVerdict) {
  EXPECT_EQ(tacet({"sessions", "--json"}).out, "[]\n");
  EXPECT_EQ(tacet({"verify"}).status, 1);
  EXPECT_FALSE(pathExists(layout().root()));
}

TEST_F(Reading, WrongUsageOrSettingsExitTwo) {
  for (const Strings& arguments :
       {Strings{}, Strings{"nonsense"}, Strings{"who"}, Strings{"sessions", "--x"}}) {
    EXPECT_EQ(tacet(arguments).status, 2);
  }
  EXPECT_EQ(tacet({"--help"}).status, 0);
  writeText(home + "/.config/tacet/config.toml", "dir =");
  EXPECT_EQ(tacet({"sessions"}).status, 2);
}

TEST(Moment, ReadsTheUsualSpellingsAndRefusesAmbiguousOnes) {
  const Timestamp noon = Timestamp::parse("2026-12-25T12:00:00.000Z").value();
  for (const char* text : {"2026-12-25T12:00:00Z", "2026-12-25 12:00", "2026-12-25t13:30:00.0004+01:30",
                           "2026-12-25 07:00:00 -0500", "0d"}) {
    EXPECT_EQ(parseMoment(text, noon), noon) << text;
  }
  EXPECT_EQ(parseMoment("12h", noon), parseMoment("2026-12-25", noon));
  for (const char* text :
       {"", "01/02/2026", "2026-02-30", "2026-12-25T12", "2026-12-25x", "-1d", "30", "1001y"}) {
    EXPECT_FALSE(parseMoment(text, noon)) << text;
  }
}

}  // namespace
}  // namespace tacet::test
