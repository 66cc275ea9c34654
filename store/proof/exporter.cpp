#include "store/proof/exporter.h"

#include <algorithm>
#include <set>

#include "store/error.h"
#include "store/proof/log_account.h"

namespace tacet {
namespace {

Error refusal(const Problem& problem) {
  return Error("cannot export " +
                   (problem.session ? "session " + problem.session->text() : "from this store") + ": " +
                   std::string(explain(problem.fault)) + ". `tacet verify` says more.",
               problem.fault == Fault::Unreadable ? Error::Failure::Io : Error::Failure::Damage);
}

File openLog(const SessionFile& session) {
  auto file = File::openToRead(session.path);
  if (!file) throw refusal({session.id, {}, Fault::MissingSession});
  return std::move(*file);
}

/// How many records a log has before the first that is missing.
Count unbrokenLength(const LineReader& lines) {
  Count length = 0;
  forEachRecord(lines, [&length](const Record& record, std::string_view /*line*/) {
    if (record.seq == length + 1) ++length;
  });
  return length;
}

}  // namespace

Exporter::Exporter(const Layout& layout, std::span<const SessionFile> sessions) {
  std::set<Identifier> chosen;
  for (const SessionFile& session : sessions) chosen.insert(session.id);
  ledger_ = auditLedger(layout, {}, [&](std::string_view line, const Hash& leaf, const Record* record) {
    const auto* seal = record == nullptr ? nullptr : record->as<SessionSealed>();
    if (record != nullptr && (seal == nullptr || chosen.contains(seal->sessionId))) keep(line, *record);
    tree_.add(leaf);
  });
  if (!ledger_.verdict.checkpoint) {
    if (!ledger_.verdict.ok()) throw refusal(ledger_.verdict.problems.back());
    throw Error("nothing is sealed yet; run `tacet settle` where the store's keys are");
  }
  if (const auto witnessed = readWitnessed(layout)) prefer(*witnessed);
  forgetUnsigned();
  std::set<std::string> added;
  for (const SessionFile& session : sessions) {
    if (added.insert(session.path).second) addLog(session);
  }
  std::ranges::stable_sort(logs_, {}, [this](const Log& log) { return seals_.at(log.id).back().index; });
  // A log may have been copied into a subfolder.
  logs_.erase(std::ranges::unique(logs_, {}, &Log::id).begin(), logs_.end());
}

void Exporter::keep(std::string_view line, const Record& record) {
  if (const auto* seal = record.as<SessionSealed>()) {
    seals_[seal->logId].push_back({tree_.size(), std::string(line), seal->length});
  } else if (record.as<SignerAdopted>() != nullptr || record.as<SignerRotated>() != nullptr) {
    signers_.push_back({tree_.size(), std::string(line)});
  }
}

void Exporter::prefer(const Checkpoint& cosigned) {
  const TreeHead& older = cosigned.tree;
  const Count current = ledger_.verdict.checkpoint->tree.size;
  if (older.size < 1 || older.size > current || tree_.root(older.size) != older.root) return;
  const auto missed = [&](const Kept& kept) { return kept.index >= older.size && kept.index < current; };
  for (const auto& [log, seals] : seals_) {
    if (std::ranges::any_of(seals, missed)) return;
  }
  if (std::ranges::none_of(signers_, missed) && cosigned.note.signedBy(signer()) == Signed::Yes)
    ledger_.verdict.checkpoint = cosigned;
}

void Exporter::forgetUnsigned() {
  const auto isUnsigned = [this](const Kept& kept) {
    return kept.index >= ledger_.verdict.checkpoint->tree.size;
  };
  for (auto& [log, seals] : seals_) std::erase_if(seals, isUnsigned);
  std::erase_if(signers_, isUnsigned);
  auto adoption = signers_.end() - 1;
  while (!hasAction(adoption->line, SignerAdopted::kAction)) --adoption;
  signers_.erase(signers_.begin(), adoption);
}

void Exporter::addLog(const SessionFile& session) {
  const File file = openLog(session);
  const LineReader lines(file);
  const auto id = logIdOf(lines);
  const LedgerAudit::Covered covered = id ? ledger_.covered(*id) : LedgerAudit::Covered{};
  // On a server, a machine's erasure is only a request.
  if (covered.erased && !session.from) throw refusal({session.id, {}, Fault::ErasedButPresent});
  if (covered.length == 0) return neverSealed_.push_back(session);
  if (ledger_.rules.logs.at(*id).session != session.id) throw refusal({session.id, {}, Fault::Foreign});
  std::vector<Kept>& seals = seals_.at(*id);
  if (covered.erased) {
    // The machine may have erased what it had sealed before it could send it.
    std::erase_if(seals, [held = unbrokenLength(lines)](const Kept& seal) { return seal.length > held; });
    if (seals.empty()) return neverSealed_.push_back(session);
  }
  const Count sealed = seals.back().length;
  logs_.push_back({session, *id, sealed, std::max<Count>(0, lastRecord(lines)->seq - sealed)});
}

bool Exporter::cosigned() const {
  const Checkpoint& checkpoint = *ledger_.verdict.checkpoint;
  return std::ranges::any_of(checkpoint.note.signatures,
                             [&](const NoteSignature& line) { return line.name != checkpoint.origin; });
}

std::vector<std::string> Exporter::rotations() const {
  std::vector<std::string> lines;
  for (const Kept& rotation : std::span(signers_).subspan(1)) lines.push_back(rotation.line);
  return lines;
}

void Exporter::forEachSealed(const Log& log, const RecordVisitor& visit) const {
  const File file = openLog(log.file);
  ChainCheck chain(log.file.id, ledger_.sealsOf(log.id).first(seals_.at(log.id).size()));
  LineReader(file).forwards([&](std::string_view line) {
    const auto record = chain.add(line);
    if (!chain.problems().empty()) return false;
    visit(*record, line);
    return chain.lines() < log.sealed;
  });
  chain.finish();
  if (!chain.problems().empty()) throw refusal(chain.problems().front());
}

std::string Exporter::entryFor(const Kept& kept) const {
  return LedgerEntry{kept.index, tree_.inclusionProof(kept.index, ledger_.verdict.checkpoint->tree.size),
                     kept.line}
      .text();
}

void Exporter::writeHead(Count logs, const std::optional<Opening>& opening, const LineSink& write) const {
  write(BundleHeader{ledger_.verdict.checkpoint->note.text(), logs, opening, std::ssize(signers_), exportId_}
            .text());
  for (const Kept& signer : signers_) write(entryFor(signer));
}

void Exporter::writeBundle(const LineSink& write) const {
  writeHead(std::ssize(logs_), std::nullopt, write);
  for (const Log& log : logs_) {
    write(entryFor(seals_.at(log.id).back()));
    forEachSealed(log, [&write](const Record& /*record*/, std::string_view line) { write(line); });
  }
}

void Exporter::joinExport(Manifest& manifest) {
  exportId_ = manifest.id;
  Note& note = ledger_.verdict.checkpoint->note;
  ManifestPart part{.sessions = std::ssize(logs_)};
  if (manifest.signer.role == KeyRole::Witness) part.cosignedAt = note.cosignedAt(manifest.signer);
  if (part.cosignedAt)
    std::erase_if(note.signatures,
                  [&](const NoteSignature& line) { return line.name == manifest.signer.name; });
  // A server's own ledger has no cosignature. With no session to vouch for, the manifest serves as one.
  if (manifest.signer.role == KeyRole::Witness && logs_.empty()) part.cosignedAt = manifest.at;
  if (const auto from = logs_.empty() ? std::nullopt : logs_.front().file.from) {
    part.machine = from->machine;
    part.tenantId = from->tenant;
    part.actorId = from->actor;
  }
  Sha256 outline;
  const LineSink add = [&outline](std::string_view line) { outline.add(line).add("\n"); };
  writeHead(part.sessions, std::nullopt, add);
  for (const Log& log : logs_) add(entryFor(seals_.at(log.id).back()));
  part.outline = outline.finish();
  manifest.parts.push_back(part);
  for (const Log& log : logs_) {
    LogAccount account;
    forEachSealed(log,
                  [&account](const Record& record, std::string_view line) { account.add(record, line); });
    manifest.sessions.push_back({log.file.id, log.id, log.sealed, log.unsealed});
    manifest.gaps.insert(manifest.gaps.end(), account.gaps.begin(), account.gaps.end());
    manifest.commits.insert(manifest.commits.end(), account.commits.begin(), account.commits.end());
  }
}

void Exporter::writeDisclosure(const Log& log, const Opening& opening, const LineSink& write) const {
  if (opening.seq > log.sealed) throw Error("that record is not sealed yet; run `tacet settle`");
  const Kept& seal = *std::ranges::lower_bound(seals_.at(log.id), opening.seq, {}, &Kept::length);
  writeHead(1, opening, write);
  write(entryFor(seal));
  forEachSealed(log, [&](const Record& record, std::string_view line) {
    if (record.seq >= opening.seq && record.seq <= seal.length) write(line);
  });
}

}  // namespace tacet
