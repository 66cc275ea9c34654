#include <gmock/gmock.h>
#include <unistd.h>

#include "config/text.h"
#include "tests/support/repository_sandbox.h"

namespace tacet::test {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::HasSubstr;
using ::testing::IsSupersetOf;
using ::testing::Not;
using ::testing::UnorderedElementsAre;

class Attributing : public RepositorySandbox {
 protected:
  /// "session source call" for each change of the file.
  Strings who(const std::string& path) const {
    Strings found;
    const JsonDocument answer = tacet({"who", path, "--json"}).json();
    for (const Json change : answer.root().items()) {
      const std::string_view id = change["sessionId"].text();
      found.emplace_back(trimmed(std::string(id == mine ? "mine" : id) + " " +
                                 std::string(change["source"].text()) + " " +
                                 std::string(change["toolCallId"].text())));
    }
    return found;
  }

  void asOther(const std::function<void()>& work) {
    session = "other";
    if (!pathExists(logPath())) send("SessionStart", R"("source":"startup")");
    work();
    session = mine;
  }

  void repositoryAt(const std::string& folder) const {
    shell("git init -q " + folder + "; cd " + folder + "; echo 1 >f; git add f; git commit -qm " + folder);
  }

  const std::string mine = session;
};

TEST_F(Attributing, EachChangeHasTheCallDuringWhichItHappened) {
  prompt();
  call("echo x | dd of=a status=none");
  call("rm -r sub; mv b new");
  call("true");
  send("Stop");
  EXPECT_EQ(who("a"), Strings{"mine scan shell1"});
  for (const char* path : {"b", "new", "sub/c"}) EXPECT_EQ(who(path), Strings{"mine scan shell2"}) << path;
}

TEST_F(Attributing, APersonsWorkBetweenCallsIsInDoubtAndIsNotTheSessionsWorkOrRisk) {
  prompt();
  call("true");
  byHand("echo person >a; rm b; git commit -qam person");
  call("chmod +x a; false && rm b; echo x >new");
  byHand("echo person >sub/c");
  send("Stop");
  EXPECT_EQ(who("a"), Strings{"mine untimed"});
  EXPECT_EQ(who("b"), Strings{"mine untimed"});
  EXPECT_EQ(who("sub/c"), Strings{"mine outside_calls"});
  EXPECT_EQ(tacet({"sessions", "--json"}).json().root().at(0)["filesChanged"].integer(), 1);
  EXPECT_EQ(show()["commits"].canonical(), "[]");
  EXPECT_THAT(tacet({"who", "b"}).out, AllOf(HasSubstr("author unknown"), Not(HasSubstr("local_developer"))));
  EXPECT_THAT(tacet({"show"}).out, HasSubstr("deleted file b (author unknown"));
  shell("git add -A; git commit -qm rest");
  const JsonDocument coverage = tacet({"coverage", "--json", "HEAD~2..HEAD"}).json();
  EXPECT_EQ(column(coverage["files"], "status"), (Strings{"unknown", "unknown", "exact", "unknown"}));
  EXPECT_EQ(column(coverage["files"], "sessionId"), (Strings{"null", "null", mine, "null"}));
  EXPECT_EQ(coverage["files"].at(0)["note"].text(), "in_doubt");
}

TEST_F(Attributing, AnotherSessionsEditsCommandsAndCommitsAreItsOwn) {
  prompt();
  call("true");
  asOther([this] {
    prompt();
    edit("a", "echo other >a");
    call("echo other >new; rm b; git commit -qam other");
  });
  send("Stop");
  EXPECT_EQ(changes(), Strings{});
  EXPECT_EQ(show()["commits"].canonical(), "[]");
  EXPECT_EQ(gaps(), Strings{});
}

TEST_F(Attributing, AFileThatACommandNamesIsRecordedAsItLeftItThoughOthersOverwriteIt) {
  prompt();
  call("echo mine >a; echo mine >b; sed -i s/^/mine/ sub/*");
  asOther([this] {
    prompt();
    edit("a", "echo other >a");
    call("echo other | dd of=b status=none");
    send("Stop");
  });
  byHand("echo person >sub/c");
  send("Stop");
  EXPECT_EQ(who("a"), (Strings{"mine scan shell1", "other edit edit1"}));
  EXPECT_EQ(who("b"), (Strings{"mine scan shell1", "other scan shell2"}));
  EXPECT_THAT(who("sub/c"), IsSupersetOf({"mine scan shell1", "mine outside_calls"}));
  EXPECT_EQ(gaps(), Strings{});
}

TEST_F(Attributing, AScriptsWorkThatAnotherSessionsScriptMayHaveOverwrittenIsAGap) {
  const auto gapsAfter = [this](const std::string& command, const std::string& others) {
    prompt();
    call(command);
    asOther([&] { turn(others); });
    send("Stop");
    return gaps();
  };
  EXPECT_EQ(gapsAfter("cat a | wc -l; git status >/dev/null", "echo 1 | dd of=a status=none"), Strings{});
  EXPECT_EQ(gapsAfter("uname", "echo 2 >a"), Strings{});
  EXPECT_EQ(gapsAfter("echo mine | dd of=a status=none", "echo 3 | dd of=a status=none"),
            Strings{"may_be_overwritten"});
  EXPECT_THAT(who("a"), Each(HasSubstr("other scan")));
  EXPECT_THAT(tacet({"doctor"}).out, Not(HasSubstr("another session")));
}

TEST_F(Attributing, ARewriteIsCreditedOnlyWithWhatItChanged) {
  shell("git checkout -qb theirs; echo theirs >b; git commit -qam theirs; git checkout -q -");
  prompt();
  byHand("echo person >a; echo person >sub/c");
  call("git merge -q --squash theirs");
  call("sed -i s/absent/x/ a b; sed -i s/person/agent/ sub/c");
  send("Stop");
  EXPECT_EQ(who("a"), Strings{"mine outside_calls"});
  EXPECT_EQ(who("b"), Strings{"mine git shell1"});
  EXPECT_THAT(who("sub/c"), UnorderedElementsAre("mine outside_calls", "mine scan shell2"));
}

TEST_F(Attributing, CallsOfTwoSessionsAtOnceAreDoubtButOnlyInOneWorktree) {
  shell("git worktree add -q ../second");
  prompt();
  asOther([this] {
    cwd = root + "/second";
    prompt();
    send("PreToolUse", bashCall("elsewhere", "make"));
    cwd = project;
  });
  call("echo x >a");
  asOther([this] { send("PreToolUse", bashCall("here", "make")); });
  call("echo x >b");
  send("Stop");
  EXPECT_EQ(who("a"), Strings{"mine scan shell1"});
  EXPECT_EQ(who("b"), Strings{"mine overlap"});
}

TEST_F(Attributing, NeitherAJobNorACallThatWasRefusedOrNeverEndedClaimsAChange) {
  prompt();
  send("PreToolUse", bashCall("job"));
  send("PostToolUse", bashCall("job") + R"(,"tool_response":{"backgroundTaskId":"b1"})");
  send("Interrupt");
  byHand("echo x >a");
  prompt();
  send("PreToolUse", bashCall("refused"));
  byHand("echo x >b");
  send("PermissionDenied", bashCall("refused"));
  send("PreToolUse", bashCall("lost"));
  byHand("echo x >new");
  send("Stop");
  EXPECT_EQ(column(show()["fileChanges"], "source"), Strings(3, "outside_calls"));
}

TEST_F(Attributing, AnInterruptEndsTheTurn) {
  prompt();
  send("PreToolUse", bashCall("cut1"));
  shell("echo x >a");
  send("Interrupt");
  byHand("echo person >b");
  turn("true");
  EXPECT_EQ(who("a"), Strings{"mine scan cut1"});
  EXPECT_EQ(who("b"), Strings{});
}

TEST_F(Attributing, WhatGitBringsInIsNotTheSessionsButWhatTheCommandWritesIs) {
  shell("git checkout -qb other; echo theirs | tee a b >sub/c; git commit -qam theirs; git checkout -q main");
  prompt();
  call("git restore -s other a && echo mine >new");
  call("git show other:b >b");
  call("git config alias.get checkout; git get other -- sub");
  send("Stop");
  EXPECT_EQ(who("a"), Strings{"mine git shell1"});
  EXPECT_EQ(who("b"), Strings{"mine git shell2"});
  EXPECT_EQ(who("sub/c"), Strings{"mine git shell3"});
  EXPECT_EQ(who("new"), Strings{"mine scan shell1"});
}

TEST_F(Attributing, ACommandIsFollowedIntoTheRepositoriesThatItNames) {
  for (const char* folder : {"../one", "../two", "../three", "../home/four"}) repositoryAt(folder);
  prompt();
  call("(cd ../one && echo x | dd of=f status=none)");
  call("git -C ../two rm -q f");
  call("echo x >" + root + "/three/f");
  call("bash -c 'cd ~/four; echo x >f'");
  send("Stop");
  EXPECT_EQ(who("../one/f"), Strings{"mine scan shell1"});
  EXPECT_EQ(who("../two/f"), Strings{"mine scan shell2"});
  EXPECT_EQ(who("../three/f"), Strings{"mine scan shell3"});
  EXPECT_EQ(who("../home/four/f"), Strings{"mine scan shell4"});
  EXPECT_EQ(gaps(), Strings{});
  EXPECT_TRUE(storeLacks("three"));
}

TEST_F(Attributing, WorkThatCannotBeFollowedIsAGapOnceInATurn) {
  repositoryAt("../one");
  turn("d=sub; cd $d && ls; for d in ../../one; do (cd $d && ls 2>/dev/null); done");
  EXPECT_EQ(gaps(), Strings{});
  turn("d=../one; cd $d; uname");
  call("d=../one; cd $d; uname");
  turn("git init -q ../made; cd ../made");
  prompt();
  send("PreToolUse", bashCall("job", "cd ../one; make"));
  send("PostToolUse", bashCall("job", "cd ../one; make") + R"(,"tool_response":{"backgroundTaskId":"b1"})");
  send("Stop");
  EXPECT_EQ(gaps(), (Strings{"work_not_followed", "work_not_followed", "turn_not_scanned"}));
}

TEST_F(Attributing, AFolderOfRepositoriesIsScannedUpToALimit) {
  repositoryAt("../all/one");
  repositoryAt("../all/group/two");
  cwd = project = root + "/all";
  turn("echo x | dd of=one/f status=none; echo x | dd of=group/two/f status=none");
  EXPECT_EQ(who("one/f"), Strings{"mine scan shell1"});
  EXPECT_EQ(who("group/two/f"), Strings{"mine scan shell1"});
  EXPECT_EQ(gaps(), Strings{});
  shell("for i in 1 2 3 4 5 6 7; do git init -q more$i; done");
  turn("true");
  EXPECT_EQ(gaps(), Strings{"work_not_followed"});
}

TEST_F(Attributing, CodexsWorkdirIsTakenFromItsRollout) {
  repositoryAt("../one");
  const std::string rollout = home + "/rollout-1.jsonl";
  const auto codexCall = [&](const std::string& id, const std::string& entry, const std::string& script) {
    writeText(rollout, R"({"type":"response_item","payload":{)" + entry + "}}\n");
    const std::string members = bashCall(id) + R"(,"transcript_path":)" + jsonString(rollout);
    send("PreToolUse", members);
    shell(script);
    send("PostToolUse", members);
  };
  const std::string script = R"("type":"custom_tool_call","name":"exec","input":)";
  prompt();
  codexCall("c1",
            R"("type":"function_call","call_id":"c1","arguments":)" + jsonString(R"({"workdir":"../one"})"),
            "echo x >../one/f");
  codexCall("c2", script + jsonString("tools.exec_command({workdir: '" + root + "/one'})"),
            "echo x >../one/g");
  EXPECT_EQ(gaps(), Strings{});
  codexCall("c3", script + jsonString("tools.exec_command({cmd, workdir})"), "true");
  send("Stop");
  EXPECT_EQ(who("../one/f"), Strings{"mine scan c1"});
  EXPECT_EQ(who("../one/g"), Strings{"mine scan c2"});
  EXPECT_EQ(gaps(), Strings{"work_not_followed"});
}

TEST_F(Attributing, FilesThatGitWasToldToOverlookAreSeenAndASparseCheckoutIsNoChange) {
  shell(
      "git update-index --skip-worktree a sub/c; git update-index --assume-unchanged b; rm sub/c; echo local "
      ">a");
  turn("true");
  EXPECT_EQ(changes(), Strings{});
  turn("echo x >>a; rm b");
  EXPECT_EQ(changes(), (Strings{"deleted b", "modified a"}));
}

TEST_F(Attributing, ASubmoduleIsSeenThoughItIsIgnoredOrWasDirtyAlready) {
  repositoryAt("../library");
  shell(
      "git -c protocol.file.allow=always submodule -q add ../library lib; git commit -qm lib;"
      "git config submodule.lib.ignore all");
  turn("echo x | dd of=lib/f status=none");
  EXPECT_EQ(gaps(), Strings{"nested_repository"});
  turn("echo y | dd of=lib/f status=none");
  EXPECT_EQ(who("lib/f"), Strings{"mine scan shell2"});
  EXPECT_EQ(gaps(), Strings{"nested_repository"});
}

TEST_F(Attributing, WritingAnotherSessionsContentAgainEarnsNoCredit) {
  prompt();
  asOther([this] { turn("echo other | dd of=a status=none"); });
  call("dd if=a of=a conv=notrunc status=none");
  send("Stop");
  EXPECT_EQ(who("a"), (Strings{"other scan shell1", "mine untimed"}));
}

TEST_F(Attributing, ContentPipedOutOfGitIsNotTheSessions) {
  shell("git checkout -qb theirs; echo theirs | tee a b sub/c; git commit -qam theirs; git checkout -q -");
  prompt();
  call("git diff HEAD theirs -- a | git apply");
  call("git show theirs:b | tee b");
  call("git log -1 | tee new");
  send("Stop");
  EXPECT_EQ(who("a"), Strings{"mine git shell1"});
  EXPECT_EQ(who("b"), Strings{"mine git shell2"});
  EXPECT_EQ(who("new"), Strings{"mine scan shell3"});
}

TEST_F(Attributing, DeletingAFileThatACheckoutBroughtIsTheSessionsWork) {
  shell("git checkout -qb theirs; echo theirs >new; git add new; git commit -qm theirs; git checkout -q -");
  prompt();
  call("git checkout -q theirs");
  call("rm new");
  send("Stop");
  EXPECT_EQ(who("new"), Strings{"mine scan shell2"});
}

TEST_F(Attributing, AWorktreeThatIsLeftAfterMoreWorkThanWasScannedIsAGap) {
  repositoryAt(root + "/second");
  prompt();
  send("SubagentStop", R"("agent_id":"a1","agent_type":"Explore")");
  call("echo x >a");
  cwd = root + "/second";
  call("true");
  send("Stop");
  EXPECT_EQ(gaps(), Strings{"turn_not_scanned"});
}

TEST_F(Attributing, WorkInAWorktreeThatTheSameCommandMadeAndEnteredIsAGap) {
  const std::string script = "git worktree add -q ../made && cd ../made && echo x >a";
  const std::string members =
      R"("tool_name":"Bash","tool_use_id":"c1","tool_input":{"command":")" + script + "\"}";
  prompt();
  send("PreToolUse", members);
  shell(script);
  cwd = root + "/made";
  send("PostToolUse", members + R"(,"tool_response":{"stdout":""})");
  EXPECT_EQ(gaps(), Strings{"work_not_followed"});
}

TEST_F(Attributing, AColleaguesContentIsGitsByWhateverWayItReachesANamedFile) {
  shell(
      "git checkout -qb col; echo theirs >a; git commit -qam theirs; git checkout -q -; git worktree add -q "
      "../wt");
  const std::vector<Strings> turns{{"git checkout -q col -- a && touch a"},
                                   {"git checkout -q col -- a && sed -i s/absent/x/ a && git add a"},
                                   {"git show col:a | cat >a"},
                                   {"echo \"$(git show col:a)\" >a"},
                                   {"git show col:a >../t", "cp ../t a"},
                                   {"git diff main col >../p && git apply ../p"},
                                   {"git diff main col >../p", "git apply ../p"},
                                   {"git checkout -q col -- a; echo mine >../wt/a"},
                                   {"git checkout -q col -- a; cd sub && echo mine >a"}};
  for (const Strings& commands : turns) {
    prompt();
    for (const std::string& command : commands) call(command);
    send("Stop");
    shell("git reset -q --hard");
  }
  Strings found = who("a");
  std::erase(found, "mine scan shell10");  // The other worktree's.
  EXPECT_EQ(found.size(), turns.size());
  EXPECT_THAT(found, Each(HasSubstr("mine git")));
  EXPECT_EQ(who("sub/a"), Strings{"mine scan shell11"});
}

TEST_F(Attributing, TheSessionsOwnContentStaysItsOwnBesideGit) {
  turn("sed -i s/^/mine/ sub/* && git checkout -qb x main");
  turn("cp a sub/ && git checkout -qB y main");
  turn("echo mine >b && git commit -qm b b && git checkout -q main && git checkout -q y");
  EXPECT_EQ(who("sub/c"), Strings{"mine scan shell1"});
  EXPECT_EQ(who("sub/a"), Strings{"mine scan shell2"});
  EXPECT_EQ(who("b"), Strings{"mine scan shell3"});
}

TEST_F(Attributing, MovingOrCopyingAPersonsUncommittedWorkEarnsNoCredit) {
  byHand("echo person >new; echo dirt >a; touch empty");
  turn("mv new moved; cp a ../kept; git checkout -q a; touch blank");
  byHand("echo dirt >a");
  prompt();
  call("git checkout -q a");
  call("mv ../kept a; echo own >own");
  byHand("echo later >b");
  call("cp b copy");
  send("Stop");
  turn("mv own renamed");
  for (const char* path : {"moved", "copy"}) EXPECT_EQ(who(path), Strings{"mine untimed"}) << path;
  EXPECT_THAT(who("a"), AllOf(IsSupersetOf({"mine untimed"}), Each(Not(HasSubstr("scan")))));
  EXPECT_EQ(who("blank"), Strings{"mine scan shell1"});
  EXPECT_EQ(who("renamed"), Strings{"mine scan shell5"});
}

TEST_F(Attributing, AScriptsWorkThatIsStashedIsRecordedInDoubtAndAnOlderStashIsNot) {
  byHand("echo person >b; git stash -q; echo 'echo script | tee a >new' >../script");
  turn("git reset -q HEAD");
  prompt();
  call("sh ../script");
  call("git stash -qu");
  send("Stop");
  turn("true");
  for (const char* path : {"a", "new"}) EXPECT_EQ(who(path), Strings{"mine untimed"}) << path;
  EXPECT_EQ(who("b"), Strings{});
}

TEST_F(Attributing, ANamedWriteIsRecordedThoughNothingOfItLasts) {
  repositoryAt("../one");
  shell("echo .env | tee -a ../one/.git/info/exclude >>.git/info/exclude");
  prompt();
  call("echo mine >a; echo mine >new; echo K=1 | tee .env >../one/.env");
  call("git stash -q; rm new");
  send("Stop");
  prompt();
  call("echo first >b");
  edit("b", "echo second >b", "Write");
  send("Stop");
  turn("true");
  for (const char* path : {"a", ".env", "../one/.env"})
    EXPECT_EQ(who(path), Strings{"mine scan shell1"}) << path;
  EXPECT_THAT(who("new"), UnorderedElementsAre("mine scan shell1", "mine scan shell2"));
  EXPECT_THAT(who("b"), UnorderedElementsAre("mine scan shell3", "mine edit edit1"));
}

TEST_F(Attributing, ARepositoryThatOnlyACommandReachedIsFoundUnderAnotherRemote) {
  repositoryAt("../lib");
  shell("git -C ../lib remote add origin https://example.com/old/lib");
  turn("cd ../lib && echo x >f");
  shell("git clone -q ../lib ../clone; git -C ../clone remote set-url origin https://example.com/new/lib");
  EXPECT_EQ(who("../clone/f"), Strings{"mine scan shell1"});
}

TEST_F(Attributing, BracesPatternsAndFoldersNameTheirFiles) {
  shell("git worktree add -q ../wt");
  prompt();
  call("cp -t ../wt/sub a");
  call("sed -i s/^/x/ ../w*/b");
  call("mv sub lib");
  call("rm {a,b}");
  send("Stop");
  EXPECT_EQ(who("sub/a"), Strings{"mine scan shell1"});
  EXPECT_THAT(who("b"), UnorderedElementsAre("mine scan shell2", "mine scan shell4"));
  for (const char* path : {"sub/c", "lib/c"}) EXPECT_EQ(who(path), Strings{"mine scan shell3"}) << path;
  EXPECT_EQ(who("a"), Strings{"mine scan shell4"});
}

TEST_F(Attributing, ACallThatOnlyReadsCastsNoDoubtButAGroupsRedirectionDoes) {
  const auto whileOtherRuns = [this](const std::string& others, const std::string& command) {
    asOther([&] {
      prompt();
      send("PreToolUse", bashCall("wait1", others));
    });
    turn(command);
    asOther([&] {
      send("PostToolUse", bashCall("wait1", others));
      send("Stop");
    });
  };
  whileOtherRuns("sleep 5", "echo x >a");
  whileOtherRuns("(echo y) >b", "echo y | dd of=b status=none");
  EXPECT_EQ(who("a"), Strings{"mine scan shell1"});
  EXPECT_THAT(who("b"), UnorderedElementsAre("mine overlap", "other overlap"));
}

TEST_F(Attributing, AFolderThatTheHookCannotEnterIsAGapOnceInATurn) {
  // Root's hook becomes the store's owner.
  const bool isRoot = ::geteuid() == 0;
  shell(
      "mkdir -p ../closed/in; " +
      (isRoot ? "chmod 755 ..; chmod 700 ../closed; chown -R 4242 " + layout().root() : "chmod 0 ../closed"));
  cwd = root + "/closed/in";
  for (const char* id : {"c1", "c2"}) {
    prompt();
    send("PreToolUse", bashCall(id, "make"));
    send("PostToolUse", bashCall(id, "make"));
    send("Stop");
  }
  cwd = project;
  shell("chmod 700 ../closed" + (isRoot ? "; chown -R 0 " + layout().root() : ""));
  EXPECT_EQ(gaps(), Strings(2, "scan_failed"));
}

TEST_F(Attributing, CursorsStartMayComeDuringItsFirstTurn) {
  const auto tell = [this](const char* event, const std::string& members = R"("x":0)") {
    send(event, R"("cursor_version":"2.0",)" + members);
  };
  const auto turnWith = [&](const std::string& path, const char* during) {
    const std::string command = "echo " + path + " >" + path;
    const std::string members =
        R"("tool_name":"Shell","tool_use_id":"t1","tool_input":{"command":")" + command + "\"}";
    tell("beforeSubmitPrompt", R"("prompt":")" + path + "\"");
    tell("preToolUse", members);
    tell(during);
    byHand(command);
    tell("postToolUse", members);
    tell("stop", R"("generation_id":")" + path + "\"");
  };
  session = "late";
  turnWith("a", "sessionStart");
  EXPECT_EQ(who("a"), Strings{"late scan t1"});
  EXPECT_EQ(column(tacet({"show", session, "--json"}).json()["gaps"], "reason"), Strings{});
  session = "never";
  for (const char* path : {"b", "new"}) turnWith(path, "preCompact");
  EXPECT_EQ(column(tacet({"show", session, "--json"}).json()["gaps"], "reason"), Strings{"start_not_seen"});
}

}  // namespace
}  // namespace tacet::test
