#include "hook/worktree/credit.h"

#include <algorithm>
#include <span>

namespace tacet {
namespace {

/// Nothing for a change that is another session's.
using Finding = std::optional<Credit>;

/// The calls that could have made a change.
struct Suspects {
  std::vector<const CallSpan*> own;
  std::vector<const CallSpan*> others;
};

/// What a file held at one moment.
struct Version {
  std::int64_t at = 0;
  bool exists = false;
  std::optional<Digest> content;

  bool sameAs(const Version& other) const {
    return exists == other.exists && content == other.content && (content || !exists);
  }
};

Version before(const FileChange& change, std::int64_t at) {
  return {at, change.action != FileAction::Created, change.before};
}

Version after(const FileChange& change, std::int64_t at) {
  return {at, change.action != FileAction::Deleted, change.after};
}

FileChange changeBetween(const Digest& path, const Version& was, const Version& now) {
  const FileAction action = !now.exists  ? FileAction::Deleted
                            : was.exists ? FileAction::Modified
                                         : FileAction::Created;
  return {.action = action, .after = now.content, .before = was.content, .path = path};
}

/// A moment between the baseline and the scan at which a hook read the file. It has one of the two.
struct Glimpse {
  std::int64_t at = 0;
  const KnownChange* edit = nullptr;
  const TimedSighting* sighting = nullptr;
};

/// A change from one glimpse of a file to the next.
struct Part {
  FileChange change;
  Finding credit;
  std::int64_t madeBy = 0;  ///< It was no later than this.
};

class Arbiter {
 public:
  Arbiter(const FoundWork& found, const WorktreeActivity& activity, const TurnStart& start,
          std::map<Digest, StoredContent> stored)
      : found_(found),
        activity_(activity),
        start_(start),
        since_(start.at.ms * kNanosecondsPerMs),
        stored_(std::move(stored)) {}

  /// Each glimpse of the file splits the change, and each part is judged by itself.
  void add(FoundChange found) {
    const Digest path = found.change.path;
    Version last = before(found.change, since_);
    const std::vector<Glimpse> all = glimpsesOf(path);
    // The baseline has taken in this session's last edit, so it says nothing of the time before that.
    const auto ownEdit = std::find_if(
        all.rbegin(), all.rend(), [](const Glimpse& each) { return each.edit != nullptr && each.edit->own; });
    const auto first = ownEdit == all.rend() ? all.begin() : std::prev(ownEdit.base());
    addPassingWork(path, {all.begin(), first}, first == all.end() ? kStillRunning : first->at);
    for (const Glimpse& glimpse : std::span(first, all.end())) {
      last = glimpse.edit != nullptr ? passEdit(last, *glimpse.edit)
                                     : passSighting(last, *glimpse.sighting, glimpse.at);
    }
    const Version now = after(found.change, kStillRunning);
    if (!all.empty() && now.sameAs(last)) return;
    found.change = changeBetween(path, last, now);
    addPart(found, last.at);
  }

  /// For a file in which the scan found no change: it is ignored, or is back to what it held.
  void addUnchanged(const Digest& path) { addPassingWork(path, glimpsesOf(path), kStillRunning); }

  void add(const FoundCommit& commit) {
    const Interval period =
        commit.madeAt ? Interval{*commit.madeAt, *commit.madeAt} : Interval{since_, kStillRunning};
    Suspects suspects = during(period, {});
    // Scripts commit too, but a call that names git is the likelier by far.
    if (anyOf(suspects.own, &CallSpan::runsGit) || anyOf(suspects.others, &CallSpan::runsGit)) {
      for (auto* calls : {&suspects.own, &suspects.others})
        std::erase_if(*calls, [](const CallSpan* call) { return !call->runsGit; });
    }
    if (suspects.own.empty()) return;
    if (suspects.others.empty() && !surelyRunning(suspects.own, period).empty()) {
      work_.commits.push_back(commit.id);
    } else {
      work_.commitsInDoubt = true;
    }
  }

  /// To copy or move what somebody else wrote is not to write it.
  CreditedWork finish() {
    std::map<Digest, std::int64_t> foreignSince;
    for (const Part& part : parts_) {
      if (!part.change.after || (part.credit && part.credit->source != ChangeSource::OutsideCalls)) continue;
      std::int64_t& earliest = foreignSince.try_emplace(*part.change.after, part.madeBy).first->second;
      earliest = std::min(earliest, part.madeBy);
    }
    const auto isCopied = [&](const Digest& content, std::int64_t madeBy) {
      const auto foreign = foreignSince.find(content);
      return content != start_.emptyContent &&
             ((foreign != foreignSince.end() && foreign->second < madeBy) || start_.heldAnothers(content));
    };
    for (const Part& part : parts_) {
      if (!part.credit) continue;
      const bool copied =
          isOwnWork(part.credit->source) && part.change.after && isCopied(*part.change.after, part.madeBy);
      work_.changes[copied ? Credit{ChangeSource::Untimed} : *part.credit].push_back(part.change);
    }
    work_.overwritten = std::ssize(overwritten_);
    return std::move(work_);
  }

 private:
  static bool anyOf(const std::vector<const CallSpan*>& calls, const auto& holds) {
    return std::ranges::any_of(calls, [&holds](const CallSpan* call) { return std::invoke(holds, *call); });
  }

  static std::vector<const CallSpan*> surelyRunning(std::vector<const CallSpan*> calls, Interval period) {
    std::erase_if(calls, [period](const CallSpan* call) {
      return call->start > period.from || call->sureUntil < period.to;
    });
    return calls;
  }

  Digest nameOfFile(const Digest& path) const { return fileIn(activity_.worktree, path); }

  std::vector<const CallSpan*> naming(std::vector<const CallSpan*> calls, const Digest& path) const {
    std::erase_if(calls, [name = nameOfFile(path)](const CallSpan* call) {
      return !call->note.written.contains(name);
    });
    return calls;
  }

  /// A call that only reads is suspected only for want of any other.
  Suspects during(Interval period, const Digest& path) const {
    const Digest name = nameOfFile(path);
    Suspects suspects;
    Suspects readers;
    for (const CallSpan& call : activity_.calls) {
      if (call.start > period.to || call.end < period.from ||
          (call.isEdit && !call.note.written.contains(name)))
        continue;
      Suspects& group = call.note.onlyReads ? readers : suspects;
      (call.own ? group.own : group.others).push_back(&call);
    }
    return suspects.own.empty() && suspects.others.empty() ? readers : suspects;
  }

  /// Oldest first.
  std::vector<Glimpse> glimpsesOf(const Digest& path) const {
    std::vector<Glimpse> all;
    for (auto [entry, end] = activity_.sightings.equal_range(path); entry != end; ++entry)
      all.push_back({entry->second.at, nullptr, &entry->second});
    for (auto [entry, end] = activity_.changes.equal_range(path); entry != end; ++entry) {
      if (entry->second.source == ChangeSource::Edit) all.push_back({entry->second.at, &entry->second});
    }
    std::ranges::stable_sort(all, {}, &Glimpse::at);
    return all;
  }

  /// What an edited file held at the baseline, if it has changed between then and its first glimpse.
  std::optional<Version> versionBefore(const Digest& path, const Glimpse& first) const {
    if (first.sighting != nullptr && (!first.sighting->content || first.sighting->changedAt < since_))
      return std::nullopt;
    if (first.edit != nullptr && first.edit->own) return std::nullopt;
    const FileView& view = found_.beforeEdits().at(path);
    if (view.state == FileState::Unread) return std::nullopt;
    return Version{since_, view.state == FileState::Present, view.content};
  }

  /// No scan saw the content that an edit met, so none has ruled out that a merge or a rebase left it.
  void doubtWhatGitMayHaveLeft(Part& part, const Sighting& seen) const {
    const std::vector<const CallSpan*> calls = during(periodOf(seen.changedAt), seen.path).own;
    if (part.credit && isOwnWork(part.credit->source) && anyOf(calls, &CallSpan::runsGit) &&
        naming(calls, seen.path).empty())
      part.credit = Credit{ChangeSource::Git, part.credit->call};
  }

  /// Where the scan tells nothing of a file, adds what this session's commands were seen to do to it before
  /// `until`. Of an edited file, it adds every change between two glimpses.
  void addPassingWork(const Digest& path, std::span<const Glimpse> glimpses, std::int64_t until) {
    const bool edited = found_.edited.contains(path) && !glimpses.empty();
    std::optional<Version> last = edited ? versionBefore(path, glimpses.front()) : std::nullopt;
    const auto addRemovalBefore = [&](std::int64_t moment) {
      const CallSpan* call = last && last->exists ? remover(path, {last->at + 1, moment}) : nullptr;
      if (call == nullptr || !call->own || call->end >= moment) return;
      parts_.push_back({changeBetween(path, *last, {}), judgeRemoval(*call, path), call->end});
      last = Version{call->end};
    };
    for (const Glimpse& glimpse : glimpses) {
      addRemovalBefore(glimpse.at);
      if (glimpse.edit != nullptr) {
        if (last && edited) passEdit(*last, *glimpse.edit);
        last = after(glimpse.edit->change, glimpse.at);
        continue;
      }
      const TimedSighting& seen = *glimpse.sighting;
      const std::size_t known = parts_.size();
      if (last && (seen.endsOwnCall || edited)) passSighting(*last, seen, seen.at);
      if (parts_.size() > known && !seen.endsOwnCall) doubtWhatGitMayHaveLeft(parts_.back(), seen);
      last = {seen.at, seen.content.has_value(), seen.content};
    }
    addRemovalBefore(until);
  }

  /// What another session's edit found there may have been this session's work.
  Version passEdit(const Version& last, const KnownChange& edit) {
    if (edit.own) return {edit.at, last.exists, last.content};
    const Digest& path = edit.change.path;
    const Version met = before(edit.change, edit.at);
    if (!met.sameAs(last) && !during({last.at, edit.at}, path).own.empty())
      parts_.push_back({changeBetween(path, last, met), Credit{ChangeSource::Untimed}, edit.at});
    return after(edit.change, edit.at);
  }

  Version passSighting(const Version& last, const Sighting& seen, std::int64_t at) {
    const Version met{at, seen.content.has_value(), seen.content};
    // The baseline knows a clean file by its committed content, which git may convert for the disk.
    const bool untouched = met.exists && last.exists && last.at == since_ && seen.changedAt < since_;
    if (!untouched && !met.sameAs(last)) {
      FoundChange part{
          .change = changeBetween(seen.path, last, met), .modifiedAt = seen.modifiedAt, .latest = at};
      if (met.exists) part.changedAt = periodOf(seen.changedAt);
      addPart(part, last.at);
    }
    return met;
  }

  /// Nobody read the file between `from` and this change, so it may hide earlier ones.
  void addPart(const FoundChange& found, std::int64_t from) {
    const FileChange& change = found.change;
    Finding credit = judge(found, from);
    // A command can write a file again even where it changes nothing.
    if (credit && isOwnWork(credit->source) && anotherRecorded(change, {from, from}))
      credit = Credit{ChangeSource::Untimed};
    const std::int64_t until = found.changedAt ? found.changedAt->from : found.latest;
    parts_.push_back({change, credit, until});
    if (!credit && anyOf(during({from + 1, until}, change.path).own,
                         [](const CallSpan& call) { return !call.note.onlyReads; }))
      overwritten_.insert(change.path);
  }

  Finding judge(const FoundChange& found, std::int64_t from) const {
    const Digest& path = found.change.path;
    if (const CallSpan* call = carrier(found, from))
      return judgeByPeriod(found, {call->start, std::max(call->start, std::min(call->end, call->sureUntil))});
    if (found.changedAt) return judgeByFileTimes(found, *found.changedAt);
    if (found.change.action == FileAction::Deleted) {
      if (const CallSpan* call = remover(path, {from, found.latest})) return judgeRemoval(*call, path);
    } else if (found.committedAt) {
      // It is not on disk any more, but the call that committed it may have said that it writes it.
      const Interval moment{*found.committedAt, *found.committedAt};
      if (!naming(during(moment, path).own, path).empty()) return judgeByPeriod(found, moment);
    }
    return judgeByPeriod(found, {from, std::max(from, found.latest)});
  }

  /// A change of mode or of name moves a file's change time, and leaves the time of its content.
  Finding judgeByFileTimes(const FoundChange& found, Interval changed) const {
    Finding last = judgeByPeriod(found, changed);
    if (found.modifiedAt < since_ || found.modifiedAt >= changed.from) return last;
    const Finding content =
        judgeByPeriod(found, {found.modifiedAt, found.modifiedAt + changed.to - changed.from});
    const auto isOwn = [](const Finding& finding) { return finding && isOwnWork(finding->source); };
    if (isOwn(last) != isOwn(content)) return Credit{ChangeSource::Untimed};
    if (!isOwn(last)) return content ? content : last;
    // Of two calls of this session, the later one made the change only if it moved the file here.
    return naming(during(changed, found.change.path).own, found.change.path).empty() ? content : last;
  }

  /// A folder's move leaves its files' times alone. This is the only call that said it would put one here.
  const CallSpan* carrier(const FoundChange& found, std::int64_t from) const {
    if (found.change.action != FileAction::Created || !found.changedAt || found.changedAt->from >= since_)
      return nullptr;
    const Digest name = nameOfFile(found.change.path);
    const CallSpan* only = nullptr;
    for (const CallSpan& call : activity_.calls) {
      if (call.end < from || call.end > found.latest || !call.note.written.contains(name)) continue;
      if (only != nullptr) return nullptr;
      only = &call;
    }
    return only;
  }

  /// The last call that saw the file before it ran, if the file was gone afterwards.
  const CallSpan* remover(const Digest& path, Interval period) const {
    const Digest name = nameOfFile(path);
    const CallSpan* last = nullptr;
    for (const CallSpan& call : activity_.calls) {
      if (call.end >= period.from && call.start <= period.to && call.note.present.contains(name) &&
          (last == nullptr || call.start > last->start))
        last = &call;
    }
    return last != nullptr && !last->spared.contains(name) ? last : nullptr;
  }

  Finding judgeRemoval(const CallSpan& call, const Digest& path) const {
    const Suspects suspects = during({call.start, call.end}, path);
    if (suspects.own.empty()) return std::nullopt;
    if (!suspects.others.empty()) return Credit{ChangeSource::Overlap};
    return call.sureUntil < call.end ? Credit{ChangeSource::Untimed} : Credit{ChangeSource::Scan, call.id};
  }

  bool anotherRecorded(const FileChange& change, Interval period) const {
    const auto [first, end] = activity_.changes.equal_range(change.path);
    return std::any_of(first, end, [&](const auto& entry) {
      const KnownChange& known = entry.second;
      return !known.own && known.at >= period.from && known.change.after == change.after;
    });
  }

  /// The change was made at some moment of the period.
  Finding judgeByPeriod(const FoundChange& found, Interval period) const {
    const Digest& path = found.change.path;
    const bool exact = period.from == period.to;
    if (!exact && anotherRecorded(found.change, period)) return std::nullopt;
    const Suspects suspects = during(period, path);
    if (suspects.own.empty()) {
      const bool explained =
          anyOf(suspects.others, [period](const CallSpan& call) { return call.sureUntil >= period.from; });
      return explained ? std::nullopt : Finding(Credit{ChangeSource::OutsideCalls});
    }
    if (!suspects.others.empty()) return Credit{exact ? ChangeSource::Overlap : ChangeSource::Untimed};
    const std::vector<const CallSpan*> sure = surelyRunning(suspects.own, period);
    if (sure.empty()) return Credit{exact ? ChangeSource::OutsideCalls : ChangeSource::Untimed};

    const std::vector<const CallSpan*> named = naming(suspects.own, path);
    const auto& makers = named.empty() ? sure : named;
    const bool byGit =
        (named.empty() && anyOf(suspects.own, [](const CallSpan& call) { return call.note.bringsIn; })) ||
        anyOf(makers, [&](const CallSpan& call) { return tookFromGit(call, found); });
    return Credit{byGit ? ChangeSource::Git : ChangeSource::Scan,
                  makers.size() == 1 ? std::optional(makers.front()->id) : std::nullopt};
  }

  /// Whether the content came out of git, by whatever way it then reached the file.
  bool tookFromGit(const CallSpan& call, const FoundChange& found) const {
    if (!found.change.after) return false;
    bool broughtIn = false;
    bool copiedOut = false;
    for (const CallSpan& earlier : activity_.calls) {
      if (!earlier.own || earlier.start > call.start) continue;
      broughtIn = broughtIn || earlier.note.bringsIn;
      copiedOut = copiedOut || earlier.note.copiesOut;
    }
    if (!broughtIn && !copiedOut) return false;
    // A patch can give content that no commit has had.
    if (copiedOut && call.note.appliesPatch) return true;
    const auto entry = stored_.find(*found.change.after);
    if (entry == stored_.end()) return copiedOut || call.note.bringsIn;
    // A call can fetch before it writes. But one that commits and then rebases writes its own content again.
    const StoredContent& stored = entry->second;
    return stored.since &&
           *stored.since < std::max(call.start, stored.committedInTurn ? 0 : found.modifiedAt);
  }

  const FoundWork& found_;
  const WorktreeActivity& activity_;
  const TurnStart& start_;
  std::int64_t since_;
  std::map<Digest, StoredContent> stored_;
  std::vector<Part> parts_;
  std::set<Digest> overwritten_;
  CreditedWork work_;
};

}  // namespace

CreditedWork creditWork(const FoundWork& found, const WorktreeActivity& activity, const TurnStart& start) {
  const bool gitHandedOut = std::ranges::any_of(activity.calls, [](const CallSpan& call) {
    return call.own && (call.note.bringsIn || call.note.copiesOut);
  });
  Arbiter arbiter(found, activity, start,
                  gitHandedOut ? found.storedContent() : std::map<Digest, StoredContent>());
  std::set<Digest> judged;
  for (const FoundChange& change : found.changes) {
    judged.insert(change.change.path);
    arbiter.add(change);
  }
  for (const auto& [path, seen] : activity.sightings) {
    if ((seen.endsOwnCall || found.edited.contains(path)) && judged.insert(path).second)
      arbiter.addUnchanged(path);
  }
  for (const FoundCommit& commit : found.commits) arbiter.add(commit);
  return arbiter.finish();
}

}  // namespace tacet
