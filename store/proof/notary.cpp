#include "store/proof/notary.h"

#include <algorithm>
#include <cstdio>

#include "store/error.h"
#include "store/jobs.h"
#include "store/proof/ledger_audit.h"

namespace tacet {
namespace {

constexpr std::chrono::minutes kLockWait{2};

std::string signersLockOf(const Layout& layout) {
  return layout.keys() + "/signing.lock";
}

Error refusalError(const std::string& what, Refusal refusal) {
  return Error(
      "refusing to " + what + ": " + std::string(explain(refusal)) + ". " + std::string(remedyFor(refusal)),
      Error::Failure::Damage);
}

/// Reads only the last sealed record and those after it.
std::optional<Refusal> judgeGrowth(const LogWriter& log, const Identifier& session, const LogState& state) {
  const LogHead& sealed = state.sealed;
  if (!state.listed) return Refusal::LogUnlisted;
  if (log.length() < sealed.length) return Refusal::LogShortened;

  ChainCheck chain(session);
  bool pastSeal = sealed.length == 0;
  if (!pastSeal) chain.startAfter(log.id(), sealed);
  const LineReader lines = log.lines();
  lines.forwards(
      [&](std::string_view line) {
        if (pastSeal) {
          chain.add(line);
        } else {
          pastSeal = leafHash(line) == sealed.head;
        }
        return chain.problems().empty();
      },
      offsetOfRecord(lines, sealed.length));
  if (!pastSeal) return Refusal::LogRewritten;
  return chain.problems().empty() ? std::nullopt : std::optional(Refusal::LogBroken);
}

std::string lastLineBefore(const LineReader& lines, std::int64_t offset) {
  std::string last;
  lines.forwards(
      [&last](std::string_view line) {
        last = line;
        return false;
      },
      lines.lineStart(offset - 1));
  return last;
}

}  // namespace

std::optional<File> Notary::lockIfFree(const Layout& layout) {
  File lock = File::openToAppend(signersLockOf(layout));
  return lock.tryLock() ? std::optional(std::move(lock)) : std::nullopt;
}

Notary::Notary(const Store& store) : Notary(store, openLocked(signersLockOf(store.layout()), kLockWait)) {}

Notary::Notary(const Store& store, File lock)
    : store_(store), lock_(std::move(lock)), cache_(store.layout()) {
  if (const auto refusal = load()) {
    refuseStore(*refusal);
  } else if (!key_) {
    adopt(std::nullopt);
  } else if (keyStaged_) {
    sign();
  }
}

const SigningKey& Notary::key() const {
  if (refusal_) throw refusalError("sign", *refusal_);
  return *key_;
}

std::optional<Refusal> Notary::load() {
  const Layout& layout = store_.layout();
  const auto note = readCheckpoint(layout);
  checkpoint_ = Checkpoint::parse(note.value_or(""));
  key_ = SigningKey::load(layout.signingKey());
  if (note && !checkpoint_) return Refusal::CheckpointInvalid;
  if (!note && pathExists(layout.signingKey())) return Refusal::CheckpointMissing;
  if (!resumeFromCache()) {
    if (const auto refusal = replay()) return refusal;
  }
  const auto hasSeal = [](const auto& entry) { return entry.second.sealed.length > 0; };
  if (!note && std::ranges::any_of(position_.rules.logs, hasSeal)) return Refusal::CheckpointMissing;

  const auto signer = position_.rules.signers.current();
  if (!signer || (key_ && key_->verifier() == signer)) return std::nullopt;
  key_ = SigningKey::load(nextKeyPath());
  keyStaged_ = true;
  return key_ && key_->verifier() == signer ? std::nullopt : std::optional(Refusal::KeyMissing);
}

bool Notary::resumeFromCache() {
  if (!checkpoint_ || !key_) return false;
  auto cached = cache_.load(*checkpoint_, *key_);
  const auto ledger = File::openToRead(store_.layout().ledger());
  if (!cached || !ledger || cached->rules.signers.judge(*checkpoint_)) return false;
  const LineReader lines(*ledger);
  if (lines.end() < cached->offset || lines.lineStart(cached->offset) != cached->offset ||
      leafHash(lastLineBefore(lines, cached->offset)) != cached->head) {
    return false;
  }
  position_ = std::move(*cached);
  return readOn();
}

std::optional<Refusal> Notary::replay() {
  cache_ = SealCache(store_.layout());
  cacheStale_ = true;
  position_ = {};
  if (checkpoint_) {
    readOn(checkpoint_->tree.size);
    const auto fault = position_.rules.signers.judge(*checkpoint_);
    const bool extends =
        position_.tree.size() == checkpoint_->tree.size && position_.tree.root() == checkpoint_->tree.root;
    if (!extends && fault != Fault::BadSignature) return Refusal::LedgerRewritten;
    if (fault) return Refusal::CheckpointInvalid;
  }
  readOn();
  return std::nullopt;
}

/// False if the cache turned out to be damaged. A line that is damaged or breaks a rule changes nothing, but
/// is signed with the rest, so that it stays for `verify` to name and later evidence is still sealed.
bool Notary::readOn(std::int64_t untilSize) {
  const auto ledger = File::openToRead(store_.layout().ledger());
  if (!ledger) return true;
  bool intact = true;
  position_.offset = LineReader(*ledger).forwards(
      [&](std::string_view line) {
        if (const auto record = decodeRecord(line)) {
          const auto log = subjectOf(*record);
          intact = !log || cache_.fetch(*log, position_.rules);
          position_.rules.add(*record);
        }
        position_.head = leafHash(line);
        position_.tree.add(position_.head);
        return intact && position_.tree.size() < untilSize;
      },
      position_.offset);
  return intact;
}

/// Reads what has been appended, and what is known of `log`. No lock but the signer's may be held.
void Notary::catchUp(const std::optional<Identifier>& log) {
  key();
  if (readOn() && (!log || cache_.fetch(*log, position_.rules))) return;
  if (const auto refusal = replay()) refuseStore(*refusal);
  key();
}

void Notary::refuseStore(Refusal refusal) {
  refusal_ = refusal;
  LogWriter ledger = store_.openLedger();
  const auto last = lastRecord(ledger.lines());
  const auto* before = last ? last->as<SealRefused>() : nullptr;
  if (before == nullptr || before->cause != refusal)
    ledger.append(SealRefused{.cause = refusal}, Timestamp::now());
}

void Notary::seal(const Identifier& session) {
  key();
  const auto open = [&] { return store_.openSession(session, kDefaultRuntime); };
  // Catching up can take as long as the ledger is, so the session's hooks are not kept waiting for it.
  const Identifier id = open().id();
  catchUp(id);
  const auto known = position_.rules.logs.find(id);
  const LogState state = known == position_.rules.logs.end() ? LogState{session} : known->second;
  if (state.erasure != Erasure::None || state.session != session) {
    // The ledger has no way to say more of a log that is erased, or is another session's.
    const Fault fault = state.session == session ? Fault::ErasedButPresent : Fault::Foreign;
    throw Error("refusing to seal session " + session.text() + ": " + std::string(explain(fault)),
                Error::Failure::Damage);
  }

  const LogWriter log = open();
  log.sync();
  if (log.id() != id)
    throw Error("the log of session " + session.text() + " was replaced while it was being sealed");
  if (const auto refusal = judgeGrowth(log, session, state)) {
    if (!state.refused) store_.openLedger().append(SealRefused{*refusal, id, session}, Timestamp::now());
    throw refusalError("seal session " + session.text(), *refusal);
  }
  if (log.length() > state.sealed.length) {
    store_.openLedger().append(SessionSealed{*log.head(), log.length(), id, session}, Timestamp::now());
  }
}

void Notary::sign() {
  catchUp();
  if (position_.rules.signers.current() != key_->verifier()) {
    refuseStore(Refusal::KeyMissing);
    key();
  }
  const Layout& layout = store_.layout();
  if (!checkpoint_ || checkpoint_->tree.size != position_.tree.size()) {
    // What was read may come from a writer that died before its sync.
    store_.openLedger().sync();
    Checkpoint signedNow = Checkpoint::sign({position_.tree.size(), position_.tree.root()}, *key_);
    replaceFile(layout.checkpoint(), signedNow.note.text(), Durability::Synced);
    checkpoint_ = std::move(signedNow);
    cacheStale_ = true;
  } else if (keyStaged_ || !unfinishedErasures().empty()) {
    // The same goes for the checkpoint, on which the next step rests.
    syncFolder(layout.root());
  }
  if (keyStaged_) {
    if (std::rename(nextKeyPath().c_str(), layout.signingKey().c_str()) != 0)
      throwSystemError("replace", layout.signingKey());
    syncFolder(layout.keys());
    keyStaged_ = false;
  }
  if (cacheStale_) cache_.save(position_, *checkpoint_, *key_);
  cacheStale_ = false;
}

void Notary::record(std::span<const Body> bodies) {
  key();
  store_.openLedger().append(bodies, Timestamp::now());
  try {
    sign();
  } catch (const Error& error) {
    throw Error(
        "this is in the ledger and so it stands, but it is not signed until the next `tacet settle`: " +
            std::string(error.what()),
        error.failure());
  }
}

void Notary::stage(const std::string& origin) {
  SigningKey next = SigningKey::generate(origin);
  next.save(nextKeyPath());
  key_ = std::move(next);
  keyStaged_ = true;
}

void Notary::adopt(const std::optional<Reason>& reason) {
  const std::string origin = originOf(store_.openLedger().id());
  stage(origin);
  record(SignerAdopted{reason ? store_.operatorId() : store_.actor(), key_->verifier().key, reason});
}

void Notary::rotate() {
  const SigningKey old = key();
  stage(old.verifier().name);
  {
    LogWriter ledger = store_.openLedger();
    ledger.append(std::span<const Body>(),
                  Timestamp::now());  // Mends a torn tail, which would change `prev`.
    const PublicKey& next = key_->verifier().key;
    const std::string statement = rotationStatement(old.verifier(), next, *ledger.head());
    ledger.append(SignerRotated{store_.operatorId(), next, key_->sign(statement), old.sign(statement)},
                  Timestamp::now());
  }
  sign();
}

void Notary::reset(const Reason& reason) {
  refusal_.reset();
  checkpoint_.reset();
  replay();
  std::vector<Body> unlisted;
  for (const SessionFile& session : store_.layout().listSessions()) {
    const auto file = File::openToRead(session.path);
    const auto log = file ? logIdOf(LineReader(*file)) : std::nullopt;
    if (!log) continue;
    const auto known = position_.rules.logs.find(*log);
    if (known == position_.rules.logs.end() || !known->second.listed)
      unlisted.emplace_back(SessionListed{*log, session.id});
    markUnsettled(store_.layout(), session.id);
  }
  store_.openLedger().append(unlisted, Timestamp::now());
  adopt(reason);
}

std::vector<ErasureFinished> Notary::unfinishedErasures() {
  std::vector<ErasureFinished> unfinished;
  for (const auto& [id, log] : position_.rules.logs) {
    if (log.erasure == Erasure::Begun) unfinished.push_back({id, log.session});
  }
  return unfinished;
}

}  // namespace tacet
