#include "ops/cli/commands.h"
#include "ops/cli/terminal.h"
#include "store/error.h"
#include "store/file.h"
#include "store/json_writer.h"
#include "store/verify.h"

namespace tacet {
namespace {

void printAsJson(const Verdict& verdict) {
  JsonWriter out;
  out.object([&] {
    out.field("ok", verdict.ok()).field("level", verdict.level).field("sessions", verdict.sessions);
    out.field("records", verdict.records).field("unsealedRecords", verdict.unsealedRecords);
    out.field("ledgerRecords", verdict.ledgerRecords)
        .field("unrecognisedRecords", verdict.unrecognisedRecords);
    out.field("tornLogs", verdict.tornLogs);
    out.key("problems").objects(verdict.problems, [&out](const Problem& problem) {
      out.field("sessionId", problem.session).field("seq", problem.seq).field("reason", problem.fault);
      out.field("message", explain(problem.fault));
    });
  });
  printJson(out.text());
}

void printForPeople(const Verdict& verdict) {
  const std::string scope = counted(verdict.sessions, "session") + ", " + counted(verdict.records, "record");
  if (verdict.ok()) {
    printLine("OK: " + scope + ", level " + std::string(nameOf(verdict.level)), Tone::Good);
    printLine(
        "Every link holds and no session is missing. A log cut short or rewritten whole would still pass.");
  } else {
    printLine("FAILED: " + counted(std::ssize(verdict.problems), "problem") + " in " + scope, Tone::Bad);
    Table table({"SESSION", "SEQ", "PROBLEM"});
    for (const Problem& problem : verdict.problems) {
      table.add({problem.session ? problem.session->text() : "(ledger)",
                 problem.seq ? Cell(*problem.seq) : Cell(),
                 std::string(nameOf(problem.fault)) + ": " + std::string(explain(problem.fault))});
    }
    table.print();
  }
  if (verdict.tornLogs > 0) {
    printLine(counted(verdict.tornLogs, "log ends", "logs end") +
              " in half a line, from a write in progress or a crash. The next write records that as a gap.");
  }
  if (verdict.unrecognisedRecords > 0) {
    printLine(counted(verdict.unrecognisedRecords, "record") +
                  " not known to this version of tacet: only the links were checked.",
              Tone::Caution);
  }
}

int verify(const Invocation& call) {
  const Layout layout = call.layout();
  if (!pathExists(layout.root())) {
    throw Error("there is no store at " + layout.root() +
                "; set TACET_DIR, or run `tacet install` to record");
  }
  const Verdict verdict = verifyStore(layout);
  call.json() ? printAsJson(verdict) : printForPeople(verdict);
  return verdict.ok() ? 0 : 1;
}

}  // namespace

Command verifyCommand() {
  return {"verify", "Check that the evidence is whole and unaltered", {jsonOption()}, verify};
}

}  // namespace tacet
