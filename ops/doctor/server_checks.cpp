#include "ops/custody/cosigning.h"
#include "ops/custody/server_comparison.h"
#include "ops/doctor/checks.h"
#include "ops/query/delivery_status.h"
#include "ops/team/ledger_files.h"

namespace tacet {
namespace {

void reportRestore(Findings& findings) {
  findings.push_back(
      {"server", Health::Problem,
       "the server was put back to an earlier state, so revocations, holds and erasures may be undone",
       "Its operator does them again, and then runs `tacet serve acknowledge`."});
}

void checkOwnLedger(const Layout& layout, Findings& findings) {
  ServerState state(layout, ServerState::Reading::Whole);
  if (!state.facts().restores.empty()) reportRestore(findings);
  if (!alteredFiles(state).empty()) {
    findings.push_back({"server", Health::Problem,
                        "a file that describes a machine, a key or a pause differs from the ledger",
                        "Find out who changed it. `tacet serve` rewrites it when it starts."});
  }
}

}  // namespace

void checkServer(const Settings& settings, Findings& findings) {
  const Layout layout(settings.dir);
  if (pathExists(layout.witnessKey())) checkOwnLedger(layout, findings);
  if (!settings.ingest.active) return;

  TargetConnection connection(layout, settings.ingest);
  const bool paused = Queue(layout, settings.ingest).circuit().has_value();
  const auto found = paused ? std::nullopt : compareWithServer(settings, connection, Comparing::Everything);
  const auto loss =
      found && found->lostSomething() ? found->describeLoss() : readFile(serverLossPath(layout));
  if (loss)
    findings.push_back({"server", Health::Problem, "the server has lost " + *loss, "Run `tacet flush`."});
  // A laptop is often offline. A server that answers and does not know it is another matter.
  const bool away = found && found->failure && found->failure->disposition == Disposition::Retry;
  const bool diverged = !paused && !away && serverHoldsAnotherHistory(settings, connection);
  if (diverged) {
    findings.push_back(
        {"server", Health::Problem,
         "it has cosigned records that this store lacks, as when a store is restored or replaced",
         "Start a new store with a new key before the next session: see docs/troubleshooting.md."});
  }
  if (!found) return;
  if (found->restored) reportRestore(findings);
  if (found->damaged) {
    findings.push_back(
        {"server", Health::Problem, "the server's copy of a log was changed",
         "Its operator moves away the file that `tacet verify` names there. Then run `tacet flush`."});
  }
  if (const auto& failure = found->failure) {
    findings.push_back(
        {"server", away ? Health::Warning : Health::Problem,
         "cannot tell whether the server still holds what it acknowledged (" + failure->cause() + ")",
         away ? "Run `tacet doctor` again when it can be reached."
              : "Ask its operator about this machine's key."});
  } else if (!loss && !found->restored && !found->damaged && !diverged) {
    findings.push_back({"server", Health::Ok, "it holds all that it acknowledged"});
  }
}

}  // namespace tacet
