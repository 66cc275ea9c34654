#include "hook/shell_risk.h"

#include <gtest/gtest.h>

#include <initializer_list>
#include <random>
#include <string>

namespace tacet {
namespace {

using namespace std::string_view_literals;
using Commands = std::initializer_list<std::string_view>;

std::string_view riskOf(std::string_view command) {
  const auto risk = classifyCommand(command).risk;
  return risk ? nameOf(*risk) : "none";
}

std::string programsOf(std::string_view command) {
  std::string names;
  for (const Program program : classifyCommand(command).programs) {
    names.append(names.empty() ? "" : " ").append(nameOf(program));
  }
  return names;
}

void expectRisk(std::string_view expected, Commands commands) {
  for (const std::string_view command : commands) EXPECT_EQ(riskOf(command), expected) << command;
}

std::string repeated(std::string_view text, std::size_t count) {
  std::string result;
  while (count-- > 0) result += text;
  return result;
}

TEST(ShellRisk, OrdinaryCommandsHaveNoRisk) {
  expectRisk("none", {"", " \n", "ls -lR", "git status", "git push -u origin fix", "git reset --soft HEAD~",
                      "git clean -n", "git branch --merged", "kubectl get pods", "terraform plan -destroy",
                      "docker run --rm image", "export PATH", "FOO=1", "find . -name x", "dd --version"});
}

TEST(ShellRisk, RecursiveRemovalIsDestructive) {
  expectRisk("destructive", {"rm -r x", "rm -fR x", "rm x -rf", "cd x && rm --recursive y", "rimraf x",
                             "npx rimraf x", "npx -y rimraf@5 x", "yarn rimraf x", "find . -name x -delete",
                             "aws --profile p s3 rm s3://b --recursive"});
}

TEST(ShellRisk, DiscardingGitWorkIsDestructive) {
  expectRisk(
      "destructive",
      {"git reset --hard", "git reset HEAD~ --hard", "git clean -xdf", "git clean --force", "git push -f",
       "git push --mirror", "git push origin main --force", "git -C d push --force-with-lease",
       "git push --force-with-lease=main:abc", "git -c a=b --no-pager push origin +main"});
}

TEST(ShellRisk, WipingDisksOrInfrastructureIsDestructive) {
  expectRisk("destructive",
             {"mkfs.ext4 disk", "dd of=disk if=image", "terraform -chdir=x destroy", "tofu apply -destroy",
              "kubectl -n x delete pod p", "kubectl --context c delete ns n"});
}

TEST(ShellRisk, SqlThatDropsDataIsDestructiveWhenAClientGetsIt) {
  expectRisk(
      "destructive",
      {R"(psql -c "DROP TABLE x")", "mysql -e'drop database x'", "psql --command='select 1; drop schema s'",
       "sqlite3 db 'DROP /* old */ TABLE x'", "psql -c 'TRUNCATE TABLE x'", "psql -c 'truncate x'",
       "echo 'drop table x' | psql", R"(printf 'begin;\ndrop table x;' | tee log | sudo -u p psql)",
       "echo 'drop table x' |\n psql $(cat name)", "psql <<< 'drop table x'",
       "psql <<EOF && ls\n-- it's old\nDROP\n  TABLE x;\nEOF", "cat <<'EOF' | mysql\ndrop table x;\nEOF",
       "docker exec -i -u p db psql -c 'drop table x'", "ssh host 'cd d && psql' <<EOF\ndrop table x\nEOF"});
}

TEST(ShellRisk, SqlThatIsOnlyMentionedHasNoRisk) {
  expectRisk("none", {R"(git commit -m "drop table x")", "echo 'drop table x' > f; psql -c 'select 1'",
                      "echo 'drop table x' || psql", R"(psql -c "select 'drop table x'")",
                      "psql -c 'select 1 -- drop table x'", "mysql -e 'select truncate(1.5, 0)'",
                      "psql -c 'select 1' | grep 'drop table'", "cat <<EOF; psql\ndrop table x\nEOF"});
}

TEST(ShellRisk, PlainRemovalIsADelete) {
  expectRisk("delete", {"rm x", "rm --force x", "rm -- -r", "rm my-report", "rmdir d", "unlink x", "git rm x",
                        "git rm -r d", "git branch -D b", "git branch --delete b",
                        "git push origin --delete b", "git push origin :b", "docker rm c", "rm x; ls -r"});
}

TEST(ShellRisk, ChangingOrRaisingPrivilegesIsAPermissionChange) {
  expectRisk("permission", {"chmod +x f", "chown -R u d", "sudo ls", "sudo -u rm ls"});
}

TEST(ShellRisk, ChangingSettingsIsAConfigChange) {
  expectRisk("config",
             {"git config user.name x", "npm config set a b", "npx wrangler secret put K", "export A=1"});
}

TEST(ShellRisk, TheMostSevereClassWins) {
  expectRisk("destructive", {"rm -r x; rm y; export A=1"});
  expectRisk("delete", {"export A=1; sudo rm x"});
  expectRisk("permission", {"sudo git config a b"});
}

TEST(ShellRisk, CaseIsIgnored) {
  expectRisk("destructive", {"RM -RF x", "Git Reset --HARD", "SUDO KUBECTL DELETE x", "BASH -C 'rm -r x'"});
}

TEST(ShellRisk, ArgumentsCommentsAndFileNamesAreNotCommands) {
  expectRisk("none", {R"(echo "rm -rf /")", "echo rm -rf /", "echo '$(rm -r x)'", R"sh(echo "\$(rm -r x)")sh",
                      R"(echo "a\"; rm -r x")", R"(echo a\; rm -r x)", R"(echo $'it\'s; rm -r x')",
                      "ls # ; rm -r x", "ls > rm", "ls &> rm", "ls >| rm", "grep -r sudo .", "git log -- rm",
                      "command -v rm", "echo ${x:-a; rm -r x}", "echo $(ls) rm -r x",
                      "bash script.sh 'rm -r x'", "kubectl -n delete get pods", "echo a \\\n rm -r x"});
}

TEST(ShellRisk, PatternsArraysAndFunctionNamesAreNotCommands) {
  expectRisk("none",
             {"case $x in rm) ls;; (sudo|chmod) ls;; esac", "for p in rm sudo; do ls; done",
              "tools=(rm -r\n sudo)", "rm() { ls; }", "function rm { ls; }", "[[ $x =~ ^(rm|sudo)$ ]]"});
}

TEST(ShellRisk, AHereDocumentIsData) {
  expectRisk("none",
             {"cat <<EOF\nrm -rf /\nEOF", "cat > f <<'EOF'\n$(rm -r x) `rm -r x`\nEOF",
              "cat <<A <<B\nrm x\nA\nrm x\nB", "cat <<EOF\n EOF\neof\nrm x", "bash f <<EOF\nrm x\nEOF",
              "git commit -m \"$(cat <<'EOF'\nDon't :) \"\nrm -rf x\nEOF\n)\""});
}

TEST(ShellRisk, CommandsAroundAndInsideAHereDocumentStillCount) {
  expectRisk("destructive", {"cat <<EOF\nit's\nEOF\nrm -r x", "cat <<-EOF\n\ta\n\tEOF\nrm -r x",
                             "cat <<EOF && rm -r x\na\nEOF", "cat <<EOF\n'$(rm -r x)'\nEOF",
                             "echo \"$(cat <<'EOF'\nDon't :)\nEOF\n)\" && rm -r x",
                             "echo $((1 << 2))\nrm -r x", "((x <<= 1))\nrm -r x"});
}

TEST(ShellRisk, EveryPartOfACompoundCommandCounts) {
  expectRisk("destructive", {"ls;rm -r x", "ls||rm -r x", "ls & rm -r x", "ls |& rm -r x", "ls\nrm -r x",
                             "(cd d; rm -r x)", "{ rm -r x; }", "! rm -r x", "if a; then rm -r x; fi",
                             "while a; do rm -r x; done", "case a in b) ls;; *) rm -r x;; esac",
                             "case a in b) ls;; esac; rm -r x", "f() { rm -r x; }", "[[ -d x ]] && rm -r x",
                             "a=(b c); rm -r x", "ls # it's\nrm -r x", "echo a#b $# ${#c}; rm -r x"});
}

TEST(ShellRisk, SubstitutionsCount) {
  expectRisk("destructive",
             {"echo $(rm -r x)", R"sh(echo "a $(echo "$(rm -r x)")")sh", "echo `rm -r x`",
              R"(echo `echo \`rm -r x\``)", "a=$(rm -r x)", "diff <(rm -r x) y", "ls > >(rm -r x)",
              "echo ${a:-$(rm -r x)}", R"sh(echo "$(case a in b) rm -r x;; esac)")sh", "rm $(ls) -r"});
}

TEST(ShellRisk, QuotingAndRedirectionDoNotHideAProgram) {
  expectRisk("destructive", {R"(\rm -r x)", R"('r'"m" "-r" x)", "rm \\\n -r x", "2>/dev/null rm -r x",
                             "rm 2>&1 -r x", "A=1 B='c d' rm -r x", "r\0m -r x"sv, "git reset --hard\r\n"});
}

TEST(ShellRisk, WrappersAreSeenThrough) {
  expectRisk(
      "destructive",
      {"sudo -u x /bin/rm -Rf y", "sudo -Hux rm -r y", "sudo --user x -- rm -r y", "FOO=1 env xargs rm -r",
       "env -u A B=1 rm -r x", "ls | xargs -n 1 -I {} rm -r {}", "timeout -s KILL 5 nice -n 1 nohup rm -r x",
       "time command rm -r x", "find . -exec rm -r {} +", R"(find . -exec ls {} \; -execdir rm -r {} \;)",
       "kubectl exec p -c c -- rm -r x", "docker compose -f y exec app rm -r x"});
  expectRisk("delete", {R"(find . -exec rm {} \; -printf x)"});
}

TEST(ShellRisk, AScriptGivenToAShellIsRead) {
  expectRisk("destructive",
             {"bash -c 'git reset --hard'", "bash -euo pipefail -lc 'ls; rm -r x'", "eval 'rm -r x'",
              "eval rm -r x", "ssh host 'rm -rf x'", "ssh -C -p 22 host -t rm -r x", "su - u -c 'rm -r x'",
              R"(sh -c "ssh host 'rm -r x'")", "echo 'rm -r x' | sh", "bash <<EOF\nrm -r x\nEOF",
              "ssh host <<EOF\nrm -r x\nEOF", "ssh host bash -s a <<EOF\nrm -r x\nEOF"});
  expectRisk("none", {R"(bash -c 'echo "rm -r x"')", "sh -c ls 'rm -r x'", "ssh rm ls"});
}

TEST(ShellRisk, UnfinishedSyntaxDoesNotHideEarlierCommands) {
  expectRisk("destructive", {"rm -r 'x", "rm -r \"x", "rm -r $(x", "rm -r `x", "rm -r ${x", "rm -r x \\",
                             "rm -r x <<", "rm -r x >", "rm -r x |", "rm -r $'\\", ") rm -r x"});
}

TEST(ShellPrograms, AreListedOnceInTheVocabularysOrder) {
  EXPECT_EQ(programsOf("make && git add . && curl x | git apply"), "curl git make");
}

TEST(ShellPrograms, AreNamedWithoutFolderOrVersion) {
  EXPECT_EQ(programsOf("/usr/bin/python3.12 x; pip3 list; mkfs.ext4 d; sqlite3 d"),
            "mkfs pip python sqlite3");
}

TEST(ShellPrograms, IncludeWrappersAndWhatTheyRun) {
  EXPECT_EQ(programsOf("sudo ssh host 'uv run python -m pytest'"), "pytest python ssh sudo uv");
}

TEST(ShellPrograms, ExcludeMentionsAndPrivateNames) {
  EXPECT_EQ(programsOf("./deploy-acme.sh git; echo curl; which docker; python-tool"), "");
}

TEST(ShellLimits, AMultiMegabyteCommandIsReadToItsEnd) {
  const std::string document = "cat <<EOF\n" + repeated("rm -rf / is only text\n", 200'000) + "EOF\n";
  EXPECT_EQ(riskOf(document), "none");
  EXPECT_EQ(riskOf(document + "rm x"), "delete");
  for (const std::string_view piece : {"a;", "a|", "a ", "sudo ", "eval ", "find -exec ", "echo a|sh|",
                                       "psql|", "ssh h ", "npx wrangler ", "docker run a ", "<(a)", "''"}) {
    EXPECT_EQ(riskOf(repeated(piece, 100'000 / piece.size()) + " a; rm -r x"), "destructive") << piece;
  }
}

TEST(ShellLimits, DeepNestingDoesNotOverflowTheStack) {
  constexpr std::size_t kDepth = 50'000;
  for (const std::string_view opener : {"(", "$(", "a <("}) {
    EXPECT_EQ(riskOf(repeated(opener, kDepth) + "rm -r x" + repeated(")", kDepth)), "destructive") << opener;
  }
  for (const std::string_view opener : {"\"$(", "${a:-", "$(cat <<E\n", "sh <<E\n", "a <<E|", "`"}) {
    EXPECT_EQ(riskOf("rm -r x;" + repeated(opener, kDepth / 10)), "destructive") << opener;
  }
}

TEST(ShellLimits, NoLaterTextCancelsARisk) {
  constexpr auto kPieces = nameList("'", "\"", "`", "\\", "$", "(", ")", "{", "}", "<", "<<", ">", "&", "|",
                                    ";", "#", "\n", " ", "-", "a=", "E", "case ", " in ", "esac ", "[[ ",
                                    "sh ", "-c ", "psql ", "echo ", "find ", "\0"sv);
  std::minstd_rand random(1);
  for (int round = 0; round < 5000; ++round) {
    std::string command = "rm -r x\n";
    for (int piece = 0; piece < 24; ++piece) command += kPieces.at(random() % kPieces.size());
    ASSERT_EQ(riskOf(command), "destructive") << command;
  }
}

}  // namespace
}  // namespace tacet
