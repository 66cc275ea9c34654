#include "ops/ui/report.h"

#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/given_files.h"
#include "ops/cli/terminal.h"
#include "ops/query/missing_evidence.h"
#include "ops/text/diagnostics.h"

namespace tacet {
namespace {

int writeReport(const Invocation& call) {
  const Layout layout = existingStore(call.settings());
  const std::string path = *call.value("--output");
  if (path == "-" && call.json()) throw usageError("--json and `-o -` would both use the standard output");
  const Filter filter = filterFrom(call, call.settings());
  OutputFile output(path, layout);
  const Report report = makeReport(call.settings(), filter);
  output.writeLine(report.page.markup());
  output.commit();
  if (call.json()) {
    printJsonObject([&](JsonWriter& out) {
      out.field("output", path)
          .field("sessions", report.sessions)
          .field("ok", report.verdict.ok())
          .field("level", report.verdict.level());
      report.missing.writeMember(out);
    });
  } else if (path != "-") {
    printLine("Wrote " + path + ": " + counted(report.sessions, "session") + ", at the level " +
              std::string(nameOf(report.verdict.level())) + ".");
  }
  const int status = reportMissing(report.missing);
  if (!report.verdict.ok())
    printError("the store does not verify, and the report says so; `tacet verify` lists the problems");
  return report.verdict.ok() ? status : 1;
}

}  // namespace

Command reportCommand() {
  std::vector<Option> options = filterOptions(FilterScope::Sessions);
  options.push_back(
      {"-o,--output", Takes::RequiredValue, "Where to write, or - for the standard output", "FILE"});
  options.push_back(jsonOption());
  return {"report", "Write one printable page for an auditor", options, writeReport};
}

}  // namespace tacet
