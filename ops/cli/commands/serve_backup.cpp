#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/terminal.h"
#include "ops/cli/verdict_report.h"
#include "ops/custody/backup.h"
#include "ops/custody/server_acts.h"
#include "ops/query/verdicts.h"
#include "ops/team/roster.h"
#include "store/error.h"
#include "store/file.h"

namespace tacet {
namespace {

const Store& serversStore(const Invocation& call) {
  const Layout layout = existingStore(call.settings());
  if (!pathExists(layout.witnessKey()) && !layout.isServers())
    throw Error(layout.root() +
                " is not a server's folder; set TACET_DIR to the one that `tacet serve` uses");
  return call.store();
}

int backUp(const Invocation& call) {
  const std::string folder = *call.value("FOLDER");
  const BackupReport done = backUpServer(serversStore(call), folder);
  // Machines that are in the middle of delivering are no fault of the copy.
  const bool awaits = onlyAwaitsDelivery(done.verdict);
  const bool sound = done.verdict.ok() || awaits;
  if (call.json()) {
    printJsonObject([&](JsonWriter& out) {
      out.field("ok", sound).field("folder", folder).field("files", done.files).field("bytes", done.bytes);
      out.key("verdict").object([&] { writeVerdict(out, done.verdict); });
    });
  } else {
    printLine("Copied " + counted(done.files, "file") + " (" + counted(done.bytes, "byte") + ") to " +
              folder + ". The copy holds the server's keys, so keep it as private.");
    if (pathExists(Roster::pathIn(call.layout())))
      printLine("It leaves out the roster: import that again after a restore.");
    printOutcome(done.verdict, "(ledger)");
    if (awaits) printLine("The copy is sound. The server did not have those records either.");
  }
  return sound ? 0 : 1;
}

int acknowledge(const Invocation& call) {
  const auto reason = call.reason("--reason");
  const std::vector<RestoreNoticed> answered = acknowledgeRestore(serversStore(call), reason.value());
  std::optional<Timestamp> ranUntil;
  for (const RestoreNoticed& noticed : answered) ranUntil = std::max(ranUntil, {noticed.signedAt});
  call.answer(
      [&](JsonWriter& out) { out.field("flagged", ranUntil.has_value()).field("ranUntil", ranUntil); },
      {ranUntil ? "Recorded. The history that was lost ran until " + formatTime(*ranUntil) + " UTC or later."
                : "Recorded. No machine had reported a restore, and none will for what was lost before now.",
       "`tacet fleet` flags each machine as unconfirmed until it has flushed."});
  return 0;
}

}  // namespace

std::vector<Command> serveBackupCommands() {
  return {
      {"backup",
       "Copy the server's folder while it runs, and verify the copy",
       {{"FOLDER", Takes::RequiredValue, "A new or empty one, outside the server's"}, jsonOption()},
       backUp},
      {"acknowledge",
       "Record that you have dealt with what a restore undid",
       {{"--reason", Takes::RequiredValue, "What you did about it, for the ledger", "TEXT"}, jsonOption()},
       acknowledge}};
}

}  // namespace tacet
