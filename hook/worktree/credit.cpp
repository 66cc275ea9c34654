#include "hook/worktree/credit.h"

#include <algorithm>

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
  const Sighting* sighting = nullptr;
};

class Arbiter {
 public:
  Arbiter(const WorktreeActivity& activity, Timestamp since)
      : activity_(activity), since_(since.ms * kNanosecondsPerMs) {}

  /// Each glimpse of the file splits the change, and each part is judged by itself.
  void add(FoundChange found) {
    const Digest path = found.change.path;
    Version last = before(found.change, since_);
    const std::vector<Glimpse> glimpses = glimpsesOf(path);
    for (const Glimpse& glimpse : glimpses) {
      last = glimpse.edit != nullptr ? passEdit(last, *glimpse.edit)
                                     : passSighting(last, *glimpse.sighting, glimpse.at);
    }
    const Version now = after(found.change, kStillRunning);
    if (!glimpses.empty() && now.sameAs(last)) return;
    found.change = changeBetween(path, last, now);
    addPart(found, last.at);
  }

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
      work.commits.push_back(commit.id);
    } else {
      work.commitsInDoubt = true;
    }
  }

  CreditedWork work;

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

  Suspects during(Interval period, const Digest& path) const {
    Suspects suspects;
    for (const CallSpan& call : activity_.calls) {
      if (call.start <= period.to && call.end >= period.from &&
          (!call.isEdit || call.note.written.contains(path)))
        (call.own ? suspects.own : suspects.others).push_back(&call);
    }
    return suspects;
  }

  /// Oldest first, from this session's last edit of the file on, which the baseline has taken in.
  std::vector<Glimpse> glimpsesOf(const Digest& path) const {
    std::vector<Glimpse> all;
    for (auto [entry, end] = activity_.sightings.equal_range(path); entry != end; ++entry)
      all.push_back({entry->second.at, nullptr, &entry->second});
    for (auto [entry, end] = activity_.changes.equal_range(path); entry != end; ++entry) {
      if (entry->second.source == ChangeSource::Edit) all.push_back({entry->second.at, &entry->second});
    }
    std::ranges::stable_sort(all, {}, &Glimpse::at);
    const auto isOwnEdit = [](const Glimpse& each) { return each.edit != nullptr && each.edit->own; };
    if (const auto own = std::find_if(all.rbegin(), all.rend(), isOwnEdit); own != all.rend())
      all.erase(all.begin(), std::prev(own.base()));
    return all;
  }

  /// What another session's edit found there may have been this session's work.
  Version passEdit(const Version& last, const KnownChange& edit) {
    if (edit.own) return {edit.at, last.exists, last.content};
    const Digest& path = edit.change.path;
    const Version met = before(edit.change, edit.at);
    if (!met.sameAs(last) && !during({last.at, edit.at}, path).own.empty())
      work.changes[{ChangeSource::Untimed}].push_back(changeBetween(path, last, met));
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
    if (credit) {
      work.changes[*credit].push_back(change);
    } else if (anyOf(during({from + 1, until}, change.path).own,
                     [](const CallSpan& call) { return !call.note.onlyReads; })) {
      overwritten_.insert(change.path);
      work.overwritten = std::ssize(overwritten_);
    }
  }

  Finding judge(const FoundChange& found, std::int64_t from) const {
    if (found.changedAt) return judgeByFileTimes(found, *found.changedAt);
    const Digest& path = found.change.path;
    if (found.change.action == FileAction::Deleted) {
      if (const CallSpan* call = remover(path, {from, found.latest})) return judgeRemoval(*call, path);
    } else if (found.committedAt) {
      // It is not on disk any more, but the call that committed it may have said that it writes it.
      const Interval moment{*found.committedAt, *found.committedAt};
      if (anyOf(during(moment, path).own,
                [&path](const CallSpan& call) { return call.note.written.contains(path); }))
        return judgeByPeriod(found, moment);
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
    const auto movesItHere = [&found](const CallSpan& call) {
      return call.note.written.contains(found.change.path);
    };
    return anyOf(during(changed, found.change.path).own, movesItHere) ? last : content;
  }

  /// The last call that saw the file before it ran, if the file was gone afterwards.
  const CallSpan* remover(const Digest& path, Interval period) const {
    const CallSpan* last = nullptr;
    for (const CallSpan& call : activity_.calls) {
      if (call.end >= period.from && call.start <= period.to && call.note.present.contains(path) &&
          (last == nullptr || call.start > last->start))
        last = &call;
    }
    return last != nullptr && !last->spared.contains(path) ? last : nullptr;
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

    std::vector<const CallSpan*> naming = suspects.own;
    std::erase_if(naming, [&path](const CallSpan* call) { return !call->note.written.contains(path); });
    const bool byGit =
        naming.empty() && anyOf(suspects.own, [](const CallSpan& call) { return call.note.bringsIn; });
    const auto& makers = naming.empty() ? sure : naming;
    return Credit{byGit ? ChangeSource::Git : ChangeSource::Scan,
                  makers.size() == 1 ? std::optional(makers.front()->id) : std::nullopt};
  }

  const WorktreeActivity& activity_;
  std::int64_t since_;
  std::set<Digest> overwritten_;
};

}  // namespace

CreditedWork creditWork(const FoundWork& found, const WorktreeActivity& activity, Timestamp since) {
  Arbiter arbiter(activity, since);
  for (const FoundChange& change : found.changes) arbiter.add(change);
  for (const FoundCommit& commit : found.commits) arbiter.add(commit);
  return std::move(arbiter.work);
}

}  // namespace tacet
