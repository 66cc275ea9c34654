// The man pages through groff, and the completions through each real shell.

#include <gmock/gmock.h>

#include <iomanip>
#include <sstream>

#include "config/text.h"
#include "ops/cli/commands.h"
#include "ops/cli/manual/outline.h"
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
    EXPECT_THAT(page, HasSubstr("EXAMPLES\n       tacet " + command));
    const std::string help = "'" + programPath("tacet") + "' " + command + " --help";
    for (const std::string& option : sortedLines(shell(help + " | grep -o -e '--[a-z-]*'")))
      EXPECT_TRUE(option == "--help" || contains(page, option)) << command << " " << option;
  }
}

TEST_F(Manual, TheHelpListsEachCommandUnderWhatItIsFor) {
  const std::string help = tacet({"--help"}).out;
  EXPECT_THAT(help, HasSubstr("Set up recording:\n  install "));
  EXPECT_THAT(help, HasSubstr("Erase or keep sessions:\n  erase "));
  for (const Command& command : commandTable()) EXPECT_THAT(help, HasSubstr("\n  " + command.name + " "));
}

/// As a shell would split it, without a redirection.
Strings exampleWords(std::string_view example) {
  std::istringstream line{std::string(example.substr(0, example.find_first_of("<>")))};
  Strings words;
  for (std::string word; line >> std::quoted(word);) words.push_back(word);
  return words;
}

/// Makes each command note its path in `reached`, and do nothing else.
void disarm(std::vector<Command>& commands, const std::string& parent, Strings& reached) {
  for (Command& command : commands) {
    const std::string path = parent + " " + command.name;
    command.run = [path, &reached](const Invocation&) {
      reached.push_back(path);
      return 0;
    };
    disarm(command.subcommands, path, reached);
  }
}

TEST_F(Manual, EachCommandsHelpHasAnExampleThatTheParserAccepts) {
  Strings reached;
  std::vector<Command> disarmed = commandTable();
  disarm(disarmed, "tacet", reached);
  for (const std::string_view example : examplesOf("tacet")) {
    Strings words = exampleWords(example);
    std::vector<char*> arguments;
    for (std::string& word : words) arguments.push_back(word.data());
    EXPECT_EQ(dispatch(disarmed, static_cast<int>(arguments.size()), arguments.data()), 0) << example;
  }
  for (const Command& top : commandTable()) {
    for (const auto& [path, command] : outline(top, "tacet " + top.name)) {
      EXPECT_TRUE(!command->run || std::ranges::count(reached, path) > 0) << path << " has no example";
      const Strings words = exampleWords(path + " --help");
      EXPECT_THAT(tacet({words.begin() + 1, words.end()}).out, HasSubstr("Examples:\n  " + path));
    }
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
