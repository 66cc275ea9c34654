#include "store/log.h"
#include "store/machine.h"
#include "tests/support/team_sandbox.h"

namespace tacet::test {
namespace {

using ::testing::AllOf;
using ::testing::Not;

class NarrowedReport : public TeamSandbox {
 protected:
  void work(const std::string& person, const std::string& tenant) {
    join(person, tenant);
    for (const char* suffix : {"-kept", "-gone"}) {
      session = person + suffix;
      send("SessionStart", R"("source":"startup")");
      turn();
    }
    EXPECT_EQ(tacet({"install"}).status, 0);
    flush();
  }

  std::string report(Strings options) const {
    options.insert(options.begin(), {"report", "-o", "-"});
    return onServer(options).out;
  }

  /// A time after all that has been written, and before all that follows.
  static std::string aMoment() {
    const Timestamp moment{Timestamp::now().ms + 1};
    while (Timestamp::now() <= moment) {
    }
    return moment.text();
  }

  void erase(const std::string& name) const {
    askServer({"erase", "--session", name, "--reason", "asked by " + name, "--yes"});
  }
};

TEST_F(NarrowedReport, NamesNobodyOutsideItsScopeInAnySection) {
  serverVariables["TACET_ACTOR_ID"] = "ophelia";
  shell("git init -q && git remote add origin https://example.invalid/first");
  writeText(root + "/link.key", std::string(64, 'a'));
  variables["TACET_LINK_KEY_FILE"] = serverVariables["TACET_LINK_KEY_FILE"] = root + "/link.key";
  work("annika", "acme");
  shell("mkdir ../second && git -C ../second init -q");
  cwd = root + "/second";
  work("bartholomew", "acme");
  work("cordelia", "globex");
  for (const char* name : {"annika-gone", "bartholomew-gone", "cordelia-gone"}) erase(name);
  askServer({"hold", "add", "--actor", "bartholomew", "--reason", "fraud inquiry"});
  askServer({"hold", "add", "--session", "annika-kept", "--reason", "her own claim"});
  askServer({"hold", "add", "--all", "--reason", "because of cordelia"});
  askServer({"serve", "pause", "globex", "--reason", "unpaid"});
  shell("sed -i s/Bash/Dash/ ../server/machines/globex/*/sessions/*/cordelia-kept.jsonl");

  Strings others{"bartholomew", "fraud inquiry", "ophelia", "globex", "cordelia", "unpaid"};
  for (const Machine& machine : listMachines(Layout(root + "/server"))) {
    if (machine.actor->text() != "annika")
      others.insert(others.end(), {machine.id.text().substr(0, 8), machine.keyId.text()});
  }
  const std::string whole = report({});
  for (const std::string& word : others) EXPECT_THAT(whole, HasSubstr(word));
  for (const Strings& scope :
       {Strings{"--actor", "annika"}, Strings{"--session", "annika-kept"}, Strings{"--project", project}}) {
    const std::string page = report(scope);
    for (const std::string& word : others)
      EXPECT_EQ(page.find(word), std::string::npos) << scope[0] << " names " << word;
    EXPECT_THAT(page, AllOf(HasSubstr("her own claim"), HasSubstr("placed on the whole store"),
                            HasSubstr("Failed: "), HasSubstr("not known to be within")));
  }
  EXPECT_THAT(report({"--actor", "annika"}), HasSubstr("asked by annika-gone"));
  EXPECT_THAT(report({"--project", project}), HasSubstr("Not listed: 3 erasures"));
  EXPECT_THAT(report({"--tenant", "acme"}),
              AllOf(HasSubstr("fraud inquiry"), HasSubstr("asked by bartholomew-gone"),
                    Not(HasSubstr("globex")), Not(HasSubstr("cordelia"))));
  EXPECT_THAT(report({"--tenant", "globex"}),
              AllOf(HasSubstr("does not match the hash"), Not(HasSubstr("acme")), Not(HasSubstr("annika"))));
  EXPECT_EQ(onServer({"sessions", "--tenant", "globex", "--json"}).json().root().items().size(), 2U);
}

TEST_F(NarrowedReport, APeriodsReportListsLaterErasuresOfItsSessionsAndNobodyFromAnotherTime) {
  work("earlybird", "acme");
  askServer({"hold", "add", "--session", "earlybird-kept", "--reason", "old matter"});
  const std::string since = aMoment();
  work("annika", "acme");
  const std::string until = aMoment();
  work("latecomer", "acme");
  for (const char* name : {"earlybird-gone", "annika-gone", "latecomer-gone"}) erase(name);
  for (const Strings& more : {Strings{}, Strings{"--actor", "annika"}}) {
    Strings scope{"--since", since, "--until", until};
    scope.insert(scope.end(), more.begin(), more.end());
    EXPECT_THAT(report(scope), AllOf(HasSubstr("asked by annika-gone"), HasSubstr("after the period"),
                                     Not(HasSubstr("earlybird")), Not(HasSubstr("latecomer"))));
  }
}

TEST_F(NarrowedReport, AnErasureThatDoesNotSayWhenItsSessionRanIsPlacedByTheLedger) {
  variables["TACET_DIR"] = serverVariables["TACET_DIR"];
  std::vector<SessionErased> erasures;
  std::string until;
  for (const char* name : {"in-time", "too-late"}) {
    until = aMoment();
    session = name;
    recordSession();
    erasures.push_back({Identifier::of("dpo"),
                        ErasureCause::Request,
                        records(logPath()).front().log,
                        {},
                        Identifier::of(name)});
  }
  for (const SessionErased& erased : erasures)
    LogWriter(layout().ledger(), std::nullopt, Identifier::of("local")).append(erased, Timestamp::now());
  tacet({"settle"});
  EXPECT_THAT(report({"--until", until}),
              AllOf(HasSubstr("in-time"), HasSubstr("by the ledger&#39;s times"), Not(HasSubstr("too-late")),
                    HasSubstr("Not listed: 1 erasure")));
}

TEST_F(NarrowedReport, SomeoneWhoResumedThePersonsSessionIsNotNamed) {
  variables["TACET_DIR"] = serverVariables["TACET_DIR"];
  for (const char* person : {"annika", "bartholomew"}) {
    variables["TACET_ACTOR_ID"] = person;
    send("SessionStart", R"("source":"resume")");
    send("PostToolUse", bashCall(person, "git reset --hard"));
  }
  tacet({"settle"});
  EXPECT_THAT(report({"--actor", "annika"}),
              AllOf(HasSubstr(session), HasSubstr("someone_"), Not(HasSubstr("bartholomew"))));
}

}  // namespace
}  // namespace tacet::test
