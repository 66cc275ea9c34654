#include <cstdio>
#include <filesystem>

#include "hook/reasons/reviewer.h"
#include "ops/cli/commands.h"
#include "ops/cli/manual/reasons_page.h"
#include "ops/cli/terminal.h"

namespace tacet {
namespace {

int explainShellCommand(const Invocation& call) {
  const auto command = call.value("COMMAND");
  if (command.has_value() == call.has("--rules") || (call.json() && !command))
    throw usageError("give one command in quotes, or --rules alone");
  if (!command) {
    std::fputs(reasonsPage().c_str(), stdout);
    return 0;
  }
  const ShellSignals signals = classifyCommand(*command);
  std::error_code gone;
  const CallReview review =
      Reviewer(call.settings(), loadPolicy(call.settings()).sensitive)
          .review({.clues = signals.clues}, std::filesystem::current_path(gone).string(), {});
  if (call.json()) {
    printJsonObject([&](JsonWriter& out) {
      out.field("reasons", review.reasons).field("labels", review.labels);
      out.field("risk", signals.risk).field("programs", signals.programs);
    });
    return 0;
  }
  Table table;
  for (const CallReason reason : review.reasons) table.add({nameOf(reason), meaningOf(reason)});
  for (const Identifier& label : review.labels)
    table.add({label.text(), "uses what your policy calls sensitive"});
  table.print();
  if (review.reasons.empty() && review.labels.empty()) printLine("No rule gives this command a reason.");
  return 0;
}

}  // namespace

Command explainCommand() {
  return {"explain",
          "Say why a shell command would be up for review, without running or recording it",
          {{"COMMAND", Takes::Value, "The command, in quotes"},
           {"--rules", Takes::Nothing, "Print all the rules instead"},
           jsonOption()},
          explainShellCommand};
}

}  // namespace tacet
