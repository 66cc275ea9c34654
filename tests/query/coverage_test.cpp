#include "ops/query/coverage/coverage.h"

#include "ops/query/index/index.h"
#include "tests/support/repository_sandbox.h"
#include "tests/support/team_sandbox.h"

namespace tacet::test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Not;

constexpr const char* kRemote = "git remote add origin https://git.example.invalid/acme/app.git";

/// "path status", then the note if there is one.
Strings verdictsIn(const JsonDocument& coverage) {
  Strings verdicts;
  for (const Json file : coverage["files"].items()) {
    std::string verdict = std::string(file["path"].text()) + " " + std::string(file["status"].text());
    if (file["note"].given()) verdict.append(" ").append(file["note"].text());
    verdicts.push_back(verdict);
  }
  return verdicts;
}

class CommitCoverage : public RepositorySandbox {
 protected:
  void commit() const { shell("git add -A; git commit -qm next"); }
  RunResult cover(const std::string& revisions = "HEAD") const {
    return tacet({"coverage", "--json", "--", revisions});
  }
  Strings verdicts(const std::string& revisions = "HEAD") const {
    return verdictsIn(cover(revisions).json());
  }
};

TEST_F(CommitCoverage, EachFileIsAsLeftChangedSinceOrWithoutEvidence) {
  edit("a", "echo agent >a");
  turn("echo agent >b; rm sub/c");
  shell("echo human >>b; echo human >new");
  commit();
  const RunResult result = cover();
  EXPECT_EQ(result.status, 0);
  const JsonDocument coverage = result.json();
  EXPECT_THAT(verdictsIn(coverage), ElementsAre("a exact", "b changed", "new none", "sub/c exact"));
  EXPECT_THAT(column(coverage["files"], "sessionId"), ElementsAre(session, session, "null", session));
  EXPECT_THAT(column(coverage["files"], "source"), ElementsAre("edit", "scan", "null", "scan"));
  EXPECT_EQ(coverage["totals"].canonical(), R"({"changed":1,"exact":2,"none":1,"unknown":0})");
  EXPECT_THAT(
      tacet({"coverage"}).out,
      AllOf(HasSubstr("local_developer"),
            HasSubstr("as the agent left it: 2, differs from what the agent left: 1, no agent evidence: 1")));
}

TEST_F(CommitCoverage, RunningOutOfTimeIsNotBlamedOnGitOrTheClone) {
  Index index(layout());
  const auto withoutTime = [&] {
    coverageOf(index, {linkKey()}, Repository::containing(project).value(), "HEAD", std::chrono::minutes(0));
  };
  EXPECT_THAT(withoutTime, ::testing::ThrowsMessage<Error>(HasSubstr("gave up on HEAD after 0 minutes")));
}

TEST_F(CommitCoverage, ItSurvivesARebaseAndLeavesOutTheOtherBranchsWork) {
  shell("git checkout -qb topic");
  edit("a", "echo agent >a");
  commit();
  shell("git checkout -q main; echo human >b; git commit -qam other");
  EXPECT_THAT(verdicts("main..topic"), ElementsAre("a exact"));
  shell("git rebase -q main topic");
  for (const char* revisions : {"main..topic", "main...topic", "main..", "topic", ":/next"})
    EXPECT_THAT(verdicts(revisions), ElementsAre("a exact")) << revisions;
}

TEST_F(CommitCoverage, AMergeIsComparedWithItsFirstParent) {
  shell("git checkout -qb topic");
  edit("a", "echo agent >a");
  commit();
  shell("git checkout -q main; echo human >b; git commit -qam other; git merge -q --no-edit topic");
  EXPECT_THAT(verdicts(), ElementsAre("a exact"));
}

TEST_F(CommitCoverage, LaterWorkIsNotCreditedToAnEarlierCommit) {
  shell("echo human >a");
  commit();
  edit("a", "echo agent >a");
  edit("a", "echo human >a");
  EXPECT_THAT(verdicts(), ElementsAre("a none"));
}

TEST_F(CommitCoverage, ContentThatTheBaseHeldIsNotAnOldSessionsWorkAgain) {
  edit("a", "echo agent >a");
  edit("b", "echo also the agent >b");
  commit();
  shell("echo human >a; GIT_COMMITTER_DATE=\"$(($(date +%s) + 5)) +0000\" git commit -qam human");
  shell(
      "echo agent >a; git mv b moved; GIT_COMMITTER_DATE=\"$(($(date +%s) + 9)) +0000\" git commit -qam "
      "back");
  EXPECT_THAT(verdicts(), ElementsAre("a none held_before", "b changed", "moved none held_before"));
  EXPECT_THAT(verdicts("HEAD~2"), ElementsAre("a exact", "b exact"));
}

TEST_F(CommitCoverage, AMovedFileKeepsItsEvidenceButACopyHasNone) {
  edit("a", "echo agent >a");
  edit("draft", "echo written by the agent >draft", "Write");
  shell("cp a copy; mv draft moved");
  commit();
  EXPECT_THAT(verdicts(), ElementsAre("a exact", "copy none", "moved exact moved"));
}

TEST_F(CommitCoverage, OnlyGitsOwnConversionOfLineEndsIsExplained) {
  edit("a", R"(printf 'one\r\ntwo\r\n' >a)");
  edit("b", R"(printf 'three\r\n' >b)");
  shell("echo 'a text' >.git/info/attributes; echo three >b");
  commit();
  EXPECT_THAT(verdicts(), ElementsAre("a exact line_endings", "b changed"));
}

TEST_F(CommitCoverage, AFilteredFileAndALargeFilesPointerAreExplained) {
  edit("a", "echo agent >a");
  edit("b", "echo large >b");
  shell(R"sh(echo 'a filter=upper' >.git/info/attributes; git config filter.upper.clean 'tr a-z A-Z'
      printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize 6\n' "$(sha256sum b | cut -c-64)" >p
      mv p b)sh");
  commit();
  EXPECT_THAT(verdicts(), ElementsAre("a exact filtered", "b exact lfs"));
}

TEST_F(CommitCoverage, AnotherRepositorysSessionIsNoEvidence) {
  edit("a", "echo agent >a");
  shell("git init -q ../other; cp a ../other");
  project = root + "/other";
  commit();
  EXPECT_THAT(verdicts(), ElementsAre("a none"));
  EXPECT_THAT(tacet({"coverage"}).out, HasSubstr("no session in this repository"));
}

TEST_F(CommitCoverage, WithoutASessionsLinkKeyTheAnswerIsUnknownAndNotNone) {
  writeText(root + "/link.key", std::string(64, 'k'));
  variables["TACET_LINK_KEY_FILE"] = root + "/link.key";
  session = "keyed";
  send("SessionStart", R"("source":"startup")");
  edit("a", "echo agent >a");
  commit();
  EXPECT_THAT(verdicts(), ElementsAre("a exact"));
  variables.erase("TACET_LINK_KEY_FILE");
  EXPECT_THAT(verdicts(), ElementsAre("a unknown unsearchable"));
  EXPECT_EQ(cover().status, 1);
  EXPECT_THAT(cover().err, HasSubstr("TACET_LINK_KEY_FILE"));
}

TEST_F(CommitCoverage, WhatNamesNoCommitIsWrongUsage) {
  for (const char* revisions : {"absent", "HEAD:a", "main..absent", "--output=stray", "HEAD~9"}) {
    const RunResult result = cover(revisions);
    EXPECT_EQ(result.status, 2) << revisions;
    EXPECT_THAT(result.err, HasSubstr("names no commit")) << revisions;
  }
  EXPECT_EQ(shell("git status --short"), "");
  project = home;
  EXPECT_THAT(cover().err, HasSubstr("inside a git repository"));
}

TEST_F(CommitCoverage, TheEdgeOfAShallowCloneIsNotTakenForAFirstCommit) {
  EXPECT_THAT(verdicts(), ElementsAre("a none", "b none", "sub/c none"));
  shell("echo human >a; git commit -qam next; git clone -q --depth 1 \"file://$PWD\" ../shallow");
  project = root + "/shallow";
  EXPECT_EQ(cover().status, 1);
  EXPECT_THAT(cover().err, HasSubstr("git fetch --unshallow"));
}

TEST_F(CommitCoverage, ANameWithEscapesOrBadBytesStaysText) {
  turn(R"(echo 1 >$'red\e[31m\nline'; echo 2 >$'latin\xe9')");
  commit();
  EXPECT_THAT(verdicts(), ElementsAre("latin\\xe9 exact", "red\x1b[31m\nline exact"));
  for (const Strings& command :
       {Strings{"coverage"}, Strings{"show"}, Strings{"events"}, Strings{"who", "red\x1b[31m\nline"}}) {
    EXPECT_THAT(tacet(command).out, AllOf(HasSubstr(R"(red\x1b[31m\x0aline)"), Not(HasSubstr("\x1b"))))
        << command.front();
  }
}

class TeamCoverage : public TeamSandbox {
 protected:
  void shareLinkKey() {
    writeText(root + "/link.key", std::string(64, 'k'));
    serverVariables["TACET_LINK_KEY_FILE"] = variables["TACET_LINK_KEY_FILE"] = root + "/link.key";
  }
};

TEST_F(TeamCoverage, OneSquashOfThreeMachinesWorkNamesEachHuman) {
  shareLinkKey();
  shell(std::string("git init -q; git commit -q --allow-empty -m first; ") + kRemote);
  for (const std::string name : {"ann", "bob", "cat"}) {
    cwd = root + "/clone-" + name;
    shell("git clone -q . " + cwd + "; git -C " + cwd +
          " remote set-url origin git@git.example.invalid:acme/app");
    join(name);
    send("UserPromptSubmit", R"("prompt":"go")");
    send("PreToolUse", bashCall("write"));
    writeText(cwd + "/" + name, name);
    send("PostToolUse", bashCall("write"));
    send("Stop");
    flush();
    writeText(project + "/" + name, name);
  }
  shell("echo human >>cat; git add -A; git commit -qm squashed");
  const JsonDocument coverage = askServer({"coverage"});
  EXPECT_THAT(verdictsIn(coverage), ElementsAre("ann exact", "bob exact", "cat changed"));
  EXPECT_THAT(column(coverage["files"], "actorId"), ElementsAre("ann", "bob", "cat"));
}

class RealCoverage : public TeamCoverage {
 protected:
  void SetUp() override { REQUIRE_OR_SKIP(driverObstacle().empty(), driverObstacle()); }

  /// The session commits three of its changes. The human commits the others.
  void driveAndCommit() {
    const std::string hook = std::string(kRemote) + " 2>/dev/null; " + programPath("tacet-hook");
    const JsonDocument manifest = drive(Client::Claude, "full", {"--hook", hook});
    explained.clear();
    for (const std::string& path : column(manifest["filesChanged"], "path"))
      explained.push_back(path + " exact");
    ASSERT_EQ(explained.size(), 9U);
    shell("git tag base HEAD~; git add -A; git commit -qm rest");
  }

  void expectExplained(const JsonDocument& coverage, const std::string& human) const {
    EXPECT_EQ(verdictsIn(coverage), explained);
    EXPECT_THAT(column(coverage["files"], "sessionId"), Each(session));
    EXPECT_THAT(column(coverage["files"], "actorId"), Each(human));
  }

  void expectExplainedThroughASquashUntilAHumanEdits(
      const std::function<JsonDocument(const std::string&)>& cover, const std::string& human) {
    const JsonDocument range = cover("base..HEAD");
    expectExplained(range, human);
    EXPECT_EQ(range["committedIn"].canonical(), "[" + jsonString(session) + "]");

    shell("git reset -q --soft base; git commit -qm squashed");
    const JsonDocument squashed = cover("HEAD");
    expectExplained(squashed, human);
    EXPECT_THAT(squashed["committedIn"].items(), IsEmpty());

    shell("echo human >>src/app.txt; echo human >>CLAUDE.md; git commit -qam edited");
    EXPECT_THAT(verdictsIn(cover("HEAD")), ElementsAre("CLAUDE.md none", "src/app.txt changed"));
    const JsonDocument both = cover("base..HEAD");
    EXPECT_THAT(verdictsIn(both), Contains("src/app.txt changed"));
    EXPECT_EQ(both["totals"].canonical(), R"({"changed":1,"exact":8,"none":1,"unknown":0})");
  }

  Strings explained;
};

TEST_F(RealCoverage, EveryFileOfTheFullSessionIsExplained) {
  driveAndCommit();
  const auto cover = [this](const std::string& revisions) {
    return tacet({"coverage", revisions, "--json"}).json();
  };
  expectExplainedThroughASquashUntilAHumanEdits(cover, "local_developer");
  EXPECT_THAT(tacet({"show"}).out,
              AllOf(HasSubstr("modified file src/app.txt"), HasSubstr("deleted file delete-me.txt"),
                    HasSubstr("project, on main")));
  EXPECT_TRUE(storeLacks("CANARY"));
  EXPECT_TRUE(storeLacks("app.txt"));
}

TEST_F(RealCoverage, TheServersFolderExplainsThreeMachinesThatShareALinkKey) {
  shareLinkKey();
  std::map<std::string, std::pair<std::string, std::string>> projectAndSession;
  for (const std::string name : {"ann", "bob", "cat"}) {
    join(name);
    driveAndCommit();
    flush();
    projectAndSession[name] = {project, session};
  }
  const auto cover = [this](const std::string& revisions) { return askServer({"coverage", revisions}); };
  // All three left the same content, so a commit made in one of the sessions is what tells them apart.
  for (const auto& [name, place] : projectAndSession) {
    std::tie(project, session) = place;
    expectExplained(cover("base..HEAD"), name);
  }
  expectExplainedThroughASquashUntilAHumanEdits(cover, "cat");
}

}  // namespace
}  // namespace tacet::test
