#include "store/proof/bundle_check.h"

#include <set>
#include <utility>

#include "config/text.h"
#include "store/proof/bundle_lines.h"
#include "store/proof/ledger_rules.h"

namespace tacet {
namespace {

constexpr std::size_t kMostProblems = 100;

class BundleCheck {
 public:
  /// Returns whether there is any use in going on.
  bool add(std::string_view line) {
    if (line.empty()) return true;
    if (!header_) return addHeader(line);
    if (!line.starts_with(kEntryStart)) return addRecord(line);
    finishLog();
    return addEntry(line) && verdict_.problems.size() < kMostProblems;
  }

  /// Whether another bundle may follow. A disclosure stands alone.
  bool isPart() const { return header_ && !header_->opening; }

  BundleVerdict finish(bool readToEnd, const Trust& trust) {
    const auto& pinned = trust.signer;
    finishLog();
    if (!readToEnd) return std::move(verdict_);
    if (!header_) return {{.problems = {{.fault = Fault::NotABundle}}}};
    verdict_.sessions = std::ssize(verdict_.seals);
    if (verdict_.sessions == 0 || verdict_.sessions != header_->logs ||
        (header_->opening && verdict_.sessions != 1)) {
      fail(Fault::Incomplete);
    }
    if (const auto fault = signers_.judge(*checkpoint_, pinned)) {
      fail(*fault);
    } else {
      verdict_.checkpoint = checkpoint_;
      verdict_.signer = signers_.current();
      verdict_.authenticated = pinned.has_value();
      if (trust.witness) verdict_.witnessedAt = checkpoint_->note.cosignedAt(*trust.witness);
    }
    if (!verdict_.witnessedAt) verdict_.unwitnessedRecords = verdict_.records;
    if (verdict_.ok()) verdict_.opening = header_->opening;
    return std::move(verdict_);
  }

 private:
  bool fail(Fault fault, std::optional<Count> seq = {}) {
    verdict_.problems.push_back({std::nullopt, seq, fault});
    return false;
  }

  bool addHeader(std::string_view line) {
    header_ = BundleHeader::parse(line);
    if (!header_) return fail(Fault::NotABundle);
    checkpoint_ = Checkpoint::parse(header_->checkpoint);
    return (checkpoint_ && checkpoint_->note.text() == header_->checkpoint) || fail(Fault::BadSignature);
  }

  bool addEntry(std::string_view line) {
    const auto entry = LedgerEntry::parse(line);
    const auto record = entry ? decodeRecord(entry->record) : std::nullopt;
    if (!record) return fail(Fault::Malformed);
    if (!provesInclusion(entry->proof, leafHash(entry->record), entry->index, checkpoint_->tree)) {
      return fail(Fault::BadProof, record->seq);
    }
    // The signers are in the ledger's order, and then so are the seals.
    const Count place = verdict_.ledgerRecords++;
    if (entry->index <= lastIndex_ && place != header_->signers) return fail(Fault::Reordered, record->seq);
    lastIndex_ = entry->index;
    return place < header_->signers ? addSigner(*record) : addSeal(*record);
  }

  bool addSigner(const Record& record) {
    const auto* adopted = record.as<SignerAdopted>();
    const bool inPlace = signers_.current() ? record.as<SignerRotated>() != nullptr : adopted != nullptr;
    if (!inPlace) return fail(Fault::Incomplete, record.seq);
    if (adopted != nullptr && adopted->reason) verdict_.resets.push_back({*adopted, record.seq, record.at});
    return signers_.add(record) || fail(Fault::InvalidSigner, record.seq);
  }

  bool addSeal(const Record& record) {
    const auto* seal = record.as<SessionSealed>();
    if (seal == nullptr) return fail(Fault::Incomplete, record.seq);
    verdict_.seals.push_back({*seal, record.seq, record.at});
    sealed_ = {seal->length, seal->head};
    chain_.emplace(seal->sessionId, std::span(&sealed_, 1));
    return true;
  }

  bool addRecord(std::string_view line) {
    if (!chain_) return fail(Fault::Incomplete);
    ++verdict_.records;
    if (header_->opening && chain_->lines() == 0) {
      const auto opened = decodeRecord(line);
      if (!opened || !opened->prev || opened->seq > sealed_.length || !header_->opening->opens(line)) {
        chain_.reset();
        return fail(opened ? Fault::WrongOpening : Fault::Malformed, header_->opening->seq);
      }
      chain_->startAfter(opened->log, {opened->seq - 1, *opened->prev});
    }
    chain_->add(line);
    return true;
  }

  void finishLog() {
    if (!chain_) return;
    chain_->finish();
    verdict_.report(chain_->problems());
    verdict_.unrecognisedRecords += chain_->unrecognised();
    const SessionSealed& seal = verdict_.seals.back();
    if (chain_->problems().empty() && (chain_->lines() != seal.length || chain_->logId() != seal.logId)) {
      verdict_.problems.push_back({seal.sessionId, seal.length + 1, Fault::Incomplete});
    }
    chain_.reset();
  }

  std::optional<BundleHeader> header_;
  std::optional<Checkpoint> checkpoint_;
  Signers signers_;
  Count lastIndex_ = -1;
  LogHead sealed_;
  std::optional<ChainCheck> chain_;
  BundleVerdict verdict_;
};

}  // namespace

bool isBundle(const File& file) {
  return trimmed(withoutBom(file.read(0, 4096))).starts_with(kBundleStart);
}

BundleVerdict verifyBundle(const File& file, const Trust& trust) {
  std::optional<BundleCheck> check(std::in_place);
  std::optional<BundleVerdict> whole;
  std::set<std::pair<std::string, Identifier>> logs;  // By origin.
  bool going = true;
  bool first = true;
  const auto finishPart = [&] {
    BundleVerdict part = check->finish(going, trust);
    for (const SessionSealed& seal : part.seals) {
      if (part.checkpoint && !logs.emplace(part.checkpoint->origin, seal.logId).second)
        part.problems.push_back({seal.sessionId, {}, Fault::Reordered});
    }
    if (!whole) {
      whole = std::move(part);
      return;
    }
    if (part.opening) part.problems.push_back({.fault = Fault::Incomplete});
    whole->absorb(part);
    whole->seals.insert(whole->seals.end(), part.seals.begin(), part.seals.end());
    whole->signer.reset();
    whole->authenticated = whole->authenticated && part.authenticated;
  };
  const auto add = [&](std::string_view saved) {
    const std::string_view line = trimmed(std::exchange(first, false) ? withoutBom(saved) : saved);
    if (line.starts_with(kBundleStart) && check->isPart()) {
      finishPart();
      check.emplace();
    }
    going = check->add(line) && !(whole && whole->problems.size() > kMostProblems);
    return going;
  };
  const LineReader lines(file);
  lines.forwards(add);
  if (going)
    add(std::cmp_less(lines.tornBytes(), kMaxLineBytes) ? file.read(lines.end(), lines.tornBytes()) : "...");
  finishPart();
  if (!going && whole->problems.size() >= kMostProblems) whole->problems.back().cutShort = true;
  return std::move(*whole);
}

}  // namespace tacet
