#include "config/text.h"
#include "tests/support/repository_sandbox.h"

namespace tacet::test {
namespace {

class Scan : public RepositorySandbox {
 protected:
  /// Makes a branch `other`, on which `a` is changed and `new` is added.
  void someoneElsesBranch() const {
    shell(
        "git checkout -qb other; echo theirs | tee a >new; git add -A; git commit -qm theirs; git checkout "
        "-q main");
  }

  /// Puts a script in git's place.
  void fakeGit(const std::string& script) {
    writeText(root + "/bin/git", "#!/bin/sh\n" + script + "\n");
    shell("chmod +x ../bin/git");
    variables["PATH"] = root + "/bin:" + variables["PATH"];
  }

  std::string content(std::string_view bytes) const {
    return linkKey().digest(Linkable::Content, bytes).text();
  }
  std::string commits() const { return show()["commits"].canonical(); }
};

TEST_F(Scan, FindsRenamesOddNamesUntrackedFoldersAndLargeFilesFromASubfolder) {
  cwd += "/sub";
  turn(
      "git mv a 'a b'; echo x >>b; mkdir -p d/e; echo x >d/e/caf\u00e9; echo x >$'line\\nbreak';"
      "head -c 3000000 /dev/zero >big; ln -s /dev/zero link");
  EXPECT_EQ(changes({"a", "a b", "b", "d/e/caf\u00e9", "line\nbreak", "big", "link"}),
            (Strings{"created a b", "created big", "created d/e/caf\u00e9", "created line\nbreak",
                     "created link", "deleted a", "modified b"}));
  EXPECT_EQ(gaps(), Strings{});
  EXPECT_TRUE(storeLacks("caf\u00e9"));
}

TEST_F(Scan, RecordsMoreThanFiveHundredFiles) {
  turn("for i in $(seq 700); do echo $i >f$i; done");
  EXPECT_EQ(changes(), Strings(700, "created ?"));
  EXPECT_TRUE(verifies());
}

TEST_F(Scan, PastItsLimitTheRestIsCounted) {
  variables["TACET_SCAN_TIMEOUT_MS"] = "20000";
  turn("seq 20003 | xargs touch");
  EXPECT_EQ(tacet({"sessions", "--json"}).json().root().at(0)["filesChanged"].integer(), 20'000);
  EXPECT_EQ(bodies<Gap>().back().reason, GapReason::ScanTooManyFiles);
  EXPECT_EQ(bodies<Gap>().back().count, 3);
}

TEST_F(Scan, BinaryFilesHaveTheirOwnDigestsBeforeAndAfter) {
  turn(R"(printf '\376' >a; printf '\377' >b)");
  EXPECT_EQ(column(show()["fileChanges"], "before"), (Strings{content("1\n"), content("2\n")}));
  EXPECT_EQ(column(show()["fileChanges"], "after"), (Strings{content("\xfe"), content("\xff")}));
}

TEST_F(Scan, CatchesWorkCommittedWithinTheTurnAndItsCommits) {
  turn(
      "echo x >a; git commit -qam one; git rev-parse HEAD >../first; git rm -q b; git commit -q --amend -m "
      "two");
  EXPECT_EQ(changes(), (Strings{"deleted b", "modified a"}));
  EXPECT_EQ(commits(), "[\"" + shell("cat ../first") + "\",\"" + shell("git rev-parse HEAD") + "\"]");
  EXPECT_EQ(gaps(), Strings{});
}

TEST_F(Scan, CatchesWorkCommittedOnABranchThatTheTurnLeft) {
  turn("git checkout -qb work; echo x >new; git add new; git commit -qm work; git checkout -q main");
  turn("true");
  EXPECT_EQ(changes(), Strings{"created new"});
  EXPECT_EQ(column(show()["fileChanges"], "after"), Strings{content("x\n")});
}

TEST_F(Scan, CatchesARepositorysFirstCommit) {
  shell("rm -rf .git; git init -q");
  turn("echo x >new; git add -A; git commit -qm first");
  EXPECT_EQ(changes(), Strings{"created new"});
  EXPECT_EQ(gaps(), Strings{});
}

TEST_F(Scan, EarlierDirtIsNotBlamedEvenWhenTheTurnCommitsIt) {
  shell("echo dirt >a; echo dirt >new; rm b");
  turn("touch a; chmod +x sub/c");
  turn("git add -A; git commit -qm all");
  EXPECT_EQ(changes(), Strings{});
  EXPECT_NE(commits(), "[]");
}

TEST_F(Scan, DirtThatTheTurnChangesRestoresOrDeletesIsItsWork) {
  shell("echo dirt | tee a sub/c >new; rm b");
  turn("git checkout a b; echo more >sub/c; rm new");
  EXPECT_EQ(changes(), (Strings{"created b", "deleted new", "modified a", "modified sub/c"}));
}

TEST_F(Scan, AFileThatBecomesIgnoredOrUntrackedIsNotDeleted) {
  shell("echo dirt >new");
  turn("echo new >>.git/info/exclude; git rm -q --cached a");
  EXPECT_EQ(changes(), Strings{});
}

TEST_F(Scan, ThePersonsWorkBetweenTurnsAndAfterThemIsNotBlamed) {
  turn("echo agent >a");
  shell("echo person >b; git commit -qam person");
  turn("true");
  shell("echo person >new");
  send("SubagentStop", R"("agent_type":"")");
  send("SessionEnd");
  EXPECT_EQ(changes(), Strings{"modified a"});
  EXPECT_EQ(commits(), "[]");
}

TEST_F(Scan, WhatACheckoutPullOrResetBroughtIsNotBlamed) {
  someoneElsesBranch();
  turn("git checkout -q other");
  turn("git checkout -q main; git pull -q . other; echo mine >b");
  turn("git reset -q --soft HEAD~1");
  EXPECT_EQ(changes(), Strings{"modified b"});
  EXPECT_EQ(commits(), "[]");
  EXPECT_EQ(gaps(), Strings{});
}

TEST_F(Scan, OfAMergeOnlyTheResolvedConflictIsBlamed) {
  someoneElsesBranch();
  shell("echo ours >a; git commit -qam ours");
  turn("! git merge -q other; echo resolved >a");
  turn("git commit -qam merged");
  EXPECT_EQ(changes(), Strings{"modified a"});
}

TEST_F(Scan, AMoveOfHeadThatMayHideWorkIsAGap) {
  someoneElsesBranch();
  turn("echo ours >a; GIT_REFLOG_ACTION=release git commit -qam ours");
  turn("! git rebase -q other; echo resolved >a; git add a; GIT_EDITOR=true git rebase --continue");
  turn("git update-ref HEAD $(git commit-tree -p HEAD -m plumbing HEAD^{tree})");
  turn("git branch -m renamed; git checkout -q other; git reset -q --hard HEAD~; git merge -q renamed");
  EXPECT_EQ(gaps(), Strings(3, "history_unknown"));
}

TEST_F(Scan, ARecordedEditIsNotRecordedAgainButWhatFollowsItIs) {
  prompt();
  edit("a", "echo edit >a");
  edit("b", "echo edit >b");
  edit("new", "echo edit >new", "Write");
  shell("git commit -qm a a; git checkout b; rm new");
  send("Stop");
  EXPECT_EQ(changes(), (Strings{"created new", "deleted new", "modified a", "modified b", "modified b"}));
}

TEST_F(Scan, AnEditSeenFirstByAScanCountsOnce) {
  prompt();
  const std::string members = R"("tool_name":"Edit","tool_use_id":"x","tool_input":{"file_path":"a"})";
  send("PreToolUse", members);
  shell("echo edit >a");
  send("Stop", R"("background_tasks":[{}])");
  send("PostToolUse", members);
  send("Stop");
  EXPECT_EQ(column(show()["fileChanges"], "source"), Strings{"edit"});
}

TEST_F(Scan, EachEndOfWorkScansAndAdvancesTheBaseline) {
  std::size_t expected = 0;
  for (const char* event : {"SubagentStop", "StopFailure", "Stop", "SessionEnd"}) {
    prompt();
    shell("echo " + std::string(event) + " >a");
    send(event, R"("agent_type":"Explore")");
    EXPECT_EQ(changes(), Strings(++expected, "modified a")) << event;
  }
}

TEST_F(Scan, APromptWhileTheAgentWorksScansFirst) {
  prompt();
  shell("echo x >a");
  send("SessionStart", R"("source":"compact")");
  prompt();
  send("Stop", R"("background_tasks":[{}])");
  shell("echo x >b");
  turn("true");
  EXPECT_EQ(changes(), (Strings{"modified a", "modified b"}));
}

TEST_F(Scan, FollowsTheAgentIntoAnotherWorktree) {
  prompt();
  shell("echo x >a; git worktree add -q .claude/worktrees/w");
  cwd += "/.claude/worktrees/w";
  send("PreToolUse", bashCall("x"));
  send("CwdChanged", R"("old_cwd":)" + jsonString(project));
  shell("echo x >.claude/worktrees/w/b");
  send("Stop");
  EXPECT_EQ(changes(), (Strings{"modified a", "modified b"}));
  EXPECT_EQ(gaps(), Strings{});
}

TEST_F(Scan, WhatCouldNotBeScannedIsAGap) {
  turn("rm -r ../store/cache; echo x >a");
  turn("git init -q inner");
  turn("git commit -qam x; rm -r .git/logs");
  prompt();
  send("SessionStart", R"("source":"resume")");
  prompt();
  cwd = root;
  send("Stop");
  EXPECT_EQ(gaps(), (Strings{"baseline_missing", "nested_repository", "history_unknown", "turn_not_scanned",
                             "turn_not_scanned"}));
}

TEST_F(Scan, OutsideARepositoryThereIsNoScanAndNoGap) {
  cwd = home;
  turn("echo x >~/file");
  EXPECT_EQ(changes(), Strings{});
  EXPECT_EQ(gaps(), Strings{});
}

TEST_F(Scan, AGitThatHangsIsAGapAndTheNextScanCatchesUp) {
  prompt();
  shell("echo x >a");
  const Variables usual = variables;
  fakeGit("sleep 600");
  variables["TACET_SCAN_TIMEOUT_MS"] = "100";
  send("SubagentStop", R"("agent_type":"Explore")");
  variables = usual;
  send("Stop");
  EXPECT_EQ(gaps(), Strings{"scan_timed_out"});
  EXPECT_EQ(changes(), Strings{"modified a"});
}

TEST_F(Scan, GitIsNotGivenTheClientsSecrets) {
  prompt();
  fakeGit("env >\"$HOME/seen\"; exit 128");
  variables["ANTHROPIC_API_KEY"] = "CANARY";
  send("Stop");
  EXPECT_EQ(gaps(), Strings{"scan_failed"});
  EXPECT_FALSE(contains(readText(home + "/seen"), "CANARY"));
}

TEST_F(Scan, TheEnvironmentsTrustInAnotherOwnersCheckoutReachesGitAndNoOtherSettingDoes) {
  fakeGit("echo \"$@\" >>\"$HOME/seen\"; GIT_TEST_ASSUME_DIFFERENT_OWNER=1 exec " + shell("command -v git") +
          " \"$@\"");
  variables.insert({{"GIT_CONFIG_COUNT", "2"},
                    {"GIT_CONFIG_KEY_0", "http.extraHeader"},
                    {"GIT_CONFIG_VALUE_0", "CANARY"},
                    {"GIT_CONFIG_KEY_1", "safe.directory"},
                    {"GIT_CONFIG_VALUE_1", project}});
  turn("echo x >a");
  EXPECT_EQ(changes(), Strings{"modified a"});
  EXPECT_FALSE(contains(readText(home + "/seen"), "CANARY"));
}

TEST_F(Scan, LeavesTheIndexAloneAndStartsNoMonitor) {
  shell("git config core.fsmonitor 'touch ../monitor-ran #'");
  const std::string index = readText(project + "/.git/index");
  turn("touch -d '1 hour ago' a; echo x >b");
  EXPECT_EQ(readText(project + "/.git/index"), index);
  EXPECT_FALSE(pathExists(root + "/monitor-ran"));
  EXPECT_EQ(changes(), Strings{"modified b"});
}

}  // namespace
}  // namespace tacet::test
