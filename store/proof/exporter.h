#pragma once

// Takes sealed evidence out of a store. It writes nothing there and needs no key: what it gives rests on the
// checkpoint's signature. It throws rather than pass on anything that would not verify.

#include <functional>
#include <span>

#include "store/log.h"
#include "store/proof/bundle_lines.h"
#include "store/proof/ledger_audit.h"
#include "store/proof/manifest.h"

namespace tacet {

/// Given each line of the output, without its newline.
using LineSink = std::function<void(std::string_view line)>;

class Exporter {
 public:
  struct Log {
    SessionFile file;
    Identifier id;
    Count sealed = 0;    ///< The records that leave.
    Count unsealed = 0;  ///< Those after them, which stay behind.
  };

  Exporter(const Layout& layout, std::span<const SessionFile> sessions);

  /// In the order of their last seals. Sessions with no seal are not among them.
  const std::vector<Log>& logs() const { return logs_; }
  const std::vector<SessionFile>& neverSealed() const { return neverSealed_; }
  const VerifierKey& signer() const { return *ledger_.verdict.signer; }
  /// Whether the checkpoint bears a witness's line. Only that witness's key can tell if it is good.
  bool cosigned() const;
  /// The ledger lines that lead to the signer from the last adoption.
  std::vector<std::string> rotations() const;

  /// Holds the log against every seal on the way.
  void forEachSealed(const Log& log, const RecordVisitor& visit) const;
  void writeBundle(const LineSink& write) const;
  /// From here on the bundle is a part of that export, which lists it with its sessions, gaps and commits. A
  /// cosignature by the manifest's signer is taken off the checkpoint and stated there, so that the part is
  /// not witnessed once it is taken from the manifest.
  void joinExport(Manifest& manifest);
  /// The records from the opened one to the first seal after it.
  void writeDisclosure(const Log& log, const Opening& opening, const LineSink& write) const;

 private:
  struct Kept {
    Count index = 0;
    std::string line;
    Count length = 0;  ///< Of a seal.
  };

  void keep(std::string_view line, const Record& record);
  /// In the place of the latest checkpoint, if it covers the same of these sessions.
  void prefer(const Checkpoint& cosigned);
  void forgetUnsigned();
  void addLog(const SessionFile& session);
  void writeHead(Count logs, const std::optional<Opening>& opening, const LineSink& write) const;
  std::string entryFor(const Kept& kept) const;

  MerkleTree tree_;
  std::vector<Kept> signers_;
  std::map<Identifier, std::vector<Kept>> seals_;  ///< By log id, for the chosen sessions.
  LedgerAudit ledger_;
  std::vector<Log> logs_;
  std::vector<SessionFile> neverSealed_;
  std::optional<Identifier> exportId_;
};

}  // namespace tacet
