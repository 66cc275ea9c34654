#include "ops/query/missing_evidence.h"

#include <limits>

#include "ops/query/missing/findings.h"
#include "ops/query/missing/stated.h"
#include "ops/query/remote/remote_store.h"
#include "ops/query/remote/wire_types.h"
#include "ops/query/store_access.h"
#include "store/proof/ledger_audit.h"

namespace tacet {
namespace {

/// Work may wait in a worktree while other commits are made, and for longer while none is.
constexpr Count kBeforeBaseMs = kDayMs;
/// Git keeps whole seconds.
constexpr Count kGitTickMs = 1000;

bool share(const auto& some, const auto& others) {
  return std::ranges::any_of(some, [&others](const auto& one) { return others.contains(one); });
}

bool asksByAddress(const Filter& filter) {
  return filter.actors &&
         (filter.actors->empty() || std::ranges::any_of(*filter.actors, &Identifier::digested));
}

bool mayConcernRepository(const Doubt& doubt, const Filter& filter) {
  const DoubtScope& scope = doubt.scope;
  if (!filter.repositories || scope.repositories.empty()) return true;
  const bool named = share(scope.repositories, *filter.repositories);
  // What that gap hides is in a repository inside the session's.
  if (doubt.gap == GapReason::NestedRepository) return !named;
  return named || (scope.repositoriesUnmatchable &&
                   (!filter.rootTag || scope.rootTags.empty() || scope.rootTags.contains(*filter.rootTag)));
}

bool mayConcern(const Doubt& doubt, const Filter& filter) {
  const DoubtScope& scope = doubt.scope;
  if (filter.since && scope.until && scope.until < filter.since) return false;
  if (filter.until && scope.since >= filter.until) return false;
  if (filter.runtime && scope.runtime && scope.runtime != filter.runtime) return false;
  if (filter.tenant && doubt.from && doubt.from->tenant != filter.tenant) return false;
  const bool person = !filter.actors || scope.actors.empty() || share(scope.actors, *filter.actors) ||
                      (scope.actorsUnmatchable && asksByAddress(filter));
  return person && mayConcernRepository(doubt, filter);
}

/// A session is pruned long after its work was committed. So a commit that is nearer to the pruning than to
/// the session is in doubt only if the session ran shortly before it, and after its base.
bool isLongAfter(const Doubt& doubt, const CommitTimes& times) {
  if (doubt.cause != MissingCause::Pruned || !doubt.scope.until || !doubt.erasedAt) return false;
  const Count ended = doubt.scope.until->ms;
  const Count since = times.authoredAt.ms - ended;
  return since >= doubt.erasedAt->ms - times.authoredAt.ms &&
         (since > kBeforeBaseMs || ended < times.baseAt.ms + kGitTickMs);
}

Reliance relianceOf(const Filter& filter, const std::vector<LinkKey>& keys) {
  Reliance reliance{.onCalls = filter.choosesCalls(),
                    .onDates = filter.since || filter.until,
                    .onReasons = filter.reason.has_value()};
  for (const LinkKey& key : keys) reliance.linkKeyIds.insert(key.id());
  if (filter.repositories) reliance.digests.insert(Mark::RepositoryKey);
  if (asksByAddress(filter)) reliance.digests.insert(Mark::ActorKey);
  return reliance;
}

MissingEvidence gather(Index& index, const Filter& filter, const Reliance& reliance, Count mostPruned = 1) {
  return {doubtsAbout(index, filter, reliance, wire::bound(mostPruned))};
}

MissingEvidence gatherForList(Index& index, const Filter& filter, const Reliance& reliance) {
  MissingEvidence missing = gather(index, filter, reliance);
  if (missing.any() && !filter.since && !filter.until && index.hasSession(filter)) missing.leaveOutPruning();
  return missing;
}

bool isLoss(const Doubt& doubt) {
  return !doubt.closed && doubt.cause != MissingCause::NoStore && doubt.cause < MissingCause::Erased;
}

}  // namespace

std::vector<Doubt> doubtsAbout(Index& index, const Filter& filter, const Reliance& reliance,
                               std::optional<Count> mostPruned) {
  if (RemoteStore* server = RemoteStore::current())
    return server->list<std::vector<Doubt>>("doubts", "filter", filter, "reliance", reliance, "mostPruned",
                                            mostPruned);
  if (filter.log) index.recheck(filter);
  std::vector<Doubt> doubts = index.consistently([&] {
    std::vector<Doubt> found = findDoubts(index, filter, reliance);
    std::erase_if(found, [&filter](const Doubt& doubt) { return !mayConcern(doubt, filter); });
    noteClosures(index, found);
    // The log may have been put back by hand.
    const auto isGone = [](const Doubt& doubt) {
      return doubt.cause == MissingCause::Deleted && !doubt.closed;
    };
    if (std::ranges::any_of(found, isGone)) index.recheck({});
    return found;
  });
  std::ranges::copy(StatedDoubts::about(index, filter), std::back_inserter(doubts));
  std::ranges::stable_sort(doubts, {},
                           [](const Doubt& doubt) { return std::pair(doubt.cause, doubt.scope.since); });
  nameSessions(index.layout(), doubts, mostPruned.value_or(std::numeric_limits<Count>::max()));
  return doubts;
}

bool MissingEvidence::anyOpen() const {
  return std::ranges::any_of(doubts, [](const Doubt& doubt) { return !doubt.closed; });
}

bool MissingEvidence::failsAList() const {
  return std::ranges::any_of(doubts, [](const Doubt& doubt) {
    const bool counted = doubt.cause == MissingCause::Unreadable || doubt.cause == MissingCause::Undelivered;
    return isLoss(doubt) && !(doubt.held && counted);
  });
}

bool MissingEvidence::lacksRecords() const {
  return std::ranges::any_of(doubts, isLoss);
}

bool MissingEvidence::failsADenial() const {
  return std::ranges::any_of(
      doubts, [](const Doubt& doubt) { return !doubt.closed && doubt.cause != MissingCause::Pruned; });
}

bool MissingEvidence::needsAnOperator() const {
  MissingEvidence lasting = *this;
  std::erase_if(lasting.doubts, [now = Timestamp::now()](const Doubt& doubt) {
    return doubt.cause == MissingCause::Unscanned && doubt.scope.until > now;
  });
  return lasting.failsADenial();
}

void MissingEvidence::leaveOutPruning() {
  std::erase_if(doubts, [](const Doubt& doubt) { return doubt.cause == MissingCause::Pruned; });
}

Count MissingEvidence::records() const {
  Count all = 0;
  for (const Doubt& doubt : doubts) all += doubt.records;
  return all;
}

std::vector<Identifier> MissingEvidence::unsearchable() const {
  std::set<Identifier> sessions;
  for (const Doubt& doubt : doubts) {
    if (doubt.cause == MissingCause::OtherLinkKey && doubt.session) sessions.insert(*doubt.session);
  }
  return {sessions.begin(), sessions.end()};
}

const Doubt* MissingEvidence::about(const SessionFile& session) const {
  const auto found = std::ranges::find_if(doubts, [&session](const Doubt& doubt) {
    return doubt.held && doubt.session == session.id && storeKeyOf(doubt.from) == storeKeyOf(session.from);
  });
  return found == doubts.end() ? nullptr : &*found;
}

void MissingEvidence::merge(const MissingEvidence& other) {
  if (doubts.empty()) {
    doubts = other.doubts;
    return;
  }
  std::set<Identifier> known;
  for (const Doubt& doubt : doubts) known.insert(doubt.id());
  std::ranges::copy_if(other.doubts, std::back_inserter(doubts),
                       [&known](const Doubt& doubt) { return !known.contains(doubt.id()); });
}

MissingEvidence MissingEvidence::withoutNames() const {
  MissingEvidence bare = *this;
  for (Doubt& doubt : bare.doubts) {
    doubt.session.reset();
    doubt.from.reset();
    if (doubt.closed) doubt.closed = Closure{.at = doubt.closed->at};
  }
  return bare;
}

MissingEvidence missingFrom(Index& index, const Filter& filter, const std::vector<LinkKey>& keys) {
  return gatherForList(index, filter, relianceOf(filter, keys));
}

MissingEvidence missingFromCalls(Index& index, const Filter& filter, const std::vector<LinkKey>& keys,
                                 bool onReasons) {
  Reliance reliance = relianceOf(filter, keys);
  reliance.onCalls = true;
  reliance.onReasons = onReasons;
  return gatherForList(index, filter, reliance);
}

MissingEvidence missingFrom(Index& index, const SessionFile& session) {
  return gather(index, {.log = session.path}, {});
}

MissingEvidence missingFromChanges(Index& index, const Filter& filter, const std::vector<LinkKey>& keys) {
  Reliance reliance{relianceOf({}, keys).linkKeyIds, {Mark::FileKey}, false, true};
  if (asksByAddress(filter)) reliance.digests.insert(Mark::ActorKey);
  return gather(index, filter, reliance);
}

MissingEvidence missingFromActs(const Layout& layout) {
  if (!wasEverUsed(layout)) return {};
  Index index(layout);
  MissingEvidence missing = gather(index, {}, {});
  std::erase_if(missing.doubts, [](const Doubt& doubt) {
    return doubt.closed || doubt.from ||
           (doubt.cause != MissingCause::ServerRestored && doubt.cause != MissingCause::LedgerDamaged);
  });
  // The index reads only what is appended, and an act's record may have been edited where it stood.
  const auto inARecord = [](const Problem& problem) { return problem.seq.has_value(); };
  if (!missing.any() && std::ranges::any_of(auditLedger(layout).verdict.problems, inARecord))
    missing.doubts.push_back({.cause = MissingCause::LedgerDamaged});
  return missing;
}

MissingEvidence allThatIsMissing(Index& index, const Filter& filter, const std::vector<LinkKey>& keys) {
  const std::set<Mark> digests{Mark::FileKey, Mark::RepositoryKey, Mark::ActorKey};
  return gather(index, filter, {relianceOf({}, keys).linkKeyIds, digests, true, true, true},
                std::numeric_limits<Count>::max());
}

Filter duringCommits(Filter filter, const CommitTimes& times) {
  filter.since = {std::max(std::min(times.baseAt, times.authoredAt).ms - kBeforeBaseMs,
                           times.authoredAt.ms - kLongestUncommittedMs)};
  filter.until = {std::max(times.tipAt, times.authoredAt).ms + kGitTickMs};
  return filter;
}

MissingEvidence missingFromCommits(Index& index, Filter filter, const CommitTimes& times,
                                   const std::vector<LinkKey>& keys) {
  return narrowedToCommits(missingFromChanges(index, duringCommits(std::move(filter), times), keys), times);
}

MissingEvidence narrowedToCommits(MissingEvidence missing, const CommitTimes& times) {
  std::erase_if(missing.doubts, [&times, period = duringCommits({}, times)](const Doubt& doubt) {
    return !mayConcern(doubt, period) || isLongAfter(doubt, times);
  });
  return missing;
}

}  // namespace tacet
