#include "ops/custody/backup.h"

#include <filesystem>
#include <set>

#include "ops/team/intake_journal.h"
#include "ops/team/ledger_files.h"
#include "ops/team/replica.h"
#include "ops/team/replica_check.h"
#include "ops/team/roster.h"
#include "ops/text/errors.h"
#include "store/error.h"
#include "store/proof/notary.h"

namespace tacet {
namespace {

/// Logs only grow, or are replaced whole by longer ones. So a copy holds together if whatever refers to a
/// file is copied before that file: a checkpoint, its ledger, and then the logs that the ledger seals.
class FolderCopy {
 public:
  FolderCopy(Layout from, Layout to) : from_(std::move(from)), to_(std::move(to)) {}

  void copyServer() {
    // An erasure cannot reach a backup, and a restore must not give a leaver their access back.
    met_.insert(Roster::pathIn(from_));
    // The logs have all that it holds.
    met_.insert(intakeFolder(from_));
    // What a target has acknowledged must not be ahead of the copy.
    copy(from_.spool());
    copy(from_.checkpoint());
    // A log that is begun later would not be in the copy's ledger.
    const std::vector<SessionFile> own = from_.listSessions();
    std::vector<Machine> machines;
    std::optional<File> ledger;
    std::int64_t ledgerBytes = 0;
    {
      const File lock = lockLedgerFiles(from_);
      copy(from_.root() + "/server");
      machines = listMachines(from_);
      for (const Machine& machine : machines) copy(machine.layout.root() + "/machine.json");
      ledger = File::openToRead(from_.ledger());
      if (!ledger) throw Error(from_.ledger() + " is gone", Error::Failure::Damage);
      ledgerBytes = LineReader(*ledger).end();
    }
    for (const Machine& machine : machines) copyMachine(machine);
    for (const SessionFile& session : own) copy(session.path);
    // The caches are made again from the logs.
    met_.insert({from_.ledger(), from_.machines(), from_.sessions(), from_.cache()});
    copy(from_.root());

    const std::string draft = to_.ledger() + ".tmp";
    copyBytes(*ledger, ledgerBytes, draft);
    for (const std::string& folder : folders_) syncFolder(folder);
    moveFile(draft, to_.ledger());
    syncFolder(to_.root());
  }

  BackupReport report;

 private:
  void copyMachine(const Machine& machine) {
    // The server itself writes a hosted store, and must find each of its logs listed.
    const auto lock = machine.hosted ? std::optional(ReplicaWriter(machine)) : std::nullopt;
    copy(machine.layout.checkpoint());
    copy(machine.layout.ledger());
    // A batch may list a log just before it brings it, so the one that is being stored is waited for.
    if (std::vector<std::string> busy; !lock) attempted(busy, [&] { const ReplicaWriter barrier(machine); });
    copy(machine.layout.root());
  }

  /// Passes over what it has met before, drafts, and what is gone by now.
  void copy(const std::string& path) {
    if (!met_.insert(path).second || path.ends_with(".tmp")) return;
    const std::string target = to_.root() + path.substr(from_.root().size());
    std::error_code failure;
    const auto status = std::filesystem::status(path, failure);
    if (!std::filesystem::status_known(status))
      throw Error("cannot read " + path + ": " + failure.message(), Error::Failure::Io);
    if (std::filesystem::is_directory(status)) {
      makeFolders(target);
      const std::string prefix = path + "/";
      for (const std::string& name : listFolder(path)) copy(prefix + name);
    } else if (const auto file =
                   std::filesystem::is_regular_file(status) ? File::openToRead(path) : std::nullopt) {
      // Half a line is a write in progress.
      copyBytes(*file, path.ends_with(".jsonl") ? LineReader(*file).end() : file->size(), target);
    }
  }

  void copyBytes(const File& file, std::int64_t bytes, const std::string& target) {
    constexpr std::int64_t kPieceBytes = 1 << 20;
    const File out = File::openToAppend(target);
    for (std::int64_t at = 0; at < bytes; at += kPieceBytes)
      out.write(file.read(at, static_cast<std::size_t>(std::min(kPieceBytes, bytes - at))));
    out.sync();
    folders_.insert(parentOf(target));
    ++report.files;
    report.bytes += bytes;
  }

  const Layout from_;
  const Layout to_;
  std::set<std::string> met_;
  std::set<std::string> folders_;
};

Layout placeForBackup(const Layout& server, const std::string& folder) {
  namespace fs = std::filesystem;
  if (folder.empty()) throw usageError("FOLDER must name a folder");
  std::error_code failure;
  Layout place(fs::weakly_canonical(fs::absolute(folder), failure).string() + (failure ? folder : ""));
  if ((place.root() + "/").starts_with(fs::canonical(server.root()).string() + "/"))
    throw usageError("a backup cannot be inside the server's own folder; give another");
  if (pathExists(place.root()) && (!fs::is_directory(place.root()) || !listFolder(place.root()).empty()))
    throw usageError(folder + " is in use; give a new or an empty folder");
  makeFolders(place.root());
  // It holds the server's keys.
  fs::permissions(place.root(), fs::perms::owner_all, failure);
  return place;
}

}  // namespace

BackupReport backUpServer(const Store& server, const std::string& folder) {
  const Layout place = placeForBackup(server.layout(), folder);
  replayIntake(server.layout());
  FolderCopy copy(server.layout(), place);
  {
    // Its lock keeps the checkpoint and the signing key still, and keeps erasures out.
    Notary notary(server);
    if (!notary.refuses()) notary.sign();
    try {
      copy.copyServer();
    } catch (const Error& error) {
      throw Error(std::string(error.what()) + ". What is in " + folder + " is no backup: remove it",
                  error.failure());
    }
  }
  const auto witness = SigningKey::load(place.witnessKey());
  if (!witness) {
    throw Error(server.layout().witnessKey() +
                    " is missing or damaged, so a server cannot start from this copy; restore that file from "
                    "an earlier backup",
                Error::Failure::Damage);
  }
  copy.report.verdict = verifyWithMachines(place, {.witness = witness->verifier()}, Decoding::Unsealed);
  return std::move(copy.report);
}

}  // namespace tacet
