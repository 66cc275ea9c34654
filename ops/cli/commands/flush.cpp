#include "ops/custody/flush.h"

#include "ops/cli/commands.h"
#include "ops/cli/terminal.h"
#include "ops/custody/cosigning.h"
#include "ops/team/witness_protocol.h"
#include "ops/text/diagnostics.h"
#include "spool/send/drain.h"

namespace tacet {
namespace {

int flush(const Invocation& call) {
  const std::chrono::seconds timeout(
      call.number("--timeout", 1, kLargestBudget.elapsedMs / 1000).value_or(60));
  if (call.settings().configuredTargets().empty()) {
    throw usageError(
        "no delivery is set up, so the evidence cannot leave this machine; set TACET_INGEST_URL and "
        "TACET_INGEST_KEY");
  }
  configuredWitness(call.settings());
  const FlushReport done = flushStore(call.store(), timeout);
  const auto& problems = done.problems;
  const bool witnessed = done.cosigning.state == Cosigning::Done;
  if (call.json()) {
    printJsonObject([&](JsonWriter& out) {
      out.field("ok", problems.empty())
          .field("deliveredRecords", done.delivered)
          .field("witnessed", witnessed)
          .field("problems", problems)
          .field("serverHadLost", done.serverLoss)
          .field("erasedOnOrder", done.erasedOnOrder);
    });
  } else {
    if (done.serverLoss) printLine("The server had lost " + *done.serverLoss + ".", Tone::Caution);
    if (done.erasedOnOrder > 0)
      printLine("Erased " + counted(done.erasedOnOrder, "session") + " on the order of the team's server.");
    printLine("Delivered " + counted(done.delivered, "record") +
              (witnessed ? ", and the checkpoint is cosigned." : "."));
    for (const std::string& problem : problems) printError(problem);
  }
  return problems.empty() ? 0 : 1;
}

}  // namespace

Command flushCommand() {
  return {"flush",
          "Settle, send everything and have it cosigned, as at the end of a CI job",
          {{"--timeout", Takes::Value, "In seconds; 60 by default, at most 600", "S"}, jsonOption()},
          flush};
}

}  // namespace tacet
