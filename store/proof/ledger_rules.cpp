#include "store/proof/ledger_rules.h"

#include <algorithm>

namespace tacet {
namespace {

using LogName = std::pair<Identifier, Identifier>;  // Log, session.

std::optional<LogName> nameIn(const Record& record) {
  if (const auto* body = record.as<SessionSealed>()) return LogName{body->logId, body->sessionId};
  if (const auto* body = record.as<SessionListed>()) return LogName{body->logId, body->sessionId};
  if (const auto* body = record.as<SessionErased>()) return LogName{body->logId, body->sessionId};
  if (const auto* body = record.as<ErasureFinished>()) return LogName{body->logId, body->sessionId};
  const auto* refusal = record.as<SealRefused>();
  if (refusal != nullptr && refusal->logId && refusal->sessionId)
    return LogName{*refusal->logId, *refusal->sessionId};
  return std::nullopt;
}

std::optional<Fault> advance(LogState& log, const Record& record) {
  if (const auto* seal = record.as<SessionSealed>()) {
    if (!log.listed || log.erasure != Erasure::None || seal->length <= log.sealed.length)
      return Fault::InvalidSeal;
    log.sealed = {seal->length, seal->head};
    log.refused = false;
  } else if (record.as<SessionListed>() != nullptr) {
    log.listed = true;
  } else if (record.as<SealRefused>() != nullptr) {
    log.refused = true;
  } else if (record.as<SessionErased>() != nullptr) {
    log.erasure = Erasure::Begun;
  } else if (log.erasure == Erasure::None) {
    return Fault::InvalidErasure;
  } else {
    log.erasure = Erasure::Finished;
  }
  return std::nullopt;
}

}  // namespace

std::string rotationStatement(const VerifierKey& from, const PublicKey& to, const Hash& prev) {
  return "tacet.v1.rotation\n" + from.name + "\n" + from.key.text() + "\n" + to.text() + "\n" + prev.text() +
         "\n";
}

bool Signers::add(const Record& record) {
  if (const auto* adopted = record.as<SignerAdopted>()) {
    if (!keys_.empty() && !adopted->reason) return false;
    keys_ = {{.name = originOf(record.log), .key = adopted->key}};
  } else if (const auto* rotated = record.as<SignerRotated>()) {
    if (keys_.empty() || !record.prev) return false;
    const VerifierKey old = keys_.back();
    const std::string statement = rotationStatement(old, rotated->key, *record.prev);
    if (!isSignedBy(old.key, statement, rotated->oldSignature) ||
        !isSignedBy(rotated->key, statement, rotated->newSignature)) {
      return false;
    }
    keys_.push_back({.name = old.name, .key = rotated->key});
  }
  return true;
}

std::optional<VerifierKey> Signers::current() const {
  return keys_.empty() ? std::nullopt : std::optional(keys_.back());
}

std::optional<Fault> Signers::judge(const Checkpoint& checkpoint,
                                    const std::optional<VerifierKey>& pinned) const {
  if (checkpoint.note.signatures.empty()) return Fault::MissingSignature;
  if (keys_.empty()) return Fault::ForeignSignature;
  const Signed found = checkpoint.note.signedBy(keys_.back());
  if (found == Signed::Wrongly) return Fault::BadSignature;
  if (found == Signed::No || checkpoint.origin != keys_.back().name) return Fault::ForeignSignature;
  if (pinned && std::ranges::find(keys_, *pinned) == keys_.end()) return Fault::ForeignSignature;
  return std::nullopt;
}

std::optional<Fault> LedgerRules::add(const Record& record) {
  if (!signers.add(record)) return Fault::InvalidSigner;
  const auto name = nameIn(record);
  if (!name) return std::nullopt;
  const auto [entry, isNew] = logs.try_emplace(name->first);
  if (isNew) entry->second.session = name->second;
  const auto fault =
      entry->second.session == name->second ? advance(entry->second, record) : Fault::InvalidSeal;
  if (fault && isNew) logs.erase(entry);
  return fault;
}

std::optional<Identifier> subjectOf(const Record& record) {
  const auto name = nameIn(record);
  return name ? std::optional(name->first) : std::nullopt;
}

}  // namespace tacet
