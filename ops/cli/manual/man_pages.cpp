#include "ops/cli/manual/man_pages.h"

#include <cctype>
#include <span>
#include <utility>

#include "config/version.h"
#include "ops/cli/commands.h"
#include "ops/cli/manual/outline.h"

namespace tacet {
namespace {

constexpr std::string_view kOverview = R"(.SH DESCRIPTION
Each prompt, tool call and file change of an agent's session becomes a hash-chained record of enums, counts and
keyed digests. No prompt, command, path or content is kept.
.B tacet install
starts recording, and
.B tacet doctor
checks the set-up.
)";

constexpr std::string_view kReference = R"(.SH EXIT STATUS
0 when the work is done, 1 when a check failed or the work is incomplete, 2 for wrong usage or settings.
.SH ENVIRONMENT
.TP
.B TACET_DIR
The store. Every setting has such a variable, and
.B tacet doctor
shows where each value came from.
.TP
.B NO_COLOR
Turns colour off.
.SH FILES
.TP
.I /etc/tacet/config.toml
Managed settings, which the environment cannot override.
.TP
.I $XDG_CONFIG_HOME/tacet/config.toml
The user's settings, by default under
.IR \(ti/.config .
.TP
.I $XDG_STATE_HOME/tacet
The store, by default under
.IR \(ti/.local/state .
.SH SEE ALSO
.BR tacet\-hook (1),
and the manual in
.I share/doc/tacet
under the installation's prefix.
)";

constexpr std::string_view kHook = R"(.SH SYNOPSIS
.B tacet\-hook
.RB [ \-\-version ]
.SH DESCRIPTION
Reads one hook event of an agent's client, as JSON, and appends its records to the session's log. It never waits on
the network and never speaks to the model.
.BR tacet\-install (1)
registers it. It must be in the same folder as
.BR tacet ,
which it starts to seal and deliver.
.SH EXIT STATUS
0 when the evidence is on disk, and 1 when the input was unreadable or the evidence could not be written. Never 2,
which a client takes as an order to block.
)";

constexpr std::string_view kSeeTacet = ".SH SEE ALSO\n.BR tacet (1)\n";

/// What is between backticks becomes bold.
std::string roff(std::string_view text) {
  std::string out = "\\&";
  bool bold = false;
  for (const char each : backslashed(text, "\\-")) {
    if (each == '`') {
      bold = !bold;
      out += bold ? "\\fB" : "\\fR";
    } else {
      out += each == '\'' ? "\\(aq" : std::string(1, each);
    }
  }
  return out;
}

std::string heading(const std::string& name, std::string_view summary) {
  std::string title = name;
  std::ranges::transform(title, title.begin(), [](unsigned char each) { return std::toupper(each); });
  return ".TH " + title + R"( 1 "" "tacet )" + std::string(version()) + "\"\n.nh\n.ad l\n.SH NAME\n" + name +
         " \\- " + roff(summary) + "\n";
}

std::string usageOf(const Option& option) {
  std::string usage;
  if (!isPositional(option)) {
    for (const std::string_view name : spellingsOf(option))
      usage += (usage.empty() ? "\\fB" : "|\\fB") + roff(name) + "\\fR";
  }
  if (takesValue(option)) usage += (usage.empty() ? "\\fI" : "\\ \\fI") + roff(valueName(option)) + "\\fR";
  return isRepeatable(option) ? usage + "..." : usage;
}

std::string synopsisOf(const OutlinedCommand& entry) {
  std::string line = ".PP\n\\fB" + roff(entry.path) + "\\fR";
  for (const Option& option : entry.command->options)
    line += isRequired(option) ? " " + usageOf(option) : " [" + usageOf(option) + "]";
  return line + "\n";
}

std::string optionsOf(const Command& command) {
  std::string text;
  for (const Option& option : command.options)
    text += ".TP\n" + usageOf(option) + "\n" + roff(option.help) + "\n";
  return text;
}

std::string commandPage(const Command& command) {
  const std::vector<OutlinedCommand> entries = outline(command, "tacet " + command.name);
  std::string page = heading("tacet-" + command.name, command.summary) + ".SH SYNOPSIS\n";
  for (const OutlinedCommand& entry : entries) {
    if (entry.command->run) page += synopsisOf(entry);
  }
  if (!command.options.empty()) page += ".SH OPTIONS\n" + optionsOf(command);
  if (entries.size() > 1) page += ".SH COMMANDS\n";
  for (const auto& [path, inner] : std::span(entries).subspan(1))
    page += ".SS " + roff(path) + "\n" + roff(inner->summary) + "\n" + optionsOf(*inner);
  page += ".SH EXAMPLES\n";
  for (const std::string_view example : examplesOf(entries.front().path))
    page += ".PP\n" + roff(example) + "\n";
  return page.append(kSeeTacet);
}

std::string programPage(const Command& program) {
  std::string page = heading("tacet", "Show what a coding agent did, and keep nothing of what was said");
  page.append(".SH SYNOPSIS\n\\fBtacet\\fR \\fICOMMAND\\fR [\\fIARGUMENT\\fR...]\n").append(kOverview);
  page += ".SH OPTIONS\n" + optionsOf(program) + ".SH COMMANDS\n";
  for (std::string_view group; const Command& command : program.subcommands) {
    if (std::exchange(group, command.group) != command.group) page += ".SS " + roff(group) + "\n";
    page += ".TP\n\\fB" + roff("tacet-" + command.name) + "\\fR(1)\n" + roff(command.summary) + "\n";
  }
  return page.append(kReference);
}

}  // namespace

std::map<std::string, std::string> manPages(const Command& program) {
  std::map<std::string, std::string> pages;
  pages["tacet.1"] = programPage(program);
  pages["tacet-hook.1"] =
      heading("tacet-hook", "Record the hook event on the standard input").append(kHook).append(kSeeTacet);
  for (const Command& command : program.subcommands)
    pages["tacet-" + command.name + ".1"] = commandPage(command);
  return pages;
}

}  // namespace tacet
