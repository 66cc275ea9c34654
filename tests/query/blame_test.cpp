#include <gmock/gmock.h>

#include <random>

#include "hook/lines/fingerprints.h"
#include "hook/lines/line_diff.h"
#include "tests/support/repository_sandbox.h"

namespace tacet::test {
namespace {

using ::testing::HasSubstr;

/// `f` is committed with the lines `old 1` to `old 6`.
class Blame : public RepositorySandbox {
 protected:
  Blame() {
    variables["TACET_LINE_EVIDENCE"] = "true";
    byHand("seq -f 'old %g' 6 >f; git add f; git commit -qm f; git branch -M main");
  }

  void editInATurn(const std::string& path, const std::string& script) {
    prompt();
    edit(path, script);
    send("Stop");
  }

  /// For each line, `A` for an agent's, `-` for none and `?` for unknown.
  std::string blame(Strings arguments = {"f"}) const {
    arguments.insert(arguments.begin(), {"blame", "--json"});
    const RunResult result = tacet(arguments);
    if (result.out.empty()) return result.err;
    std::string marks;
    const JsonDocument answer = result.json();
    for (const Json range : answer["ranges"].items()) {
      EXPECT_EQ(range["start"].integer(), std::ssize(marks) + 1);
      const std::string_view status = range["status"].text();
      marks.resize(range["end"].integer().value_or(0), status == "agent"  ? 'A'
                                                       : status == "none" ? '-'
                                                                          : '?');
    }
    return marks;
  }
};

TEST_F(Blame, NamesTheSessionPersonModelAndCallOfEachLineAndKeepsNoText) {
  send("SessionStart", R"("source":"resume","model":"model-1")");
  editInATurn("f", R"(sed -i '2a\\tquokka one\n\nquokka two' f)");
  turn("echo 'quokka three' >>f");
  EXPECT_EQ(blame(), "--AAA----A");
  byHand("sed -i 's/quokka two/by hand/' f; git commit -qam work");
  EXPECT_EQ(blame(), "--A------A");
  EXPECT_EQ(blame({"f", "--rev", "HEAD~"}), "------");
  const JsonDocument answer = tacet({"blame", "f", "--json"}).json();
  EXPECT_EQ(answer["path"].text(), "f");
  EXPECT_EQ(column(answer["ranges"], "toolCallId"), (Strings{"null", "edit1", "null", "shell1"}));
  EXPECT_EQ(column(answer["ranges"], "sessionId").at(1), session);
  EXPECT_EQ(column(answer["ranges"], "model").at(1), "model-1");
  EXPECT_THAT(tacet({"blame", "f"}).out,
              ::testing::ContainsRegex("4290b7d3.* model-1 call [0-9]+ +3\\) +quokka one"));
  EXPECT_TRUE(storeLacks("quokka"));
  EXPECT_TRUE(verifies());
}

TEST_F(Blame, ALineKeepsTheModelThatTheSessionHadThen) {
  for (const std::string model : {"model-1", "model-2", "model-1"}) {
    send("SessionStart", R"("source":"resume","model":")" + model + "\"");
    editInATurn("f", "echo line $(wc -l <f) >>f");
  }
  EXPECT_EQ(column(tacet({"blame", "f", "--json"}).json()["ranges"], "model"),
            (Strings{"null", "model-1", "model-2", "model-1"}));
}

TEST_F(Blame, WhatWasCommittedBetweenTwoScriptsOfATurnIsUnknownAndNotNone) {
  byHand("echo 'echo \"new $1\" >>f' >../script");
  prompt();
  call("sh ../script 1");
  // Git keeps whole seconds.
  byHand("git commit -qam first; sleep 1");
  call("sh ../script 2");
  send("Stop");
  EXPECT_EQ(blame(), "------?A");
  EXPECT_EQ(column(tacet({"coverage", "--json"}).json()["files"], "status"), Strings{"unknown"});
}

TEST_F(Blame, SurvivesARebaseASquashARenameReindentingAndCrlf) {
  byHand("git checkout -qb topic");
  editInATurn("f", "echo 'new 1' >>f; echo 'new 2' >>f");
  byHand(
      "git commit -qam one; git checkout -q main; sed -i '1i top' f; git commit -qam top;"
      "git checkout -q topic; git rebase -q main");
  EXPECT_EQ(blame(), "-------AA");
  byHand(
      "git mv f 'g\"é'; git commit -qm two; git checkout -q main; git merge -q --squash topic; git commit "
      "-qm all;"
      R"(sed -i 's/^/  /; s/$/\r/' g*; git commit -qam format)");
  EXPECT_EQ(blame({"g\"é"}), "-------AA");
}

TEST_F(Blame, FollowsAFileThatWasRenamedBeforeItsFirstCommitButNotACopy) {
  editInATurn("new", "seq -f 'new %g' 5 >new");
  byHand("cp new copy");
  EXPECT_EQ(blame({"copy"}), "-----");
  byHand("rm copy; mv new second");
  EXPECT_EQ(blame({"second"}), "AAAAA");
  turn("mv second third; echo more >>third");
  byHand("git add -A; git commit -qm third");
  EXPECT_EQ(blame({"third"}), "AAAAAA");
}

TEST_F(Blame, MovingOrReindentingALineIsNotWritingIt) {
  byHand("seq -f 'old %g' 10 >f; git commit -qam ten");
  editInATurn("f", "(seq -f '  old %g' 5 10; seq -f 'old %g' 4; echo new) >f");
  EXPECT_EQ(blame(), "----------A");
  turn("head -5 f >g; sed -i 1,5d f");
  EXPECT_EQ(blame({"g"}), "-----");
}

TEST_F(Blame, APersonsUncommittedLinesAndCopiesAreNotTheAgents) {
  byHand("echo mine >>f");
  turn("sed -i '1a new 1\\nnew 2' f");
  byHand("sed -n 2,3p f >>f; git commit -qam both");
  EXPECT_EQ(blame(), "-AA--------");
}

TEST_F(Blame, ALineWithoutItsNeighboursCountsOnlyInItsOwnPlace) {
  editInATurn("f", "sed -i '2a new 1\\nnew 2\\nnew 3' f");
  byHand("sed -i 's/new [13]/mine/' f");
  EXPECT_EQ(blame(), "---A-----");
  byHand("sed -i '/new 2/d; 6a new 2' f");
  EXPECT_EQ(blame(), "-----?---");
}

TEST_F(Blame, AnEditThatWasRevertedIsNotCreditedWithWhatAPersonTypesLater) {
  editInATurn("f", "echo new >>f");
  turn("git checkout -q f");
  byHand("echo new >>f; git commit -qam typed");
  EXPECT_EQ(blame(), "------?");
}

TEST_F(Blame, ALineThatWasRemovedAndTypedAgainIsUnknown) {
  editInATurn("f", "echo new >>f");
  byHand("git commit -qam agent; sed -i '$d' f; git commit -qam gone; echo new >>f; git commit -qam typed");
  EXPECT_EQ(blame({"f", "--rev", "HEAD~2"}), "------A");
  EXPECT_EQ(blame(), "------?");
}

TEST_F(Blame, LaterWorkAndAnotherRepositoryAreNotCredited) {
  byHand(
      "git checkout -qb mine; echo new >>f; GIT_COMMITTER_DATE=\"$(($(date +%s) - 5)) +0000\" git commit "
      "-qam mine;"
      "git checkout -q main; git init -q ../other; cp f ../other/f");
  editInATurn("f", "echo new >>f");
  EXPECT_EQ(blame({"f", "--rev", "mine"}), "-------");
  editInATurn(root + "/other/f", "sed -i '1a elsewhere' ../other/f");
  byHand("sed -i '1a elsewhere' f");
  EXPECT_EQ(blame(), "-------A");
}

TEST_F(Blame, IsOffByDefaultAndThenOnlyTheCommitOfAChangeIsUnknown) {
  variables.erase("TACET_LINE_EVIDENCE");
  byHand("GIT_COMMITTER_DATE=\"$(($(date +%s) - 5)) +0000\" git commit -q --amend --no-edit");
  editInATurn("f", "echo new >>f");
  byHand("git commit -qam agent; echo mine >>f; git commit -qam mine");
  EXPECT_TRUE(bodies<LinesAdded>().empty());
  EXPECT_EQ(blame(), "------?-");
  EXPECT_THAT(tacet({"blame", "f"}).err, HasSubstr("line_evidence"));
}

TEST_F(Blame, AChangeThatMayBeAnyonesIsUnknown) {
  prompt();
  byHand("echo new >>f");
  send("Stop");
  EXPECT_EQ(blame().back(), '?');
}

TEST_F(Blame, MissingEvidenceIsUnknownAndFails) {
  editInATurn("f", "echo new >>f");
  removeFile(logPath());
  EXPECT_EQ(blame().back(), '?');
  EXPECT_EQ(tacet({"blame", "f"}).status, 1);
}

TEST_F(Blame, IgnoredBinarySecretAndHugeFilesGetNoFingerprints) {
  byHand("echo 'ignored*' >.git/info/exclude");
  prompt();
  for (const std::string suffix : {"1", "2"}) {
    const Variables scripts{{"ignored", "echo x"},
                            {"binary", "printf 'a\\0b'"},
                            {".env.", "echo PIN=1234"},
                            {"pasted", "echo '-----BEGIN PRIVATE KEY-----'"},
                            {"huge", "seq 20001"}};
    for (const auto& [stem, script] : scripts) {
      const std::string name = stem + suffix;
      const std::string command = std::string(script).append(" >").append(name);
      suffix == "1" ? edit(name, command) : call(command);
    }
  }
  send("Stop");
  EXPECT_GE(bodies<FilesChanged>().size(), 9);
  EXPECT_TRUE(bodies<LinesAdded>().empty());
  for (const std::string& cached : filesUnder(layout().sessionCache(Identifier::of(session)) + "/lines"))
    EXPECT_EQ(readText(cached), sha256("").view());
  EXPECT_EQ(blame({"huge1"}), std::string(20'001, '?'));
}

TEST_F(Blame, AScriptsLinesAreTheAgentsThoughItThenEditsTheFile) {
  writeText(root + "/gen", "echo \"$1 1\" >>f; echo \"$1 2\" >>f");
  prompt();
  call("sh ../gen first");
  edit("f", "sed -i 's/old 2/edited/' f");
  call("sh ../gen second");
  edit("f", "sed -i 's/old 4/again/' f");
  byHand("echo mine >>f");
  edit("f", "sed -i 's/old 5/last/' f");
  send("Stop");
  byHand("git commit -qam all");
  EXPECT_EQ(blame(), "-A-AA-AAAA?");
  EXPECT_EQ(changes({"f"}), Strings(6, "modified f"));
}

TEST_F(Blame, FollowsARenameThatGitDoesNotSee) {
  editInATurn("f", "seq -f 'more %g' 3 >>f");
  editInATurn("new", "seq -f 'new %g' 5 >new");
  byHand("git commit -qam agent; git mv f g; mv new other; sed -i 's/^/    /' g other; echo mine >>other");
  EXPECT_EQ(blame({"other"}), "AAAAA-");
  byHand("git add -A; git commit -qm renamed");
  EXPECT_EQ(blame({"g"}), "------AAA");
  EXPECT_EQ(blame({"other"}), "AAAAA-");
  byHand("seq -f 'mine %g' 9 >>other");
  EXPECT_EQ(blame({"other"}), std::string(5, '?') + "----------");
}

TEST_F(Blame, ACopyOfASecretOrIgnoredFileAndAProjectsTokenFileGetNoFingerprints) {
  byHand("printf '.env\\nlocal\\n' >.git/info/exclude; echo PIN=4821 | tee .env >local");
  turn("cp .env one");
  turn("mv local two");
  turn("cat .env >three");
  turn("cp two four");
  editInATurn("one", "echo more >>one");
  editInATurn("sub/.npmrc", "echo _authToken=abc >sub/.npmrc");
  EXPECT_TRUE(bodies<LinesAdded>().empty());
  EXPECT_EQ(blame({"three"}), "?");
}

TEST_F(Blame, AnEditThatHoldsMoreThanItsInputIsUnknown) {
  const auto editBy = [this](const std::string& name, const std::string& script,
                             const std::string& response) {
    const std::string members = R"("tool_name":"Edit","tool_use_id":")" + name +
                                R"(","tool_input":{"file_path":)" + jsonString(project + "/" + name) +
                                R"(,"new_string":"x\nnew\ny"})";
    byHand("echo '(old)' >" + name);
    prompt();
    send("PreToolUse", members);
    shell("sed -i 's/old/x\\nnew\\ny/' " + name + script);
    send("PostToolUse", members + R"(,"tool_response":)" + response);
    send("Stop");
    return blame({name});
  };
  EXPECT_EQ(editBy("plain", "", R"({"userModified":false})"), "AAA");
  EXPECT_EQ(editBy("amended", "", R"({"userModified":true})"), "???");
  EXPECT_EQ(editBy("raced", "; echo mine >>raced", "{}"), "????");
}

TEST_F(Blame, ARebaseDoesNotGiveEarlierLinesToAnAgentOnAnotherBranch) {
  byHand(
      "git checkout -qb mine; echo new >>f; git commit -qam mine --date '1 day ago'; git checkout -qb other "
      "main");
  editInATurn("f", "echo new >>f");
  byHand("git commit -qam agent; git checkout -q mine; git rebase -qf main");
  EXPECT_EQ(blame(), "------?");
  editInATurn("a", "echo amended >>a");
  byHand("git commit -qam agent; git branch copy; git reset -q --soft HEAD~; git commit -q --amend -m both");
  EXPECT_EQ(blame({"a"}), "-A");
}

TEST_F(Blame, SaysWhatIsWrongWithTheQuestion) {
  byHand("printf 'a\\0' >binary");
  for (const auto& [arguments, message] :
       std::map<Strings, std::string>{{{"blame", "absent"}, "no file"},
                                      {{"blame", "sub"}, "no file"},
                                      {{"blame", "binary"}, "is binary"},
                                      {{"blame", "f", "--rev", "HEAD~"}, "has no file f"},
                                      {{"blame", "f", "--rev", "nowhere"}, "names no commit"},
                                      {{"blame", home + "/f"}, "no git repository"}}) {
    const RunResult result = tacet(arguments);
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr(message));
  }
}

TEST(LineEvidence, IsSpelledAsTheFormatSays) {
  Fingerprinter fingerprinter{LinkKey("key")};
  EXPECT_EQ(fingerprinter.ofText("\xEF\xBB\xBF a =\t1\r\n \n"), (Fingerprints{0x78ad, kBlankLine}));
  const std::vector<Fingerprints> runs{{1, 0xffff, 0}, {2, 3, 4, 0x1234}};
  EXPECT_EQ(LineRuns(runs).text(), ".AAH//wAA.AAIAAwAEEjQ.");
  EXPECT_EQ(LineRuns(runs).runs(), runs);
  for (const char* wrong : {"", "..", ".AAAA.", ".AAAAAAAA", ".AAAA AAAA."})
    EXPECT_FALSE(LineRuns::parse(wrong));
}

TEST(LineEvidence, TheDiffKeepsALongestCommonSubsequence) {
  std::seed_seq seed{1};
  std::mt19937 random(seed);
  for (int round = 0; round < 2000; ++round) {
    std::array<Fingerprints, 2> files;
    for (Fingerprints& file : files) {
      for (auto left = random() % 12; left > 0; --left) file.push_back(random() % 4);
    }
    const auto& [before, after] = files;
    std::vector longest(before.size() + 1, std::vector<std::size_t>(after.size() + 1));
    for (std::size_t x = 0; x < before.size(); ++x) {
      for (std::size_t y = 0; y < after.size(); ++y) {
        longest[x + 1][y + 1] =
            before[x] == after[y] ? longest[x][y] + 1 : std::max(longest[x][y + 1], longest[x + 1][y]);
      }
    }
    const auto kept = [](const Fingerprints& lines, const std::vector<bool>& changed) {
      Fingerprints same;
      for (std::size_t i = 0; i < lines.size(); ++i) {
        if (!changed.at(i)) same.push_back(lines[i]);
      }
      return same;
    };
    const LineDiff diff = diffLines(before, after).value();
    ASSERT_EQ(kept(before, diff.removed), kept(after, diff.added));
    ASSERT_EQ(kept(after, diff.added).size(), longest.back().back());
  }
}

}  // namespace
}  // namespace tacet::test
