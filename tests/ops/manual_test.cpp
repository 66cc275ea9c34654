// The man pages through groff, and the completions through each real shell.

#include <gmock/gmock.h>

#include "config/text.h"
#include "tests/support/sandbox.h"

namespace tacet::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

Strings sortedLines(std::string_view text) {
  Strings lines;
  for (const std::string_view line : split(text, '\n')) lines.emplace_back(trimmed(line));
  std::ranges::sort(lines);
  return lines;
}

using Manual = Sandbox;

TEST_F(Manual, BothProgramsTellTheSameVersion) {
  const std::string version = tacet({"--version"}).out;
  ASSERT_THAT(version, ::testing::MatchesRegex("tacet [0-9]+[.][0-9]+[.][0-9]+\n"));
  EXPECT_EQ(run({programPath("tacet-hook"), "--version"}).out, "tacet-hook" + version.substr(5));
}

TEST_F(Manual, EachCommandHasAPageThatRendersCleanlyWithAllItsOptions) {
  REQUIRE_OR_SKIP(run({"sh", "-c", "command -v groff"}).status == 0, "groff is not installed");
  ASSERT_EQ(tacet({"manual", root + "/man"}).status, 0);
  const auto rendered = [this](const std::string& name) {
    const RunResult result =
        run({"groff", "-man", "-ww", "-Tascii", "-P-cbou", root + "/man/" + name + ".1"});
    EXPECT_EQ(result.err, "") << name;
    return result.out;
  };
  EXPECT_THAT(rendered("tacet-hook"), HasSubstr("Never 2"));
  EXPECT_THAT(rendered("tacet-serve"), HasSubstr("tacet serve key add"));

  const std::string overview = rendered("tacet");
  const Strings commands =
      sortedLines(shell("'" + programPath("tacet") + "' --help | grep -o '^  [a-z][a-z-]*'"));
  EXPECT_THAT(commands, Contains("verify"));
  for (const std::string& command : commands) {
    EXPECT_THAT(overview, HasSubstr("tacet-" + command + "(1)"));
    const std::string page = rendered("tacet-" + command);
    const std::string help = "'" + programPath("tacet") + "' " + command + " --help";
    for (const std::string& option : sortedLines(shell(help + " | grep -o -e '--[a-z-]*'")))
      EXPECT_TRUE(option == "--help" || contains(page, option)) << command << " " << option;
  }
}

TEST_F(Manual, AnUnknownShellOrAnUnwritableFolderIsRefused) {
  EXPECT_EQ(tacet({"completions", "csh"}).status, 2);
  writeText(root + "/file", "");
  EXPECT_THAT(tacet({"manual", root + "/file/man"}).err, HasSubstr("cannot create"));
}

/// By shell, a script that loads the completions in the file $1, and prints the candidates for the line $2.
const std::map<std::string, std::string> kCompleters{
    {"bash", R"sh(. "$1"; read -ra COMP_WORDS <<<"$2"; [[ $2 != *' ' ]] || COMP_WORDS+=('')
                  COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _tacet
                  for word in "${COMPREPLY[@]}"; do echo "$word"; done)sh"},
    {"fish", R"sh(source $argv[1]; complete -C $argv[2] | cut -f 1)sh"},
    // Only an interactive zsh completes. This one notes each candidate on its way to `compadd`.
    {"zsh", R"sh(zmodload zsh/zpty; : >$1.found; export SCRIPT=$1
                 >$1.setup print -r 'fpath=($SCRIPT:h $fpath); autoload -U compinit; compinit -uD
                   compadd() {
                     local -a found
                     [[ -n ${(M)@:#-[ADO]} ]] || { builtin compadd -O found "$@"; print -rl -- $found >>$SCRIPT.found }
                     builtin compadd "$@"
                   }
                   once() { zle complete-word; kill -9 $$ }; zle -N once; bindkey "^I" once; print ready'
                 zpty inner zsh -fi; zpty -w inner '. $SCRIPT.setup'; zpty -r inner seen '*ready*'
                 zpty -wn inner $2$'\t'; zpty -r inner >/dev/null; grep . $1.found | sort -u)sh"}};

class Completions : public Sandbox, public ::testing::WithParamInterface<std::string> {
 protected:
  Strings candidates(const std::string& line) const {
    writeText(root + "/complete", kCompleters.at(GetParam()));
    const RunResult result = run({GetParam(), root + "/complete", root + "/functions/_tacet", line});
    EXPECT_EQ(result.err, "") << line;
    return sortedLines(result.out);
  }
};

TEST_P(Completions, OfferCommandsOptionsAndFilesWhereEachBelongs) {
  REQUIRE_OR_SKIP(run({"sh", "-c", "command -v " + GetParam()}).status == 0,
                  GetParam() + " is not installed");
  // fish would otherwise start making completions from every man page.
  makeFolders(home + "/.local/share/fish/generated_completions");
  writeText(root + "/functions/_tacet", tacet({"completions", GetParam()}).out);
  writeText(project + "/zebra.txt", "");
  EXPECT_THAT(candidates("tacet verif"), ElementsAre("verify"));
  EXPECT_THAT(candidates("tacet serve key ad"), ElementsAre("add"));
  EXPECT_THAT(candidates("tacet serve key add --ten"), ElementsAre("--tenant"));
  EXPECT_THAT(candidates("tacet export last -o zeb"), ElementsAre("zebra.txt"));
  EXPECT_THAT(candidates("tacet who zeb"), ElementsAre("zebra.txt"));
  EXPECT_THAT(candidates("tacet sessions --since zeb"), ElementsAre());
}

INSTANTIATE_TEST_SUITE_P(Shell, Completions, ::testing::Values("bash", "zsh", "fish"),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace tacet::test
