#include "store/proof/ledger_audit.h"

#include "store/error.h"
#include "store/proof/hashed_lines.h"
#include "store/proof/signing_key.h"

namespace tacet {
namespace {

class LedgerAuditor {
 public:
  LedgerAuditor(const std::optional<std::string>& note, const std::optional<Checkpoint>& witnessed,
                const Trust& trust)
      : hasNote_(note.has_value()), own_(Checkpoint::parse(note.value_or(""))), trust_(trust) {
    for (const auto& candidate : {witnessed, own_}) {
      if (trust.witness && candidate && candidate->note.cosignedAt(*trust.witness)) cosigned_ = candidate;
    }
  }

  void add(std::string_view line, const Hash& leaf, const LedgerVisitor& visit) {
    auto record = chain_.add(line, leaf);
    tree_.add(leaf);
    if (const auto fault = record ? audit_.rules.add(*record) : std::nullopt) {
      listProblem(audit_.verdict.problems, {{}, record->seq, *fault});
      record.reset();
    }
    if (record) note(*record);
    if (visit) visit(line, leaf, record ? &*record : nullptr);
    if (own_ && own_->tree.size == tree_.size()) judgeOwn();
    if (cosigned_ && cosigned_->tree.size == tree_.size() && cosigned_->tree.root == tree_.root()) {
      audit_.verdict.witnessedAt = cosigned_->note.cosignedAt(*trust_.witness);
      for (const auto& [id, log] : audit_.rules.logs) audit_.witnessedLogs[id] = log.sealed.length;
    }
    if (trust_.kept && trust_.kept->tree.size == tree_.size()) {
      keptHolds_ = trust_.kept->tree.root == tree_.root() && !audit_.rules.signers.judge(*trust_.kept);
    }
  }

  /// `expectsNote`: there is a sign outside the ledger that a checkpoint was signed.
  LedgerAudit finish(bool expectsNote) {
    Verdict& verdict = audit_.verdict;
    verdict.problems.insert(verdict.problems.begin(), chain_.problems().begin(), chain_.problems().end());
    verdict.ledgerRecords = chain_.lines();
    verdict.unrecognisedRecords = chain_.unrecognised();
    if (hasNote_ && (!own_ || own_->tree.size == 0)) {
      report(Fault::BadSignature);
    } else if (own_ && own_->tree.size > tree_.size()) {
      tree_.size() == 0 ? report(Fault::MissingLedger) : report(Fault::LedgerShortened, tree_.size() + 1);
    } else if (!own_ && (expectsNote || trust_.signer || !audit_.seals.empty())) {
      // The first checkpoint is signed before the first seal is made.
      report(Fault::MissingSignature);
    }
    const bool keptFails = trust_.kept && (!keptHolds_ || !own_ || own_->tree.size < trust_.kept->tree.size);
    if (keptFails || (cosigned_ && !verdict.witnessedAt)) report(Fault::NotExtended);
    for (const auto& [id, log] : audit_.rules.logs) {
      if (log.erasure == Erasure::Begun) ++verdict.unfinishedErasures;
    }
    return std::move(audit_);
  }

  void report(Fault fault, std::optional<Count> seq = {}) {
    audit_.verdict.problems.push_back({{}, seq, fault});
  }

 private:
  void note(const Record& record) {
    Verdict& verdict = audit_.verdict;
    if (const auto* seal = record.as<SessionSealed>()) {
      audit_.seals[seal->logId].push_back({seal->length, seal->head});
    } else if (const auto* erased = record.as<SessionErased>()) {
      verdict.erasures.push_back({*erased, record.seq, record.at});
    } else if (const auto* refused = record.as<SealRefused>()) {
      verdict.refusals.push_back({*refused, record.seq, record.at});
    } else if (const auto* adopted = record.as<SignerAdopted>()) {
      if (adopted->reason) verdict.resets.push_back({*adopted, record.seq, record.at});
    } else if (const auto* gap = record.as<Gap>(); gap != nullptr && gap->keyId) {
      audit_.replacementLinkKeys[*gap->keyId] = record.seq;
    }
    followHolds(audit_.holds, record);
  }

  void judgeOwn() {
    const Signers& signers = audit_.rules.signers;
    const auto fault = signers.judge(*own_);
    if (fault != Fault::BadSignature && own_->tree.root != tree_.root())
      return report(Fault::LedgerRewritten);
    if (fault) return report(*fault);
    if (trust_.signer) {
      audit_.verdict.authenticated = !signers.judge(*own_, trust_.signer);
      if (!audit_.verdict.authenticated) report(Fault::ForeignSignature);
    }
    audit_.verdict.checkpoint = own_;
    audit_.verdict.signer = signers.current();
    for (const auto& [id, log] : audit_.rules.logs) {
      audit_.coveredLogs.emplace_hint(audit_.coveredLogs.end(), id,
                                      LedgerAudit::Covered{log.sealed.length, log.erasure != Erasure::None});
    }
  }

  bool hasNote_;
  std::optional<Checkpoint> own_;
  std::optional<Checkpoint> cosigned_;
  const Trust& trust_;
  bool keptHolds_ = false;
  ChainCheck chain_{std::nullopt};
  MerkleFrontier tree_;
  LedgerAudit audit_;
};

}  // namespace

LedgerAudit::Covered LedgerAudit::covered(const Identifier& log) const {
  const auto found = coveredLogs.find(log);
  return found == coveredLogs.end() ? Covered{} : found->second;
}

Count LedgerAudit::witnessedLength(const Identifier& log) const {
  const auto found = witnessedLogs.find(log);
  return found == witnessedLogs.end() ? 0 : found->second;
}

std::span<const LogHead> LedgerAudit::sealsOf(const Identifier& log) const {
  const auto found = seals.find(log);
  return found == seals.end() ? std::span<const LogHead>() : found->second;
}

LedgerAudit auditLedger(const Layout& layout, const Trust& trust, const LedgerVisitor& visit) {
  // A writer goes ledger, checkpoint, key. Looking in the opposite order finds no step without the one
  // before, except for seals that follow the very first checkpoint, so the ledger's end is fixed between two
  // looks.
  const bool hasKey = isReadable(layout.signingKey());
  const auto witnessed = readWitnessed(layout);
  auto note = readCheckpoint(layout);
  std::optional<File> file;
  std::optional<LineReader> lines;
  bool readable = true;
  const auto openLedger = [&] {
    file = File::openToRead(layout.ledger());
    lines = file ? std::optional(LineReader(*file)) : std::nullopt;
  };
  try {
    openLedger();
    if (!note) {
      note = readCheckpoint(layout);
      if (note) openLedger();
    }
  } catch (const Error&) {
    readable = false;
  }

  LedgerAuditor auditor(note, witnessed, trust);
  if (!readable) {
    auditor.report(Fault::Unreadable);
  } else if (lines) {
    forEachHashedLine(*lines, 0, lines->end(),
                      [&](std::string_view line, const Hash& leaf) { auditor.add(line, leaf, visit); });
  }
  LedgerAudit audit = auditor.finish(hasKey);
  if (readable && lines && lines->tornBytes() > 0) ++audit.verdict.tornLogs;
  return audit;
}

bool signingKeyIsLost(const Layout& layout, const LedgerAudit& ledger) {
  const auto holds = [signer = ledger.rules.signers.current()](const std::string& path) {
    const auto key = SigningKey::load(path);
    return key && key->verifier() == signer;
  };
  return ledger.verdict.checkpoint && !holds(layout.signingKey() + ".next") && !holds(layout.signingKey());
}

std::optional<std::string> readCheckpoint(const Layout& layout) {
  const auto file = File::openToRead(layout.checkpoint());
  if (!file) return std::nullopt;
  return file->read(0, std::min<std::size_t>(file->size(), kMaxNoteBytes + 1));
}

std::optional<Checkpoint> readWitnessed(const Layout& layout) {
  const auto file = File::openToRead(layout.witnessed());
  return file ? Checkpoint::parse(file->read(0, std::min<std::size_t>(file->size(), kMaxNoteBytes + 1)))
              : std::nullopt;
}

void followHolds(StandingHolds& holds, const Record& record) {
  if (const auto* placed = record.as<HoldPlaced>()) holds[placed->holdId] = {*placed, record.seq, record.at};
  if (const auto* released = record.as<HoldReleased>()) holds.erase(released->holdId);
}

}  // namespace tacet
