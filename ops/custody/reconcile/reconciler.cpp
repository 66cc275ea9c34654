#include "ops/custody/reconcile/reconciler.h"

#include <algorithm>

#include "ops/custody/reconcile/cursor.h"
#include "ops/custody/reconcile/pairing.h"
#include "ops/custody/reconcile/repairs.h"
#include "store/clock.h"
#include "store/jobs.h"

namespace tacet {
namespace {

/// Records before the cursor that are read too: the hooks of work that the transcript did not have yet.
constexpr Count kLookBack = 256;
/// A client can write a result down before it runs the hook for it.
constexpr Count kHookGraceMs = 1000;

}  // namespace

class Reconciler::Pass {
 public:
  Pass(Reconciler& owner, const Transcript& transcript, Reading reading)
      : owner_(owner),
        store_(owner.store_),
        transcript_(transcript),
        reading_(reading),
        session_(store_.linkKey().identifier(transcript.sessionId())) {}

  Reconciled run() {
    const bool resumed = reading_ == Reading::FromCursor && resume();
    if (!resumed) {
      log_ = viewLog(store_.layout(), session_);
      cursor_ = {.erasedAt = owner_.erasures_.timeOf(session_)};
      read();
    }
    if (!resumed) {
      keepLoggedNames();
      markCopies();
    }
    markWhatPrecedesTheFork();
    if (!resumed && log_.id && copiesUnmarked() && mayCopyBareIds())
      owner_.lineage().keepRecordedNames(activity_);
    if (!log_.id && !activity_.span()) return report();

    plan();
    if (repairs_.unpaired && !log_.whole()) {
      log_ = viewLog(store_.layout(), session_);
      plan();
    }
    if (repairs_.unpaired && !resumed && log_.id && copiesUnmarked()) {
      markCopiesOfOthers();
      plan();
    }
    letHooksFinish();
    if (!commit()) repairs_ = {};
    if (owner_.lineage_) owner_.lineage_->add(session_, activity_);
    return report();
  }

 private:
  bool copiesUnmarked() const { return transcript_.main().adapter->copiesUnmarked; }

  const SessionKey& key() {
    if (!key_) key_ = store_.sessionKey(session_);
    return *key_;
  }

  bool resume() {
    if (transcript_.main().adapter->rewrites || !pathExists(cursorPath(store_.layout(), session_)))
      return false;
    const auto cursor = loadCursor(store_.layout(), session_, transcript_, key());
    // An erasure's time that lies ahead may have been put right since.
    if (!cursor || cursor->erasedAt > Timestamp::now()) return false;
    log_ = viewLog(store_.layout(), session_, cursor->logLength - kLookBack);
    cursor_ = *cursor;
    if (log_.id != cursor->log || log_.length < cursor->logLength) return false;
    read();
    return !callIdsMayRepeat(activity_, log_, key()) && unnamedCallsPairByTime(activity_, log_, key());
  }

  void read() { activity_ = readActivity(transcript_, cursor_.bookmarks, owner_.roots_, cursor_.erasedAt); }

  /// Earlier rules recorded every response under its bare id, and of those that shared one, only the largest.
  /// That one keeps its name, so that it is not counted again.
  void keepLoggedNames() {
    std::map<Identifier, std::vector<SeenResponse*>> byBareId;
    for (SeenResponse& response : activity_.responses) {
      const std::string& bare = response.bareId.empty() ? response.id : response.bareId;
      if (log_.id) byBareId[store_.linkKey().identifier(bare)].push_back(&response);
    }
    for (const SessionResponse& logged : log_.session.responses) {
      const auto found = byBareId.find(logged.usage.responseId);
      if (found == byBareId.end()) continue;
      SeenResponse& same =
          **std::ranges::min_element(found->second, {}, [&logged](const SeenResponse* response) {
            return std::pair(!response->bareId.empty(), response->counts != logged.usage.counts);
          });
      if (!same.bareId.empty()) same.id = same.bareId;
    }
  }

  /// Whether it inherits a response that its parent's log may have under a bare id.
  bool mayCopyBareIds() const {
    return log_.session.responses.empty() &&
           std::ranges::any_of(activity_.responses, [this](const SeenResponse& response) {
             return !response.bareId.empty() && activity_.inherited(response.place);
           });
  }

  void markCopies() {
    if (!copiesUnmarked()) return;
    if (!log_.id) return markCopiesOfOthers();
    std::set<Identifier> copies;
    for (const SessionResponse& response : log_.session.responses) {
      if (response.usage.inherited) copies.insert(response.usage.responseId);
    }
    activity_.inherit([&](const SeenResponse& response) {
      return copies.contains(store_.linkKey().identifier(response.id));
    });
  }

  void markCopiesOfOthers() {
    Lineage& lineage = owner_.lineage();
    if (log_.session.responses.empty()) lineage.keepRecordedNames(activity_);
    lineage.markCopies(session_, activity_);
    if (owner_.by_ != RecoveredBy::Import || log_.hooked) return;
    unrecordedParents_ = lineage.markCopiesOfUnrecorded(transcript_, activity_, owner_.roots_);
  }

  /// What a fork did itself follows its start, and includes the first prompt that its hooks saw.
  void markWhatPrecedesTheFork() {
    if (!log_.forkedAt || !copiesUnmarked() || cursor_.promptsPairedThrough > 0) return;
    const auto pairs = pairPrompts(activity_, log_, key(), 0);
    const auto paired =
        std::ranges::find_if(pairs, [](const LoggedPrompt* prompt) { return prompt != nullptr; });
    const Count ownFrom = paired == pairs.end() ? activity_.threads.front().lastLine + 1
                                                : activity_.prompts[paired - pairs.begin()].place.line;
    activity_.inheritBefore(ownFrom, *log_.forkedAt);
  }

  void plan() {
    plannedAt_ = Timestamp::now();
    repairs_ = planRepairs(transcript_, activity_, log_,
                           {key(), store_.linkKey(), store_.actor(), owner_.by_, plannedAt_, cursor_.erasedAt,
                            cursor_.promptsPairedThrough, owner_.reviewer_});
  }

  void letHooksFinish() const {
    if (!log_.hooked || log_.session.ended || repairs_.calls + repairs_.prompts + repairs_.resolved == 0)
      return;
    Timestamp newest;
    for (const SeenCall& call : activity_.calls)
      newest = std::max(newest, call.finishedAt.value_or(call.place.at));
    for (const SeenPrompt& prompt : activity_.prompts) newest = std::max(newest, prompt.place.at);
    const Count age = Timestamp::now().ms - newest.ms;
    if (age >= 0 && age < kHookGraceMs) timeSource().sleep(std::chrono::milliseconds(kHookGraceMs - age));
  }

  /// False if the session was erased in the meantime.
  bool commit() {
    const std::string bookmarks = encodeBookmarks(nextBookmarks(), transcript_, key());
    if (log_.id && !pathExists(store_.layout().sessionLog(session_))) return false;
    LogWriter log = store_.openSession(session_, transcript_.main().adapter->runtime);
    const bool same = log_.id ? log.id() == log_.id && log.length() == log_.length : log.length() == 1;
    if (log_.id && log.id() != log_.id) return false;
    opened_ = !log_.id;
    if (!same) {
      log_ = viewLog(store_.layout(), session_, log_.firstSeq);
      plan();
    }
    if (!repairs_.records.empty()) {
      // Only settling reads from the cursor, and it seals the log next.
      if (reading_ == Reading::Whole) markUnsettled(store_.layout(), session_);
      log.append(repairs_.records, plannedAt_);
    }
    saveCursor(store_.layout(), session_,
               {log.id(), log.length(), repairs_.promptsPairedThrough, cursor_.erasedAt}, bookmarks);
    return true;
  }

  std::vector<Bookmark> nextBookmarks() const {
    std::vector<Bookmark> bookmarks;
    for (const ThreadRead& thread : activity_.threads)
      bookmarks.push_back({thread.result.next, thread.lastLine});
    return bookmarks;
  }

  Reconciled report() const {
    Reconciled done{
        .opened = opened_,
        .records = std::ssize(repairs_.records),
        .calls = repairs_.calls,
        .prompts = repairs_.prompts,
        .resolved = repairs_.resolved,
        .responses = repairs_.responses,
        .expectsMore = log_.hooked && (!log_.session.ended || repairs_.awaitedSeq > cursor_.logLength)};
    for (std::size_t thread = 0; thread < activity_.threads.size(); ++thread) {
      const ReadResult& result = activity_.threads[thread].result;
      done.badLines += result.badLines;
      std::ranges::move(warningsOf(transcript_.sources[thread], result), std::back_inserter(done.warnings));
    }
    done.unrecordedParents = unrecordedParents_;
    return done;
  }

  Reconciler& owner_;
  const Store& store_;
  const Transcript& transcript_;
  Reading reading_;
  Identifier session_;
  std::optional<SessionKey> key_;  ///< Made only for a session that gets a log.
  Cursor cursor_;
  LogView log_;
  Activity activity_;
  std::set<std::string> unrecordedParents_;
  Repairs repairs_;
  Timestamp plannedAt_;
  bool opened_ = false;
};

Reconciled Reconciler::reconcile(const Transcript& transcript, Reading reading) {
  Reconciled done = Pass(*this, transcript, reading).run();
  std::ranges::move(std::exchange(warnings_, {}), std::back_inserter(done.warnings));
  return done;
}

std::optional<Timestamp> Reconciler::lastWork(const Transcript& transcript) {
  const Identifier session = store_.linkKey().identifier(transcript.sessionId());
  Activity activity = readActivity(transcript, {}, roots_, erasures_.timeOf(session));
  if (activity.span() && transcript.main().adapter->copiesUnmarked) {
    lineage().keepRecordedNames(activity);
    lineage().markCopies(session, activity);
  }
  const auto span = activity.span();
  return span ? std::optional(span->second) : std::nullopt;
}

Lineage& Reconciler::lineage() {
  if (!lineage_) lineage_.emplace(store_);
  return *lineage_;
}

}  // namespace tacet
