#include "store/proof/bundle_check.h"

#include <algorithm>
#include <set>
#include <utility>

#include "config/text.h"
#include "store/proof/bundle_lines.h"
#include "store/proof/ledger_rules.h"
#include "store/proof/log_account.h"

namespace tacet {
namespace {

constexpr std::size_t kMostProblems = 100;

class BundleCheck {
 public:
  /// `before` has the numbers of the parts and logs that came earlier in the file.
  BundleCheck(BundlePlace before, const BundleVisitor& visit) : place_(std::move(before)), visit_(visit) {}

  /// Returns whether there is any use in going on.
  bool add(std::string_view line) {
    if (header_ && !line.starts_with(kEntryStart)) return addRecord(line);
    outline_.add(line).add("\n");
    if (!header_) return addHeader(line);
    finishLog();
    return addEntry(line) && verdict_.problems.size() < kMostProblems;
  }

  /// Whether another bundle may follow. A disclosure stands alone.
  bool isPart() const { return header_ && !header_->opening; }
  const std::optional<BundleHeader>& header() const { return header_; }
  /// As a manifest lists it.
  Hash outline() const { return Sha256(outline_).finish(); }

  /// One for each seal.
  const std::vector<LogAccount>& accounts() const { return accounts_; }

  BundleVerdict finish(bool readToEnd, const Trust& trust) {
    const auto& pinned = trust.signer;
    finishLog();
    if (!readToEnd) return std::move(verdict_);
    if (!header_) return {{.problems = {{.fault = Fault::NotABundle}}}};
    verdict_.sessions = std::ssize(verdict_.seals);
    if ((verdict_.sessions == 0 && !header_->exportId) || verdict_.sessions != header_->logs ||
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
    if (!accounts_.empty()) ++place_.log;
    accounts_.emplace_back();
    place_.ledger = record.log;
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
    if (const auto record = chain_->add(line)) {
      accounts_.back().add(*record, line);
      if (visit_) visit_(place_, *record, line);
    }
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

  BundlePlace place_;
  const BundleVisitor& visit_;
  std::vector<LogAccount> accounts_;
  std::optional<BundleHeader> header_;
  std::optional<Checkpoint> checkpoint_;
  Sha256 outline_;
  Signers signers_;
  Count lastIndex_ = -1;
  LogHead sealed_;
  std::optional<ChainCheck> chain_;
  BundleVerdict verdict_;
};

/// A whole file: perhaps a manifest, and then its parts.
class ExportCheck {
 public:
  ExportCheck(const Trust& trust, const BundleVisitor& visit) : trust_(trust), visit_(visit) {}

  /// Returns whether there is any use in going on.
  bool add(std::string_view line) {
    if (line.empty()) return true;
    if (!std::exchange(begun_, true) && line.starts_with(kManifestStart)) reader_.emplace();
    if (reader_ && reader_->wantsMore()) {
      reader_->add(line);
      return reader_->wantsMore() || !reader_->fault();
    }
    if (line.starts_with(kBundleStart) && part_->isPart()) {
      finishPart(true);
      part_.emplace(BundlePlace{++partsRead_, whole_->seals.size()}, visit_);
    }
    return part_->add(line) && !(whole_ && whole_->problems.size() > kMostProblems);
  }

  BundleVerdict finish(bool readToEnd) {
    if (const auto fault = reader_ ? reader_->fault() : std::nullopt)
      return {{.problems = {{.fault = *fault}}}};
    finishPart(readToEnd);
    if (!readToEnd && whole_->problems.size() >= kMostProblems) whole_->problems.back().cutShort = true;
    if (reader_) {
      if (readToEnd) passOver(reader_->manifest().parts.size(), *whole_);
      if (whole_->ok() && reader_->manifest().scope) holdClaimsToRecords();
      whole_->manifest = reader_->manifest();
      whole_->manifestAuthenticated = authenticated() || ownSignerVouchedFor_;
    }
    return std::move(*whole_);
  }

 private:
  bool authenticated() const { return reader_->manifest().signer == trust_.witness; }

  /// Reports the parts that are listed before this one and have not come.
  void passOver(std::size_t listed, BundleVerdict& verdict) {
    for (; nextListed_ < listed; ++nextListed_) {
      listProblem(verdict.problems, {.fault = Fault::ManifestMismatch,
                                     .machine = reader_->manifest().parts[nextListed_].machine});
    }
  }

  /// For a file that is otherwise good, so that its parts are the manifest's.
  void holdClaimsToRecords() {
    const Manifest& manifest = reader_->manifest();
    std::vector<ManifestGap> gaps;
    std::vector<ManifestCommit> commits;
    for (std::size_t i = 0; i < std::min(accounts_.size(), manifest.sessions.size()); ++i) {
      const auto& [part, account] = accounts_[i];
      const ManifestSession& listed = manifest.sessions[i];
      const SessionSealed& seal = whole_->seals[i];
      // What stayed behind may be what brought the session into the scope.
      if (listed.sessionId != seal.sessionId || listed.logId != seal.logId || listed.records != seal.length ||
          (listed.unsealed == 0 && !account.fits(manifest, manifest.parts[part]))) {
        return whole_->problems.push_back({seal.sessionId, {}, Fault::ManifestMismatch});
      }
      gaps.insert(gaps.end(), account.gaps.begin(), account.gaps.end());
      commits.insert(commits.end(), account.commits.begin(), account.commits.end());
    }
    if (accounts_.size() != manifest.sessions.size() || gaps != manifest.gaps || commits != manifest.commits)
      whole_->problems.push_back({.fault = Fault::ManifestMismatch});
  }

  /// Under a witness's manifest, only that can say that the part is witnessed. A signer's manifest is of its
  /// own store alone.
  bool holdToManifest(BundleVerdict& part) {
    const auto& header = part_->header();
    if (!reader_) return !header->exportId;
    const Manifest& manifest = reader_->manifest();
    const bool own = manifest.signer.role == KeyRole::Signer;
    if (!own) part.witnessedAt.reset();
    const auto awaited = std::span(manifest.parts).subspan(nextListed_);
    const auto listed = std::ranges::find(awaited, part_->outline(), &ManifestPart::outline);
    if (listed == awaited.end() || header->exportId != manifest.id || header->logs != listed->sessions ||
        header->opening) {
      return false;
    }
    passOver(nextListed_ + static_cast<std::size_t>(listed - awaited.begin()), part);
    ++nextListed_;
    if (authenticated() && part.checkpoint) part.witnessedAt = listed->cosignedAt;
    // A part whose checkpoint does not hold has failed already.
    if (!own || !part.signer) return true;
    if (manifest.signer != part.signer || manifest.parts.size() != 1) return false;
    ownSignerVouchedFor_ = part.authenticated || part.witnessedAt;
    return true;
  }

  void finishPart(bool readToEnd) {
    BundleVerdict part = part_->finish(readToEnd, trust_);
    if (readToEnd && part_->header() && !holdToManifest(part))
      part.problems.push_back({.fault = Fault::ManifestMismatch});
    for (const LogAccount& account : part_->accounts()) accounts_.emplace_back(partsRead_, account);
    if (!part.witnessedAt) part.unwitnessedRecords = part.records;
    for (const SessionSealed& seal : part.seals) {
      if (part.checkpoint && !logs_.emplace(part.checkpoint->origin, seal.logId).second)
        part.problems.push_back({seal.sessionId, {}, Fault::Reordered});
    }
    if (!whole_) {
      whole_ = std::move(part);
      return;
    }
    if (part.opening) part.problems.push_back({.fault = Fault::Incomplete});
    whole_->absorb(part);
    whole_->seals.insert(whole_->seals.end(), part.seals.begin(), part.seals.end());
    whole_->signer.reset();
    whole_->authenticated = whole_->authenticated && part.authenticated;
  }

  const Trust& trust_;
  const BundleVisitor& visit_;
  bool begun_ = false;
  bool ownSignerVouchedFor_ = false;
  std::size_t partsRead_ = 0;
  std::vector<std::pair<std::size_t, LogAccount>> accounts_;  ///< Each with the number of its part.
  std::optional<ManifestReader> reader_;
  std::size_t nextListed_ = 0;
  std::optional<BundleCheck> part_{std::in_place, BundlePlace(), visit_};
  std::optional<BundleVerdict> whole_;
  std::set<std::pair<std::string, Identifier>> logs_;  ///< By origin.
};

}  // namespace

bool isBundle(const File& file) {
  constexpr std::size_t kChunkBytes = 4096;
  std::string bytes = file.read(0, kChunkBytes);
  std::int64_t next = std::ssize(bytes);
  bytes = std::string(withoutBom(bytes));
  for (; trimmed(bytes).empty() && next < file.size(); next += kChunkBytes)
    bytes = file.read(next, kChunkBytes);
  if (next < file.size()) bytes += file.read(next, kManifestStart.size());
  const std::string_view start = trimmed(bytes);
  return start.starts_with(kBundleStart) || start.starts_with(kManifestStart);
}

BundleVerdict verifyBundle(const File& file, const Trust& trust) {
  return verifyBundle(file, trust, {});
}

BundleVerdict verifyBundle(const File& file, const Trust& trust, const BundleVisitor& visit) {
  ExportCheck check(trust, visit);
  bool going = true;
  bool first = true;
  const auto add = [&](std::string_view saved) {
    going = check.add(trimmed(std::exchange(first, false) ? withoutBom(saved) : saved));
    return going;
  };
  const LineReader lines(file);
  lines.forwards(add);
  if (going)
    add(std::cmp_less(lines.tornBytes(), kMaxLineBytes) ? file.read(lines.end(), lines.tornBytes()) : "...");
  return check.finish(going);
}

}  // namespace tacet
