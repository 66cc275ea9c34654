#include "ops/ui/report.h"

#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/given_files.h"
#include "ops/cli/remote_questions.h"
#include "ops/cli/terminal.h"
#include "ops/query/missing_evidence.h"
#include "ops/query/remote/remote_store.h"
#include "ops/query/remote/wire_types.h"
#include "ops/text/diagnostics.h"

namespace tacet {
namespace {

struct FinishedReport {
  std::string page;
  Count sessions = 0;
  bool ok = false;
  Level level{};
  MissingEvidence missing;

  static void members(auto& r, auto& each) {
    each("page", r.page)("sessions", r.sessions)("ok", r.ok)("level", r.level)("doubts", r.missing.doubts);
  }
};

FinishedReport finishedReport(const Settings& settings, const Filter& filter) {
  if (RemoteStore* server = RemoteStore::current())
    return server->one<FinishedReport>("report", "filter", filter);
  Report made = makeReport(settings, filter);
  return {made.page.markup(), made.sessions, made.verdict.ok(), made.verdict.level(),
          std::move(made.missing)};
}

int writeReport(const Invocation& call) {
  const Layout layout = existingStore(call.settings());
  const std::string path = *call.value("--output");
  if (path == "-" && call.json()) throw usageError("--json and `-o -` would both use the standard output");
  const Filter filter = filterFrom(call, call.settings());
  OutputFile output(path, layout);
  const FinishedReport report = finishedReport(call.settings(), filter);
  output.writeLine(report.page);
  output.commit();
  if (call.json()) {
    printJsonObject([&](JsonWriter& out) {
      out.field("output", path)
          .field("sessions", report.sessions)
          .field("ok", report.ok)
          .field("level", report.level);
      report.missing.writeMember(out);
    });
  } else if (path != "-") {
    printLine("Wrote " + path + ": " + counted(report.sessions, "session") + ", at the level " +
              std::string(nameOf(report.level)) + ".");
  }
  const int status = reportMissing(report.missing);
  if (!report.ok)
    printError("the store does not verify, and the report says so; `tacet verify` lists the problems");
  return report.ok ? status : 1;
}

}  // namespace

void lookUpReport(LookupCall& call) {
  call.give(finishedReport(call.settings(), call.filter()));
  call.requireNoServersFiles();
}

Command reportCommand() {
  std::vector<Option> options = filterOptions(FilterScope::Sessions);
  options.push_back(
      {"-o,--output", Takes::RequiredValue, "Where to write, or - for the standard output", "FILE"});
  options.push_back(jsonOption());
  return {"report", "Write one printable page for an auditor", options, writeReport};
}

}  // namespace tacet
