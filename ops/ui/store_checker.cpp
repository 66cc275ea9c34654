#include "ops/ui/store_checker.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "ops/query/missing_evidence.h"
#include "ops/query/verdicts.h"
#include "ops/team/witness_protocol.h"
#include "ops/ui/view/sections.h"
#include "store/clock.h"

namespace tacet {
namespace {

constexpr Count kSmallStoreBytes = 4 << 20;
/// After a check the thread rests this many times as long, so it works a tenth of the time at most.
constexpr int kRestFactor = 9;
/// The index does not see all that `verify` does, so a store that seems unchanged is checked again too.
constexpr Count kRecheckMs = 60'000;
constexpr std::chrono::hours kSubjectLife{24};

std::shared_ptr<const StoreCheck> checkStore(const Settings& settings) {
  return std::make_shared<const StoreCheck>(StoreCheck{verdictOn(settings), deliveryBadge(settings)});
}

/// The doubts that may fail a verdict.
std::set<Identifier> damageIn(Index& index) {
  std::set<Identifier> damage;
  for (const Doubt& doubt : missingFrom(index, {}, {}).doubts) {
    if (doubt.cause <= MissingCause::Unreadable) damage.insert(doubt.id());
  }
  return damage;
}

}  // namespace

bool isSmall(const StoreStamps& stamps) {
  return stamps.bytes <= kSmallStoreBytes;
}

StoreChecker::~StoreChecker() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_all();
  if (worker_.joinable()) worker_.join();
}

Count StoreChecker::ended() const {
  const std::lock_guard lock(mutex_);
  return ended_;
}

StoreChecker::Subject& StoreChecker::subjectFor(const std::optional<VerifierKey>& witness) {
  const auto now = timeSource().steadyNow();
  subjects_.remove_if(
      [now](const Subject& each) { return !each.waiting && now - each.askedAt > kSubjectLife; });
  const auto scope = currentScope() != nullptr ? std::optional(*currentScope()) : std::nullopt;
  auto found = std::ranges::find_if(
      subjects_, [&](const Subject& each) { return each.scope == scope && each.witness == witness; });
  if (found == subjects_.end()) found = subjects_.insert(found, Subject{scope, witness});
  found->askedAt = now;
  return *found;
}

KnownCheck StoreChecker::latest(Index& index, const Settings& settings) {
  using enum KnownCheck::Since;
  if (isSmall(index.stamps())) return {checkStore(settings)};
  const Basis now{index.stamps().bytes, index.stamps().digest, damageIn(index)};
  const auto witness = configuredWitness(settings);

  const std::lock_guard lock(mutex_);
  Subject& subject = subjectFor(witness);
  const Basis& then = subject.basis;
  const KnownCheck::Since since = !std::ranges::includes(then.damage, now.damage) ? Damage
                                  : now.digest == then.digest                     ? Nothing
                                  : now.bytes > then.bytes                        ? Records
                                                                                  : OtherChange;
  subject.settings = settings;
  subject.next = now;
  if (!subject.waiting && (since != Nothing || std::abs(Timestamp::now().ms - subject.at.ms) >= kRecheckMs)) {
    if (!worker_.joinable()) worker_ = std::thread([this] { work(); });
    subject.waiting = true;
    queue_.push_back(&subject);
    wake_.notify_all();
  }
  if (subject.failure) std::rethrow_exception(subject.failure);
  // What `verify` found may be in a log that the index has not looked at.
  if (subject.check && !subject.check->verdict.ok() && !std::exchange(subject.indexRechecked, true))
    index.recheck({});
  return {subject.check, subject.at, since};
}

void StoreChecker::work() {
  std::unique_lock lock(mutex_);
  while (true) {
    wake_.wait(lock, [this] { return stopping_ || !queue_.empty(); });
    if (stopping_) return;
    Subject& subject = *queue_.front();
    queue_.pop_front();
    Subject done = subject;
    lock.unlock();

    const auto began = std::chrono::steady_clock::now();
    done.at = Timestamp::now();
    done.failure = nullptr;
    try {
      std::optional<ScopedReading> reading;
      if (done.scope) reading.emplace(*done.scope);
      done.check = checkStore(done.settings);
    } catch (...) {
      done.failure = std::current_exception();
    }
    const auto took = std::chrono::steady_clock::now() - began;

    lock.lock();
    subject.check = std::move(done.check);
    subject.failure = done.failure;
    subject.at = done.at;
    subject.basis = std::move(done.next);
    subject.indexRechecked = false;
    subject.waiting = false;
    ++ended_;
    wake_.wait_for(lock, took * kRestFactor, [this] { return stopping_; });
  }
}

}  // namespace tacet
