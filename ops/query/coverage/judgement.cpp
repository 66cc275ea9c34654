#include "ops/query/coverage/judgement.h"

#include "ops/query/lines/change_fates.h"

namespace tacet {
namespace {

bool among(const std::optional<Digest>& content, const std::set<Digest>& digests) {
  return content && digests.contains(*content);
}

class Judge {
 public:
  Judge(const Transition& file, const CommitFacts& commit) : file_(file), commit_(commit) {}

  /// A session that found the committed content already there, and all that followed, came after the commit.
  void dropLaterWork(std::vector<Attribution>& changes) const {
    const auto first = std::ranges::find_if(changes, [this](const Attribution& change) {
      return foundIt(change) || among(change.file.change.after, file_.after);
    });
    if (first == changes.end() || !foundIt(*first)) return;
    // Unless the commit takes back what they did.
    if (std::any_of(first, changes.end(),
                    [this](const auto& change) { return isBuiltOn(change) && inTime(change); }))
      return;
    changes.erase(first, changes.end());
  }

  bool isSinceBase(const Attribution& change) const {
    return change.file.position.at >= commit_.baseAt && (inTime(change) || madeIt(change)) &&
           !isBuiltOn(change);
  }

  bool startsFromBase(const std::vector<Attribution>& changes) const {
    return std::ranges::any_of(changes, [this](const Attribution& change) {
      const FileChange& made = change.file.change;
      return file_.before.empty() ? made.action == FileAction::Created : among(made.before, file_.before);
    });
  }

  /// Whether the commit was made in the middle of it.
  bool spansCommit(const Attribution& change) const {
    return !inTime(change) && startsFromBase({change}) && mayHaveBegunBy(change, {commit_.tipAt.ms + 1000});
  }

  const Attribution* source(const std::vector<Attribution>& changes, bool fromBase) const {
    const auto rank = [this](const Attribution& change) { return std::pair(madeIt(change), inTime(change)); };
    const Attribution* best = nullptr;
    for (const Attribution& change : changes) {
      if (!leftIt(change) || !(fromBase || inTime(change) || madeIt(change))) continue;
      // The last one before the commit, or else the first one after it.
      if (best == nullptr || rank(change) > rank(*best) || (rank(change) == rank(*best) && inTime(change)))
        best = &change;
    }
    return best;
  }

  const Attribution* lastTouch(const std::vector<Attribution>& changes) const {
    const auto last = std::find_if(changes.rbegin(), changes.rend(), [this](const Attribution& change) {
      return inTime(change) || madeIt(change) || isBuiltOn(change);
    });
    return last == changes.rend() ? nullptr : &*last;
  }

  /// Back from what was committed, each change to the one that left what it found.
  std::vector<Attribution> contributions(const std::vector<Attribution>& changes, Timestamp since) const {
    std::vector<Attribution> found;
    const Attribution* last = source(changes, startsFromBase(changes));
    for (auto i = last == nullptr ? -1 : last - changes.data(); i >= 0; --i) {
      const Attribution& change = changes[static_cast<std::size_t>(i)];
      if (!found.empty() && change.file.change.after != found.back().file.change.before) continue;
      found.push_back(change);
      if (startsFromBase({change})) return found;
      if (!change.file.change.before) break;
    }
    // The rest of that chain may be older than the base.
    found.clear();
    bool begun = false;
    for (const Attribution& change : changes) {
      // A commit's date can be set back, and a scan may come after the commit.
      const bool ledToIt = leftIt(change) || earliestTimeOf(change).ms < commit_.tipAt.ms + 1000;
      if (!inTime(change) && !madeIt(change) && !ledToIt) continue;
      begun = begun || startsFromBase({change});
      if (isBuiltOn(change) && change.file.position.at.ms < commit_.baseAt.ms + 1000) {
        std::erase_if(found, [&change](const Attribution& old) { return old.sessionId == change.sessionId; });
        begun = false;
      } else if (begun || change.file.position.at >= since) {
        found.push_back(change);
      }
    }
    return found;
  }

 private:
  /// Git keeps whole seconds.
  bool inTime(const Attribution& change) const {
    return change.file.position.at.ms < commit_.tipAt.ms + 1000;
  }
  /// What such a session did through the shell is recorded after the commit, when the turn ends.
  bool madeIt(const Attribution& change) const { return commit_.madeIn.contains(change.sessionId); }
  bool foundIt(const Attribution& change) const { return among(change.file.change.before, file_.after); }
  bool isBuiltOn(const Attribution& change) const { return among(change.file.change.after, file_.before); }

  bool leftIt(const Attribution& change) const {
    const FileChange& made = change.file.change;
    if (!file_.deleted) return among(made.after, file_.after);
    // An old deletion of other content was of an earlier file by this name.
    return made.action == FileAction::Deleted &&
           (among(made.before, file_.before) || change.file.position.at >= commit_.baseAt);
  }

  const Transition& file_;
  const CommitFacts& commit_;
};

}  // namespace

Judgement judge(const Transition& file, std::vector<Attribution> changes, const CommitFacts& commit) {
  const Judge rules(file, commit);
  rules.dropLaterWork(changes);
  const bool fromBase = rules.startsFromBase(changes);
  const bool leftByAnyone = rules.source(changes, fromBase) != nullptr;
  const bool touchedByAnyone = std::ranges::any_of(changes, [&rules](const Attribution& change) {
    return (!isOwnWork(change.file.source) && rules.isSinceBase(change)) ||
           (change.file.source != ChangeSource::Edit && rules.spansCommit(change));
  });
  std::erase_if(changes, [](const Attribution& change) { return !isOwnWork(change.file.source); });
  if (const Attribution* source = rules.source(changes, fromBase)) return {Covered::Exact, *source};
  const Attribution* touch = rules.lastTouch(changes);
  if (leftByAnyone || (touch == nullptr && touchedByAnyone)) return {Covered::Unknown};
  if (touch == nullptr) return {};
  const FileChange& made = touch->file.change;
  const bool unread = !made.after && made.action != FileAction::Deleted && !file.deleted;
  return {unread ? Covered::Unknown : Covered::Changed, *touch};
}

std::vector<Attribution> contributions(const Transition& file, std::vector<Attribution> changes,
                                       const CommitFacts& commit, Timestamp since) {
  const Judge rules(file, commit);
  rules.dropLaterWork(changes);
  return rules.contributions(changes, since);
}

}  // namespace tacet
